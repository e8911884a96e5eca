import { readFileSync } from "node:fs";
import { decodeConfigFile } from "../workers/contract/configs/syntax.ts";

/** Reads a JSON, TOML or YAML file as people save it. A failure's message is a clause that can follow the file's name. */
export function readConfigText(file: string): string {
  const text = decodeConfigFile(readFileSync(file));
  if (/^\s*```/.test(text)) throw new Error("it is a Markdown code block. Remove the lines with ```.");
  return text;
}
