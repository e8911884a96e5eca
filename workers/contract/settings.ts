import { z } from "zod";
import { SeverityOverrides } from "./market/findings.ts";

const HttpUrl = z.url({ protocol: /^https?$/, error: "must be an http or https URL" });
const flag = (fallback: boolean) => z.stringbool({ error: "must be true or false" }).default(fallback);
const count = (fallback: number) => z.coerce.number({ error: "must be a number" }).int().positive().default(fallback);
const text = z.string().optional();
const required = z.string({ error: "is required" });

export const Provider = z.enum(["openai", "anthropic", "google", "workers-ai", "compatible", "offline"]);
export type Provider = z.infer<typeof Provider>;

const ModelId = z
  .string()
  .refine((id) => id === "offline" || /^(openai|anthropic|google|workers-ai|compatible):.+/.test(id), {
    error: ({ input }) => `has "${input}", which is not offline or provider:model with a known provider`,
  });

const commaList = (fallback: string) =>
  z
    .string()
    .default(fallback)
    .transform((list) => list.split(",").flatMap((entry) => entry.trim() || []));

/** An entry is `id=tokens` for one model, or a number alone for all the other models. */
const ContextWindow = z
  .string()
  .regex(/^(.+=)?[1-9]\d{3,}$/, "must list id=tokens or tokens alone, with at least 1000 tokens")
  .transform((entry) => ({ id: entry.replace(/=?\d+$/, ""), tokens: Number(entry.split("=").at(-1)) }));

/** People also write a domain as `@Example.com`. */
const EmailDomain = z
  .string()
  .regex(/^@?[a-z\d-]+(\.[a-z\d-]+)*$/i, "must list domains such as example.com, with commas between them")
  .transform((domain) => domain.replace("@", "").toLowerCase());

/** The defaults suit a deployment. A local start supplies its own values. */
const Settings = z.object({
  MADANG_SECRET: required.min(16, "must have at least 16 characters"),
  /** Earlier secrets, comma-separated. Values that were sealed with them can still be unsealed. */
  MADANG_PREVIOUS_SECRETS: text,
  PUBLIC_URL: required.pipe(HttpUrl).transform((url) => new URL(url).origin),
  SETUP_TOKEN: required,
  SIGNUP: z
    .enum(["open", "invite", "closed", "sso"], { error: "must be open, invite, closed or sso" })
    .default("invite"),
  SIGNUP_DOMAINS: commaList("").pipe(z.array(EmailDomain)),
  MARKET: z.enum(["public", "members"], { error: "must be public or members" }).default("public"),
  REGISTRATION: z.enum(["anyone", "reviewers"], { error: "must be anyone or reviewers" }).default("anyone"),
  RATE_LIMITS: z.enum(["on", "off"], { error: "must be on or off" }).default("on"),
  USER_SERVERS: count(100),
  USER_STORAGE_MB: z.coerce.number({ error: "must be a number of megabytes above 0" }).gt(0).default(500),
  USER_DAILY_CALLS: count(100_000),
  USER_DAILY_ENTRIES: count(50_000),
  USER_DAILY_TOKENS: count(1_000_000),
  DEPLOYMENT_DAILY_TOKENS: count(10_000_000),

  GITHUB_CLIENT_ID: text,
  GITHUB_CLIENT_SECRET: text,
  GOOGLE_CLIENT_ID: text,
  GOOGLE_CLIENT_SECRET: text,
  KAKAO_CLIENT_ID: text,
  KAKAO_CLIENT_SECRET: text,
  OIDC_ISSUER: HttpUrl.optional(),
  OIDC_CLIENT_ID: text,
  OIDC_CLIENT_SECRET: text,
  OIDC_NAME: z.string().default("Single sign-on"),
  OIDC_SCOPES: z.string().default("openid email profile"),
  OIDC_GROUPS_CLAIM: z.string().default("groups"),

  MODELS: commaList("workers-ai:@cf/google/gemma-4-26b-a4b-it").pipe(
    z.array(ModelId).min(1, "must name at least one model"),
  ),
  MODEL_CONTEXT_TOKENS: commaList("").pipe(z.array(ContextWindow)),
  TEXT_ONLY_MODELS: commaList("").pipe(z.array(ModelId)),
  MODEL_SILENCE_MS: count(180_000),
  OPENAI_API_KEY: text,
  OPENAI_BASE_URL: HttpUrl.optional(),
  ANTHROPIC_API_KEY: text,
  ANTHROPIC_BASE_URL: HttpUrl.optional(),
  GOOGLE_API_KEY: text,
  GOOGLE_BASE_URL: HttpUrl.optional(),
  COMPATIBLE_API_KEY: text,
  COMPATIBLE_BASE_URL: HttpUrl.optional(),

  ALLOW_LOCAL_SERVERS: flag(false),
  SAMPLES: flag(true),
  CHECK_SEVERITIES: SeverityOverrides,
  TOOL_TIMEOUT_MS: count(60_000),
  TASK_TIMEOUT_MS: count(3_600_000),
  OAUTH_CLIENT_METADATA_URL: HttpUrl.optional(),

  TRACE_DAYS: count(7),
  AUDIT_DAYS: count(365),
  DIALOGUE_DAYS: z.coerce
    .number({ error: "must be a number of days above 0, up to 36500" })
    .gt(0)
    .max(36_500)
    .optional(),
  TOOL_SEARCH_SHARE: z.coerce.number({ error: "must be a number above 0 and at most 1" }).gt(0).max(1).default(0.4),
  LOCATION_HINT: z
    .enum(["wnam", "enam", "sam", "weur", "eeur", "apac", "apac-ne", "apac-se", "oc", "afr", "me"])
    .optional(),
});
export type Settings = z.infer<typeof Settings>;

export const SETTING_NAMES = Settings.keyof().options;

/** If the first setting of a pair is set, the second is required. */
const DEPENDENT_SETTINGS = [
  ["GITHUB_CLIENT_ID", "GITHUB_CLIENT_SECRET"],
  ["GOOGLE_CLIENT_ID", "GOOGLE_CLIENT_SECRET"],
  ["OIDC_CLIENT_ID", "OIDC_ISSUER"],
  ["OIDC_ISSUER", "OIDC_CLIENT_ID"],
] as const;

/** A provider's models need one of these settings. A base URL alone may be a proxy that adds the key. */
const PROVIDER_SETTINGS = [
  ["openai", "OPENAI_API_KEY", "OPENAI_BASE_URL"],
  ["anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"],
  ["google", "GOOGLE_API_KEY", "GOOGLE_BASE_URL"],
  ["compatible", "COMPATIBLE_BASE_URL"],
] as const;

const CompleteSettings = Settings.superRefine((settings, context) => {
  for (const [provider, ...names] of PROVIDER_SETTINGS) {
    const id = settings.MODELS.find((model) => model.startsWith(`${provider}:`));
    if (id && !names.some((name) => settings[name])) {
      context.addIssue({ code: "custom", path: [names[0]], message: `is required for ${id} in MODELS` });
    }
  }
  for (const [given, needed] of DEPENDENT_SETTINGS) {
    if (settings[given] && !settings[needed]) {
      context.addIssue({ code: "custom", path: [needed], message: `is required with ${given}` });
    }
  }
});

/** Reads the settings among `source`'s entries, where an empty one counts as unset. The error names each bad one. */
export function parseSettings(source: object): Settings {
  const parsed = CompleteSettings.safeParse(
    Object.fromEntries(Object.entries(source).filter(([, value]) => value !== "")),
  );
  if (parsed.success) return parsed.data;
  throw new Error(
    parsed.error.issues.map(({ path, message }) => `The setting ${String(path[0])} ${message}.`).join("\n"),
  );
}
