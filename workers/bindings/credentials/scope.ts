import type { Auth, Credentials } from "../../contract/auth.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import { invalidField, invalidFields, MAX_FIELD_ERRORS } from "../../platform/errors.ts";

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
    throw invalidField("credentials", auth.type === "oauth" ? "takes_sign_in_not_headers" : "takes_no_headers");
  }
  const declared = new Map(auth.headers.map(({ name }) => [name.toLowerCase(), name]));
  const matched = new Map<string, string>();
  const faults: Explanation[] = [];
  for (const [name, value] of Object.entries(given)) {
    const known = declared.get(name.toLowerCase());
    if (known === undefined) faults.push(explain("header_unknown", { name }));
    else if (matched.has(known)) faults.push(explain("header_repeated", { name: known }));
    else matched.set(known, value);
  }
  for (const name of declared.values()) if (!matched.has(name)) faults.push(explain("header_missing", { name }));
  if (faults.length === 0) return Object.fromEntries(matched);
  const all = faults.slice(0, MAX_FIELD_ERRORS).reduce((first, second) => explain("several_faults", { first, second }));
  throw invalidFields([{ field: "credentials", ...all }]);
}
