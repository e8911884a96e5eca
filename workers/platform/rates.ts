import { ApiError } from "./errors.ts";
import { settingsOf } from "./settings.ts";

/** `counted` must be true of every route that shares the rate. */
const RATES = {
  "sign-ins": { binding: "SIGN_IN_RATE", counted: "sign-in and registration requests" },
  inspections: { binding: "INSPECTION_RATE", counted: "requests about servers and model keys" },
  turns: { binding: "TURN_RATE", counted: "turns and test runs" },
} as const;

export type Rate = keyof typeof RATES;

/** Refuses a burst. The limits are in wrangler.toml, and are approximate: never use them to cap spending. */
export async function limitRate(env: Env, rate: Rate, key: string): Promise<void> {
  if (settingsOf(env).RATE_LIMITS === "off") return;
  const { binding, counted } = RATES[rate];
  const { success } = await env[binding].limit({ key });
  if (success) return;
  throw new ApiError("rate_limited", `That is more ${counted} than the limit for one minute.`, {
    hint: "Wait a minute and try again.",
    retryAfterSeconds: 60,
  });
}
