import type { BackedUpStore } from "../../platform/storage/backed-up-store.ts";
import { retryOnRestart } from "../../platform/storage/rpc.ts";
import { ledgerOf } from "./ledger.ts";

/** Carries what has been spent. Reservations belong to running turns, and are left out. */
export const ledgerBackup: BackedUpStore = {
  read: (env, _name, { cursor }) => retryOnRestart(async () => ledgerOf(env).backUp(cursor)),
  write: (env, _name, entries) => retryOnRestart(() => ledgerOf(env).restore(entries)),
  clear: (env) => retryOnRestart(() => ledgerOf(env).empty()),
};
