import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";

/** One server's entry in a config file. `fields` is still in the format of the client that the file is for. */
export interface ConfigEntry {
  name: string;
  fields: unknown;
  /** VS Code's prompts for `${input:id}`, by id. */
  inputs?: Map<unknown, unknown>;
}

const SECTION_KEYS = new Set(["mcpServers", "mcp_servers", "servers", "mcp.servers", "context_servers"]);

export const URL_KEYS = ["httpUrl", "serverUrl", "url"];

/**
 * Finds the server entries in a parsed config. Returns null when nothing in `root` is about MCP servers, and an empty
 * list when it has a servers section that is empty.
 */
export function findConfigEntries(root: unknown): ConfigEntry[] | null {
  const sections = findSections(root);
  if (sections.length > 0) return sections.flat();
  const candidates = isEntry(root) || Array.isArray(root) ? entriesOfSection([root].flat()) : entriesOfSection(root);
  const entries = candidates.filter(({ fields }) => isEntry(fields));
  return entries.length > 0 ? entries : null;
}

/** Finds the servers sections at any depth: editors nest one in their settings, and Claude Code has one per project. */
function findSections(root: unknown): ConfigEntry[][] {
  const sections: ConfigEntry[][] = [];
  const queue = [root];
  for (const parent of queue) {
    if (!isJsonObject(parent)) continue;
    const inputs = new Map(objectsIn(parent.inputs).map(({ id, description }) => [id, description]));
    for (const [key, value] of Object.entries(parent)) {
      if (isEntry(value)) continue;
      if (!SECTION_KEYS.has(key) || typeof value !== "object") queue.push(value);
      else sections.push(entriesOfSection(value).map((entry) => ({ ...entry, inputs })));
    }
  }
  return sections;
}

function entriesOfSection(section: unknown): ConfigEntry[] {
  if (isJsonObject(section)) return Object.entries(section).map(([name, fields]) => ({ name, fields }));
  return objectsIn(section).map(({ server, ...item }) => {
    // A registry's answer has each server.json under `server`.
    const fields = isJsonObject(server) ? server : item;
    return { name: typeof fields.name === "string" ? fields.name : "", fields };
  });
}

function isEntry(value: unknown): boolean {
  if (!isJsonObject(value)) return false;
  if (isServerJson(value) || (isJsonObject(value.server) && isServerJson(value.server))) return true;
  return [...URL_KEYS, "command"].some((key) => typeof value[key] === "string");
}

export function isServerJson({ name, remotes, packages }: JsonObject): boolean {
  return typeof name === "string" && (Array.isArray(remotes) || Array.isArray(packages));
}

export function objectsIn(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}
