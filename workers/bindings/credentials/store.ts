import type { NewEntry } from "../../audit/entries.ts";
import { namesIn } from "../../contract/credentials/keys.ts";
import { logFailure } from "../../platform/errors.ts";
import { emptyCredentialRow, writeCredentialRow } from "./rows.ts";
import {
  type Credential,
  type CredentialRef,
  credentialKey,
  type StoredCredentialId,
  sealCredential,
  secretsToSend,
} from "./sealing.ts";

const RETRY_MS = 10_000;

/** One version of a credential, as the Durable Object stores it. */
export interface StoredCredential {
  generation: number;
  /** The credential scope that it was sealed for. */
  audience: string;
  sealed: string;
  /** What the credential sends, for the column of this name. */
  names?: string[];
}

interface CredentialStoreState {
  /** The holder and the server that the credential belongs to. */
  holder: StoredCredentialId;
  entry: StoredCredential | null;
  /** Generations whose KV keys are still to be deleted. */
  retired: number[];
  /** The audit entries of the changes that have not reached D1. The first release stores none. */
  unrecorded?: NewEntry[];
}

/**
 * Opens the three places in which a `CredentialObject` keeps its credential. Every change goes to the object's own
 * storage, then to a new KV key, then to its row in D1, and last the old KV key is deleted. The object's
 * alarm calls `retry` to finish what a failure of KV or D1 left undone.
 */
export function openCredentialStore(env: Env, storage: DurableObjectStorage) {
  let replicating: Promise<unknown> = Promise.resolve();
  let lastGeneration = 0;

  const read = () => storage.kv.get<CredentialStoreState>("state");
  const write = (state: CredentialStoreState) => storage.kv.put("state", state);
  const current = () => read()?.entry ?? null;

  async function prepare(ref: CredentialRef, credential: Credential): Promise<StoredCredential> {
    const sealed = await sealCredential(env, ref, credential);
    // Generations follow the clock, so that no KV key is used again after the object's storage has been emptied.
    lastGeneration = Math.max(Date.now(), lastGeneration + 1, (current()?.generation ?? 0) + 1);
    return { generation: lastGeneration, audience: ref.audience, sealed, names: namesIn(secretsToSend(credential)) };
  }

  function storeLocally(
    { userId, serverId }: StoredCredentialId,
    entry: StoredCredential | null,
    auditEntry?: NewEntry,
  ): void {
    const { entry: old, retired = [], unrecorded = [] } = read() ?? {};
    write({
      holder: { userId, serverId },
      entry,
      retired: old ? [...retired, old.generation] : retired,
      unrecorded: auditEntry ? [...unrecorded, auditEntry] : unrecorded,
    });
  }

  /**
   * Replaces the credential, which `current` returns at once. The promise waits for KV and D1, and rejects if D1 has
   * not been updated.
   */
  function replace(id: StoredCredentialId, entry: StoredCredential | null, auditEntry?: NewEntry): Promise<void> {
    storeLocally(id, entry, auditEntry);
    return Promise.all([storage.setAlarm(Date.now() + RETRY_MS), replicate(entry)]).then(() => {});
  }

  /**
   * Queues a copy to KV and D1. Copies run one at a time, each from the newest state, so that a slow write cannot undo
   * a later one.
   */
  function replicate(fresh?: StoredCredential | null): Promise<void> {
    const run = replicating.then(() => copyToKvAndD1(fresh));
    replicating = run.catch(() => {});
    return run;
  }

  async function copyToKvAndD1(fresh?: StoredCredential | null): Promise<void> {
    const state = read();
    if (!state) return;
    const { holder: id, entry, unrecorded = [] } = state;
    if (fresh && fresh.generation === entry?.generation) {
      // This write is never retried: a key is written once, and a reader who misses it asks the `CredentialObject`.
      await env.KV.put(credentialKey(id, fresh.generation), fresh.sealed).catch((error: unknown) =>
        logFailure("A credential was not copied to KV", error),
      );
    }
    const row = { holderId: id.userId, serverId: id.serverId };
    let isRefused = false;
    if (entry) {
      const { generation, audience: scope, names = null } = entry;
      isRefused = !(await writeCredentialRow(env, row, { generation, scope, names }, unrecorded));
    } else await emptyCredentialRow(env, row, unrecorded);
    const newest = read();
    if (newest && unrecorded.length > 0) write({ ...newest, unrecorded: newest.unrecorded?.slice(unrecorded.length) });
    if (current()?.generation !== entry?.generation) return;
    if (isRefused) storeLocally(id, null);
    await deleteRetired(id);
  }

  async function deleteRetired(id: StoredCredentialId): Promise<void> {
    const before = current()?.generation;
    const retired = read()?.retired ?? [];
    try {
      await Promise.all(retired.map((generation) => env.KV.delete(credentialKey(id, generation))));
    } catch (error) {
      return logFailure("An old credential is still in KV", error);
    }
    const state = read();
    if (!state) return;
    const left = state.retired.filter((generation) => !retired.includes(generation));
    write({ ...state, retired: left });
    if (left.length > 0 || state.unrecorded?.length || state.entry?.generation !== before) return;
    await (state.entry ? storage.deleteAlarm() : storage.deleteAll());
  }

  async function retry(): Promise<void> {
    if (!read()) return;
    await storage.setAlarm(Date.now() + RETRY_MS);
    await replicate().catch((error: unknown) => logFailure("A credential change has not reached D1", error));
  }

  return { current, prepare, replace, retry };
}
