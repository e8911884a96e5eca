import { Provider, type Settings } from "../contract/settings.ts";
import { logFailure } from "../platform/errors.ts";
import { guardedFetch } from "../platform/fetch.ts";
import { createMask } from "../platform/mask.ts";
import { ask } from "./ask.ts";
import type { Line } from "./attempt.ts";
import { turnTokens } from "./fit.ts";
import { readTurns } from "./history.ts";
import type { Access, AiBinding, Driver } from "./providers/driver.ts";
import { DIALECTS } from "./schemas/dialects.ts";
import { sum, tokensOf } from "./tokens.ts";
import type { Model, ModelAnswer, ModelRequest } from "./types.ts";

export interface ModelConfig {
  /** `provider:model`, or `offline`. */
  id: string;
  apiKey?: string;
  baseUrl?: string;
  /** Whether `baseUrl` may be local: always for the operator's, by ALLOW_LOCAL_SERVERS for a user's. */
  allowLocal: boolean;
  ai?: AiBinding;
  /** In place of the provider's default. */
  contextTokens?: number;
  /** False for a model that is known to take none. */
  images?: boolean;
  silenceMs?: number;
}

const MAX_TOOLS = 128;
const SILENCE_MS = 180_000;
/** For one request. Streaming wraps each token in a few hundred bytes. */
const REQUEST_LIMITS = { timeoutMs: 30 * 60_000, maxBytes: 48 * 1024 * 1024 };

const PROVIDERS: Record<
  Provider,
  { name: string; contextTokens: number; load(): Promise<(access: Access) => Driver> }
> = {
  openai: { name: "OpenAI", contextTokens: 272_000, load: async () => (await import("./providers/openai.ts")).openai },
  anthropic: {
    name: "Anthropic",
    contextTokens: 200_000,
    load: async () => (await import("./providers/anthropic.ts")).anthropic,
  },
  google: {
    name: "Google",
    contextTokens: 1_000_000,
    load: async () => (await import("./providers/google.ts")).google,
  },
  "workers-ai": {
    name: "Workers AI",
    contextTokens: 128_000,
    load: async () => (await import("./providers/workers-ai.ts")).workersAi,
  },
  compatible: {
    name: "OpenAI-compatible",
    contextTokens: 128_000,
    load: async () => (await import("./providers/compatible.ts")).compatible,
  },
  offline: { name: "Offline", contextTokens: 400_000, load: async () => (await import("./offline/driver.ts")).offline },
};

function splitId(id: string): { provider: Provider; model: string } {
  const [provider, ...model] = id.split(":");
  return { provider: Provider.parse(provider), model: model.join(":") };
}

export function modelLabel(id: string): string {
  const { provider, model } = splitId(id);
  if (provider === "offline")
    return "Offline (a rule-based stand-in; set MODELS or add a key in Settings for a real model)";
  return `${model} (${PROVIDERS[provider].name})`;
}

/** One of the operator's `MODELS`, on the operator's key. */
export function operatorConfig(settings: Settings, id: string, ai?: AiBinding): ModelConfig {
  const access: Partial<Record<Provider, Pick<ModelConfig, "apiKey" | "baseUrl" | "ai">>> = {
    openai: { apiKey: settings.OPENAI_API_KEY, baseUrl: settings.OPENAI_BASE_URL },
    anthropic: { apiKey: settings.ANTHROPIC_API_KEY, baseUrl: settings.ANTHROPIC_BASE_URL },
    google: { apiKey: settings.GOOGLE_API_KEY, baseUrl: settings.GOOGLE_BASE_URL },
    compatible: { apiKey: settings.COMPATIBLE_API_KEY, baseUrl: settings.COMPATIBLE_BASE_URL },
    "workers-ai": { ai },
  };
  const windows = settings.MODEL_CONTEXT_TOKENS;
  return {
    id,
    ...access[splitId(id).provider],
    allowLocal: true,
    contextTokens: (windows.find((entry) => entry.id === id) ?? windows.find((entry) => entry.id === ""))?.tokens,
    images: !settings.TEXT_ONLY_MODELS.includes(id),
    silenceMs: settings.MODEL_SILENCE_MS,
  };
}

/** A model for one turn: it remembers its notices, and what refusals teach it. Opening contacts nobody. */
export async function openModel(config: ModelConfig): Promise<Model> {
  const { id, apiKey, baseUrl, ai, allowLocal } = config;
  const { provider, model } = splitId(id);
  const driver = (await PROVIDERS[provider].load())({ model, apiKey, baseUrl, ai });
  const isOffline = provider === "offline";
  const abilities = {
    contextTokens: config.contextTokens ?? PROVIDERS[provider].contextTokens,
    maxTools: isOffline ? 1000 : MAX_TOOLS,
    images: !isOffline && (config.images ?? true),
    reasoning: true,
  };
  const line: Line = {
    id,
    abilities,
    driver,
    dialect: DIALECTS[provider],
    imagesInResults: driver.imagesInResults,
    fetch: driver.transport ?? guardedFetch({ allowLocal, ...REQUEST_LIMITS }),
    mask: createMask([apiKey]),
    // A short key is a local server's stand-in, such as "ollama", which an answer may well mention.
    maskAnswer: createMask(apiKey && apiKey.length >= 20 ? [apiKey] : []),
    silenceMs: config.silenceMs ?? SILENCE_MS,
    told: new Set(),
  };
  const { contextTokens, maxTools } = abilities;
  return { id, contextTokens, maxTools, ask: (request) => ask(line, request).catch(unexpected) };
}

function unexpected(error: unknown): ModelAnswer {
  logFailure("Asking a model failed", error);
  const message = "Madang could not put this request to the model.";
  const end = {
    code: "model_failed",
    message,
    hint: "The operator will find the cause in the log.",
    retryable: false,
  } as const;
  return { content: [], replay: null, refusals: {}, usage: null, end };
}

/** A high estimate of a request's input tokens, before it is fitted to a model's `contextTokens`. */
export function estimateTokens({
  system,
  messages,
  tools,
}: Pick<ModelRequest, "system" | "messages" | "tools">): number {
  const definitions = sum(tools, ({ tool }) =>
    tokensOf(JSON.stringify([tool.name, tool.description, tool.inputSchema])),
  );
  return tokensOf(system) + definitions + sum(readTurns(messages, null), turnTokens);
}
