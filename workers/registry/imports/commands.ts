import type { JsonObject } from "../../contract/common.ts";
import type { ConfigEntry } from "../../contract/configs/entries.ts";
import { splitCommandLine } from "../../contract/configs/fields.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";

const URL_START = /^\s*(https?:|\$\{)/i;

const HEADER_OPTION = /^(-H|--headers?)$/;
const BEARER_OPTION = /^--(oauth2Bearer|bearer-token(-env-var)?)$/;
/** Matches the other options whose value may look like a URL, and is not the server's. */
const OTHER_URL_OPTION = /^--(resource|cors|baseUrl|client-(id|secret)|(token|proxy|issuer)-url)$/;

/** Finds the URL and headers in a command's arguments, and returns them as the fields of a config entry. */
export function findEndpointInArguments(words: string[]): { url: string; headers: Record<string, string> } | undefined {
  const options = splitOptionValues(words);
  const isValueOf = (option: RegExp, index: number) => option.test(options[index - 1] ?? "");
  const url = options.find(
    (word, index) =>
      URL_START.test(word) &&
      ![HEADER_OPTION, BEARER_OPTION, OTHER_URL_OPTION].some((option) => isValueOf(option, index)),
  );
  const headers = options
    .flatMap((word, index) => {
      if (isValueOf(BEARER_OPTION, index)) return `Authorization: Bearer ${word}`;
      return isValueOf(HEADER_OPTION, index) ? word : [];
    })
    // Without a colon the whole line may be a secret, so none of it is taken for a name.
    .map((line) => /^([^:]*):(.*)$/s.exec(line)?.slice(1) ?? ["", line]);
  return url ? { url, headers: Object.fromEntries(headers) } : undefined;
}

export function splitOptionValues(words: string[]): string[] {
  return words.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
}

/** Matches a line continuation of sh, PowerShell or cmd. */
const CONTINUATION = / [\\`^][ \t]*\n/g;
const ADD_LINE = /^[ \t]*(?:[$>] )?(?:claude|codex|gemini) mcp add (.*)/gm;

/** Returns the config entries that the `mcp add` lines of Claude Code, Codex and Gemini CLI would write. */
export function parseAddCommands(text: string): ConfigEntry[] {
  return [...text.replace(CONTINUATION, " ").matchAll(ADD_LINE)].map(([, line = ""]) => {
    const words = splitOptionValues(splitCommandLine(line));
    // The server's name is looked for only where a secret cannot be: first, or after the value of --transport or
    // --scope. Elsewhere a word may belong to --header or --env, which take any number of values.
    const index = words.findIndex(
      (word, index) =>
        /^\w[\w.-]*$/.test(word) && (index === 0 || /^(-[ts]|--transport|--scope)$/.test(words[index - 2] ?? "")),
    );
    const namesTransport = /(^| )(-t|--transport) (http|sse)\b/.test(words.join(" "));
    // What follows -- is a local command, with options of its own.
    const isRemote =
      !words.includes("--") &&
      (namesTransport || URL_START.test(words[index + 1] ?? "") || words[index + 1] === "--url");
    return {
      name: words[index] ?? "",
      fields: isRemote ? (findEndpointInArguments(words) ?? {}) : toLocalFields(splitCommandLine(line), words[index]),
    };
  });
}

/** Reads the command that follows `--` or the server's name, and the variables that `--env` gives it. */
function toLocalFields(words: string[], name: string | undefined): JsonObject {
  const end = words.includes("--") ? words.indexOf("--") : words.indexOf(name ?? "");
  const variables = splitOptionValues(words.slice(0, Math.max(end, 0))).filter((word) => /^\w+=/.test(word));
  const command = end < 0 || words[end + 1]?.startsWith("-") ? [] : words.slice(end + 1);
  return { command, env: Object.fromEntries(variables.map((word) => word.split(/=(.*)/s))) };
}

/**
 * Reports the lines with a `claude mcp add` command that `parseAddCommands` does not read, such as one after a shell
 * prompt or inside an `echo`.
 */
export function findUnparsedCommands(text: string): Explanation[] {
  return text.split("\n").flatMap((line, index) => {
    if (!/claude mcp add[ -]/.test(line) || line.match(ADD_LINE)) return [];
    return explain("command_not_plain", { line: index + 1 });
  });
}
