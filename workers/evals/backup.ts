import type { BackedUpStore } from "../platform/storage/backed-up-store.ts";
import { deleteTestRuns, withTester } from "./runs.ts";

/** Carries each server's test reports. */
export const testRunBackup: BackedUpStore = {
  owner: { table: "servers", name: "id" },
  read: (env, serverId, { cursor }) => withTester(env, serverId, (tester) => tester.backUp(cursor)),
  write: (env, serverId, entries) => withTester(env, serverId, (tester) => tester.restore(serverId, entries)),
  clear: deleteTestRuns,
};
