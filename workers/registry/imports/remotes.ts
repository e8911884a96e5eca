import type { JsonObject } from "../../contract/common.ts";
import { type ConfigEntry, isServerJson, objectsIn } from "../../contract/configs/entries.ts";
import { URL_VARIABLE } from "../../contract/credentials/url-variables.ts";
import { isJsonObject } from "../../contract/json.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { readProxyCommand } from "./proxies.ts";

export interface ConfigHeader {
  name: string;
  value?: string;
  description?: string;
  optional?: boolean;
}

/** What a config says of a value that it leaves for the user to give. */
interface ConfigVariable extends Pick<ConfigHeader, "description" | "optional"> {
  isSecret?: boolean;
}

/** An endpoint as its entry gives it, secrets and placeholders included. */
export interface ConfigRemote {
  url: string;
  headers: ConfigHeader[];
  /** The variables that the URL may hold, by the placeholder of each. */
  variables?: Map<string, ConfigVariable>;
  oauth?: JsonObject;
  description?: string;
}

export const MAX_URL_LENGTH = 2000;

export const MAX_REMOTES = 20;

export const STDIO_ONLY = explain("entry_is_stdio");

const asString = (value: unknown) => (typeof value === "string" ? value : undefined);
const objectEntries = (value: unknown) => (isJsonObject(value) ? Object.entries(value) : []);

/** Returns an entry's endpoints, or why it cannot be imported. */
export function extractRemotes({ fields, inputs }: ConfigEntry): (ConfigRemote | Explanation)[] {
  if (!isJsonObject(fields)) return [explain("entry_not_object")];
  if (isServerJson(fields)) return fromServerJson(fields);
  const url = asString(fields.url);
  if (!url || (fields.type === "stdio" && fields.command)) {
    return [fields.command ? fromCommand(fields) : explain("entry_has_no_url")];
  }
  const headers = objectEntries(fields.headers).map(([name, given]) => {
    const value = asString(given);
    return { name, value, description: asString(inputs?.get(value?.match(/\$\{input:([^{}]*)\}/)?.[1] ?? null)) };
  });
  const oauth = [fields.oauth, fields.auth].filter(isJsonObject).find(({ enabled }) => enabled !== false);
  const placeholders = [...url.slice(0, MAX_URL_LENGTH).matchAll(/\$\{input:([^{}]*)\}/g)];
  const variables = new Map(placeholders.map(([whole, id]) => [whole, { description: asString(inputs?.get(id)) }]));
  return [{ url, headers, variables, oauth, description: asString(fields.description) }];
}

function fromCommand(fields: JsonObject): ConfigRemote | Explanation {
  const endpoint = readProxyCommand(fields);
  if (!endpoint) return STDIO_ONLY;
  const { url, headers = {} } = endpoint;
  if (!url) return explain("entry_proxy_has_no_url");
  return { url, headers: Object.entries(headers).map(([name, value]) => ({ name, value })) };
}

function fromServerJson({ remotes, description }: JsonObject): (ConfigRemote | Explanation)[] {
  const all = objectsIn(remotes);
  if (all.length === 0) return [STDIO_ONLY];
  if (all.length > MAX_REMOTES) return [explain("entry_too_many_remotes", { limit: MAX_REMOTES })];
  // An SSE endpoint beside a streamable one is the same server, kept for older clients.
  const current = all.filter(({ type }) => type !== "sse");
  return (current.length > 0 ? current : all).map((remote) => ({
    ...readRemote(remote),
    description: asString(description),
  }));
}

/** Reads one of the `remotes` of a server.json. */
export function readRemote(remote: JsonObject): ConfigRemote {
  const inputs = objectEntries(remote.variables);
  const url = fillUrlTemplate(asString(remote.url) ?? "", new Map(inputs));
  const headers = objectsIn(remote.headers).map((header) => ({
    name: asString(header.name) ?? "",
    value: asString(header.value ?? header.default),
    ...describeInput(header),
  }));
  return { url, headers, variables: new Map(inputs.map(([name, input]) => [`{${name}}`, describeInput(input)])) };
}

/** An input is optional only if it says so. Many a server.json leaves `isRequired` out for a key that is needed. */
function describeInput(input: unknown): ConfigVariable {
  const { description, isRequired, isSecret }: JsonObject = isJsonObject(input) ? input : {};
  return { description: asString(description), optional: isRequired === false, isSecret: isSecret === true };
}

/**
 * Fills the variables of a server.json URL template with their values or defaults. The length limits keep a small file
 * from expanding into a huge URL. A placeholder that stays unfilled is refused later, by `sanitizeUrl`.
 */
function fillUrlTemplate(template: string, variables: Map<string, unknown>): string {
  if (template.length > MAX_URL_LENGTH) return template;
  return template.replace(URL_VARIABLE, (placeholder, name: string) => {
    const variable = variables.get(name);
    const value = isJsonObject(variable) && !variable.isSecret && asString(variable.value ?? variable.default);
    return value && value.length <= MAX_URL_LENGTH ? value : placeholder;
  });
}
