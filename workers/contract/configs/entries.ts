import type { JsonObject } from "../common.ts";
import { isJsonObject } from "../json.ts";
import { toCommonFields } from "./fields.ts";

/** One server's entry in a config file. If `fields` is an object, it has the names that `toCommonFields` gives. */
export interface ConfigEntry {
  name: string;
  fields: unknown;
  /** VS Code's prompts for `${input:id}`, by id. */
  inputs?: Map<unknown, unknown>;
  /** The folder of the project that has this entry, in Claude Code's file of all projects. */
  project?: string;
}

const SECTION_KEY = /^((.*\.)?mcpServers|(mcp[._]|context_)?servers|modelContextProtocolServers)$/;

/** opencode has its servers under `mcp`, and Goose under `extensions`. Both keys also hold what is no server. */
const MIXED_SECTION_KEY = /^(mcp|extensions)$/;

/**
 * Finds the server entries in a parsed config. Returns null when nothing in `root` is about MCP servers, and an empty
 * list when it has a servers section that is empty.
 */
export function findConfigEntries(root: unknown): ConfigEntry[] | null {
  const sections = findSections(root);
  const loose =
    sections.length > 0 ? [] : entriesOfSection(isEntry(root) ? [root] : root).filter(({ fields }) => isEntry(fields));
  if (sections.length + loose.length === 0) return null;
  return [...sections.flat(), ...loose].map(({ fields, ...entry }) => ({
    ...entry,
    fields: isJsonObject(fields) ? toCommonFields(fields) : fields,
  }));
}

/** Finds the servers sections at any depth: editors nest one in their settings, and Claude Code has one per project. */
function findSections(root: unknown): ConfigEntry[][] {
  const sections: ConfigEntry[][] = [];
  const projects = isJsonObject(root) ? root.projects : undefined;
  const queue: [parent: unknown, project?: string][] = [[root]];
  for (const [parent, project] of queue) {
    if (!isJsonObject(parent)) continue;
    const inputs = new Map(objectsIn(parent.inputs).map(({ id, description }) => [id, description]));
    const addSection = (entries: ConfigEntry[]) =>
      sections.push(entries.map((entry) => ({ ...entry, inputs, project })));
    for (const [key, value] of Object.entries(parent)) {
      if (isEntry(value)) continue;
      const mixed = MIXED_SECTION_KEY.test(key)
        ? entriesOfSection(value).filter(({ fields }) => hasTarget(fields))
        : [];
      if (SECTION_KEY.test(key) && typeof value === "object") addSection(entriesOfSection(value));
      else if (mixed.length > 0) addSection(mixed);
      else queue.push([value, parent === projects ? key : project]);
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

function hasTarget(fields: unknown): boolean {
  const { url, command }: JsonObject = isJsonObject(fields) ? toCommonFields(fields) : {};
  return typeof (url ?? command) === "string";
}

function isEntry(value: unknown): boolean {
  if (!isJsonObject(value)) return false;
  if (isServerJson(value) || (isJsonObject(value.server) && isServerJson(value.server))) return true;
  if ([value.httpUrl, value.serverUrl, value.url, value.command].some((field) => typeof field === "string"))
    return true;
  // Other settings have a `uri`, a `baseUrl` or a list as `command` too, but no transport.
  return /^(stdio|local|sse|remote|(streamable.?)?http)$/i.test(String(toCommonFields(value).type)) && hasTarget(value);
}

export function isServerJson({ name, remotes, packages }: JsonObject): boolean {
  return typeof name === "string" && (Array.isArray(remotes) || Array.isArray(packages));
}

export function objectsIn(list: unknown): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}
