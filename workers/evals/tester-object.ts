import { DurableObject } from "cloudflare:workers";
import type { StoreEntry, StorePage } from "../contract/backup/steps.ts";
import type { TurnError } from "../contract/events.ts";
import type { TestReport, TestRun } from "../contract/market/evals.ts";
import { explain } from "../contract/reasons/explain.ts";
import { ApiError, logFailure } from "../platform/errors.ts";
import { takePage } from "../platform/storage/backed-up-store.ts";
import { openJsonStore } from "../platform/storage/json-store.ts";
import { runQuery } from "../platform/storage/queries.ts";
import { packNumbers, type RpcResult, toRpcResult, unpackNumbers } from "../platform/storage/rpc.ts";
import { type ObjectReport, reportObjectQuery } from "../quotas/objects.ts";
import { isServerDeleted } from "../registry/listings/listings.ts";
import type { RunPlan } from "./plan.ts";
import { backUpRuns, createRun, endRun, listRuns, readActiveRun, readReport, restoreRuns } from "./run-store.ts";
import { runSlice } from "./slice.ts";

/**
 * The most interrupted slices that a run recovers from. The count is never reset during a run, so a run that crashes
 * its object is not paid for again and again.
 */
const MAX_RECOVERIES = 5;
/** How long an interrupted run waits before it resumes. A request that wakes the object resumes it sooner. */
const RESUME_MS = 10_000;

const TOO_MANY_RECOVERIES: TurnError = { ...explain("run_interrupted", { limit: MAX_RECOVERIES }), retryable: true };

/** Holds one server's test runs, and runs one at a time. It knows nothing of access, which the routes check. */
export class TesterObject extends DurableObject<Env> {
  readonly #store = openJsonStore(this.ctx.storage.kv);
  #sliceAbort = new AbortController();

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    if (this.#unfinishedSlices > 0 && this.list()[0]?.status === "running") void ctx.storage.setAlarm(Date.now());
  }

  /** Starts a run. Repeating the call with the same plan starts nothing and returns that run's report. */
  start(plan: RunPlan): Promise<RpcResult<TestReport>> {
    return toRpcResult(async () => {
      const [latest] = listRuns(this.#store);
      if (latest?.id === plan.id) return readReport(this.#store, latest);
      if (latest?.status === "running") {
        throw new ApiError({ ...explain("run_in_progress"), details: { id: latest.id } });
      }
      this.#unfinishedSlices = 0;
      const report = readReport(this.#store, createRun(this.#store, unpackNumbers(plan)));
      await this.ctx.storage.setAlarm(Date.now());
      await this.#reportSize(plan.serverId);
      return report;
    });
  }

  list(): TestRun[] {
    return listRuns(this.#store);
  }

  report(id: string): TestReport | null {
    const run = listRuns(this.#store).find((run) => run.id === id);
    return run ? packNumbers(readReport(this.#store, run)) : null;
  }

  stop(id: string): TestReport | null {
    if (this.list()[0]?.id === id) {
      this.#sliceAbort.abort();
      endRun(this.#store, "stopped");
    }
    return this.report(id);
  }

  measure(): ObjectReport {
    return { bytes: this.list().length > 0 ? this.ctx.storage.sql.databaseSize : 0 };
  }

  /** Tells D1 what the runs count towards the quota of the server's owner. After a failure, the next report mends it. */
  async #reportSize(serverId: string): Promise<void> {
    try {
      await runQuery(reportObjectQuery(this.env, { kind: "server", id: serverId }, this.measure()));
    } catch (error) {
      logFailure("The size of a server's test runs could not be written to D1", error);
    }
  }

  backUp(cursor: string | null): StorePage {
    return takePage(backUpRuns(this.#store, cursor));
  }

  async restore(serverId: string, entries: StoreEntry[]): Promise<void> {
    restoreRuns(this.#store, entries);
    await this.#reportSize(serverId);
  }

  async empty(): Promise<void> {
    this.#sliceAbort.abort();
    await this.ctx.storage.deleteAll();
  }

  /** Each alarm runs one slice, so each slice gets a whole invocation's limits. */
  override async alarm(): Promise<void> {
    if (this.#unfinishedSlices > MAX_RECOVERIES) endRun(this.#store, TOO_MANY_RECOVERIES);
    const activeRun = readActiveRun(this.#store);
    if (!activeRun) return;

    const sliceAbort = new AbortController();
    this.#sliceAbort = sliceAbort;
    this.#unfinishedSlices++;
    await this.ctx.storage.setAlarm(Date.now() + RESUME_MS);
    try {
      // A run can start while its server is being deleted. Nobody could find this object again, so it empties itself.
      if (await isServerDeleted(this.env, activeRun.serverId)) return await this.empty();
      await runSlice(this.env, this.#store, activeRun, sliceAbort.signal);
    } catch (error) {
      sliceAbort.abort();
      return logFailure("A slice of a test run failed", error);
    }
    if (!sliceAbort.signal.aborted) {
      this.#unfinishedSlices--;
      await this.ctx.storage.setAlarm(Date.now());
    }
    await this.#reportSize(activeRun.serverId);
  }

  /** How many slices of the latest run began and did not end: the interrupted ones, and the one in progress. */
  get #unfinishedSlices(): number {
    return this.#store.get("unfinished") ?? 0;
  }

  set #unfinishedSlices(count: number) {
    this.#store.put("unfinished", count);
  }
}
