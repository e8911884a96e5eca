import { logFailure } from "../../platform/errors.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";
import { type PreparedQuery, runQuery } from "../../platform/storage/queries.ts";
import { type ObjectReport, reportObjectQuery } from "../../quotas/objects.ts";
import type { Journal } from "../store/journal.ts";
import { newestRecord } from "../store/transcript.ts";

// A dialogue's object tells D1 its size with each drain. What changes it between turns makes a report of its own due.

const DUE_KEY = "report-due";

export function describeObject(storage: DurableObjectStorage, store: JsonStore, journal?: Journal): ObjectReport {
  if (!journal) return { bytes: 0 };
  return { bytes: storage.sql.databaseSize, isSettled: journal.status === "idle" && !newestRecord(store) };
}

export function reportQuery(env: Env, { key }: Journal, report: ObjectReport): PreparedQuery<void> {
  return reportObjectQuery(env, { kind: "dialogue", id: key.dialogueId }, report);
}

export function markReportDue(store: JsonStore): void {
  if (!isReportDue(store)) store.put(DUE_KEY, true);
}

export function isReportDue(store: JsonStore): boolean {
  return store.has(DUE_KEY);
}

/** Sends a report if one is due. After a failure it stays due. */
export async function reportIfDue(
  env: Env,
  storage: DurableObjectStorage,
  store: JsonStore,
  journal: Journal,
): Promise<void> {
  if (!isReportDue(store)) return;
  const report = describeObject(storage, store, journal);
  try {
    await runQuery(reportQuery(env, journal, report));
    if (storage.sql.databaseSize === report.bytes) store.delete(DUE_KEY);
  } catch (error) {
    logFailure("A dialogue's size could not be written to D1 and will be tried again", error);
  }
}
