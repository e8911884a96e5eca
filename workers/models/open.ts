import { explain } from "../contract/reasons/explain.ts";
import { Provider, type Settings } from "../contract/settings.ts";
import { logFailure } from "../platform/errors.ts";
import { guardedFetch } from "../platform/outbound/fetch.ts";
import { createMask } from "../platform/secrets/mask.ts";
import { fitsTools } from "./prompt/prepare.ts";
import type { AiBinding, Driver, DriverConfig } from "./providers/driver.ts";
import { askModel, type ModelClient } from "./request/ask.ts";
import { dialectOf } from "./schemas/adapt.ts";
import type { Model, ModelAnswer } from "./types.ts";

export interface ModelConfig {
  /** The model's id, which is `provider:model` or `offline`. */
  id: string;
  apiKey?: string;
  baseUrl?: string;
  /**
   * Whether `baseUrl` may be a local address. The operator's always may, and a user's only with ALLOW_LOCAL_SERVERS.
   */
  allowLocal: boolean;
  ai?: AiBinding;
  /** The size of the context window, which overrides the provider's default. */
  contextTokens?: number;
  /** This is false for a model that is known not to accept images. */
  images?: boolean;
  silenceMs?: number;
}

const MAX_TOOLS = 128;
const DEFAULT_SILENCE_MS = 180_000;
/** These limits apply to each request. The size is large because streaming wraps each token in a few hundred bytes. */
const REQUEST_LIMITS = { timeoutMs: 30 * 60_000, maxBytes: 48 * 1024 * 1024 };

const PROVIDERS: Record<
  Provider,
  { name: string; contextTokens: number; load(): Promise<(config: DriverConfig) => Driver> }
> = {
  openai: {
    name: "OpenAI",
    contextTokens: 272_000,
    load: async () => (await import("./providers/openai.ts")).createOpenAiDriver,
  },
  anthropic: {
    name: "Anthropic",
    contextTokens: 200_000,
    load: async () => (await import("./providers/anthropic.ts")).createAnthropicDriver,
  },
  google: {
    name: "Google",
    contextTokens: 1_000_000,
    load: async () => (await import("./providers/google.ts")).createGoogleDriver,
  },
  "workers-ai": {
    name: "Workers AI",
    contextTokens: 128_000,
    load: async () => (await import("./providers/workers-ai.ts")).createWorkersAiDriver,
  },
  compatible: {
    name: "OpenAI-compatible",
    contextTokens: 128_000,
    load: async () => (await import("./providers/compatible.ts")).createCompatibleDriver,
  },
  offline: {
    name: "Offline",
    contextTokens: 400_000,
    load: async () => (await import("./offline/driver.ts")).createOfflineDriver,
  },
};

function splitId(id: string): { provider: Provider; model: string } {
  const [provider, ...model] = id.split(":");
  return { provider: Provider.parse(provider), model: model.join(":") };
}

export function labelWithProvider(id: string): string {
  const { provider, model } = splitId(id);
  if (provider === "offline")
    return "Offline (a rule-based stand-in; set MODELS or add a key in Settings for a real model)";
  return `${model} (${PROVIDERS[provider].name})`;
}

/** Returns the config of one of the operator's `MODELS`, which uses the operator's API key. */
export function operatorModelConfig(settings: Settings, id: string, ai?: AiBinding): ModelConfig {
  const credentials: Partial<Record<Provider, Pick<ModelConfig, "apiKey" | "baseUrl" | "ai">>> = {
    openai: { apiKey: settings.OPENAI_API_KEY, baseUrl: settings.OPENAI_BASE_URL },
    anthropic: { apiKey: settings.ANTHROPIC_API_KEY, baseUrl: settings.ANTHROPIC_BASE_URL },
    google: { apiKey: settings.GOOGLE_API_KEY, baseUrl: settings.GOOGLE_BASE_URL },
    compatible: { apiKey: settings.COMPATIBLE_API_KEY, baseUrl: settings.COMPATIBLE_BASE_URL },
    "workers-ai": { ai },
  };
  const windows = settings.MODEL_CONTEXT_TOKENS;
  return {
    id,
    ...credentials[splitId(id).provider],
    allowLocal: true,
    contextTokens: (windows.find((entry) => entry.id === id) ?? windows.find((entry) => entry.id === ""))?.tokens,
    images: !settings.TEXT_ONLY_MODELS.includes(id),
    silenceMs: settings.MODEL_SILENCE_MS,
  };
}

/**
 * Opens a model for one turn, without making any request. The model remembers the notices that it has sent and the
 * capabilities that the provider has rejected.
 */
export async function openModel(config: ModelConfig): Promise<Model> {
  const { id, apiKey, baseUrl, ai, allowLocal } = config;
  const { provider, model } = splitId(id);
  const driver = (await PROVIDERS[provider].load())({ model, apiKey, baseUrl, ai });
  const isOffline = provider === "offline";
  const capabilities = {
    contextTokens: config.contextTokens ?? PROVIDERS[provider].contextTokens,
    maxTools: isOffline ? 1000 : MAX_TOOLS,
    tools: true,
    images: !isOffline && (config.images ?? true),
    reasoning: true,
    streamOptions: provider === "compatible",
  };
  const client: ModelClient = {
    id,
    capabilities,
    driver,
    dialect: dialectOf(provider, model),
    imagesInResults: driver.imagesInResults,
    fetch: driver.transport ?? guardedFetch({ allowLocal, ...REQUEST_LIMITS }),
    mask: createMask([apiKey]),
    // A short key is a placeholder for a local server, such as "ollama". It is not masked, since an answer may use the
    // word.
    maskAnswer: createMask(apiKey && apiKey.length >= 20 ? [apiKey] : []),
    silenceMs: config.silenceMs ?? DEFAULT_SILENCE_MS,
    sentNotices: new Set(),
  };
  return {
    id,
    get contextTokens() {
      return client.capabilities.contextTokens;
    },
    maxTools: capabilities.maxTools,
    limitContext(tokens) {
      client.capabilities.contextTokens = Math.min(tokens, client.capabilities.contextTokens);
    },
    fitsTools: (offer, share) => fitsTools(offer, share, client),
    ask: (request) => askModel(client, request).catch(answerForUnexpectedError),
  };
}

function answerForUnexpectedError(error: unknown): ModelAnswer {
  logFailure("Asking a model failed", error);
  const end = { ...explain("model_internal_error"), retryable: false };
  return { content: [], replay: null, refusals: {}, usage: null, end };
}
