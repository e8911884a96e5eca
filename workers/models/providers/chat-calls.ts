import { z } from "zod";
import type { Part } from "./driver.ts";

const MAX_CALLS = 1000;
/** The answer's own limit sees only named calls and their arguments. This one counts all that is kept, and each piece. */
const MAX_CHARACTERS = 4_000_000;
const PIECE_CHARACTERS = 10;

const Written = z.object({ name: z.string().nullish(), arguments: z.unknown().optional() });
/** Workers AI's older models put the name and the arguments beside the id. */
const CallDelta = Written.extend({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: Written.nullish(),
  /** Gemini's thought signature. */
  extra_content: z.json().optional(),
});
type CallDelta = z.infer<typeof CallDelta>;

interface Call extends Pick<CallDelta, "index" | "extra_content"> {
  givenId: string;
  /** Unique in this answer. */
  id: string;
  name: string;
  input: string;
  brackets: Brackets;
}

/**
 * Puts the tool calls of a Chat Completions answer together from their pieces. Servers leave out the index, give every
 * call index 0, leave out the id, repeat it, or send the name late.
 */
export function gatherCalls(onPart: (part: Part) => void): { add(piece: unknown): void; end(): void } {
  const calls: Call[] = [];
  let room = MAX_CHARACTERS;

  function keep(characters: number): void {
    room -= characters;
    if (room < 0) throw new Error("Its tool calls go on without end.");
  }

  function callFor({ index, id }: CallDelta, name: CallDelta["name"], piece: string): Call {
    const atIndex = calls.filter((call) => index == null || call.index == null || call.index === index);
    const known = (id && atIndex.findLast(({ givenId }) => givenId === id)) || atIndex.at(-1);
    if (known && continues(known, id, name, piece)) return known;
    const call = { index, givenId: "", id: "", name: "", input: "", brackets: followBrackets() };
    if (calls.push(call) > MAX_CALLS) throw new Error(`It holds more than ${MAX_CALLS} tool calls.`);
    return call;
  }

  function add(sent: unknown): void {
    const delta = CallDelta.parse(sent);
    const { name, arguments: given } = delta.function ?? delta;
    const piece = typeof given === "string" ? given : given == null ? "" : JSON.stringify(given);
    if (!name && !piece && !delta.id && !delta.extra_content) return;
    keep(PIECE_CHARACTERS + piece.length);

    const call = callFor(delta, name, piece);
    if (!call.givenId && delta.id) {
      keep(delta.id.length);
      call.givenId = delta.id;
    }
    if (!call.extra_content && delta.extra_content) {
      keep(JSON.stringify(delta.extra_content).length);
      call.extra_content = delta.extra_content;
    }
    call.id ||=
      call.givenId && calls.every(({ id }) => id !== call.givenId) ? call.givenId : crypto.randomUUID().slice(-9);
    call.input += piece;
    call.brackets.read(piece);
    if (call.name) onPart({ type: "tool-input-delta", id: call.id, delta: piece });
    else if (name) {
      keep(name.length);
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

function continues(call: Call, id: CallDelta["id"], name: CallDelta["name"], piece: string): boolean {
  // Some servers make up a new id for every piece of the same call's arguments.
  if (id && call.givenId && id !== call.givenId) return !name && piece !== "" && !call.brackets.areClosed();
  if (!name || !call.name) return true;
  return name === call.name && !(piece.startsWith("{") && call.brackets.areClosed());
}

interface Brackets {
  read(piece: string): void;
  areClosed(): boolean;
}

/** Tells whether JSON that comes in pieces is whole. Parsing it again after each would take quadratic time. */
function followBrackets(): Brackets {
  let depth = 0;
  let closed = false;
  let place: "outside" | "string" | "escape" = "outside";
  return {
    read(piece) {
      for (const char of piece) {
        if (place === "escape") place = "string";
        else if (char === '"') place = place === "string" ? "outside" : "string";
        else if (place === "string") place = char === "\\" ? "escape" : place;
        else if (char === "{") depth++;
        else if (char === "}") closed = --depth === 0;
      }
    },
    areClosed: () => closed && depth === 0,
  };
}
