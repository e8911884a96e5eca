import type { JSONObject } from "@ai-sdk/provider";
import { z } from "zod";
import type { JsonObject } from "../../../contract/common.ts";
import { isJsonObject } from "../../../contract/json.ts";

const MAX_DETAIL_CHARACTERS = 4_000_000;

/** How a server sent its reasoning, which is how it wants it back. It is stored with the answer. */
export const ReasoningForm = z.object({
  /** The fields of a message that held the text. They are not noted if `reasoning_content` was all that came. */
  fields: z.array(z.string()).optional(),
  /** The blocks of `reasoning_details`, in which OpenRouter and others pass on signed or encrypted reasoning. */
  details: z.array(z.record(z.string(), z.json())).optional(),
});

/** Reads the reasoning in the deltas of a Chat Completions answer, in whichever field a server puts it. */
export function createReasoningReader(): {
  /** Returns the delta's reasoning text. */
  read(delta: JsonObject): string;
  /** Returns the answer's `ReasoningForm`, or null if there is nothing to note. */
  form(): JSONObject | null;
} {
  const details: JsonObject[] = [];
  const seen = { reasoning: false, reasoning_content: false };
  let charactersLeft = MAX_DETAIL_CHARACTERS;

  /** A signature covers its block's whole text, so the fragments of a block are joined. Returns the fragment's text. */
  function addDetail(fragment: JsonObject): string {
    const key = fragment.type === "reasoning.summary" ? "summary" : "text";
    const text = toToken(fragment[key]);
    const last = details.at(-1);
    const continues =
      last &&
      !("data" in fragment) &&
      last.type === fragment.type &&
      last.index === fragment.index &&
      !(text && last.signature);
    if (continues) {
      charactersLeft -= text.length;
      if (text) last[key] = toToken(last[key]) + text;
      for (const name in fragment) {
        if (last[name] || !fragment[name]) continue;
        charactersLeft -= name.length + JSON.stringify(fragment[name]).length;
        last[name] = fragment[name];
      }
    } else if (!fragment.data || fragment.data !== last?.data) {
      charactersLeft -= JSON.stringify(fragment).length + 100;
      details.push(fragment);
    }
    if (charactersLeft < 0) throw new Error("Its reasoning goes on without end.");
    return text;
  }

  return {
    read({ reasoning, reasoning_content, reasoning_details }) {
      const plain = toToken(reasoning);
      const content = toToken(reasoning_content);
      if (plain) seen.reasoning = true;
      if (content) seen.reasoning_content = true;
      let detailed = "";
      if (Array.isArray(reasoning_details)) {
        for (const fragment of reasoning_details) if (isJsonObject(fragment)) detailed += addDetail(fragment);
      }
      return content || plain || detailed;
    },
    form() {
      if (!seen.reasoning && details.length === 0) return null;
      const fields = Object.entries(seen).flatMap(([field, wasSeen]) => (wasSeen ? field : []));
      return ReasoningForm.parse({ fields, details });
    },
  };
}

/** Reads a delta's text. Workers AI sends a token that looks like a number as a number. */
export function toToken(value: unknown): string {
  return typeof value === "string" ? value : typeof value === "number" ? `${value}` : "";
}
