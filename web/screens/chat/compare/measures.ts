import type { DialogueRecord } from "../../../../workers/contract/chat/records.ts";
import type { JsonObject } from "../../../../workers/contract/common.ts";
import { isJsonObject } from "../../../../workers/contract/json.ts";
import { isSameJson } from "../../../../workers/contract/numbers.ts";

export interface Call {
  server: string;
  tool: string;
  arguments: JsonObject;
}

/** The calls that a model has made for one message, and whether it has made all that it will. */
export interface CallSequence {
  calls: Call[];
  isComplete: boolean;
}

export interface Difference {
  /** Which call it is, counted from 0. */
  index: number;
  /** The arguments that differ. It is empty if the tools do. */
  argumentNames: string[];
  /** Each sequence's call there: null if it made none, and undefined if it has not come that far. */
  calls: (Call | null | undefined)[];
}

/** Finds the first call at which the models part. Later ones would differ only because that one did. */
export function findDifference(sequences: CallSequence[]): Difference | undefined {
  const longest = Math.max(...sequences.map(({ calls }) => calls.length));
  for (let index = 0; index < longest; index++) {
    const calls = sequences.map(({ calls: made, isComplete }) => made[index] ?? (isComplete ? null : undefined));
    const known = calls.filter((call) => call !== undefined);
    if (new Set(known.map((call) => call && `${call.server} ${call.tool}`)).size > 1) {
      return { index, argumentNames: [], calls };
    }
    const given = known.flatMap((call) => (call ? [call.arguments] : []));
    const argumentNames = [...new Set(given.flatMap(Object.keys))].filter((name) =>
      given.some((values) => !isSameJson(sortKeys(values[name]), sortKeys(given[0]?.[name]))),
    );
    if (argumentNames.length > 0) return { index, argumentNames, calls };
  }
  return undefined;
}

function sortKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortKeys);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, sortKeys(value[key])]),
  );
}

/** Adds up how long a turn's model and tools worked. Calls of one step run together, so the longest of them counts. */
export function workingTimeOf(records: DialogueRecord[]): number {
  let [total, longestCall] = [0, 0];
  for (const [index, { role, content, createdAt }] of records.entries()) {
    for (const part of content) if (part.type === "tool_result") longestCall = Math.max(longestCall, part.durationMs);
    if (role !== "assistant") continue;
    total += longestCall + Date.parse(createdAt) - Date.parse(records[index - 1]?.createdAt ?? createdAt);
    longestCall = 0;
  }
  return total + longestCall;
}
