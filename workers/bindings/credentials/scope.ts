import type { Auth } from "../../contract/credentials/auth.ts";
import { keyFieldsOf, takesClient, takesKey } from "../../contract/credentials/keys.ts";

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
  const { headers, parameters } = keyFieldsOf(auth);
  // Without parameters nothing is added, so that the scopes of stored credentials stay as they are.
  const query = parameters.length > 0 ? [{ query: parameters.map(({ name }) => name).sort() }] : [];
  if (takesKey(auth)) {
    return JSON.stringify([url, "header", ...new Set(headers.map(({ name }) => name.toLowerCase()).sort()), ...query]);
  }
  const oauth = auth.type === "oauth" ? auth : undefined;
  if (takesClient(auth)) return JSON.stringify([url, "client", oauth?.tokenEndpoint, ...query]);
  return JSON.stringify([url, "oauth", oauth?.clientId, oauth?.authorizationEndpoint, oauth?.tokenEndpoint, ...query]);
}
