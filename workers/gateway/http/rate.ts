import type { Explanation } from "../../contract/reasons/explain.ts";
import { auditRefusalOf, dailyRefusalOf, isWithinRateLimit, refusalOf } from "../../platform/rate-limits.ts";
import { settingsOf } from "../../platform/settings.ts";
import type { GatewayCaller } from "../caller.ts";
import { describe } from "../relay/errors.ts";
import type { GatewayStorage } from "../storage.ts";
import type { ClientCall } from "./inbound.ts";

/** JSON-RPC leaves this code to each server, and MCP has none of its own for a rate limit. */
const SERVER_ERROR = -32000;

type Refusal = Explanation & { retryAfterSeconds: number };

/**
 * Counts the requests of a POST, and gives the response if they are too many. It is decided before anything is run or
 * recorded. Cancellations and answers are not requests, so they always get through.
 */
export async function refuseIfTooMany(
  env: Env,
  storage: GatewayStorage,
  caller: GatewayCaller,
  { requests, isBatch }: { requests: ClientCall[]; isBatch: boolean },
): Promise<Response | undefined> {
  if (settingsOf(env).RATE_LIMITS === "off") return undefined;
  const refusal = (await checkMinute(env, caller, requests)) ?? checkDay(env, storage, caller, requests);
  if (!refusal) return undefined;
  const { reason, retryAfterSeconds } = refusal;
  const error = { code: SERVER_ERROR, message: describe(refusal), data: { reason, retryAfterSeconds } };
  const messages = requests.map(({ id }) => ({ jsonrpc: "2.0", id, error }));
  const headers = { "retry-after": String(retryAfterSeconds) };
  return Response.json(isBatch ? messages : messages[0], { status: 429, headers });
}

/** What a token's own limit refuses does not count against its holder, so one runaway agent stops no other. */
async function checkMinute(env: Env, caller: GatewayCaller, requests: ClientCall[]): Promise<Refusal | undefined> {
  const limits = [
    ["gateway-tokens", caller.via.id],
    ["gateway-holders", caller.userId ?? String(caller.toolbox.teamId)],
  ] as const;
  for (const [rate, key] of limits) {
    const allowed = await Promise.all(requests.map(() => isWithinRateLimit(env, rate, key)));
    if (allowed.includes(false)) return refusalOf(rate);
  }
  return undefined;
}

/** Each tool call leaves an audit entry, which no quota counts. At the minute's rate, those would fill D1 in days. */
function checkDay(
  env: Env,
  storage: GatewayStorage,
  caller: GatewayCaller,
  requests: ClientCall[],
): Refusal | undefined {
  const calls = requests.filter(({ method }) => method === "tools/call").length;
  if (calls === 0) return undefined;
  const auditRefusal = auditRefusalOf(env, caller);
  if (auditRefusal) return auditRefusal;
  const limit = settingsOf(env).USER_DAILY_CALLS;
  const resetAt = storage.countCalls(calls, limit);
  return resetAt === undefined ? undefined : dailyRefusalOf("too_many_daily_calls", limit, resetAt);
}
