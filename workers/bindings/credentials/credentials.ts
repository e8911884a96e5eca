import { type Actor, type NewEntry, newEntry } from "../../audit/entries.ts";
import type { Key } from "../../contract/credentials/keys.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { teamOfHandle } from "../../contract/toolboxes/toolbox-handles.ts";
import { apiError, logFailure } from "../../platform/errors.ts";
import { retryOnRestart } from "../../platform/storage/rpc.ts";
import type { Consent, Tokens } from "../oauth/tokens.ts";
import type { Connection, CredentialId } from "../types.ts";
import type { CredentialLookup, CredentialObject } from "./credential-object.ts";
import { readCurrentGeneration } from "./rows.ts";
import { type CredentialDestination, credentialScopeOf } from "./scope.ts";
import {
  type Credential,
  type CredentialRef,
  credentialKey,
  isDueForRefresh,
  secretsToSend,
  unsealCredential,
} from "./sealing.ts";

/** A holder, a server, and the revision's endpoint and auth settings. A `Connection` is one. */
export interface CredentialTarget extends CredentialId, CredentialDestination {}

/** What an audit entry says of a credential. A `Connection` is one. */
type CredentialName = Pick<Connection, "slug" | "toolboxHandle" | "credential">;
type NamedTarget = CredentialTarget & CredentialName;

/** Makes the audit entry of a change to a credential. The `CredentialObject` stores it in the batch that changes the row. */
export function credentialEntry(
  actor: Actor,
  action: "credential.saved" | "credential.erased",
  { slug, toolboxHandle, credential }: CredentialName,
): NewEntry {
  const team = credential === "shared" ? teamOfHandle(toolboxHandle) : null;
  return newEntry(actor, { action, server: slug, credential, team });
}

/** Calls a credential's `CredentialObject`, and retries if the object restarts. All of its methods are safe to repeat. */
export function callCredentialObject<Answer>(
  env: Env,
  { holderId, serverId }: CredentialId,
  call: (stub: DurableObjectStub<CredentialObject>) => Promise<Answer>,
): Promise<Answer> {
  return retryOnRestart(() => call(env.GRANT.getByName(`${holderId}:${serverId}`)));
}

function credentialRefOf(target: CredentialTarget): CredentialRef {
  return { userId: target.holderId, serverId: target.serverId, audience: credentialScopeOf(target) };
}

/**
 * Stores the holder's key, and the tokens of their client if they gave one. Returns false, and keeps nothing, if the
 * server has been removed or deleted.
 */
export function storeCredentials(
  env: Env,
  actor: Actor,
  target: NamedTarget,
  { headers, parameters, tokens }: Credential,
): Promise<boolean> {
  const entry = { ...credentialEntry(actor, "credential.saved", target), detail: tokens ? "client" : "key" };
  const changes = { headers, parameters, ...(tokens && { tokens }) };
  return callCredentialObject(env, target, (stub) => stub.save(credentialRefOf(target), changes, entry));
}

/** Reads the key that the holder has stored, so that a part of it can be replaced. It holds no tokens. */
export async function readStoredKey(env: Env, target: CredentialTarget): Promise<Key> {
  const found = await newestCredential(env, target);
  // A holder whose client is refused must still be able to give another.
  if (found.kind === "failed" && found.refusedGeneration) return {};
  if (found.kind === "failed") throw apiError("credential_unavailable", { cause: found.cause });
  if (found.kind === "missing") return {};
  return { headers: target.auth.type === "header" ? found.headers : undefined, parameters: found.parameters };
}

export function storeTokens(env: Env, actor: Actor, target: NamedTarget, tokens: Tokens): Promise<boolean> {
  const entry = { ...credentialEntry(actor, "credential.saved", target), detail: "oauth" };
  return callCredentialObject(env, target, (stub) => stub.save(credentialRefOf(target), { tokens }, entry));
}

export function currentConsent(env: Env, target: CredentialTarget): Promise<Consent | null> {
  return callCredentialObject<Consent | null>(env, target, (stub) => stub.consent(credentialRefOf(target)));
}

/**
 * Reads the credential from its `CredentialObject`, which first refreshes tokens that are about to expire or are of the
 * `rejected` generation. It never rejects.
 */
export function newestCredential(env: Env, target: CredentialTarget, rejected?: number): Promise<CredentialLookup> {
  return callCredentialObject<CredentialLookup>(env, target, (stub) =>
    stub.access(credentialRefOf(target), rejected),
  ).catch((error: unknown) => {
    logFailure("A credential could not be read", error);
    return { kind: "failed", cause: explain("storage_failed") };
  });
}

export interface LookupOptions {
  /** Set by a caller that has read the connection for this very request, and so knows that its generation is current. */
  isJustRead?: boolean;
}

/**
 * Reads one generation of the credential from its KV key, whose value never changes. This is the usual way to read a
 * credential. Null means that the `CredentialObject` must be asked.
 * KV may go on serving a deleted key for a minute, so the credential's row is read too. A disconnect or a new key
 * therefore holds from the next call on.
 */
export async function cachedCredential(
  env: Env,
  target: CredentialTarget,
  generation: number,
  { isJustRead }: LookupOptions = {},
): Promise<CredentialLookup | null> {
  try {
    const [sealed, row] = await Promise.all([
      env.KV.get(credentialKey(credentialRefOf(target), generation)),
      isJustRead ? { generation, hasServer: true } : readCurrentGeneration(env, target),
    ]);
    // A deleted server's credential may still be waiting to be erased.
    if (row && !row.hasServer) return { kind: "missing" };
    const credential = row?.generation === generation && (await unsealCredential(env, credentialRefOf(target), sealed));
    if (!credential || isDueForRefresh(credential)) return null;
    return { kind: "ready", generation, ...secretsToSend(credential), refreshed: false };
  } catch {
    // The caller falls back to the `CredentialObject`, which needs neither KV nor D1.
    return null;
  }
}

/** Erases a credential. `entry` is recorded if there was one. A deletion that has an entry of its own passes none. */
export function eraseCredential(env: Env, { holderId, serverId }: CredentialId, entry?: NewEntry): Promise<void> {
  return callCredentialObject(env, { holderId, serverId }, (stub) => stub.erase({ userId: holderId, serverId }, entry));
}
