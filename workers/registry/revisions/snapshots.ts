import { hasNumber, isJsonObject } from "../../contract/json.ts";
import type { Tool } from "../../contract/mcp.ts";
import { doubleRounds, normalizeNumbers, withDoubles } from "../../contract/numbers.ts";
import type { Snapshot } from "../../contract/servers.ts";
import { sha256 } from "../../platform/bytes.ts";

/** What a server offers: its instructions and tools. This is the part of a snapshot that the server itself decides. */
export type ServerOffer = Pick<Snapshot, "instructions" | "tools">;

/** Picks the snapshot out of anything that holds one, such as a revision's row. */
export function pickSnapshot(source: Snapshot): Snapshot {
  const { url, auth, name, description, category, tags, starters, iconUrl, instructions, tools } = source;
  return { url, auth, name, description, category, tags, starters, iconUrl, instructions, tools };
}

/**
 * Hashes a server's instructions and tools. Servers give tools and keys in any order, so neither order affects it.
 * Numbers are hashed as doubles, as in the first release. If the tools have a number that is too long for that, a dot
 * and a hash of the exact values follow. Compare the results with `isSameOffer`.
 */
export async function hashOffer({ instructions, tools }: ServerOffer): Promise<string> {
  const serialize = (list: Tool[]): string[] => list.map((tool) => canonicalJson(tool)).sort();
  const hash = await sha256(JSON.stringify([instructions, serialize(withDoubles(tools))]));
  const hasLongNumber = hasNumber(JSON.stringify(tools), (number) => number.length > 15 || doubleRounds(number));
  return hasLongNumber ? `${hash}.${await sha256(serialize(normalizeNumbers(tools)).join())}` : hash;
}

/**
 * Whether two results of `hashOffer` stand for the same offer. The exact values count only if both have them, because
 * a revision of the first release has lost its last digits, and its server has not changed for that.
 */
export function isSameOffer(a: string, b: string): boolean {
  return a === b || a.startsWith(`${b}.`) || b.startsWith(`${a}.`);
}

export async function hashSnapshot(snapshot: Snapshot): Promise<{ hash: string; offerHash: string }> {
  const { instructions, tools, ...listing } = pickSnapshot(snapshot);
  const offerHash = await hashOffer({ instructions, tools });
  const [hashOfDoubles] = offerHash.split(".");
  return { hash: await sha256(canonicalJson([listing, hashOfDoubles])), offerHash };
}

/** Serializes a value as JSON with each object's keys sorted. */
export function canonicalJson(value: unknown, indent?: number): string {
  const sorted = (_key: string, entry: unknown) =>
    isJsonObject(entry) ? Object.fromEntries(Object.entries(entry).sort(([a], [b]) => (a < b ? -1 : 1))) : entry;
  return JSON.stringify(value, sorted, indent);
}
