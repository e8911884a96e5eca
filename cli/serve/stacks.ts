import { existsSync, readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { join } from "node:path";
import { BUNDLE } from "../paths.ts";

const STACK_LOCATION = /file:\S*\/(modules\/[\w-]+\.js):(\d+):(\d+)/g;

const maps = new Map<string, SourceMap>();

/**
 * Rewrites the locations in a logged stack trace from the minified modules to the source files, where the build left a
 * source map.
 */
export function applySourceMaps(message: string): string {
  return message.replace(STACK_LOCATION, (location, module, line, column) => {
    const origin = loadSourceMap(module)?.findOrigin(Number(line), Number(column));
    if (!origin || !("fileName" in origin)) return location;
    return `${origin.fileName.replace(/^(\.\.\/)+/, "")}:${origin.lineNumber}`;
  });
}

function loadSourceMap(module: string): SourceMap | undefined {
  const file = join(BUNDLE, `${module}.map`);
  if (!maps.has(module) && existsSync(file)) maps.set(module, new SourceMap(JSON.parse(readFileSync(file, "utf8"))));
  return maps.get(module);
}
