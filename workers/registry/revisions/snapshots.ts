import { hasNumber, isJsonObject } from "../../contract/json.ts";
import type { PinnedParts, Snapshot } from "../../contract/market/servers.ts";
import { doubleRounds, normalizeNumbers, withDoubles } from "../../contract/numbers.ts";
import type { ListedParts } from "../../mcp/inspection/parts.ts";
import { sha256 } from "../../platform/bytes.ts";

/** What a server offers. This is the part of a snapshot that the server itself decides. */
export type ServerOffer = Pick<Snapshot, "instructions" | "tools" | keyof PinnedParts>;

/** Picks the snapshot out of anything that holds one, such as a revision's row. */
export function pickSnapshot(source: Snapshot): Snapshot {
  return { ...pickListing(source), instructions: source.instructions, tools: source.tools, ...pickParts(source) };
}

/** Picks the part of a snapshot that its owner decides. */
export function pickListing(source: Snapshot): Omit<Snapshot, keyof ServerOffer> {
  const { url, auth, name, description, category, tags, starters, iconUrl } = source;
  return { url, auth, name, description, category, tags, starters, iconUrl };
}

export function pickParts({ prompts = [], resourceTemplates = [], apps = [] }: Partial<PinnedParts>): PinnedParts {
  return { prompts, resourceTemplates, apps };
}

/** Takes from `known` each part that an inspection could not read, so that a passing failure is no change. */
export function fillUnread<Listed extends ListedParts>(listed: Listed, known: PinnedParts): Listed {
  const { unread = [] } = listed;
  return { ...listed, ...Object.fromEntries(unread.map((part) => [part, known[part]])) };
}

/**
 * Hashes what a server offers. Servers give lists and keys in any order, so neither order affects it. A part that the
 * server lacks is left out, so a server with only tools has the hash that the first release gave it.
 * Numbers are hashed as doubles, as in the first release. If the tools have a number that is too long for that, a dot
 * and a hash of the exact values follow. Compare the results with `isSameOffer`.
 */
export async function hashOffer(offer: ServerOffer): Promise<string> {
  const { instructions, tools } = offer;
  const serialize = (list: object[]): string[] => list.map((item) => canonicalJson(item)).sort();
  const parts = Object.entries(pickParts(offer))
    .filter(([, list]) => list.length > 0)
    .map(([part, list]) => [part, serialize(normalizeNumbers(list))]);
  const hash = await sha256(JSON.stringify([instructions, serialize(withDoubles(tools)), ...parts]));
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
  const offerHash = await hashOffer(snapshot);
  const [hashOfDoubles] = offerHash.split(".");
  return { hash: await sha256(canonicalJson([pickListing(snapshot), hashOfDoubles])), offerHash };
}

/** Serializes a value as JSON with each object's keys sorted. */
export function canonicalJson(value: unknown, indent?: number): string {
  const sorted = (_key: string, entry: unknown) =>
    isJsonObject(entry) ? Object.fromEntries(Object.entries(entry).sort(([a], [b]) => (a < b ? -1 : 1))) : entry;
  return JSON.stringify(value, sorted, indent);
}
