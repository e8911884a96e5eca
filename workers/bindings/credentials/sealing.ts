import type { Key } from "../../contract/credentials/keys.ts";
import { seal, unseal } from "../../platform/secrets/seal.ts";
import { settingsOf } from "../../platform/settings.ts";
import type { Tokens } from "../oauth/tokens.ts";

/** A `CredentialId` as a `CredentialObject` receives and stores it, where the holder's id is called `userId`. */
export interface StoredCredentialId {
  userId: string;
  serverId: string;
}

/** Refers to a credential for one credential scope. A credential sealed for another scope does not match. */
export interface CredentialRef extends StoredCredentialId {
  /** The credential scope, from `credentialScopeOf`. It is not an OAuth audience. */
  audience: string;
}

/** A key, the tokens of a sign-in, or both for a server that wants a key in its URL besides a sign-in. */
export interface Credential extends Key {
  tokens?: Tokens;
}

/** The headers and query parameters that carry the credential to the server. */
export function secretsToSend({ headers = {}, parameters = {}, tokens }: Credential): Required<Key> {
  return { headers: tokens ? { authorization: `Bearer ${tokens.accessToken}` } : headers, parameters };
}

export function isDueForRefresh({ tokens }: Credential): boolean {
  return Date.now() >= (tokens?.refreshAt ?? Number.POSITIVE_INFINITY);
}

/** The KV key of one generation (version) of a credential. */
export function credentialKey({ userId, serverId }: StoredCredentialId, generation: number): string {
  return `credential:${userId}:${serverId}:${generation}`;
}

function sealingContextOf({ userId, serverId, audience }: CredentialRef): string[] {
  return ["credential", userId, serverId, audience];
}

export function sealCredential(env: Env, ref: CredentialRef, credential: Credential): Promise<string> {
  return seal(settingsOf(env), sealingContextOf(ref), JSON.stringify(credential));
}

/** Returns null for a credential of another holder, server or scope, or one whose sealing key is gone. */
export async function unsealCredential(
  env: Env,
  ref: CredentialRef,
  sealed: string | null,
): Promise<Credential | null> {
  const text = sealed && (await unseal(settingsOf(env), sealingContextOf(ref), sealed));
  return text ? JSON.parse(text) : null;
}
