import { truncate } from "../../platform/text.ts";
import type { Driver, DriverRequest } from "../providers/driver.ts";
import { SEARCH_TOOL } from "../tools/tool-search.ts";
import { chooseTool } from "./choose-tool.ts";
import { parseUserMessage } from "./parse-message.ts";
import {
  formatMissingArgumentsReply,
  formatNoMatchReply,
  formatResultReply,
  formatUnusedNumbersReply,
  PHRASES,
} from "./replies.ts";
import { isKorean } from "./words.ts";

/**
 * An answer is streamed in at most `deltas` pieces, `ms` apart, so that it can be watched and stopped like a real
 * model's.
 */
const PACE = { deltas: 24, ms: 12 };

const SEARCH_TOOL_ALIAS = `${SEARCH_TOOL.server}__${SEARCH_TOOL.name}`;
const MAX_QUERY_CHARACTERS = 500;

/**
 * Creates a rule-based stand-in for a model, so that a new installation works without an API key. It gets the same
 * prompt and tools as a real model.
 */
export function createOfflineDriver(): Driver {
  return {
    imagesInResults: false,
    transport: async () => new Response(),
    async stream({ prompt, tools, limitsOutput, fetch, onPart }) {
      // This request never reaches the network. It is made so that the trace shows the prompt and the tools.
      await fetch("offline:rules", { body: JSON.stringify({ prompt, tools }) });
      const reply = decideReply({ prompt, tools, limitsOutput });
      if (typeof reply === "string") {
        const words = reply.split(/(?<=\s)/);
        const size = Math.ceil(words.length / PACE.deltas);
        for (let at = 0; at < words.length; at += size) {
          if (at > 0) await new Promise((resolve) => setTimeout(resolve, PACE.ms));
          onPart({ type: "text-delta", id: "", delta: words.slice(at, at + size).join("") });
        }
      } else {
        onPart({ type: "tool-call", toolCallId: "", toolName: reply.name, input: JSON.stringify(reply.arguments) });
      }
      onPart({ type: "finish", reason: "stop", usage: null });
    },
  };
}

function decideReply({
  prompt,
  tools,
  limitsOutput,
}: Pick<DriverRequest, "prompt" | "tools" | "limitsOutput">): string | { name: string; arguments: unknown } {
  const [firstPart] = prompt.findLast((message) => message.role === "user")?.content ?? [];
  const message = typeof firstPart === "object" && firstPart.type === "text" ? firstPart.text : "";
  const phrases = isKorean(message) ? PHRASES.korean : PHRASES.english;
  const signed = (text: string) => `${text}\n\n_${phrases.signature}_`;
  // An answer of a set length is wanted for a server's sampling request, where no advice about tools would make sense.
  if (limitsOutput) return signed(phrases.noFreeText);

  const last = prompt.at(-1);
  const results = last?.role === "tool" ? last.content.filter((part) => part.type === "tool-result") : [];
  if (results.some(({ toolName }) => toolName !== SEARCH_TOOL_ALIAS)) {
    const formatted = results.map(({ toolName, output }) => {
      const text = "value" in output ? String(output.value) : "";
      return formatResultReply(phrases, { name: toolName, text, isError: output.type === "error-text" });
    });
    return signed(formatted.join("\n\n"));
  }

  const loaded = tools.filter(({ name }) => name !== SEARCH_TOOL_ALIAS);
  const offersSearch = loaded.length < tools.length;
  if (offersSearch && results.length === 0)
    return { name: SEARCH_TOOL_ALIAS, arguments: { query: buildSearchQuery(message) } };

  const choice = chooseTool(message, loaded, new Date());
  const names = loaded.map(({ name }) => name);
  if (!choice)
    return signed(offersSearch && names.length === 0 ? phrases.nothingFound : formatNoMatchReply(phrases, names));
  if (choice.unusedNumbers.length > 0)
    return signed(formatUnusedNumbersReply(phrases, choice.name, choice.unusedNumbers));
  return choice.missing.length > 0 ? signed(formatMissingArgumentsReply(phrases, choice.name, choice.missing)) : choice;
}

/**
 * Builds a tool search query from the message and the synonyms of its words, because the search understands neither
 * arithmetic signs nor translations.
 */
function buildSearchQuery(message: string): string {
  const meanings = parseUserMessage(message, new Date()).terms.flatMap((term) => term.meanings.slice(1));
  return [truncate(message, MAX_QUERY_CHARACTERS), ...new Set(meanings)].join(" ");
}
