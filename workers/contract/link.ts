import { z } from "zod";
import { isHeaderValue } from "./credentials/auth.ts";
import { ConnectionCode, ReasonName } from "./errors.ts";
import { NewServer } from "./market/servers.ts";
import type { Reason } from "./reasons/explain.ts";

/** A link's name is unique among its owner's links. */
export const LinkName = z.string().regex(/^[a-z0-9][a-z0-9-]{1,23}$/, "bad_link_name" satisfies Reason);

/** `PUT /links/{name}`. Without a `name`, a new draft is listed under the server's own. */
export const NewLink = NewServer.pick({ name: true });
export type NewLink = z.infer<typeof NewLink>;

/**
 * Whether this is a linked server's URL, `link://<owner's id>/<name>`. Only Madang makes these: users cannot enter one.
 */
export function isLinkUrl(url: string): boolean {
  return url.startsWith("link://");
}

// `GET /links/{name}/socket` carries HTTP exchanges as JSON frames, many at once, each under its own id.

/** A frame from Madang to the CLI. A request has no address, because the CLI alone decides where it goes. */
export const RequestFrame = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("request"),
    id: z.string(),
    method: z.enum(["GET", "POST", "DELETE"]),
    headers: z.array(z.tuple([z.string(), z.string()])),
    body: z.string(),
  }),
  z.object({ type: z.literal("cancel"), id: z.string() }),
]);
export type RequestFrame = z.infer<typeof RequestFrame>;
export type LinkRequest = Extract<RequestFrame, { type: "request" }>;

/** A frame from the CLI. A response is `head`, any number of `chunk`s, then `end`; `failure` may come at any point. */
export const ResponseFrame = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("head"),
    id: z.string(),
    status: z.int().min(200).max(599),
    headers: z.array(z.tuple([z.string(), z.string()])),
  }),
  z.object({ type: z.literal("chunk"), id: z.string(), text: z.string() }),
  z.object({ type: z.literal("end"), id: z.string() }),
  z.object({
    type: z.literal("failure"),
    id: z.string(),
    code: ConnectionCode,
    reason: ReasonName.optional(),
    message: z.string(),
    hint: z.string(),
  }),
]);
export type ResponseFrame = z.infer<typeof ResponseFrame>;

/** Keeps only the headers that MCP uses. No others cross a link in either direction, and so no credential does. */
export function filterMcpHeaders(headers: Iterable<[string, string]>): [string, string][] {
  return [...headers].filter(
    ([name, value]) => /^(accept|content-type|last-event-id|mcp-[\w-]+)$/i.test(name) && isHeaderValue(value),
  );
}

/** The CLI sends `ping` this often, and the runtime answers without waking the Durable Object. */
export const HEARTBEAT = { ping: "ping", pong: "pong", everyMs: 20_000 } as const;

/** The WebSocket close code that tells the CLI not to reconnect. The close reason is shown to the user. */
export const CLOSE_NO_RECONNECT = 4000;
