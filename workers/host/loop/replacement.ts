import type { Content } from "../../contract/chat/records.ts";
import { mayHaveWritten } from "../../contract/chat/turns.ts";
import type { ReplacedCall } from "../../contract/events.ts";
import { truncate } from "../../platform/text.ts";
import { type FileStore, filesNamedIn } from "../store/files.ts";

const MAX_CALLS = 100;
const ARGUMENT_CHARACTERS = 500;

/**
 * Lists the calls that may have changed something: those that the replaced turn had noted of the turns that it
 * replaced, and then its own.
 */
export function listReplacedCalls(replaced: Content[], earlier: ReplacedCall[] = []): ReplacedCall[] | undefined {
  const results = replaced.filter((part) => part.type === "tool_result").filter(mayHaveWritten);
  const own = replaced.flatMap((part) => {
    if (part.type !== "tool_call") return [];
    const { callId, server, tool } = part;
    const result = results.find((each) => each.callId === callId);
    if (!result) return [];
    const json = JSON.stringify(result.editedArguments ?? part.arguments);
    const argumentsText = json.length > ARGUMENT_CHARACTERS ? `${truncate(json, ARGUMENT_CHARACTERS)}…` : json;
    return { callId, server, tool, argumentsText, isError: result.isError };
  });
  const calls = [...earlier, ...own].slice(-MAX_CALLS);
  return calls.length > 0 ? calls : undefined;
}

/** Removes the files of a replaced turn, except those that the new message keeps. */
export function removeReplacedFiles(files: FileStore, replaced: Content[], message: Content[]): void {
  const kept = new Set(filesNamedIn(message).map(({ url }) => url));
  for (const { url } of filesNamedIn(replaced)) if (!kept.has(url)) files.remove(url);
}
