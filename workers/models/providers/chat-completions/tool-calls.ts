import { z } from "zod";
import type { ModelStreamPart } from "../driver.ts";
import { type BracketTracker, joinArguments, toComparable, trackBrackets } from "./streamed-arguments.ts";

const MAX_CALLS = 1000;
/**
 * The most characters of tool calls that are buffered. The answer's length limit counts only named calls and their
 * arguments, so this one counts everything that is kept, plus an overhead for each piece.
 */
const MAX_CHARACTERS = 4_000_000;
const PIECE_OVERHEAD_CHARACTERS = 10;

const FunctionDelta = z.object({ name: z.string().nullish(), arguments: z.unknown().optional() });
/** Workers AI's older models put the name and the arguments beside the id. */
const CallDelta = FunctionDelta.extend({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: FunctionDelta.nullish(),
  /** Gemini's thought signature. */
  extra_content: z.json().optional(),
});
type CallDelta = z.infer<typeof CallDelta>;

/** What looks like one call while it streams. It may turn out to repeat an earlier one. */
interface PartialToolCall extends Pick<CallDelta, "index" | "extra_content"> {
  providerId: string;
  /** Whether its pieces came under different ids, which then say nothing about which call is which. */
  idVaries: boolean;
  /** An id that is unique in this answer, which the provider's id may not be. */
  id: string;
  name: string;
  /** The number of the delta that began it. */
  deltaNumber: number;
  /** All the text that came as its arguments, with every repetition. */
  streamed: string;
  pieces: string[];
  brackets: BracketTracker;
}

interface AssembledToolCall extends PartialToolCall {
  input: string;
  /** What `comparableOf` gave. It is worked out only for a call that may be a repetition. */
  comparable?: string;
}

/**
 * Assembles the tool calls of a Chat Completions answer. Each piece goes to the call that it continues, whether a server
 * leaves out, repeats or varies the index, the id and the name. At the end, what was only said again is dropped.
 */
export function createToolCallAssembler(onPart: (part: ModelStreamPart) => void): {
  /** Adds the `tool_calls` of one delta. */
  add(entries: unknown[]): void;
  end(): void;
} {
  const calls: PartialToolCall[] = [];
  let charactersLeft = MAX_CHARACTERS;
  let deltaNumber = 0;

  function countCharacters(characters: number): void {
    charactersLeft -= characters;
    if (charactersLeft < 0) throw new Error("Its tool calls go on without end.");
  }

  function findCall({ index, id }: CallDelta, name: CallDelta["name"]): PartialToolCall | undefined {
    const isAtIndex = (call: PartialToolCall) => index == null || call.index == null || call.index === index;
    const known =
      (id && calls.findLast((call) => call.providerId === id && isAtIndex(call))) || calls.findLast(isAtIndex);
    if (known || name) return known;
    // Some servers count the index up with every piece of the same call's arguments.
    const last = calls.at(-1);
    return last && (id ? id === last.providerId : !last.brackets.areClosed()) ? last : undefined;
  }

  function startCall(index: CallDelta["index"]): PartialToolCall {
    const brackets = trackBrackets();
    const call = {
      index,
      providerId: "",
      idVaries: false,
      id: "",
      name: "",
      deltaNumber,
      streamed: "",
      pieces: [],
      brackets,
    };
    if (calls.push(call) > MAX_CALLS) throw new Error(`It holds more than ${MAX_CALLS} tool calls.`);
    return call;
  }

  function addEntry(sent: unknown): void {
    const delta = CallDelta.parse(sent);
    const { name, arguments: given } = delta.function ?? delta;
    const piece = typeof given === "string" ? given : given == null ? "" : JSON.stringify(given);
    if (!name && !piece && !delta.id && !delta.extra_content) return;
    countCharacters(PIECE_OVERHEAD_CHARACTERS + piece.length);

    const known = findCall(delta, name);
    const call = known && continuesCall(known, delta.id, name, piece) ? known : startCall(delta.index);
    if (delta.id && delta.id !== call.providerId) {
      countCharacters(delta.id.length);
      call.idVaries = call.providerId !== "";
      call.providerId ||= delta.id;
    }
    if (!call.extra_content && delta.extra_content) {
      countCharacters(JSON.stringify(delta.extra_content).length);
      call.extra_content = delta.extra_content;
    }
    call.id ||=
      call.providerId && calls.every(({ id }) => id !== call.providerId)
        ? call.providerId
        : crypto.randomUUID().slice(-9);
    call.streamed += piece;
    addPiece(call, name, repeatsEnd(call, piece) ? "" : piece);
  }

  function addPiece(call: PartialToolCall, name: CallDelta["name"], piece: string): void {
    const previous = call.pieces.at(-1) ?? "";
    if (piece) call.pieces.push(piece);
    call.brackets.read(piece);
    if (call.name) {
      // Where each piece holds all the arguments so far, only what is new counts towards the answer's length.
      const restates = piece[0] === "{" && piece.startsWith(previous);
      onPart({ type: "tool-input-delta", id: call.id, delta: restates ? piece.slice(previous.length) : piece });
    } else if (name) {
      countCharacters(name.length);
      call.name = name;
      onPart({ type: "tool-input-start", id: call.id, toolName: name });
      onPart({ type: "tool-input-delta", id: call.id, delta: call.pieces.join("") });
    }
  }

  function add(entries: unknown[]): void {
    deltaNumber++;
    for (const entry of entries) addEntry(entry);
  }

  function end(): void {
    const kept: AssembledToolCall[] = [];
    for (const call of calls.map(assemble)) {
      const earlier = kept.findLast((other) => isSameCall(other, call));
      if (!earlier) {
        kept.push(call);
        continue;
      }
      onPart({ type: "tool-call-withdrawn", id: call.id });
      earlier.streamed += call.streamed;
      earlier.extra_content ??= call.extra_content;
      if (comparableOf(call) !== "{}") Object.assign(earlier, { input: call.input, comparable: call.comparable });
    }
    for (const { id, name, input, streamed, extra_content } of kept) {
      const providerMetadata = extra_content ? { chat: { extra_content } } : undefined;
      onPart({ type: "tool-call", toolCallId: id, toolName: name, input, providerMetadata });
      if (streamed !== input) onPart({ type: "tool-call-restated", id, streamed });
    }
  }

  return { add, end };
}

function continuesCall(call: PartialToolCall, id: CallDelta["id"], name: CallDelta["name"], piece: string): boolean {
  const isOpen = !call.brackets.areClosed() || repeatsEnd(call, piece);
  // Some servers make up a new id for every piece of the same call's arguments.
  if (id && call.providerId && id !== call.providerId) return !name && piece !== "" && isOpen;
  if (!name || !call.name) return true;
  return name === call.name && (isOpen || !/^(\s*\{|$)/.test(piece));
}

/** Whether a piece is once more the last one of arguments that came in several and are complete. */
function repeatsEnd({ brackets, pieces }: PartialToolCall, piece: string): boolean {
  return brackets.areClosed() && pieces.length > 1 && piece === pieces.at(-1);
}

function assemble(call: PartialToolCall): AssembledToolCall {
  // A call without a name never runs, and the answer's length limit has not bounded its arguments, so none is parsed.
  if (!call.name) return { ...call, input: call.streamed, comparable: call.streamed };
  return { ...call, input: joinArguments(call.pieces, call.brackets.ends) };
}

function comparableOf(call: AssembledToolCall): string {
  call.comparable ??= toComparable(call.input) ?? call.input;
  return call.comparable;
}

/**
 * Tells whether `later` only says `earlier` again. Equal calls are two calls if the provider tells them apart: by their
 * ids, or without ids by their indexes or by listing both in one delta. In doubt a tool runs once, since a model can
 * call it again but nobody can take a call back.
 */
function isSameCall(earlier: AssembledToolCall, later: AssembledToolCall): boolean {
  if (earlier.name !== later.name) return false;
  const haveIds = earlier.providerId !== "" && later.providerId !== "" && !earlier.idVaries;
  const haveIndexes = earlier.index != null && later.index != null;
  const indexesDiffer = haveIndexes && earlier.index !== later.index;
  const areToldApart = haveIds
    ? earlier.providerId !== later.providerId
    : indexesDiffer || earlier.deltaNumber === later.deltaNumber;
  if (areToldApart) return false;
  if (comparableOf(earlier) === comparableOf(later)) return true;
  if (indexesDiffer) return false;
  if (later.input.trim() === "") return true;
  // An empty object stands in for arguments that come in another delta, and a beginning is replaced by the whole.
  const isStandIn =
    comparableOf(earlier) === "{}" || comparableOf(later) === "{}" || later.input.startsWith(earlier.input);
  return isStandIn && (haveIds || haveIndexes);
}
