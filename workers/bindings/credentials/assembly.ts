import { type Key, keyFieldsOf, takesClient } from "../../contract/credentials/keys.ts";
import { assembleKey, type DeclaredAuth } from "../../registry/registration/declared-auth.ts";
import { connectClient, parseClient } from "../oauth/client-credentials.ts";
import type { Credential } from "./sealing.ts";

/**
 * Builds a holder's credential from what they gave and the key that they have stored. A client is taken to its provider
 * at once, so this throws if the provider refuses it.
 */
export async function assembleCredential(
  env: Env,
  declared: Pick<DeclaredAuth, "url" | "auth" | "credentials"> & Partial<DeclaredAuth>,
  stored?: Key,
): Promise<Credential> {
  const { auth, credentials } = declared;
  if (!credentials || !takesClient(auth)) return assembleKey(declared, stored);
  const parameters = keyFieldsOf(auth).parameters.map(({ name }) => name.toLowerCase());
  const { ofKey, ofClient } = Object.groupBy(Object.entries(credentials), ([name]) =>
    parameters.includes(name.toLowerCase()) ? "ofKey" : "ofClient",
  );
  const key = assembleKey({ ...declared, credentials: ofKey && Object.fromEntries(ofKey) }, stored);
  if (ofKey && !ofClient) return key;
  return { ...key, tokens: await connectClient(env, declared, parseClient(Object.fromEntries(ofClient ?? []))) };
}
