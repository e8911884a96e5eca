import { waitUntil } from "cloudflare:workers";
import { and, eq, gt, inArray, lte, sql } from "drizzle-orm";
import { type ServerUsage, USAGE_DAYS, type UsageStats } from "../../contract/market/health.ts";
import { logFailure } from "../../platform/errors.ts";
import {
  commitBatch,
  database,
  isForeignKeyViolation,
  retryQuery,
  type Statement,
} from "../../platform/storage/database.ts";
import { daysAgo, formatDay } from "../../platform/time.ts";
import { servers } from "../tables.ts";
import { bucketOf, percentile } from "./histogram.ts";
import { toolDays } from "./tables.ts";

/** How long counting waits, so that the call's result is first sent on to the model or the user. */
const COUNT_DELAY_MS = 20;

/**
 * What is counted of a tool call. It has no user, no arguments and no result. An `invalid` call never reached the
 * server.
 */
export type CountedCall = { serverId: string; tool: string } & (
  | { outcome: "ok" | "error"; durationMs: number; resultBytes: number }
  | { outcome: "invalid" }
);

/** Adds a tool call to its server's usage and popularity, in the background. It returns at once and never throws. */
export function countCall(env: Env, call: CountedCall): void {
  // The write is not retried, because a count that is lost misleads less than one that is doubled.
  waitUntil(
    scheduler
      .wait(COUNT_DELAY_MS)
      .then(() => commitBatch(env, countCallStatements(env, call)))
      .catch((error: unknown) => {
        if (!isForeignKeyViolation(error)) logFailure("A call was not counted", error);
      }),
  );
}

function countCallStatements(env: Env, call: CountedCall): Statement[] {
  const db = database(env);
  const key = { serverId: call.serverId, day: formatDay(new Date()), tool: call.tool };
  const zero = { ...key, calls: 0, errors: 0, invalidArguments: 0, resultBytes: 0, maxResultBytes: 0, latencies: {} };
  const target = [toolDays.serverId, toolDays.day, toolDays.tool];
  if (call.outcome === "invalid") {
    return [
      db
        .insert(toolDays)
        .values({ ...zero, invalidArguments: 1 })
        .onConflictDoUpdate({ target, set: { invalidArguments: sql`${toolDays.invalidArguments} + 1` } }),
    ];
  }
  const { resultBytes } = call;
  const errors = call.outcome === "error" ? 1 : 0;
  const bucket = bucketOf(call.durationMs);
  const path = `$."${bucket}"`;
  return [
    db
      .insert(toolDays)
      .values({ ...zero, calls: 1, errors, resultBytes, maxResultBytes: resultBytes, latencies: { [bucket]: 1 } })
      .onConflictDoUpdate({
        target,
        set: {
          calls: sql`${toolDays.calls} + 1`,
          errors: sql`${toolDays.errors} + ${errors}`,
          resultBytes: sql`${toolDays.resultBytes} + ${resultBytes}`,
          maxResultBytes: sql`max(${toolDays.maxResultBytes}, ${resultBytes})`,
          latencies: sql`json_set(${toolDays.latencies}, ${path}, coalesce(${toolDays.latencies} ->> ${path}, 0) + 1)`,
        },
      }),
    db
      .update(servers)
      .set({ popularity: sql`${servers.popularity} + 1` })
      .where(eq(servers.id, call.serverId)),
  ];
}

/** Reads a server's usage for the last `days` days, today included. */
export async function readServerUsage(env: Env, serverId: string, days: number): Promise<ServerUsage> {
  const rows = await retryQuery(() =>
    database(env)
      .select()
      .from(toolDays)
      .where(and(eq(toolDays.serverId, serverId), gt(toolDays.day, formatDay(daysAgo(days)))))
      .orderBy(toolDays.day),
  );
  return {
    total: summarizeUsage(rows),
    tools: [...Map.groupBy(rows, (row) => row.tool)]
      .map(([tool, group]) => ({ tool, ...summarizeUsage(group) }))
      .sort((a, b) => b.calls - a.calls),
    days: [...Map.groupBy(rows, (row) => row.day)].map(([day, group]) => ({ day, ...summarizeUsage(group) })),
  };
}

function summarizeUsage(rows: (typeof toolDays.$inferSelect)[]): UsageStats {
  const sum = (field: "calls" | "errors" | "invalidArguments" | "resultBytes") =>
    rows.reduce((total, row) => total + row[field], 0);
  const calls = sum("calls");
  const histograms = rows.map((row) => row.latencies);
  const latencyAt = (fraction: number) => percentile(histograms, fraction);
  const max = rows.reduce((largest, row) => Math.max(largest, row.maxResultBytes), 0);
  return {
    calls,
    errors: sum("errors"),
    invalidArguments: sum("invalidArguments"),
    latencyMs: calls ? { p50: latencyAt(0.5), p95: latencyAt(0.95), p99: latencyAt(0.99) } : null,
    resultBytes: calls ? { mean: Math.round(sum("resultBytes") / calls), max } : null,
  };
}

/** Deletes the usage that is older than `USAGE_DAYS`, and subtracts its calls from each server's popularity. */
export function expireUsageStatements(env: Env): Statement[] {
  const db = database(env);
  const expired = lte(toolDays.day, formatDay(daysAgo(USAGE_DAYS)));
  const calls = sql`(select sum(${toolDays.calls}) from ${toolDays} where ${and(eq(toolDays.serverId, servers.id), expired)})`;
  return [
    db
      .update(servers)
      .set({ popularity: sql`${servers.popularity} - ${calls}` })
      .where(inArray(servers.id, db.select({ id: toolDays.serverId }).from(toolDays).where(expired))),
    db.delete(toolDays).where(expired),
  ];
}
