import type { Content } from "../../contract/chat/records.ts";
import type { JsonObject } from "../../contract/common.ts";
import type { SamplingRequest } from "../../contract/protocol/mcp.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import type { ModelMessage, ModelRequest } from "../../models/types.ts";
import { truncate } from "../../platform/text.ts";
import { type AcceptedSampling, addUsage, type PendingCall } from "../store/checkpoint.ts";
import type { Run } from "./run.ts";

/** How much of the model's answer is kept with the call's result. The server and the trace get all of it. */
const KEPT_CHARACTERS = 4000;

/**
 * Asks the dialogue's model what a server wants to know, once the user has accepted. The model gets the server's
 * messages alone: no history, no instructions and no tools. Returns the result for the server, or why there is none.
 */
export async function runSampling(
  run: Run,
  call: PendingCall,
  accepted: AcceptedSampling,
  signal: AbortSignal,
): Promise<{ message: JsonObject } | { problem: Explanation }> {
  const { journal } = run;
  const { turn } = journal;
  const { callId, server } = call;
  const model = await run.openSamplingModel();
  const answer = await model?.ask({
    ...toModelRequest(accepted.request),
    signal,
    onEvent(event) {
      if (event.type === "exchange") journal.trace({ ...event.exchange, kind: "model", server, callId });
    },
  });
  const { content = [], usage = null, end } = answer ?? {};
  turn.usage = addUsage(turn.usage, usage);
  call.acceptedSamplings = call.acceptedSamplings?.filter((other) => other !== accepted);

  const text = content.flatMap((part) => (part.type === "text" ? part.text : [])).join("");
  const id = turn.model ?? turn.dialogueModel ?? "";
  const problem =
    typeof end === "object"
      ? end
      : end === "stopped"
        ? explain("exchange_stopped")
        : !end && explain("turn_model_gone", { model: id });
  const error = problem ? { reason: problem.reason, values: problem.values, message: problem.message } : undefined;
  call.samplings = [...(call.samplings ?? []), { model: id, text: truncate(text, KEPT_CHARACTERS), usage, error }];
  if (problem) return { problem };

  const stopReason = end === "length" ? "maxTokens" : "endTurn";
  const message = { role: "assistant", content: { type: "text", text }, model: id, stopReason };
  const { continuation } = call;
  if (continuation && accepted.key !== undefined) {
    continuation.samples = { ...continuation.samples, [accepted.key]: message };
  }
  return { message };
}

function toModelRequest(request: SamplingRequest): Omit<ModelRequest, "signal" | "onEvent"> {
  const images: string[] = [];
  const messages: ModelMessage[] = [];
  for (const { role, content: sent } of request.messages) {
    const content = [sent].flat().map((block): Content => {
      if (block.type === "text") return block;
      return { type: "image", mimeType: block.mimeType, url: String(images.push(block.data) - 1) };
    });
    // Models want the roles to alternate, beginning with the user's.
    if (messages.length === 0 && role === "assistant") messages.push(toMessage("user", []));
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...content);
    else messages.push(toMessage(role, content));
  }
  return {
    system: request.systemPrompt ?? "",
    tools: [],
    messages: messages.map(({ role, content }) => toMessage(role, withTextsJoined(content))),
    hasOlder: false,
    maxOutputTokens: request.maxTokens,
    loadImage: (url) => images[Number(url)] ?? null,
  };
}

function toMessage(role: ModelMessage["role"], content: Content[]): ModelMessage {
  return { role, content, model: null, replay: null };
}

function withTextsJoined(content: Content[]): Content[] {
  const text = content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n");
  return [{ type: "text", text }, ...content.filter(({ type }) => type !== "text")];
}
