import { Auth, HeaderName } from "../../contract/auth.ts";
import type { ImportedServer, SkippedServer } from "../../contract/imports.ts";
import { normalizeUrl } from "../../platform/address.ts";
import { createMask, type Mask } from "../../platform/mask.ts";
import { cut } from "../../platform/text.ts";
import { isProtocolHeader, MOST_HEADERS } from "../declared-auth.ts";
import type { Entry } from "./entries.ts";
import { type Header, type Remote, remotesOf } from "./remotes.ts";
import { cleanUrl } from "./urls.ts";

const SECRET_HEADER = /auth|key|token|secret|cookie|password/i;

/** The one way from an entry, which has secrets, to what the caller is answered, which has none. */
export function listingsOf(entry: Entry): (ImportedServer | SkippedServer)[] {
  const name = cut(entry.name.trim(), 100);
  return remotesOf(entry).map((remote) => ("reason" in remote ? { name, ...remote } : listingOf(name, remote)));
}

function listingOf(name: string, remote: Remote): ImportedServer | SkippedServer {
  const given = remote.headers.filter((header) => isForUser(header.name.trim()));
  if (given.length > MOST_HEADERS) return { name, reason: `It has more headers than the limit of ${MOST_HEADERS}.` };
  // Other headers, such as a tenant's, have values that rightly stand in the URL too.
  const mask = createMask(given.filter((header) => SECRET_HEADER.test(header.name)).map(({ value }) => value?.trim()));
  const clean = cleanUrl(remote.url, mask);
  if ("reason" in clean) return { name, ...clean };

  const { url, hadLogin, notes } = clean;
  const legal = given.filter((header) => HeaderName.safeParse(header.name.trim()).success);
  if (legal.length < given.length) notes.push("A header without a legal name was left out.");
  const headers = hadLogin ? [{ name: "Authorization", value: "Basic " }, ...legal].slice(0, MOST_HEADERS) : legal;
  return {
    name: name || cut(new URL(normalizeUrl(url)).hostname, 100),
    url,
    auth: authOf({ ...remote, headers }, mask),
    ...(remote.description ? { description: mask(cut(remote.description, 1000)) } : {}),
    ...(notes.length > 0 ? { notes } : {}),
  };
}

/** Madang sets the others itself. */
function isForUser(header: string): boolean {
  return !isProtocolHeader(header) && header.toLowerCase() !== "user-agent";
}

function authOf({ headers, oauth }: Remote, mask: Mask): Auth {
  const distinct = [...new Map(headers.map((header) => [header.name.trim().toLowerCase(), header])).values()];
  if (distinct.length > 0) {
    const described = distinct.map((header) => ({ name: header.name.trim(), description: describe(header, mask) }));
    return { type: "header", headers: described };
  }
  if (!oauth) return { type: "none" };
  // The client id stays behind: it was issued for the other client's redirect URI.
  return Auth.safeParse({ type: "oauth", scopes: oauth.scopes }).data ?? { type: "oauth" };
}

function describe({ value, description }: Header, mask: Mask): string {
  const scheme = value?.match(/^\s*(Bearer|Basic|Token) /i)?.[1];
  const form = scheme && `Starts with "${scheme}" and a space`;
  return cut([description && mask(cut(description, 1000)), form].filter(Boolean).join(". "), 500);
}
