import type { Auth, Credentials } from "../../contract/auth.ts";
import { invalidField } from "../../platform/errors.ts";

/** The part of a revision that says where a credential is sent, and how. */
export interface CredentialDestination {
  url: string;
  auth: Auth;
}

/**
 * A credential's scope: the URL and auth settings that it is bound to, besides its holder and server. The credential is
 * sent only while its scope is unchanged. Stored values call this string `audience`.
 * A server without auth has the same scope as one with discovered OAuth, because it may ask for a sign-in at any call.
 */
export function credentialScopeOf({ url, auth }: CredentialDestination): string {
  if (auth.type === "header") {
    return JSON.stringify([url, "header", ...new Set(auth.headers.map(({ name }) => name.toLowerCase()).sort())]);
  }
  const oauth = auth.type === "oauth" ? auth : undefined;
  return JSON.stringify([url, "oauth", oauth?.clientId, oauth?.authorizationEndpoint, oauth?.tokenEndpoint]);
}

/**
 * Returns the given values under the header names that `auth` declares. Throws an error that names each header that is
 * missing, unknown or repeated.
 */
export function matchHeaders(auth: Auth, given: Credentials): Credentials {
  if (auth.type !== "header") {
    const instead = auth.type === "oauth" ? "it uses an OAuth sign-in" : "it needs none";
    throw invalidField("credentials", `This server takes no headers: ${instead}`);
  }
  const declared = new Map(auth.headers.map(({ name }) => [name.toLowerCase(), name]));
  const matched = new Map<string, string>();
  const faults: string[] = [];
  for (const [name, value] of Object.entries(given)) {
    const known = declared.get(name.toLowerCase());
    if (known === undefined) faults.push(`${name} is not a header of this server`);
    else if (matched.has(known)) faults.push(`${known} is given twice`);
    else matched.set(known, value);
  }
  for (const name of declared.values()) if (!matched.has(name)) faults.push(`${name} is missing`);
  if (faults.length > 0) throw invalidField("credentials", faults.join(", and "));
  return Object.fromEntries(matched);
}
