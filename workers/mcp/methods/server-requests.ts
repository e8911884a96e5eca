import { z } from "zod";
import type { JsonObject } from "../../contract/common.ts";
import { LIMITS } from "../../contract/limits.ts";
import { toText } from "../../contract/numbers.ts";
import { LogLevel, type LogLine, type SamplingRequest } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { truncate } from "../../platform/text.ts";
import { defaultsOf, toElicitation, withDefaults } from "../elicitation.ts";
import { toSamplingRequest } from "../sampling.ts";
import type { CallHooks, ClientAnswer, Elicitation, ElicitationAnswer } from "../types.ts";
import { RPC_CODES } from "../wire/response-error.ts";

const MAX_LOGGER_CHARACTERS = 100;

/**
 * How a tool call passes on what its server says and asks in mid-call. A pre-2026 server keeps the call open while it
 * waits. `signal` aborts when it wants no answer any more. `key` is the id of its request as JSON, under which a
 * `Continuation` can still bring the answer to a task after the connection has broken.
 */
export interface UserHooks {
  elicit?: (elicitation: Elicitation, signal: AbortSignal, key: string) => Promise<ElicitationAnswer>;
  /** Without this, a server of any revision is refused sampling. */
  sample?: (request: SamplingRequest, signal: AbortSignal, key: string) => Promise<ClientAnswer>;
  onLog?: (line: LogLine) => void;
}

/** Makes the `onRequest` of a tool call, which checks each of the server's requests and puts it to the user. */
export function answerThroughUser({ elicit, sample }: UserHooks): NonNullable<CallHooks["onRequest"]> {
  return async (method, params, signal, id) => {
    const key = JSON.stringify(id);
    if (method === "sampling/createMessage" && sample) {
      const request = toSamplingRequest(params);
      return request ? sample(request, signal, key) : invalidParams(unsupportedSampling().hint);
    }
    if (method !== "elicitation/create" || !elicit) return null;
    const elicitation = toElicitation(params);
    if (!elicitation) return invalidParams("An elicitation needs a form or an http(s) URL.");
    return { result: { ...withDefaults(await elicit(elicitation, signal, key), defaultsOf(elicitation)) } };
  };
}

export function unsupportedSampling(): ReturnType<typeof explain<"sampling_unsupported">> {
  return explain("sampling_unsupported", {
    messages: LIMITS.samplingMessages,
    characters: LIMITS.samplingCharacters.toLocaleString("en"),
  });
}

function invalidParams(message: string): ClientAnswer {
  return { error: { code: RPC_CODES.invalidParams, message } };
}

const LogParams = z.object({
  level: LogLevel.catch("info"),
  logger: z.string().optional().catch(undefined),
});

/** FastMCP sends every message in this wrapper, with null for `extra` unless the tool has given some. */
const WrappedLogData = z.strictObject({ msg: z.string(), extra: z.unknown().optional() });

function logTextOf(data: unknown): string {
  const { msg, extra } = WrappedLogData.safeParse(data).data ?? {};
  if (msg === undefined) return toText(data ?? null);
  return extra === undefined || extra === null ? msg : `${msg} ${JSON.stringify(extra)}`;
}

/** Reads the params of `notifications/message`. Data that is not text is given as JSON. */
export function toLogLine(params: JsonObject): LogLine {
  const { level, logger } = LogParams.parse(params);
  const text = logTextOf(params.data);
  const limit = LIMITS.logLineCharacters;
  return {
    level,
    message: text.length > limit ? `${truncate(text, limit - 1)}…` : text,
    ...(logger && { logger: truncate(logger, MAX_LOGGER_CHARACTERS) }),
  };
}
