import { diffLines, diffWordsWithSpace } from "diff";
import type { Diff, FieldDiff, ItemDiff, Snapshot } from "../../contract/market/servers.ts";
import { normalizeNumbers } from "../../contract/numbers.ts";
import { canonicalJson, pickListing, pickParts } from "./snapshots.ts";

/**
 * The most edits that a diff looks for. The cost grows with the square of this number. Texts that differ by more are
 * shown as replaced whole, which also reads better.
 */
const maxEditLength = 200;

/** What changed between two snapshots. Without `before`, everything is new. */
export function diffSnapshots(before: Snapshot | null, after: Snapshot): Omit<Diff, "from" | "to"> {
  const fieldsOf = (snapshot: Snapshot) => ({ ...pickListing(snapshot), instructions: snapshot.instructions });
  const [old, now] = [pickParts(before ?? {}), pickParts(after)];
  return {
    fields: diffFields(before ? fieldsOf(before) : {}, fieldsOf(after)),
    tools: diffItems("name", before?.tools ?? [], after.tools),
    prompts: diffItems("name", old.prompts, now.prompts),
    resourceTemplates: diffItems("uriTemplate", old.resourceTemplates, now.resourceTemplates),
    apps: diffItems("uri", old.apps, now.apps),
  };
}

/** Compares two lists whose items are known by the field `key`. */
function diffItems<Key extends string>(
  key: Key,
  before: Record<NoInfer<Key>, string>[],
  after: Record<NoInfer<Key>, string>[],
): ItemDiff[] {
  // Items are grouped by name, so that a second one under a known name cannot hide behind the first.
  const [old, now] = [Map.groupBy(before, (item) => item[key]), Map.groupBy(after, (item) => item[key])];
  return [...new Set([...now.keys(), ...old.keys()])].flatMap((name) => {
    const [oldGroup = [], newGroup = []] = [old.get(name), now.get(name)];
    return Array.from({ length: Math.max(oldGroup.length, newGroup.length) }).flatMap((_, index) => {
      const [from, to] = [oldGroup[index], newGroup[index]];
      const change = !from ? "added" : !to ? "removed" : "changed";
      const fields = diffFields({ ...from, [key]: null }, { ...to, [key]: null });
      return fields.length > 0 || change !== "changed" ? { name, change, fields } : [];
    });
  });
}

function diffFields(before: object, after: object): FieldDiff[] {
  const old = new Map<string, unknown>(Object.entries(before));
  const now = new Map<string, unknown>(Object.entries(after));
  return [...new Set([...now.keys(), ...old.keys()])].flatMap((field) => {
    const values = [old.get(field), now.get(field)];
    const format = values.every((value) => typeof (value ?? "") === "string") ? "text" : "json";
    const [from = "", to = ""] = values.map((value) => formatValue(value, format));
    // A number that is only spelled in another way, as 1.0 for 1, is no change.
    const [fromByValue, toByValue] = values.map((value) => formatValue(normalizeNumbers(value), format));
    return fromByValue === toByValue ? [] : { field, format, parts: diffText(from, to, format) };
  });
}

/** Compares two versions of an app's HTML, by line. */
export function diffHtml(before: string, after: string): FieldDiff {
  return { field: "html", format: "json", parts: diffText(before, after, "json") };
}

function formatValue(value: unknown, format: FieldDiff["format"]): string {
  if (value === undefined || value === null || (Array.isArray(value) && value.length === 0)) return "";
  return format === "text" ? String(value) : `${canonicalJson(value, 2)}\n`;
}

function diffText(from: string, to: string, format: FieldDiff["format"]): FieldDiff["parts"] {
  const changes =
    format === "text" ? diffWordsWithSpace(from, to, { maxEditLength }) : diffLines(from, to, { maxEditLength });
  const parts: FieldDiff["parts"] = changes?.map(({ added, removed, value }) => ({
    kind: added ? "added" : removed ? "removed" : "same",
    text: value,
  })) ?? [
    { kind: "removed", text: from },
    { kind: "added", text: to },
  ];
  return parts.filter(({ text }) => text);
}
