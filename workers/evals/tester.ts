import { DurableObject } from "cloudflare:workers";
import { eq } from "drizzle-orm";
import type { TestReport, TestRun } from "../contract/evals.ts";
import type { TurnError } from "../contract/events.ts";
import { database, retrying } from "../platform/database.ts";
import { ApiError, logFailure } from "../platform/errors.ts";
import { type Reply, reply } from "../platform/objects.ts";
import { openShelf } from "../platform/shelf.ts";
import { servers } from "../registry/tables.ts";
import { closeRun, listRuns, openRun, readReport, readWork, type Work } from "./archive.ts";
import type { Plan } from "./plan.ts";
import { runSlice } from "./slice.ts";

/** Counted per run and never reset, so that a run which crashes its object is not paid for again and again. */
const MAX_RECOVERIES = 5;
/** How long a run lies after its slice was cut off, unless someone looks at it sooner. */
const RESUME_MS = 10_000;

const GIVEN_UP: TurnError = {
  code: "recovery_failed",
  message: `The run was interrupted more than ${MAX_RECOVERIES} times, so Madang gave it up.`,
  hint: "What it measured so far is kept. Start another run.",
  retryable: true,
};

/** One server's test runs, of which one at a time is running. Its callers have checked who may see them. */
export class Tester extends DurableObject<Env> {
  readonly #shelf = openShelf(this.ctx.storage.kv);
  #slice = new AbortController();

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    if (this.#unfinishedSlices > 0 && this.list()[0]?.status === "running") void ctx.storage.setAlarm(Date.now());
  }

  /** The same plan again starts nothing. */
  start(plan: Plan): Promise<Reply<TestReport>> {
    return reply(async () => {
      const [latest] = listRuns(this.#shelf);
      if (latest?.id === plan.id) return readReport(this.#shelf, latest);
      if (latest?.status === "running") {
        throw new ApiError("conflict", "This server's tests are already running.", {
          hint: "Wait for that run, or stop it.",
          details: { id: latest.id },
        });
      }
      this.#unfinishedSlices = 0;
      const report = readReport(this.#shelf, openRun(this.#shelf, plan));
      await this.ctx.storage.setAlarm(Date.now());
      return report;
    });
  }

  list(): TestRun[] {
    return listRuns(this.#shelf);
  }

  report(id: string): TestReport | null {
    const run = listRuns(this.#shelf).find((run) => run.id === id);
    return run ? readReport(this.#shelf, run) : null;
  }

  stop(id: string): TestReport | null {
    if (this.list()[0]?.id === id) {
      this.#slice.abort();
      closeRun(this.#shelf, "stopped");
    }
    return this.report(id);
  }

  async empty(): Promise<void> {
    this.#slice.abort();
    await this.ctx.storage.deleteAll();
  }

  /** Each alarm runs one slice, and so has the platform's limits to itself. */
  override async alarm(): Promise<void> {
    if (this.#unfinishedSlices > MAX_RECOVERIES) closeRun(this.#shelf, GIVEN_UP);
    const work = readWork(this.#shelf);
    if (!work) return;

    const slice = new AbortController();
    this.#slice = slice;
    this.#unfinishedSlices++;
    await this.ctx.storage.setAlarm(Date.now() + RESUME_MS);
    try {
      // A start can cross the deletion of its server, and nobody could find this object again.
      if (await this.#isOrphaned(work)) return await this.empty();
      await runSlice(this.env, this.#shelf, work, slice.signal);
    } catch (error) {
      slice.abort();
      return logFailure("A slice of a test run failed", error);
    }
    if (slice.signal.aborted) return;
    this.#unfinishedSlices--;
    await this.ctx.storage.setAlarm(Date.now());
  }

  /** Slices of the latest run that began and did not end: the interrupted ones, and the one under way. */
  get #unfinishedSlices(): number {
    return this.#shelf.get("unfinished") ?? 0;
  }

  set #unfinishedSlices(count: number) {
    this.#shelf.put("unfinished", count);
  }

  async #isOrphaned({ serverId }: Work): Promise<boolean> {
    return (await retrying(() => database(this.env).$count(servers, eq(servers.id, serverId)))) === 0;
  }
}
