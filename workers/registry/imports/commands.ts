import type { JsonObject } from "../../contract/common.ts";
import { type Explanation, explain } from "../../contract/reasons/explain.ts";
import type { ConfigEntry } from "./entries.ts";

const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const QUOTED = /"([^"]*)"|'([^']*)'/g;
const URL_START = /^\s*(https?:|\$\{)/i;

/** Splits a command line into words and removes their quotes. Nothing is expanded. */
export function splitCommandLine(line: string): string[] {
  return line.match(WORD)?.map((word) => word.replace(QUOTED, "$1$2")) ?? [];
}

/** Finds the URL and headers in a command's arguments, and returns them as the fields of a config entry. */
export function findEndpointInArguments(words: string[]): { url: string; headers: Record<string, string> } | undefined {
  const options = splitOptionValues(words);
  const url = options.find(
    (word, index) => URL_START.test(word) && !/^(-H|--header|--resource)$/.test(options[index - 1] ?? ""),
  );
  const headers = options
    .filter((_word, index) => /^(-H|--header)$/.test(options[index - 1] ?? ""))
    // Without a colon the whole line may be a secret, so none of it is taken for a name.
    .map((line) => /^([^:]*):(.*)$/s.exec(line)?.slice(1) ?? ["", line]);
  return url ? { url, headers: Object.fromEntries(headers) } : undefined;
}

function splitOptionValues(words: string[]): string[] {
  return words.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
}

/** Matches a line continuation of sh, PowerShell or cmd. */
const CONTINUATION = / [\\`^][ \t]*\n/g;
const ADD_LINE = /^[ \t]*(?:[$>] )?claude mcp add (.*)/gm;

/** Returns the config entries that the `claude mcp add` lines in a text would write. */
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
    const isRemote = !words.includes("--") && (namesTransport || URL_START.test(words[index + 1] ?? ""));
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
