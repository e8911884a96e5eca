import type { RateLimitName } from "../contract/routes/declaration.ts";
import { ApiError } from "./errors.ts";
import { settingsOf } from "./settings.ts";

/** `counted` goes into the error message, so it must describe every route that shares the limiter. */
const RATE_LIMITERS = {
  "sign-ins": { binding: "SIGN_IN_RATE", counted: "sign-in and registration requests" },
  inspections: { binding: "INSPECTION_RATE", counted: "requests about servers and model keys" },
  turns: { binding: "TURN_RATE", counted: "turns and test runs" },
} as const;

/**
 * Throws `rate_limited` when `key` has made too many requests. The limits are set in wrangler.toml and are approximate,
 * so never use them to cap spending.
 */
export async function enforceRateLimit(env: Env, rate: RateLimitName, key: string): Promise<void> {
  if (settingsOf(env).RATE_LIMITS === "off") return;
  const { binding, counted } = RATE_LIMITERS[rate];
  const { success } = await env[binding].limit({ key });
  if (success) return;
  throw new ApiError("rate_limited", `That is more ${counted} than the limit for one minute.`, {
    hint: "Wait a minute and try again.",
    retryAfterSeconds: 60,
  });
}
