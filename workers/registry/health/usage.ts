import { waitUntil } from "cloudflare:workers";
import { and, eq, gt, inArray, lte, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { type ServerUsage, USAGE_DAYS, type UsageStats } from "../../contract/market/health.ts";
import { logFailure } from "../../platform/errors.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { type PreparedQuery, placeholder, runQueries, writeTemplate } from "../../platform/storage/queries.ts";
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
  waitUntil(
    scheduler
      .wait(COUNT_DELAY_MS)
      .then(() => runQueries(env, [], countCallQueries(env, call)))
      .catch((error: unknown) => logFailure("A call was not counted", error)),
  );
}

const addToDay = writeTemplate((env) => {
  const { serverId, day, tool, calls, errors, invalidArguments, resultBytes, maxResultBytes, latencies } = toolDays;
  const value = placeholder;
  const added = (column: SQLiteColumn) => sql`${column} + excluded.${sql.identifier(column.name)}`;
  const path = sql`'$."' || ${value("bucket")} || '"'`;
  // The row is selected from its server's, so that the count of a deleted server fails no batch.
  const row = sql`select ${servers.id}, ${value("day")}, ${value("tool")}, ${value("calls")}, ${value("errors")},
    1 - ${value("calls")}, ${value("resultBytes")}, ${value("resultBytes")}, ${value("latencies")}
    from ${servers} where ${eq(servers.id, value("serverId"))}`;
  return database(env)
    .insert(toolDays)
    .select(row)
    .onConflictDoUpdate({
      target: [serverId, day, tool],
      set: {
        calls: added(calls),
        errors: added(errors),
        invalidArguments: added(invalidArguments),
        resultBytes: added(resultBytes),
        maxResultBytes: sql`max(${maxResultBytes}, excluded.max_result_bytes)`,
        latencies: sql`iif(excluded.calls,
          json_set(${latencies}, ${path}, coalesce(${latencies} ->> (${path}), 0) + 1), ${latencies})`,
      },
    });
});

const addToPopularity = writeTemplate<{ serverId: string }>((env) =>
  database(env)
    .update(servers)
    .set({ popularity: sql`${servers.popularity} + 1` })
    .where(eq(servers.id, placeholder("serverId"))),
);

/** The writes that count a call. Send them at most once: a count that is lost misleads less than one that is doubled. */
export function countCallQueries(env: Env, call: CountedCall): PreparedQuery<void>[] {
  const none = { day: formatDay(new Date()), calls: 0, errors: 0, resultBytes: 0, bucket: "", latencies: "{}" };
  if (call.outcome === "invalid") return [addToDay(env, { ...none, ...call })];
  const bucket = String(bucketOf(call.durationMs));
  const errors = call.outcome === "error" ? 1 : 0;
  const latencies = JSON.stringify({ [bucket]: 1 });
  return [addToDay(env, { ...none, ...call, calls: 1, errors, bucket, latencies }), addToPopularity(env, call)];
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
