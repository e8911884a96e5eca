import { eq } from "drizzle-orm";
import type { TurnError } from "../../contract/events.ts";
import type { ModelKeyTest, ModelOption } from "../../contract/models.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { labelWithProvider, openModel, operatorModelConfig } from "../../models/open.ts";
import type { Model } from "../../models/types.ts";
import { settingsOf } from "../../platform/settings.ts";
import { database } from "../../platform/storage/database.ts";
import { type PreparedQuery, placeholder, queryTemplate, runQuery } from "../../platform/storage/queries.ts";
import { failedAnswer, withMetering } from "../spending/metering.ts";
import { modelKeys, users } from "../tables.ts";
import { type SealedModelKey, unsealModelKey } from "./model-keys.ts";

const TEST_TIMEOUT_MS = 30_000;

const UNREADABLE_KEY: TurnError = { ...explain("model_key_unreadable"), retryable: false };

/**
 * A model that a user may use, with all that is needed to open it, so that a turn can go on without D1. It is plain
 * JSON, and holds no unsealed secret.
 */
export interface ModelChoice {
  id: string;
  userId: string;
  /** The cap that an admin gave this user, if any. */
  dailyTokens: number | null;
  /** The user's own key, or null for one of the operator's models. */
  key: SealedModelKey | null;
}

const selectKeys = queryTemplate((env) =>
  database(env)
    .select({ dailyTokens: users.dailyTokens, key: modelKeys })
    .from(users)
    .leftJoin(modelKeys, eq(modelKeys.userId, users.id))
    .where(eq(users.id, placeholder("userId")))
    .orderBy(modelKeys.provider),
);

/** Reads the models that a user can use, the default first. If the operator has the same model, the user's key wins. */
export function modelChoicesQuery(env: Env, userId: string): PreparedQuery<ModelChoice[]> {
  return selectKeys(env, { userId }, (rows) => {
    const own = new Map<string, SealedModelKey>();
    for (const { provider, models, baseUrl, sealedKey } of rows.flatMap(({ key }) => key ?? [])) {
      for (const model of models) own.set(`${provider}:${model}`, { userId, provider, baseUrl, sealedKey });
    }
    const { MODELS } = settingsOf(env);
    const ids = MODELS[0] === "offline" ? [...own.keys(), ...MODELS] : [...MODELS, ...own.keys()];
    const dailyTokens = rows[0]?.dailyTokens ?? null;
    return [...new Set(ids)].map((id) => ({ id, userId, dailyTokens, key: own.get(id) ?? null }));
  });
}

/**
 * Returns the id of the wanted model, or of the default, if the settings alone decide it for every user. Undefined
 * means that the user's own keys must be read.
 */
export function modelIdFromSettings(env: Env, wanted: string | undefined): string | undefined {
  const { MODELS } = settingsOf(env);
  return wanted === undefined && MODELS[0] === "offline" ? undefined : MODELS.find((id) => id === (wanted ?? id));
}

export async function listModelChoices(env: Env, userId: string): Promise<ModelChoice[]> {
  return runQuery(modelChoicesQuery(env, userId));
}

export function toModelOption({ id, key }: ModelChoice): ModelOption {
  return { id, label: labelWithProvider(id), ownKey: key !== null };
}

/** Opens the model, with its calls counted and capped. */
export async function openModelChoice(env: Env, { id, key, ...payer }: ModelChoice): Promise<Model> {
  const model = await (key
    ? openWithOwnKey(env, id, key)
    : openModel(operatorModelConfig(settingsOf(env), id, env.AI)));
  return id === "offline" ? model : withMetering(env, model, { ...payer, ownKey: key !== null });
}

/** This uses none of the operator's provider settings, so neither party's key can be sent to the other's URL. */
async function openWithOwnKey(env: Env, id: string, key: SealedModelKey): Promise<Model> {
  const { ALLOW_LOCAL_SERVERS, MODEL_SILENCE_MS } = settingsOf(env);
  const apiKey = await unsealModelKey(env, key);
  const model = await openModel({
    id,
    apiKey: apiKey ?? undefined,
    baseUrl: key.baseUrl ?? undefined,
    allowLocal: ALLOW_LOCAL_SERVERS,
    silenceMs: MODEL_SILENCE_MS,
  });
  return apiKey === null ? { ...model, ask: async () => failedAnswer(UNREADABLE_KEY) } : model;
}

/** Tests a key by asking its first model for one word. */
export async function testModelKey(env: Env, key: SealedModelKey & { models: string[] }): Promise<ModelKeyTest> {
  const model = await openWithOwnKey(env, `${key.provider}:${key.models[0]}`, key);
  const startedAt = Date.now();
  const { end, content } = await model.ask({
    system: "Answer in one word.",
    messages: [{ role: "user", content: [{ type: "text", text: "Say OK." }], model: null, replay: null }],
    hasOlder: false,
    tools: [],
    loadImage: () => null,
    signal: AbortSignal.timeout(TEST_TIMEOUT_MS),
    onEvent() {},
  });
  let problem = typeof end === "object" ? end : null;
  if (end === "stopped" && content.length === 0) {
    problem = { ...explain("model_key_test_silent", { seconds: TEST_TIMEOUT_MS / 1000 }), retryable: true };
  }
  return { ok: problem === null, model: model.id, durationMs: Date.now() - startedAt, problem };
}
