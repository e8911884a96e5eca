import { seal, unseal } from "../../../platform/secrets/seal.ts";
import { settingsOf } from "../../../platform/settings.ts";
import type { CredentialId } from "../../types.ts";
import type { Consent } from "../tokens.ts";

/** How long a user has to finish signing in at the provider. */
export const SIGN_IN_TTL_MS = 15 * 60_000;

/**
 * The secrets of a sign-in that is under way. They are sealed in KV under its `state`, written once, and left to
 * expire.
 */
export interface SignInSecrets {
  verifier: string;
  consent: Consent;
  /** Whether the provider's metadata says that its authorization response has an `iss` parameter. */
  sendsIssuer: boolean;
  /** Whether this sign-in is the one retry after the provider no longer knew Madang's client. */
  isSecond: boolean;
  /** Whether Madang added `prompt=consent` by itself, and so may start over without it. */
  addedPrompt?: boolean;
}

const keyOf = (state: string) => `sign-in:${state}`;
const sealingContextOf = ({ holderId, serverId }: CredentialId, state: string) => [
  "sign-in",
  holderId,
  serverId,
  state,
];

export async function storeSignInSecrets(
  env: Env,
  id: CredentialId,
  state: string,
  secrets: SignInSecrets,
): Promise<void> {
  const sealed = await seal(settingsOf(env), sealingContextOf(id, state), JSON.stringify(secrets));
  await env.KV.put(keyOf(state), sealed, { expirationTtl: SIGN_IN_TTL_MS / 1000 });
}

export async function readSignInSecrets(env: Env, id: CredentialId, state: string): Promise<SignInSecrets | null> {
  const sealed = await env.KV.get(keyOf(state));
  const text = sealed && (await unseal(settingsOf(env), sealingContextOf(id, state), sealed));
  return text ? JSON.parse(text) : null;
}
