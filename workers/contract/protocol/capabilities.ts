import type { JsonObject } from "../common.ts";
import { isJsonObject } from "../json.ts";
import { APP_MIME_TYPE } from "./app-rules.ts";

export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";
export const APPS_EXTENSION = "io.modelcontextprotocol/ui";

/** The client capabilities that Madang declares where no others are given. */
export const DEFAULT_CAPABILITIES: JsonObject = { elicitation: { form: {}, url: {} } };

/** All that the chat can do for a server, in the terms of every revision of MCP. */
export const CHAT_CAPABILITIES: JsonObject = {
  ...DEFAULT_CAPABILITIES,
  sampling: {},
  roots: {},
  tasks: {},
  extensions: {
    [TASKS_EXTENSION]: {},
    [APPS_EXTENSION]: { mimeTypes: [APP_MIME_TYPE] },
  },
};

/** For each notification that a list has changed, the member of a `subscriptions/listen` filter that asks for it. */
export const LIST_CHANGES = new Map([
  ["notifications/tools/list_changed", "toolsListChanged"],
  ["notifications/prompts/list_changed", "promptsListChanged"],
  ["notifications/resources/list_changed", "resourcesListChanged"],
]);

/** Keeps the one form of tasks that a server can know: the extension of 2026, or the capability of 2025-11-25. */
export function capabilitiesForEra(capabilities: JsonObject, era: "stateless" | "handshake"): JsonObject {
  const { tasks, extensions, ...others } = capabilities;
  if (era === "stateless") return { ...others, ...(isJsonObject(extensions) && { extensions }) };
  const kept = Object.entries(isJsonObject(extensions) ? extensions : {}).filter(([id]) => id !== TASKS_EXTENSION);
  return {
    ...others,
    ...(isJsonObject(tasks) && { tasks }),
    ...(kept.length > 0 && { extensions: Object.fromEntries(kept) }),
  };
}
