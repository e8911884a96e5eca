import { explain } from "../contract/reasons/explain.ts";
import type { RateLimitName } from "../contract/routes/declaration.ts";
import { ApiError } from "./errors.ts";
import { settingsOf } from "./settings.ts";

/** The sentence of a limiter's `reason` must describe every route that shares the limiter. */
const RATE_LIMITERS = {
  "sign-ins": { binding: "SIGN_IN_RATE", reason: "too_many_sign_ins" },
  inspections: { binding: "INSPECTION_RATE", reason: "too_many_inspections" },
  completions: { binding: "COMPLETION_RATE", reason: "too_many_completions" },
  turns: { binding: "TURN_RATE", reason: "too_many_turns" },
  writes: { binding: "WRITE_RATE", reason: "too_many_writes" },
  apps: { binding: "APP_RATE", reason: "too_many_requests_of_apps" },
  "gateway-tokens": { binding: "GATEWAY_TOKEN_RATE", reason: "too_many_token_requests" },
  "gateway-holders": { binding: "GATEWAY_HOLDER_RATE", reason: "too_many_holder_requests" },
} as const satisfies Record<RateLimitName | `gateway-${string}`, unknown>;

type Limiter = keyof typeof RATE_LIMITERS;

const PERIOD_SECONDS = 60;

/** Counts a request by `key`, and says whether it may go on. */
export async function isWithinRateLimit(env: Env, rate: Limiter, key: string): Promise<boolean> {
  return settingsOf(env).RATE_LIMITS === "off" || (await env[RATE_LIMITERS[rate].binding].limit({ key })).success;
}

/** Says why a limiter refuses a request, and how long to wait. */
export function refusalOf(rate: Limiter) {
  return { ...explain(RATE_LIMITERS[rate].reason), retryAfterSeconds: PERIOD_SECONDS };
}

/**
 * Throws `rate_limited` when `key` has made too many requests. The limits are set in wrangler.toml and are approximate,
 * so never use them to cap spending.
 */
export async function enforceRateLimit(env: Env, rate: RateLimitName, key: string): Promise<void> {
  if (await isWithinRateLimit(env, rate, key)) return;
  throw new ApiError(refusalOf(rate));
}

/** Says why a limit for one day refuses a request, and how long it is until `resetAt`. */
export function dailyRefusalOf(
  reason: "too_many_daily_calls" | "too_many_daily_entries",
  limit: number,
  resetAt: number,
) {
  const retryAfterSeconds = Math.max(1, Math.ceil((resetAt - Date.now()) / 1000));
  return { ...explain(reason, { limit, hours: Math.ceil(retryAfterSeconds / 3600) }), retryAfterSeconds };
}

/** The audit entries that one user can cause in a day. Those of a full day at the gateway leave room for others. */
export function dailyEntryLimit(env: Env): number {
  const { USER_DAILY_CALLS, USER_DAILY_ENTRIES } = settingsOf(env);
  return USER_DAILY_CALLS + USER_DAILY_ENTRIES;
}

/** Gives the refusal for a user whom `markAtAuditLimit` has marked today. */
export function auditRefusalOf(env: Env, { auditFullUntil }: { auditFullUntil?: number | null }) {
  if (!auditFullUntil || auditFullUntil <= Date.now() || settingsOf(env).RATE_LIMITS === "off") return undefined;
  return dailyRefusalOf("too_many_daily_entries", dailyEntryLimit(env), auditFullUntil);
}
