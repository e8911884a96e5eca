import { z } from "zod";
import type { ModelStreamPart } from "./driver.ts";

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

interface PartialToolCall extends Pick<CallDelta, "index" | "extra_content"> {
  providerId: string;
  /** An id that is unique in this answer, which the provider's id may not be. */
  id: string;
  name: string;
  input: string;
  brackets: BracketTracker;
}

/**
 * Assembles the tool calls of a Chat Completions answer from their streamed pieces. It tolerates servers that leave out
 * the index, give every call index 0, leave out the id, repeat the id, or send the name late.
 */
export function createToolCallAssembler(onPart: (part: ModelStreamPart) => void): {
  add(piece: unknown): void;
  end(): void;
} {
  const calls: PartialToolCall[] = [];
  let charactersLeft = MAX_CHARACTERS;

  function countCharacters(characters: number): void {
    charactersLeft -= characters;
    if (charactersLeft < 0) throw new Error("Its tool calls go on without end.");
  }

  function findOrStartCall({ index, id }: CallDelta, name: CallDelta["name"], piece: string): PartialToolCall {
    const atIndex = calls.filter((call) => index == null || call.index == null || call.index === index);
    const known = (id && atIndex.findLast(({ providerId }) => providerId === id)) || atIndex.at(-1);
    if (known && continuesCall(known, id, name, piece)) return known;
    const call = { index, providerId: "", id: "", name: "", input: "", brackets: trackBrackets() };
    if (calls.push(call) > MAX_CALLS) throw new Error(`It holds more than ${MAX_CALLS} tool calls.`);
    return call;
  }

  function add(sent: unknown): void {
    const delta = CallDelta.parse(sent);
    const { name, arguments: given } = delta.function ?? delta;
    const piece = typeof given === "string" ? given : given == null ? "" : JSON.stringify(given);
    if (!name && !piece && !delta.id && !delta.extra_content) return;
    countCharacters(PIECE_OVERHEAD_CHARACTERS + piece.length);

    const call = findOrStartCall(delta, name, piece);
    if (!call.providerId && delta.id) {
      countCharacters(delta.id.length);
      call.providerId = delta.id;
    }
    if (!call.extra_content && delta.extra_content) {
      countCharacters(JSON.stringify(delta.extra_content).length);
      call.extra_content = delta.extra_content;
    }
    call.id ||=
      call.providerId && calls.every(({ id }) => id !== call.providerId)
        ? call.providerId
        : crypto.randomUUID().slice(-9);
    call.input += piece;
    call.brackets.read(piece);
    if (call.name) onPart({ type: "tool-input-delta", id: call.id, delta: piece });
    else if (name) {
      countCharacters(name.length);
      call.name = name;
      onPart({ type: "tool-input-start", id: call.id, toolName: name });
      onPart({ type: "tool-input-delta", id: call.id, delta: call.input });
    }
  }

  function end(): void {
    for (const { id, name, input, extra_content } of calls) {
      const providerMetadata = extra_content ? { chat: { extra_content } } : undefined;
      onPart({ type: "tool-call", toolCallId: id, toolName: name, input, providerMetadata });
    }
  }

  return { add, end };
}

function continuesCall(call: PartialToolCall, id: CallDelta["id"], name: CallDelta["name"], piece: string): boolean {
  // Some servers make up a new id for every piece of the same call's arguments.
  if (id && call.providerId && id !== call.providerId) return !name && piece !== "" && !call.brackets.areClosed();
  if (!name || !call.name) return true;
  return name === call.name && !(piece.startsWith("{") && call.brackets.areClosed());
}

interface BracketTracker {
  read(piece: string): void;
  areClosed(): boolean;
}

/**
 * Tracks whether JSON that arrives in pieces is complete. Parsing it again after each piece would take quadratic time.
 */
function trackBrackets(): BracketTracker {
  let depth = 0;
  let closed = false;
  let state: "outside" | "string" | "escape" = "outside";
  return {
    read(piece) {
      for (const char of piece) {
        if (state === "escape") state = "string";
        else if (char === '"') state = state === "string" ? "outside" : "string";
        else if (state === "string") state = char === "\\" ? "escape" : state;
        else if (char === "{") depth++;
        else if (char === "}") closed = --depth === 0;
      }
    },
    areClosed: () => closed && depth === 0,
  };
}
