import { createHash } from "node:crypto";
import type { JsonObject } from "../../contract/common.ts";
import { objectsIn } from "../../contract/configs/entries.ts";
import { URL_VARIABLE } from "../../contract/credentials/url-variables.ts";
import { isJsonNumber, isJsonObject } from "../../contract/json.ts";
import type { CatalogServer, UrlVariable } from "../../contract/market/catalog.ts";
import { OFFICIAL_META_KEY } from "../../contract/market/directory.ts";
import { toText } from "../../contract/numbers.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { byteLength } from "../../platform/bytes.ts";
import { ApiError } from "../../platform/errors.ts";
import { type AddressRules, checkAddress } from "../../platform/outbound/address.ts";
import { truncate } from "../../platform/text.ts";
import { toImportResult } from "../imports/listings.ts";
import { MAX_REMOTES, MAX_URL_LENGTH, readRemote } from "../imports/remotes.ts";

const MAX_NAME_CHARACTERS = 200;
const MAX_SERVER_KILOBYTES = 16;

/** The transports that Madang speaks, as registries spell them. */
const REMOTE_TYPE = /^(streamable[-_]?http|streamable|http|sse)$/i;

/** Matches a character by which a name or an address could look like another. */
const INVISIBLE = /[\p{Cc}\p{Cf}]/gu;

/** Stands in for a host that has a variable, while the rest of the URL is checked. It is never contacted. */
const STAND_IN_ORIGIN = "https://variable.example";

/** An item of a registry's list. With neither `server` nor `skipped`, it is deleted or has no remote. */
export interface RegistryItem {
  name: string;
  version: string;
  isLatest: boolean;
  isDeleted: boolean;
  updatedAt?: number;
  server?: CatalogServer;
  skipped?: Explanation;
}

type Endpoint = Pick<CatalogServer, "url" | "variables" | "auth">;

const objectOf = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});

function textOf(value: unknown, limit: number): string {
  return typeof value === "string" || isJsonNumber(value) ? truncate(toText(value).trim(), limit) : "";
}

/** Reads an item of a registry's list, whatever it holds. It contacts nothing. */
export function readRegistryItem(item: unknown, rules: AddressRules): RegistryItem {
  // An older registry has the fields of `server.json` beside `_meta`, and its status among them.
  const fields = objectOf(objectOf(item).server ?? item);
  const meta = objectOf(objectOf(objectOf(item)._meta)[OFFICIAL_META_KEY]);
  const status = meta.status ?? fields.status;
  const name = typeof fields.name === "string" ? fields.name.replace(INVISIBLE, "").trim() : "";
  const version = textOf(fields.version, 255);
  const facts = {
    name,
    version,
    isLatest: (meta.isLatest ?? meta.is_latest) !== false,
    isDeleted: status === "deleted",
    updatedAt: Date.parse(textOf(meta.updatedAt, 100)) || undefined,
  };
  if (!name || name.length > MAX_NAME_CHARACTERS) {
    const skipped = explain("entry_has_no_name", { limit: MAX_NAME_CHARACTERS });
    return { ...facts, name: truncate(name, MAX_NAME_CHARACTERS) || nameOfNameless(item), skipped };
  }
  const remotes = fields.remotes ?? [];
  if (facts.isDeleted || (Array.isArray(remotes) && remotes.length === 0)) return facts;

  const endpoint = chooseEndpoint(objectsIn(remotes), rules);
  if ("reason" in endpoint) return { ...facts, skipped: endpoint };
  const server = {
    name,
    title: textOf(fields.title, 100) || null,
    description: textOf(fields.description, 1000),
    version,
    deprecated: status === "deprecated",
    ...endpoint,
  };
  return byteLength(JSON.stringify(server)) > MAX_SERVER_KILOBYTES * 1024
    ? { ...facts, skipped: explain("entry_too_large", { kilobytes: MAX_SERVER_KILOBYTES }) }
    : { ...facts, server };
}

/** Tells one nameless item from another without quoting it, since it may hold a key. */
function nameOfNameless(item: unknown): string {
  return `(${createHash("sha256").update(JSON.stringify(item)).digest("hex").slice(0, 12)})`;
}

/** Chooses the first remote that can be used, and Streamable HTTP before HTTP+SSE. */
function chooseEndpoint(remotes: JsonObject[], rules: AddressRules): Endpoint | Explanation {
  const endpoints = remotes
    .filter(({ type }) => type === undefined || REMOTE_TYPE.test(textOf(type, 100)))
    .slice(0, MAX_REMOTES)
    .sort((a, b) => Number(a.type === "sse") - Number(b.type === "sse"))
    .map((remote) => readEndpoint(remote, rules));
  return endpoints.find((endpoint) => "url" in endpoint) ?? endpoints[0] ?? explain("entry_remotes_unusable");
}

/**
 * Reads a remote as an import does, which keeps the names of its headers and no key. An import refuses a variable before
 * the URL's query, so those are set aside here for whoever registers the server.
 */
function readEndpoint(remote: JsonObject, rules: AddressRules): Endpoint | Explanation {
  const template = textOf(remote.url, MAX_URL_LENGTH + 1);
  if (!template) return explain("entry_has_no_url");
  if (template.length > MAX_URL_LENGTH) return explain("entry_url_too_long", { limit: MAX_URL_LENGTH });
  const [, address = "", query = ""] = /^([^?#]*)([^#]*)/.exec(template) ?? [];
  const inputs = new Map(Object.entries(objectOf(remote.variables)));
  const names = new Set([...address.matchAll(URL_VARIABLE)].map(([, name = ""]) => name));
  const variables = [...names].map((name) => readVariable(name, objectOf(inputs.get(name))));
  if (template.match(INVISIBLE) || !/^(https?:\/\/|\{)[^\s/@]+(\/\S*)?$/i.test(address))
    return explain("entry_url_invalid");

  const checkable = address
    .replace(/^(?:https?:\/\/[^/]*)?\{[^/]*/i, STAND_IN_ORIGIN)
    .replace(URL_VARIABLE, "variable");
  const config = readRemote({ ...remote, url: checkable + query });
  // A variable in the query that has no default becomes a parameter that each user fills in, secret or not.
  const inQuery = [...query.matchAll(URL_VARIABLE)].map(
    ([variable]) => [variable, { ...config.variables?.get(variable), isSecret: true }] as const,
  );
  const imported = toImportResult("", { ...config, variables: new Map(inQuery) });
  if ("explanation" in imported) return imported.explanation;
  try {
    checkAddress(imported.url, rules);
  } catch (error) {
    if (error instanceof ApiError) return error.explanation;
    throw error;
  }
  const url = variables.length > 0 ? address + new URL(imported.url).search : imported.url;
  return { url, variables, auth: imported.auth };
}

function readVariable(name: string, input: JsonObject): UrlVariable {
  const isSecret = input.isSecret === true;
  const choices = Array.isArray(input.choices) ? input.choices.map((choice) => textOf(choice, MAX_URL_LENGTH)) : [];
  return {
    name,
    description: textOf(input.description, 500),
    default: (!isSecret && textOf(input.value ?? input.default, MAX_URL_LENGTH)) || undefined,
    choices: !isSecret && choices.length > 0 ? choices : undefined,
    isSecret,
  };
}
