import type { Fact, NewEntry } from "../audit/entries.ts";
import type { ToolResult } from "../contract/protocol/mcp.ts";
import type { Connection } from "./types.ts";

// What the audit record says of a tool call, whether it comes from a turn, an app or the gateway.

export type CallEnding = Pick<NewEntry, "outcome" | "detail">;

export function callThrough(connection: Connection, tool: string): Fact {
  const { toolboxHandle: toolbox, slug: server, credential } = connection;
  return { action: "tool.called", toolbox, server, tool, credential };
}

/** Says how a call ended, from its result. `detail` is one of Madang's own words, and never the server's. */
export function endingOf({ isError, cause, problem, reason }: ToolResult): CallEnding {
  if (!isError) return { outcome: "ok" };
  const isRefused =
    cause === "declined" ||
    cause === "tool_unavailable" ||
    reason === "request_unanswered" ||
    reason === "call_tool_not_offered";
  return { outcome: isRefused ? "denied" : "error", detail: cause ?? problem };
}
