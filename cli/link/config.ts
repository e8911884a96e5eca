import { basename, extname } from "node:path";
import { type ConfigEntry, findConfigEntries } from "../../workers/contract/configs/entries.ts";
import { ConfigError, parseConfig } from "../../workers/contract/configs/syntax.ts";
import { readConfigText } from "../config-text.ts";
import { CliError, rootCauseMessage } from "../errors.ts";
import type { LinkLogger, LinkTarget } from "./local-server.ts";
import { isInside, toLinkTarget } from "./targets.ts";

/** Reads the servers of an MCP client's config file, by name. An entry that cannot be used is logged and left out. */
export function readClientConfig(file: string, log: LinkLogger, env = process.env): Map<string, LinkTarget> {
  const entries = readEntries(file);
  // Claude Code runs only the servers of the project that it was started in.
  const [project] = entries
    .flatMap(({ project }) => (project && isInside(process.cwd(), project) ? project : []))
    .sort((a, b) => b.length - a.length);
  const targets = new Map<string, LinkTarget>();
  for (const [index, entry] of entries.entries()) {
    const name = entry.name || `${basename(file, extname(file))}-${index + 1}`;
    try {
      if (entry.project && entry.project !== project) throw new Error(`it belongs to the project ${entry.project}.`);
      targets.delete(name);
      targets.set(name, toLinkTarget(entry, file, env));
    } catch (error) {
      log(`Skipping ${name}: ${rootCauseMessage(error)}`);
    }
  }
  if (targets.size === 0) throw new CliError(`${file} has no server to link.`);
  return targets;
}

function readEntries(file: string): ConfigEntry[] {
  try {
    const text = readConfigText(file);
    return (text.trim() && findConfigEntries(parseConfig({ text, linesBefore: 0 }).value)) || [];
  } catch (error) {
    throw new CliError(
      `${file} cannot be read: ${error instanceof ConfigError ? error.message : rootCauseMessage(error)}`,
    );
  }
}
