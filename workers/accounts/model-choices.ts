import { eq } from "drizzle-orm";
import type { TurnError } from "../contract/events.ts";
import type { ModelKeyTest, ModelOption } from "../contract/models.ts";
import { modelLabel, openModel, operatorConfig } from "../models/open.ts";
import type { Model } from "../models/types.ts";
import { database } from "../platform/database.ts";
import { type Query, read, slot, template } from "../platform/queries.ts";
import { settingsOf } from "../platform/settings.ts";
import { metered, unasked } from "./metering.ts";
import { type SealedKey, unsealKey } from "./model-keys.ts";
import { modelKeys, users } from "./tables.ts";

const TEST_MS = 30_000;

const UNREADABLE_KEY: TurnError = {
  code: "model_auth",
  message: "Your model key was sealed with a secret that this deployment no longer has.",
  hint: "Enter the key again in Settings.",
  retryable: false,
};

/** All that opening a model needs, so that a turn can go on without D1. Plain JSON that holds no plain secret. */
export interface ModelChoice {
  id: string;
  userId: string;
  /** The cap that an admin gave this user, if any. */
  dailyTokens: number | null;
  /** Null for one of the operator's models. */
  key: SealedKey | null;
}

const selectKeys = template((env) =>
  database(env)
    .select({ dailyTokens: users.dailyTokens, key: modelKeys })
    .from(users)
    .leftJoin(modelKeys, eq(modelKeys.userId, users.id))
    .where(eq(users.id, slot("userId")))
    .orderBy(modelKeys.provider),
);

/** The models that a user can use, the default first. Their own key wins where both have the same model. */
export function modelChoicesQuery(env: Env, userId: string): Query<ModelChoice[]> {
  return selectKeys(env, { userId }, (rows) => {
    const own = new Map<string, SealedKey>();
    for (const { provider, models, baseUrl, sealedKey } of rows.flatMap(({ key }) => key ?? [])) {
      for (const model of models) own.set(`${provider}:${model}`, { userId, provider, baseUrl, sealedKey });
    }
    const { MODELS } = settingsOf(env);
    const ids = MODELS[0] === "offline" ? [...own.keys(), ...MODELS] : [...MODELS, ...own.keys()];
    const dailyTokens = rows[0]?.dailyTokens ?? null;
    return [...new Set(ids)].map((id) => ({ id, userId, dailyTokens, key: own.get(id) ?? null }));
  });
}

/** The id of the wanted model or of the default, where that is the same for every user and so needs no read. */
export function commonModel(env: Env, wanted: string | undefined): string | undefined {
  const { MODELS } = settingsOf(env);
  return wanted === undefined && MODELS[0] === "offline" ? undefined : MODELS.find((id) => id === (wanted ?? id));
}

export async function listModelChoices(env: Env, userId: string): Promise<ModelChoice[]> {
  return read(modelChoicesQuery(env, userId));
}

export function describeChoice({ id, key }: ModelChoice): ModelOption {
  return { id, label: modelLabel(id), ownKey: key !== null };
}

/** The model, with its calls counted and capped. */
export async function openChoice(env: Env, { id, key, ...payer }: ModelChoice): Promise<Model> {
  const model = await (key ? openOwn(env, id, key) : openModel(operatorConfig(settingsOf(env), id, env.AI)));
  return id === "offline" ? model : metered(env, model, { ...payer, ownKey: key !== null });
}

/** Takes nothing from the operator's provider settings, so neither key can reach the other's URL. */
async function openOwn(env: Env, id: string, key: SealedKey): Promise<Model> {
  const { ALLOW_LOCAL_SERVERS, MODEL_SILENCE_MS } = settingsOf(env);
  const apiKey = await unsealKey(env, key);
  const model = await openModel({
    id,
    apiKey: apiKey ?? undefined,
    baseUrl: key.baseUrl ?? undefined,
    allowLocal: ALLOW_LOCAL_SERVERS,
    silenceMs: MODEL_SILENCE_MS,
  });
  return apiKey === null ? { ...model, ask: async () => unasked(UNREADABLE_KEY) } : model;
}

/** Asks the key's first model for one word. */
export async function testKey(env: Env, key: SealedKey & { models: string[] }): Promise<ModelKeyTest> {
  const model = await openOwn(env, `${key.provider}:${key.models[0]}`, key);
  const startedAt = Date.now();
  const { end, content } = await model.ask({
    system: "Answer in one word.",
    messages: [{ role: "user", content: [{ type: "text", text: "Say OK." }], model: null, replay: null }],
    hasOlder: false,
    tools: [],
    loadImage: () => null,
    signal: AbortSignal.timeout(TEST_MS),
    onEvent() {},
  });
  let problem = typeof end === "object" ? end : null;
  if (end === "stopped" && content.length === 0) {
    problem = {
      code: "model_failed",
      message: `The model said nothing in ${TEST_MS / 1000} seconds.`,
      retryable: true,
    };
  }
  return { ok: problem === null, model: model.id, durationMs: Date.now() - startedAt, problem };
}
