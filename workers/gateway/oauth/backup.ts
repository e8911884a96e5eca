import pMap from "p-map";
import { ownOrigins } from "../../accounts/origins.ts";
import { STEP_LIMITS, type StoreEntry } from "../../contract/backup/steps.ts";
import { settingsOf } from "../../platform/settings.ts";
import type { BackedUpStore } from "../../platform/storage/backed-up-store.ts";

/** A key of the OAuth provider's, as an entry holds it. `expiration` is in seconds since 1970. */
interface StoredKey {
  value: string;
  expiration?: number;
  metadata?: unknown;
}

const CONCURRENCY = 5;
/** KV refuses a key that expires within a minute. The rest is for the time that the write takes. */
const SHORTEST_LIFE_SECONDS = 90;
/** The fields in which the OAuth provider binds a grant or a token to the gateway's address. */
const ADDRESS_FIELDS = ["resource", "audience"];

/** Carries the gateway's OAuth clients, with their grants and tokens. */
export const clientTokenBackup: BackedUpStore = {
  async read(env, _name, { cursor }) {
    const listed = await env.OAUTH_KV.list({ cursor, limit: STEP_LIMITS.objects });
    async function entriesOf({ name, expiration, metadata }: (typeof listed.keys)[number]): Promise<StoreEntry[]> {
      const value = await env.OAUTH_KV.get(name);
      return value === null
        ? []
        : [{ key: name, value: JSON.stringify({ value, expiration, metadata } satisfies StoredKey) }];
    }
    const entries = await pMap(listed.keys, entriesOf, { concurrency: CONCURRENCY });
    return { entries: entries.flat(), next: listed.list_complete ? null : listed.cursor };
  },
  async write(env, _name, entries) {
    async function put({ key, value: json }: StoreEntry): Promise<void> {
      const { value, expiration, metadata }: StoredKey = JSON.parse(String(json));
      if (expiration && expiration < Date.now() / 1000 + SHORTEST_LIFE_SECONDS) return;
      const isBound = /^(grant|token):/.test(key);
      await env.OAUTH_KV.put(key, isBound ? bindToThisMadang(env, value) : value, {
        expiration,
        metadata: isBound && metadata ? JSON.parse(bindToThisMadang(env, JSON.stringify(metadata))) : metadata,
      });
    }
    await pMap(entries, put, { concurrency: CONCURRENCY });
  },
  // A token opens nothing without its authorization in D1, and every key expires by itself.
  async clear() {},
};

/** Rebinds a grant or a token to this Madang's address, which may differ from that of the Madang that issued it. */
function bindToThisMadang(env: Env, json: string): string {
  function rebind(address: string): string {
    const { hostname, pathname } = new URL(address);
    const origin = ownOrigins(env).find((own) => new URL(own).hostname === hostname);
    return (origin ?? settingsOf(env).PUBLIC_URL) + pathname;
  }
  const record: Record<string, unknown> = JSON.parse(json);
  for (const field of ADDRESS_FIELDS) {
    const address = record[field];
    if (typeof address === "string") record[field] = rebind(address);
  }
  return JSON.stringify(record);
}
