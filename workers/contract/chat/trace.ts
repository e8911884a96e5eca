import { z } from "zod";
import { Time } from "../common.ts";
import { Explained, STORED_REASON } from "../errors.ts";
import { AppOutcome } from "./app-requests.ts";
import { Usage } from "./records.ts";

const Headers = z.record(z.string(), z.string());

/** One part of a system prompt, and who wrote it. The prompt is its parts with an empty line between them. */
const SystemPart = z.object({
  source: z.enum(["user", "madang", "server"]),
  server: z.string().optional(),
  text: z.string(),
});
export type SystemPart = z.infer<typeof SystemPart>;

/** One request and its answer, with every secret already masked. Bodies are text, as on the wire. */
export const Exchange = z.object({
  /** The JSON-RPC method, or the model's id. */
  label: z.string(),
  startedAt: Time,
  /** The time from sending the request to the end of its answer. */
  durationMs: z.number(),
  request: z.object({ method: z.string(), url: z.string(), headers: Headers, body: z.string() }),
  /** The response is null when nothing came back, and `error` then says why. A model's stream is stored assembled. */
  response: z.object({ status: z.number(), headers: Headers, body: z.string() }).nullable(),
  error: z.string().optional(),
  /** These name the reason of `error`. */
  ...STORED_REASON,
  /** The system prompt of a request to a model. */
  system: z.array(SystemPart).optional(),
  /** Why a model's answer ended, in its provider's own word, such as `tool_calls` or `end_turn`. */
  finishReason: z.string().optional(),
  /** What Madang repaired in a model's answer. The response's body has each call as the model sent it. */
  repairs: z.array(Explained).optional(),
  usage: Usage.nullable().optional(),
});
export type Exchange = z.infer<typeof Exchange>;

export const TraceEntry = Exchange.extend({
  id: z.string(),
  turnId: z.string(),
  /** An `app` entry is a message from an MCP App that reached no server. It has no response. */
  kind: z.enum(["model", "mcp", "app"]),
  /** Set on all that the app of the call `callId` did. It is the app's URI. */
  app: z.string().optional(),
  outcome: AppOutcome.optional(),
  server: z.string().optional(),
  callId: z.string().optional(),
  recordId: z.string().optional(),
  expiresAt: Time,
}).meta({ id: "TraceEntry" });
export type TraceEntry = z.infer<typeof TraceEntry>;
