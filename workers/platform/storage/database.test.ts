import { expect, test, vi } from "vitest";
import { retryQuery } from "./database.ts";

test.each([
  ["Network connection lost.", 3],
  ["D1 DB reset because its code was updated.", 3],
  ["Internal error while starting up D1 DB storage caused object to be reset.", 3],
  ["Internal error in D1 DB storage caused object to be reset.", 3],
  ["Cannot resolve D1 DB due to transient issue on remote node.", 3],
  ["Replica disconnected from primary.", 3],
  ["D1 DB's isolate exceeded its memory limit and was reset.", 1],
  ["D1 DB exceeded its CPU time limit and was reset.", 1],
  ["D1 DB storage operation exceeded timeout which caused object to be reset.", 1],
  ["D1 DB is overloaded. Too many requests queued.", 1],
  ["no such column: resets_at: SQLITE_ERROR", 1],
])('a query that fails with "%s" is tried %i times', async (message, times) => {
  const error = new Error("Failed query: select 'reset'", { cause: new Error(`D1_ERROR: ${message}`) });
  const query = vi.fn().mockRejectedValue(error);
  await expect(retryQuery(query)).rejects.toBe(error);
  expect(query).toHaveBeenCalledTimes(times);
});
