import type { JsonObject } from "../../workers/contract/common.ts";

/** The call that an app shows. */
export interface ShownCall {
  callId: string;
  tool: string;
  arguments: JsonObject;
  /** The result as MCP has it. It is missing while the call runs. */
  result?: JsonObject | undefined;
}

/** The requests of an app that go beyond its frame. */
export type AppMethod =
  | "tools/call"
  | "resources/list"
  | "resources/templates/list"
  | "resources/read"
  | "ui/message"
  | "ui/open-link"
  | "ui/update-model-context"
  | "notifications/message";

/**
 * Answers an app's request with MCP's result, or throws an error whose message the app gets. `params` has the shape that
 * MCP gives the method. `signal` aborts when the app stops waiting.
 */
export type AppHost = (method: AppMethod, params: JsonObject, signal: AbortSignal) => Promise<JsonObject>;
