import type { AppContext } from "../../contract/chat/app-requests.ts";
import type { AppContextContent, Content } from "../../contract/chat/records.ts";
import { convertToolResult } from "../../models/prompt/results.ts";
import { apiError } from "../../platform/errors.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";

// What an app tells the model waits here, and becomes a part of the user's next message. Changing an earlier record
// in its place would spoil the provider's cache of the prompt.

const MAX_CHARACTERS = 16_000;
/** How many apps of a dialogue are remembered. They are the ones that spoke last. */
const MAX_APPS = 8;
const KEY = "app-contexts";

interface KeptContext {
  part: AppContextContent;
  /** Whether a message has it already. An app says the same again after each reload, and is not heard twice. */
  isSent: boolean;
}

/** Keeps what the app of a call tells the model, in place of what it said before, and returns that as text. */
export function keepAppContext(
  store: JsonStore,
  { callId, server }: Pick<AppContextContent, "callId" | "server">,
  context: AppContext,
): string {
  const { text } = convertToolResult(context);
  if (text.length > MAX_CHARACTERS) {
    throw apiError("app_context_too_large", { limit: MAX_CHARACTERS.toLocaleString("en") });
  }
  const kept = store.get<KeptContext[]>(KEY) ?? [];
  if (kept.some(({ part }) => part.callId === callId && part.text === text)) return text;
  const others = kept.filter(({ part }) => part.callId !== callId);
  const own: KeptContext[] = text ? [{ part: { type: "app_context", callId, server, text }, isSent: false }] : [];
  store.put(KEY, [...others, ...own].slice(-MAX_APPS));
  return text;
}

/**
 * Returns the contexts for a new message, and notes them as sent. `replaced` is all the content of the turn that the
 * message replaces: the contexts that it carried are sent again, and those of its own apps are dropped with it.
 */
export function takeAppContexts(store: JsonStore, replaced: Content[]): AppContextContent[] {
  const callIdsOf = (type: "tool_call" | "app_context"): string[] =>
    replaced.flatMap((part) => (part.type === type ? part.callId : []));
  const [removed, carried] = [callIdsOf("tool_call"), callIdsOf("app_context")];
  const stored = store.get<KeptContext[]>(KEY) ?? [];
  const kept = stored.filter(({ part }) => !removed.includes(part.callId));
  const due = kept.filter(({ part, isSent }) => !isSent || carried.includes(part.callId));
  if (due.length > 0 || kept.length < stored.length) {
    store.put(
      KEY,
      kept.map(({ part }) => ({ part, isSent: true })),
    );
  }
  return due.map(({ part }) => part);
}
