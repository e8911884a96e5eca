import type { LanguageModelV4FunctionTool, LanguageModelV4Prompt, LanguageModelV4StreamPart } from "@ai-sdk/provider";
import type { Usage } from "../../contract/chat/records.ts";
import type { Fetch } from "../../platform/outbound/fetch.ts";

/** Why an answer ended. `failed` means that the provider gave it up, for any reason other than its content policy. */
export type FinishReason = "stop" | "length" | "filtered" | "failed";

/** The AI SDK's stream parts, with a simpler `finish` part. A stream without a `finish` part was interrupted. */
export type ModelStreamPart =
  | Exclude<LanguageModelV4StreamPart, { type: "finish" }>
  /** The text so far was reasoning, and is about to come again as that. */
  | { type: "text-withdrawn" }
  /** A call that was begun has turned out to repeat an earlier one. */
  | { type: "tool-call-withdrawn"; id: string }
  /** A call's arguments were taken from `streamed`, which says some of them more than once. */
  | { type: "tool-call-restated"; id: string; streamed: string }
  | { type: "finish"; reason: FinishReason; providerReason?: string; usage: Usage | null };

export interface DriverRequest {
  prompt: LanguageModelV4Prompt;
  tools: LanguageModelV4FunctionTool[];
  /** The most tokens that the answer may take, for providers that require a limit. */
  outputTokens: number;
  /** Whether the caller chose `outputTokens`, which every provider is then sent. */
  limitsOutput: boolean;
  /** Whether to ask for the model's reasoning. It is false once the provider has rejected that. */
  reasoning: boolean;
  /** Whether to send the `stream_options` of Chat Completions. It is false once the provider has rejected them. */
  streamOptions: boolean;
  /** A guarded `fetch` that records the exchange for the trace, and rejects on an error status. */
  fetch: Fetch;
  signal: AbortSignal;
  onPart: (part: ModelStreamPart) => void;
}

/** A driver holds everything that is specific to one provider's API. */
export interface Driver {
  /** Whether a tool result may hold images. Otherwise they follow it in a user message. */
  imagesInResults: boolean;
  /** This replaces the network `fetch`, for a provider that is not reached over the network. */
  transport?: Fetch;
  /** Sends one request and passes on its parts. Rejects on any failure. */
  stream(call: DriverRequest): Promise<void>;
}

/** The name of a model, with the address and the key (or the binding) by which it is reached. */
export interface DriverConfig {
  model: string;
  apiKey?: string;
  baseUrl?: string;
  ai?: AiBinding;
}

/** The part of the Workers AI binding that Madang uses. */
export interface AiBinding {
  run(
    model: string,
    inputs: Record<string, unknown>,
    options: { signal?: AbortSignal; returnRawResponse: true },
  ): Promise<Response>;
}
