import type { ConfigEntry } from "../../contract/configs/entries.ts";
import { Auth, HeaderName } from "../../contract/credentials/auth.ts";
import { withParameters } from "../../contract/credentials/keys.ts";
import { MAX_KEY_FIELDS } from "../../contract/limits.ts";
import type { ImportedServer, SkippedServer } from "../../contract/market/imports.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { normalizeUrl } from "../../platform/outbound/address.ts";
import { createMask, type Mask, secretsInUrl } from "../../platform/secrets/mask.ts";
import { truncate } from "../../platform/text.ts";
import { isProtocolHeader } from "../registration/declared-auth.ts";
import { toLinkCommand } from "./link-command.ts";
import { type ConfigHeader, type ConfigRemote, extractRemotes, STDIO_ONLY } from "./remotes.ts";
import { sanitizeUrl } from "./urls.ts";

const SECRET_HEADER = /auth|key|token|secret|cookie|password/i;

/**
 * Converts a config entry, which may hold secrets, to results for the caller, which hold none. Every entry that is
 * imported must pass through here.
 */
export function toImportResults(entry: ConfigEntry, madangUrl: string): (ImportedServer | SkippedServer)[] {
  const name = truncate(entry.name.trim(), 100);
  return extractRemotes(entry).map((remote) => {
    if (!("reason" in remote)) return toImportResult(name, remote);
    const link = remote === STDIO_ONLY && toLinkCommand(name, entry.fields, madangUrl);
    return { ...toSkipped(name, remote), ...(link && { link }) };
  });
}

export function toSkipped(name: string, explanation: Explanation): SkippedServer {
  return { name, reason: explanation.message, explanation };
}

export function toImportResult(name: string, remote: ConfigRemote): ImportedServer | SkippedServer {
  const given = remote.headers.filter((header) => isUserHeader(header.name.trim()));
  if (given.length > MAX_KEY_FIELDS)
    return toSkipped(name, explain("entry_too_many_headers", { limit: MAX_KEY_FIELDS }));
  // Only headers that are named like secrets are masked. The value of another, such as a tenant id, may rightly be in
  // the URL too.
  const secrets = given.filter((header) => SECRET_HEADER.test(header.name)).map(({ value }) => value?.trim());
  const clean = sanitizeUrl(remote, createMask(secrets));
  if ("reason" in clean) return toSkipped(name, clean);
  if (clean.parameters.length > MAX_KEY_FIELDS)
    return toSkipped(name, explain("entry_too_many_keys", { limit: MAX_KEY_FIELDS }));
  const mask = createMask([...secrets, ...secretsInUrl(remote.url)]);
  const parameters = clean.parameters.map((field) => ({ ...field, description: describeField(field, mask) }));

  const { url, hadLogin, notes } = clean;
  const legal = given.filter((header) => HeaderName.safeParse(header.name.trim()).success);
  if (legal.length < given.length) notes.push(explain("header_left_out"));
  const headers = hadLogin ? [{ name: "Authorization", value: "Basic " }, ...legal].slice(0, MAX_KEY_FIELDS) : legal;
  return {
    name: name || truncate(new URL(normalizeUrl(url)).hostname, 100),
    url,
    auth: withParameters(inferAuth({ ...remote, headers }, mask), parameters),
    ...(remote.description ? { description: mask(truncate(remote.description, 1000)) } : {}),
    ...(notes.length > 0 ? { notes: notes.map(({ message }) => message), noteExplanations: notes } : {}),
  };
}

/** Whether a header is one that the user supplies. Madang sets the protocol's headers and User-Agent itself. */
function isUserHeader(header: string): boolean {
  return !isProtocolHeader(header) && header.toLowerCase() !== "user-agent";
}

function inferAuth({ headers, oauth }: ConfigRemote, mask: Mask): Auth {
  const distinct = [...new Map(headers.map((header) => [header.name.trim().toLowerCase(), header])).values()];
  if (distinct.length > 0) {
    const described = distinct.map((header) => ({
      name: header.name.trim(),
      description: describeField(header, mask),
      ...(header.optional && { optional: true }),
    }));
    return { type: "header", headers: described };
  }
  if (!oauth) return { type: "none" };
  // The client id is not imported, because it was issued for the other client's redirect URI.
  return Auth.safeParse({ type: "oauth", scopes: oauth.scopes }).data ?? { type: "oauth" };
}

function describeField({ value, description }: ConfigHeader, mask: Mask): string {
  const scheme = value?.match(/^\s*(Bearer|Basic|Token) /i)?.[1];
  const formatHint = scheme && `Starts with "${scheme}" and a space`;
  return truncate([description && mask(truncate(description, 1000)), formatHint].filter(Boolean).join(". "), 500);
}
