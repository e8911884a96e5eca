import type { SharedV4ProviderMetadata } from "@ai-sdk/provider";
import type { Content } from "../../contract/chat/records.ts";
import { byteLength } from "../../platform/bytes.ts";

/** The most bytes that a record's content and replay may take together, since a D1 row holds 2 MB. */
const MAX_RECORD_BYTES = 1_850_000;

/**
 * A replay is the stored list of an answer's blocks, from which the answer is sent back to its model as the provider
 * sent it, opaque metadata included. So that nothing is stored twice, a text block is a range of the record's own text
 * or reasoning, and the call blocks match the record's tool calls in order.
 */
export type ReplayBlock = { metadata?: SharedV4ProviderMetadata } & (
  | { kind: "text" | "reasoning"; from: number; to: number }
  | { kind: "call"; id: string }
);

/**
 * Serializes the blocks, or returns null if there is nothing to replay or the record would be too large. Without a
 * replay, the answer is sent back as if another model had written it.
 */
export function serializeReplay(blocks: ReplayBlock[], content: Content[]): string | null {
  if (blocks.every(({ kind, metadata }) => kind === "text" && !metadata)) return null;
  const replay = JSON.stringify(blocks);
  return byteLength(JSON.stringify([replay, content])) <= MAX_RECORD_BYTES ? replay : null;
}

export function parseReplay(replay: string): ReplayBlock[] {
  return JSON.parse(replay);
}
