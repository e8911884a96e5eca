import { database, retrying } from "../platform/database.ts";
import { logFailure } from "../platform/errors.ts";
import { bindings, isBindingOf } from "./tables.ts";
import { type Claim, type Credential, credentialKey, type Holder, sealCredential } from "./vault.ts";

const RETRY_MS = 10_000;

export interface Entry {
  generation: number;
  audience: string;
  sealed: string;
}

interface State {
  holder: Holder;
  entry: Entry | null;
  /** Generations whose KV keys are still to be deleted. */
  retired: number[];
}

/**
 * A Grant's stores. Every change goes to the object's own storage, then to a new KV key, then to the binding's row,
 * and last the old key is deleted. The object's alarm calls `retry` to finish what a failing store left undone.
 */
export function openCustody(env: Env, storage: DurableObjectStorage) {
  let publishing: Promise<unknown> = Promise.resolve();
  let lastGeneration = 0;

  const read = () => storage.kv.get<State>("state");
  const write = (state: State) => storage.kv.put("state", state);
  const current = () => read()?.entry ?? null;

  async function prepare(claim: Claim, credential: Credential): Promise<Entry> {
    const sealed = await sealCredential(env, claim, credential);
    // Counting from the clock keeps a key from being used again after the object has been emptied.
    lastGeneration = Math.max(Date.now(), lastGeneration + 1, (current()?.generation ?? 0) + 1);
    return { generation: lastGeneration, audience: claim.audience, sealed };
  }

  function hold({ userId, serverId }: Holder, entry: Entry | null): void {
    const { entry: old, retired = [] } = read() ?? {};
    write({ holder: { userId, serverId }, entry, retired: old ? [...retired, old.generation] : retired });
  }

  /** `current` changes at once. The promise is for the other stores, and rejects if D1 does not know yet. */
  function replace(holder: Holder, entry: Entry | null): Promise<void> {
    hold(holder, entry);
    return Promise.all([storage.setAlarm(Date.now() + RETRY_MS), publish(entry)]).then(() => {});
  }

  /** One at a time, and always from the newest state, so that a slow write cannot undo a later one. */
  function publish(fresh?: Entry | null): Promise<void> {
    const run = publishing.then(() => copyOut(fresh));
    publishing = run.catch(() => {});
    return run;
  }

  async function copyOut(fresh?: Entry | null): Promise<void> {
    const state = read();
    if (!state) return;
    const { holder, entry } = state;
    if (fresh && fresh.generation === entry?.generation) {
      // Never tried again: a key is written once, and a reader who misses it asks the Grant.
      await env.KV.put(credentialKey(holder, fresh.generation), fresh.sealed).catch((error: unknown) =>
        logFailure("A credential was not copied to KV", error),
      );
    }
    const rows = await retrying(() =>
      database(env)
        .update(bindings)
        .set({ generation: entry?.generation ?? null, audience: entry?.audience ?? null })
        .where(isBindingOf(holder))
        .returning({ slug: bindings.slug }),
    );
    if (current()?.generation !== entry?.generation) return;
    if (entry && rows.length === 0) hold(holder, null);
    await deleteRetired(holder);
  }

  async function deleteRetired(holder: Holder): Promise<void> {
    const before = current()?.generation;
    const retired = read()?.retired ?? [];
    try {
      await Promise.all(retired.map((generation) => env.KV.delete(credentialKey(holder, generation))));
    } catch (error) {
      return logFailure("An old credential is still in KV", error);
    }
    const state = read();
    if (!state) return;
    const left = state.retired.filter((generation) => !retired.includes(generation));
    write({ ...state, retired: left });
    if (left.length > 0 || state.entry?.generation !== before) return;
    await (state.entry ? storage.deleteAlarm() : storage.deleteAll());
  }

  async function retry(): Promise<void> {
    if (!read()) return;
    await storage.setAlarm(Date.now() + RETRY_MS);
    await publish().catch((error: unknown) => logFailure("A credential change has not reached D1", error));
  }

  return { current, prepare, replace, retry };
}
