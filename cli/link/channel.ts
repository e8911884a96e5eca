import { z } from "zod";
import { isJsonNumber, type JsonNumber, parseJson } from "../../workers/contract/json.ts";

const BridgeRequestId = z.union([z.string(), z.custom<JsonNumber>(isJsonNumber)]);
export type BridgeRequestId = z.infer<typeof BridgeRequestId>;

/**
 * Matches any JSON-RPC message. Only the fields needed for routing are checked, and the MCP client validates the rest.
 */
export const BridgeMessage = z.looseObject({
  jsonrpc: z.literal("2.0"),
  id: BridgeRequestId.nullish(),
  method: z.string().optional(),
  params: z.looseObject({ _meta: z.looseObject({}).optional() }).nullish(),
});
export type BridgeMessage = z.infer<typeof BridgeMessage>;

export function parseBridgeMessage(text: string): BridgeMessage | null {
  try {
    return BridgeMessage.parse(parseJson(text));
  } catch {
    return null;
  }
}

/** A two-way JSON-RPC connection to a local server, over stdio or HTTP+SSE. */
export interface LocalChannel {
  send(message: BridgeMessage): void;
  /** Resolves with the reason, when no more messages will come. */
  ended: Promise<string>;
  close(): Promise<void>;
}

export type OpenChannel = (receive: (message: BridgeMessage) => void) => LocalChannel;
