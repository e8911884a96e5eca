import { existsSync, readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { join } from "node:path";
import { BUNDLE } from "../paths.ts";

const PLACE = /file:\S*\/(modules\/[\w-]+\.js):(\d+):(\d+)/g;

const maps = new Map<string, SourceMap>();

/** Turns the places in a logged stack from the minified modules' into the source's, where the build left a map. */
export function inSource(message: string): string {
  return message.replace(PLACE, (place, module, line, column) => {
    const origin = mapOf(module)?.findOrigin(Number(line), Number(column));
    if (!origin || !("fileName" in origin)) return place;
    return `${origin.fileName.replace(/^(\.\.\/)+/, "")}:${origin.lineNumber}`;
  });
}

function mapOf(module: string): SourceMap | undefined {
  const file = join(BUNDLE, `${module}.map`);
  if (!maps.has(module) && existsSync(file)) maps.set(module, new SourceMap(JSON.parse(readFileSync(file, "utf8"))));
  return maps.get(module);
}
