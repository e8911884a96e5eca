import { createHash } from "node:crypto";
import type { OfferedTool } from "./types.ts";

/** Matches the tool names that every model provider and MCP client accepts. */
export const LEGAL_TOOL_NAME = /^[A-Za-z_][A-Za-z0-9_-]{0,63}$/;

export function shortHash(text: string, length: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}

/**
 * Turns `name` into a legal name that still resembles it. A hash is appended, so that names which differ only in the
 * replaced characters stay distinct.
 */
export function toLegalName(name: string, salt = 0): string {
  const readable = name.replace(/[^A-Za-z0-9_-]+/g, "_").replace(/^(?=[0-9-])/, "_");
  return `${readable.slice(0, 55)}_${shortHash(`${salt}:${name}`, 8)}`;
}

/**
 * Prefixes a tool's name with its server's slug. Slugs contain no underscore, so neither the `__` separator nor the
 * leading `_` can give two tools the same name.
 */
function qualifyName(server: string, tool: string): string {
  return server === "" ? tool : `${/^[a-z]/.test(server) ? "" : "_"}${server}__${tool}`;
}

/**
 * Returns the name by which a model knows a tool, without regard to collisions with other tools. The history uses it
 * for tools that are no longer offered.
 */
export function aliasOf(server: string, tool: string): string {
  const name = qualifyName(server, tool);
  return LEGAL_TOOL_NAME.test(name) ? name : toLegalName(name);
}

/**
 * Maps each tool's alias to the tool, in the order given. An alias depends only on the tool's slug and name, unless the
 * server has another tool whose name is exactly that alias. Of two tools with the same slug and name, the first is
 * kept.
 */
export function aliasTools<Offered extends OfferedTool>(offered: Offered[]): Map<string, Offered> {
  const names = new Set(offered.map(({ server, tool }) => qualifyName(server, tool.name)));
  const pending = new Set(names);
  const aliased = new Map<string, Offered>();
  for (const entry of offered) {
    const name = qualifyName(entry.server, entry.tool.name);
    if (!pending.delete(name)) continue;
    let alias = name;
    for (
      let salt = 0;
      !LEGAL_TOOL_NAME.test(alias) || (alias !== name && (names.has(alias) || aliased.has(alias)));
      salt++
    ) {
      alias = toLegalName(name, salt);
    }
    aliased.set(alias, entry);
  }
  return aliased;
}

/**
 * Guesses the server and the tool from the text of an alias. The guess is only for display: the tool to run is always
 * looked up by its alias.
 */
export function guessToolFromAlias(alias: string): { server: string; tool: string } {
  const [, server = "", tool = alias] = /^_?([a-z0-9-]{2,24})__(.+)$/.exec(alias) ?? [];
  return { server, tool };
}

/** Reduces a name to its letters and digits in lower case, so that `find-note`, `find_note` and `findNote` are equal. */
export function toLooseName(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/**
 * Finds the tool that a model meant by a name that is no alias, if only one fits. The name may differ in case and
 * punctuation, lack its server, or carry a chat template's namespace or tokens.
 */
export function findLooselyNamedTool<Offered extends OfferedTool>(
  written: string,
  aliased: Map<string, Offered>,
): Offered | undefined {
  const name = written
    .replace(/<[|｜].*/s, "")
    .trim()
    .replace(/^(?:functions|tools|default_api)[.:]/, "");
  const loose = toLooseName(name);
  if (aliased.has(name) || !loose) return aliased.get(name);
  // A name that says its server never goes to another, since the one that it says may only be switched off.
  const [, slug, rest = ""] = /^_?(.+?)__(.+)$/.exec(name) ?? [];
  const [match, ...others] = [...aliased].filter(([alias, { server, tool }]) => {
    if (tool.name === name) return true;
    if (slug === undefined) return [alias, tool.name, server + tool.name].some((known) => toLooseName(known) === loose);
    const isOwnServer = slug.toLowerCase().replaceAll("_", "-") === server;
    return isOwnServer && (toLooseName(tool.name) === toLooseName(rest) || toLooseName(alias) === loose);
  });
  return others.length === 0 ? match?.[1] : undefined;
}
