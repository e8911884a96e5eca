import { expect, test } from "vitest";
import { parseSettings } from "../contract/settings.ts";
import { labelWithProvider, openModel, operatorModelConfig } from "./open.ts";

const settingsWith = (more) =>
  parseSettings({
    MADANG_SECRET: "0123456789abcdef",
    PUBLIC_URL: "https://madang.example",
    SETUP_TOKEN: "setup",
    ...more,
  });

test.each([
  [{ MODELS: "offline,compatible:qwen3" }, "COMPATIBLE_BASE_URL is required for compatible:qwen3"],
  [{ MODELS: "openai:gpt-5" }, "OPENAI_API_KEY"],
  [{ MODELS: "anthropic:claude-sonnet-5", OPENAI_API_KEY: "key" }, "ANTHROPIC_API_KEY"],
  [{ MODELS: "google:gemini-3.5-flash" }, "GOOGLE_API_KEY"],
  [{ MODELS: "mystery:model" }, "MODELS"],
  [{ MODELS: " , " }, "MODELS"],
  [{ MODEL_CONTEXT_TOKENS: "8k" }, "MODEL_CONTEXT_TOKENS"],
])("the settings %j are refused by name", (settings, name) => {
  expect(() => settingsWith(settings)).toThrow(`The setting ${name}`);
});

test("the operator sets a context window for one model or for all, and which take no images", async () => {
  const settings = settingsWith({
    MODELS: "compatible:qwen3:8b, compatible:llava",
    COMPATIBLE_BASE_URL: "https://models.example/v1",
    MODEL_CONTEXT_TOKENS: "32000, compatible:qwen3:8b=8192",
    TEXT_ONLY_MODELS: "compatible:qwen3:8b",
  });
  const configs = settings.MODELS.map((id) => operatorModelConfig(settings, id));
  expect(configs).toMatchObject([
    { contextTokens: 8192, images: false },
    { contextTokens: 32_000, images: true },
  ]);
  expect(await openModel(configs[0])).toMatchObject({ id: "compatible:qwen3:8b", contextTokens: 8192, maxTools: 128 });
});

test("labels name the provider, and say what offline is", () => {
  expect(labelWithProvider("compatible:qwen3:8b")).toBe("qwen3:8b (OpenAI-compatible)");
  expect(labelWithProvider("offline")).toMatch(/rule-based stand-in.*MODELS/);
});
