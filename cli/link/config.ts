import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { z } from "zod";
import { CliError, rootCauseMessage } from "../errors.ts";
import type { LinkLogger, LinkTarget } from "./local-server.ts";

const Strings = z.record(z.string(), z.coerce.string()).default({});
const Entries = z.record(z.string(), z.unknown()).optional();

const ClientConfig = z.object({ mcpServers: Entries, servers: Entries, mcp_servers: Entries });

/** One server's entry in a config file. It accepts the field names of all the MCP clients that have such a file. */
const ConfigEntry = z.object({
  type: z.string().optional(),
  disabled: z.boolean().default(false),
  enabled: z.boolean().default(true),
  command: z.string().min(1).optional(),
  args: z.array(z.coerce.string()).default([]),
  env: Strings,
  cwd: z.string().optional(),
  url: z.string().optional(),
  serverUrl: z.string().optional(),
  httpUrl: z.string().optional(),
  headers: Strings,
  http_headers: Strings,
});

/** Reads the servers of an MCP client's config file, by name. An entry that cannot be used is logged and left out. */
export function readClientConfig(file: string, log: LinkLogger, env = process.env): Map<string, LinkTarget> {
  const config = ClientConfig.safeParse(parseFile(file)).data;
  const targets = new Map<string, LinkTarget>();
  for (const [name, entry] of Object.entries({ ...config?.mcp_servers, ...config?.servers, ...config?.mcpServers })) {
    try {
      const folder = dirname(resolve(file)).replace(/[\\/]\.(vscode|cursor)$/, "");
      targets.set(name, parseEntry(entry, { workspaceFolder: folder, ...env }));
    } catch (error) {
      log(`Skipping ${name}: ${rootCauseMessage(error)}`);
    }
  }
  if (targets.size === 0) throw new CliError(`${file} has no server to link under mcpServers, servers or mcp_servers.`);
  return targets;
}

export function parseUrlTarget(url: string, headers: Record<string, string>, type?: string): LinkTarget {
  const parsed = URL.parse(/^[\w.-]+:\d+(\/|$)/.test(url) ? `http://${url}` : url);
  if (!parsed || !/^https?:$/.test(parsed.protocol)) {
    throw new CliError(
      "Its address is not an http or https URL. A command goes after --, as in: madang link -- node server.js",
    );
  }
  // Credentials in the URL and invalid headers are rejected here, because `fetch` would reject them on each request
  // with an error that quotes the secret.
  if (parsed.username || parsed.password) {
    throw new CliError("Its address holds a user name or a password. Send them in an Authorization header.");
  }
  for (const [name, value] of Object.entries(headers)) {
    try {
      new Headers([[name, value]]);
    } catch {
      throw new CliError(`The name or the value of its header ${name} cannot be sent over HTTP.`);
    }
  }
  const isSse = type ? type === "sse" : /\/sse\/?$/.test(parsed.pathname);
  return { kind: isSse ? "sse" : "http", url: parsed.href, headers };
}

/** Turns each number into the text that it was written as. Arguments, variables and headers are text in any case. */
function withNumbersAsText(node: Node, text: string): Node {
  if (node.type === "number")
    return { ...node, type: "string", value: text.slice(node.offset, node.offset + node.length) };
  return { ...node, children: node.children?.map((child) => withNumbersAsText(child, text)) };
}

function parseFile(file: string): unknown {
  try {
    const text = readFileSync(file, "utf8").replace(/^\ufeff/, "");
    if (file.endsWith(".toml")) return parseToml(text);
    const errors: ParseError[] = [];
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    const [first] = errors;
    if (!first) return tree && getNodeValue(withNumbersAsText(tree, text));
    throw new Error(`${printParseErrorCode(first.error)} on line ${text.slice(0, first.offset).split("\n").length}`);
  } catch (error) {
    // The TOML parser's own message is not shown: it quotes the file, which may hold a secret.
    throw new CliError(
      `${file} cannot be read: ${error instanceof TomlError ? `bad TOML on line ${error.line}` : rootCauseMessage(error)}`,
    );
  }
}

function parseEntry(raw: unknown, variables: NodeJS.Dict<string>): LinkTarget {
  const parsed = ConfigEntry.safeParse(raw);
  if (!parsed.success) throw new Error(`its ${parsed.error.issues[0]?.path.join(".") || "entry"} is malformed.`);
  const { type, command, args, env, cwd, ...entry } = parsed.data;
  if (entry.disabled || !entry.enabled) throw new Error("it is switched off.");

  const fill = (text: string) => expandPlaceholders(text, variables);
  const fillAll = (texts: Record<string, string>) =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text)]));
  if (command)
    return { kind: "stdio", command: fill(command), args: args.map(fill), env: fillAll(env), cwd: cwd && fill(cwd) };
  const url = entry.url ?? entry.serverUrl ?? entry.httpUrl;
  if (!url) throw new Error("it has neither a command nor a URL.");
  return parseUrlTarget(fill(url), fillAll({ ...entry.http_headers, ...entry.headers }), type);
}

function expandPlaceholders(text: string, variables: NodeJS.Dict<string>): string {
  return text.replace(/\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g, (placeholder, name: string, fallback?: string) => {
    const value = (Object.hasOwn(variables, name) && variables[name]) || fallback;
    if (value === undefined) throw new Error(`${placeholder} has no value in the environment.`);
    return value;
  });
}
