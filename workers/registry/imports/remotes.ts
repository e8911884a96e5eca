import type { JsonObject } from "../../contract/common.ts";
import { isObject } from "../../platform/json.ts";
import { endpointIn, wordsOf } from "./commands.ts";
import { type Entry, isServerJson, objectsIn, URL_KEYS } from "./entries.ts";

export interface Header {
  name: string;
  value?: string;
  description?: string;
}

/** An endpoint as its entry gives it, secrets and placeholders included. */
export interface Remote {
  url: string;
  headers: Header[];
  oauth?: JsonObject;
  description?: string;
}

/** Why an entry cannot be imported. */
export interface Refusal {
  reason: string;
}

export const LONGEST_URL = 2000;

const MOST_REMOTES = 20;

const STDIO: Refusal = {
  reason: "It runs as a local command over stdio, and has no URL that Madang could reach. Serve it over HTTP first.",
};

const textOf = (value: unknown) => (typeof value === "string" ? value : undefined);
const pairsIn = (value: unknown) => (isObject(value) ? Object.entries(value) : []);

export function remotesOf({ fields, inputs }: Entry): (Remote | Refusal)[] {
  if (!isObject(fields)) return [{ reason: "The entry is not an object with a url." }];
  if (isServerJson(fields)) return fromServerJson(fields);
  const url = URL_KEYS.map((key) => textOf(fields[key])).find((url) => url?.trim());
  if (!url || (fields.type === "stdio" && fields.command)) {
    return [fields.command ? fromCommand(fields) : { reason: "The entry has no url." }];
  }
  const headers: Header[] = [
    ...[fields.headers, fields.http_headers].flatMap(pairsIn).map(([name, given]) => {
      const value = textOf(given);
      return { name, value, description: textOf(inputs?.get(value?.match(/\$\{input:([^{}]*)\}/)?.[1] ?? null)) };
    }),
    ...pairsIn(fields.env_http_headers).map(([name]) => ({ name })),
  ];
  if (fields.bearer_token_env_var || fields.bearer_token) {
    headers.push({ name: "Authorization", value: `Bearer ${textOf(fields.bearer_token) ?? ""}` });
  }
  const oauth = [fields.oauth, fields.auth].filter(isObject).find(({ enabled }) => enabled !== false);
  return [{ url, headers, oauth, description: textOf(fields.description) }];
}

/** A client that speaks only stdio reaches a remote server through the `mcp-remote` proxy. */
function fromCommand({ command, args }: JsonObject): Remote | Refusal {
  const words = [typeof command === "string" ? wordsOf(command) : command, args]
    .flat()
    .filter((word) => typeof word === "string");
  const start = words.findIndex((word) => /(^|[\\/])mcp-remote(@[^\\/]*|\.cmd)?$/.test(word));
  if (start < 0) return STDIO;
  const endpoint = endpointIn(words.slice(start + 1));
  if (!endpoint) return { reason: "Its mcp-remote command names no http or https URL." };
  return { url: endpoint.url, headers: Object.entries(endpoint.headers).map(([name, value]) => ({ name, value })) };
}

function fromServerJson({ remotes, description }: JsonObject): (Remote | Refusal)[] {
  const all = objectsIn(remotes);
  if (all.length === 0) return [STDIO];
  if (all.length > MOST_REMOTES) return [{ reason: `It has more remotes than the limit of ${MOST_REMOTES}.` }];
  // An SSE endpoint beside a streamable one is the same server, kept for older clients.
  const current = all.filter(({ type }) => type !== "sse");
  return (current.length > 0 ? current : all).map((remote) => {
    const url = withDefaults(textOf(remote.url) ?? "", new Map(pairsIn(remote.variables)));
    const headers = objectsIn(remote.headers).map((header) => ({
      name: textOf(header.name) ?? "",
      value: textOf(header.value ?? header.default),
      description: textOf(header.description),
    }));
    return { url, headers, description: textOf(description) };
  });
}

/** The bounds keep a small file from expanding into a huge URL. What they leave in place is refused later. */
function withDefaults(template: string, variables: Map<string, unknown>): string {
  if (template.length > LONGEST_URL) return template;
  return template.replace(/\{([^{}]+)\}/g, (placeholder, name: string) => {
    const variable = variables.get(name);
    const value = isObject(variable) && !variable.isSecret && textOf(variable.value ?? variable.default);
    return value && value.length <= LONGEST_URL ? value : placeholder;
  });
}
