import { z } from "zod";
import { Time } from "../common.ts";

const Count = z.number().int();

/** `GET /servers/{slug}/health`: the scheduled health checks of the last 30 days, oldest first. */
export const HealthHistory = z
  .object({
    /** The share of checks that found the server online, from 0 to 1. Null before the first check. */
    uptime: z.number().nullable(),
    /** Days in UTC that had a check. `latencyMs` is the mean of those that found the server online. */
    days: z.array(z.object({ day: z.iso.date(), checks: Count, uptime: z.number(), latencyMs: Count.nullable() })),
    /** The latest hundred checks. `problem` is a connection code. */
    checks: z.array(
      z.object({ checkedAt: Time, online: z.boolean(), latencyMs: Count.nullable(), problem: z.string().nullable() }),
    ),
  })
  .meta({ id: "HealthHistory" });
export type HealthHistory = z.infer<typeof HealthHistory>;

const UsageStats = z.object({
  /** Calls that were sent to the server. */
  calls: Count,
  /** Those of `calls` that failed. */
  errors: Count,
  /** Calls by a model that were not sent, because their arguments did not fit the tool's schema. */
  invalidArguments: Count,
  /** The percentiles come from a histogram, so they are within 10% of the true values. */
  latencyMs: z.object({ p50: Count, p95: Count, p99: Count }).nullable(),
  resultBytes: z.object({ mean: Count, max: Count }).nullable(),
});
export type UsageStats = z.infer<typeof UsageStats>;

/** `GET /servers/{slug}/usage`, for the owner. Tools come most called first, and days (in UTC) oldest first. */
export const ServerUsage = z
  .object({
    total: UsageStats,
    tools: z.array(UsageStats.extend({ tool: z.string() })),
    days: z.array(UsageStats.extend({ day: z.iso.date() })),
  })
  .meta({ id: "ServerUsage" });
export type ServerUsage = z.infer<typeof ServerUsage>;

export const USAGE_DAYS = 90;

export const ServerUsageQuery = z.object({ days: z.coerce.number().int().min(1).max(USAGE_DAYS).default(30) });
