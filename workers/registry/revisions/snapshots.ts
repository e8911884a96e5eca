import { isJsonObject } from "../../contract/json.ts";
import type { Snapshot } from "../../contract/servers.ts";
import { sha256 } from "../../platform/bytes.ts";

/** What a server offers: its instructions and tools. This is the part of a snapshot that the server itself decides. */
export type ServerOffer = Pick<Snapshot, "instructions" | "tools">;

/** Picks the snapshot out of anything that holds one, such as a revision's row. */
export function pickSnapshot(source: Snapshot): Snapshot {
  const { url, auth, name, description, category, tags, starters, iconUrl, instructions, tools } = source;
  return { url, auth, name, description, category, tags, starters, iconUrl, instructions, tools };
}

/** Hashes a server's instructions and tools. Servers give tools and keys in any order, so neither order affects it. */
export function hashOffer({ instructions, tools }: ServerOffer): Promise<string> {
  return sha256(JSON.stringify([instructions, tools.map((tool) => canonicalJson(tool)).sort()]));
}

export async function hashSnapshot(snapshot: Snapshot): Promise<{ hash: string; offerHash: string }> {
  const { instructions, tools, ...listing } = pickSnapshot(snapshot);
  const offerHash = await hashOffer({ instructions, tools });
  return { hash: await sha256(canonicalJson([listing, offerHash])), offerHash };
}

/** Serializes a value as JSON with each object's keys sorted. */
export function canonicalJson(value: unknown, indent?: number): string {
  const sorted = (_key: string, entry: unknown) =>
    isJsonObject(entry) ? Object.fromEntries(Object.entries(entry).sort(([a], [b]) => (a < b ? -1 : 1))) : entry;
  return JSON.stringify(value, sorted, indent);
}
