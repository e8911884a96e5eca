import { z } from "zod";
import type { JsonObject } from "../contract/common.ts";
import { LIMITS } from "../contract/limits.ts";
import { toText } from "../contract/numbers.ts";
import { LogLevel, type LogLine } from "../contract/protocol/mcp.ts";
import { truncate } from "../platform/text.ts";

const MAX_LOGGER_CHARACTERS = 100;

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
