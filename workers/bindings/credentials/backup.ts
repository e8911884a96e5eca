import type { BackedUpStore } from "../../platform/storage/backed-up-store.ts";
import { callCredentialObject } from "./credentials.ts";
import type { StoredCredential } from "./store.ts";

/** Carries each credential as it is sealed. Its one entry is the JSON of a `StoredCredential`, or of null. */
export const credentialBackup: BackedUpStore = {
  owner: { table: "credentials", name: "iif(generation is null, null, holder_id || ':' || server_id)" },
  async read(env, name) {
    const stored = await callCredentialObject<StoredCredential | null>(env, idOf(name), (stub) => stub.backUp());
    return { entries: [{ key: "credential", value: JSON.stringify(stored) }], next: null };
  },
  async write(env, name, entries) {
    for (const { value } of entries) await restore(env, name, JSON.parse(String(value)));
  },
  clear: (env, name) => restore(env, name, null),
};

function idOf(name: string): { holderId: string; serverId: string } {
  const at = name.lastIndexOf(":");
  return { holderId: name.slice(0, at), serverId: name.slice(at + 1) };
}

function restore(env: Env, name: string, stored: StoredCredential | null): Promise<void> {
  const { holderId, serverId } = idOf(name);
  return callCredentialObject(env, { holderId, serverId }, (stub) =>
    stub.restore({ userId: holderId, serverId }, stored),
  );
}
