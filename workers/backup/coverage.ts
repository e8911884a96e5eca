import { ledgerBackup } from "../accounts/spending/backup.ts";
import { credentialBackup } from "../bindings/credentials/backup.ts";
import { testRunBackup } from "../evals/backup.ts";
import { clientTokenBackup } from "../gateway/oauth/backup.ts";
import { dialogueBackup } from "../host/api/backup.ts";
import { apiError } from "../platform/errors.ts";
import type { BackedUpStore } from "../platform/storage/backed-up-store.ts";

// A backup finds D1's tables by itself, and carries each one that is not exempt. Every KV namespace and Durable Object
// must be listed here, under the name of its binding. coverage.workerd.test.ts holds both rules.

/** Files name a store by its key here, so a key never changes. */
export const STORES: Record<string, BackedUpStore> = {
  DIALOGUE: dialogueBackup,
  GRANT: credentialBackup,
  TESTER: testRunBackup,
  LEDGER: ledgerBackup,
  OAUTH_KV: clientTokenBackup,
};

/** The tables and stores that a backup leaves out, each with the reason. */
export const EXEMPT: Record<string, string> = {
  d1_migrations: "A Madang has its own. A backup lists the migrations that its rows were made under.",
  backup_sessions: "It belongs to the backup or restore that is running.",
  backup_changes: "It belongs to the backup that is running.",
  unfinished_restore: "It belongs to the restore that is running.",
  storage_items: "Triggers fill it as the other tables are restored, and each restored object reports its size.",
  storage_totals: "Triggers sum it from storage_items.",
  oauth_sign_ins: "A sign-in that is under way returns to the address at which it began, within minutes.",
  KV: "It holds sign-ins that are under way, and copies of credentials, which a restored Grant writes again.",
  GATEWAY: "It holds sessions and running calls. A client whose session is gone opens another.",
  WEBHOOK: "It holds a place in the audit record, and deliveries. A restored webhook sends only what happens later.",
  LINK: "It holds a WebSocket, which madang link opens again.",
};

export function requireStore(name: string): BackedUpStore {
  const store = Object.hasOwn(STORES, name) ? STORES[name] : undefined;
  if (!store) throw apiError("backup_store_unknown", { name });
  return store;
}
