import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";

/** The numbers of the recorded releases, oldest first. Each is the name of a folder beside this file. */
export function recordedReleases(): number[] {
  return readdirSync(import.meta.dirname)
    .filter((name) => /^\d+$/.test(name))
    .map(Number)
    .sort((a, b) => a - b);
}

export function folderOf(release: number) {
  return join(import.meta.dirname, String(release));
}

/** Reads one JSON file of a release. A name that ends in `.gz` is compressed. */
export function readRecorded(release: number, name: string) {
  const bytes = readFileSync(join(folderOf(release), name));
  return JSON.parse(String(name.endsWith(".gz") ? gunzipSync(bytes) : bytes));
}

export function writeRecorded(release: number, name: string, value: unknown) {
  if (value instanceof Uint8Array) return writeFileSync(join(folderOf(release), name), value);
  const text = `${JSON.stringify(value, null, 1)}\n`;
  writeFileSync(join(folderOf(release), name), name.endsWith(".gz") ? gzipSync(text, { level: 9 }) : text);
}
