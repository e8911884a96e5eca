import { z } from "zod";
import { Time } from "./common.ts";
import { TurnError } from "./events.ts";
import type { Reason } from "./reasons/explain.ts";

/** `GET /models`; the first is the default. `ownKey` says that it runs on the caller's key, which no cap applies to. */
export const ModelOption = z.object({ id: z.string(), label: z.string(), ownKey: z.boolean() }).meta({ id: "Model" });
export type ModelOption = z.infer<typeof ModelOption>;

export const KeyProvider = z.enum(["openai", "anthropic", "google", "compatible"]);
export type KeyProvider = z.infer<typeof KeyProvider>;

/** `GET /model-keys`. The key itself is write-only. */
export const ModelKey = z
  .object({
    provider: KeyProvider,
    models: z.array(z.string()),
    baseUrl: z.string().nullable(),
    hasKey: z.boolean(),
    updatedAt: Time,
  })
  .meta({ id: "ModelKey" });
export type ModelKey = z.infer<typeof ModelKey>;

/**
 * `PUT /model-keys/{provider}`, and `POST /model-keys/{provider}/test`, which stores nothing. Fields left out are
 * kept, but a stored key never follows a changed `baseUrl`. Only `compatible` takes `baseUrl`, or an empty `apiKey`.
 */
export const ModelKeyChanges = z.object({
  apiKey: z
    .string()
    .trim()
    .max(4000)
    .regex(/^[!-~]*$/, "bad_model_key" satisfies Reason)
    .optional(),
  baseUrl: z.string().trim().max(2000).optional(),
  models: z
    .array(
      z
        .string()
        .trim()
        .min(1)
        .max(200)
        .regex(/^\P{Cc}*$/u, "bad_model_name" satisfies Reason),
    )
    .min(1, "models_required" satisfies Reason)
    .max(20)
    .optional(),
});
export type ModelKeyChanges = z.infer<typeof ModelKeyChanges>;

/** The outcome of asking the first of a key's models for one word. */
export const ModelKeyTest = z.object({
  ok: z.boolean(),
  model: z.string(),
  durationMs: z.number(),
  problem: TurnError.nullable(),
});
export type ModelKeyTest = z.infer<typeof ModelKeyTest>;

export const UsageQuery = z.object({ days: z.coerce.number().int().min(1).max(90).default(30) });

const TokenTotals = z.object({
  calls: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  /** The estimated tokens of calls whose usage the provider never reported. */
  estimatedTokens: z.number(),
});
export type TokenTotals = z.infer<typeof TokenTotals>;

/** The usage of one model on one UTC day, such as 2026-12-25. */
export const DailyUsage = TokenTotals.extend({ day: z.iso.date(), model: z.string(), ownKey: z.boolean() });
export type DailyUsage = z.infer<typeof DailyUsage>;

/**
 * `GET /usage`. `today.used` is the figure that the cap applies to: today's input, output and estimated tokens on the
 * operator's keys, plus those `reserved` for requests that have not ended. `cap` is null while limits are off.
 */
export const UsageReport = z.object({
  today: z.object({ used: z.number(), reserved: z.number(), cap: z.number().nullable(), resetsAt: Time }),
  days: z.array(DailyUsage),
});
export type UsageReport = z.infer<typeof UsageReport>;

/** `GET /usage/deployment`: everyone's usage, and who spent most on the operator's keys. A deleted user has no name. */
export const DeploymentUsage = UsageReport.extend({
  defaultUserCap: z.number(),
  users: z.array(TokenTotals.extend({ id: z.string(), name: z.string().nullable(), email: z.string().nullable() })),
});
export type DeploymentUsage = z.infer<typeof DeploymentUsage>;
