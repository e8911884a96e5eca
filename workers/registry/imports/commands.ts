import type { SkippedServer } from "../../contract/imports.ts";
import type { Entry } from "./entries.ts";

const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const QUOTED = /"([^"]*)"|'([^']*)'/g;
const URL_START = /^\s*(https?:|\$\{)/i;

/** A command line's words, without their quotes. Nothing is expanded. */
export function wordsOf(line: string): string[] {
  return line.match(WORD)?.map((word) => word.replace(QUOTED, "$1$2")) ?? [];
}

/** The endpoint that a command's arguments name, as the fields of a config's entry. */
export function endpointIn(words: string[]): { url: string; headers: Record<string, string> } | undefined {
  const options = withValuesApart(words);
  const url = options.find(
    (word, at) => URL_START.test(word) && !/^(-H|--header|--resource)$/.test(options[at - 1] ?? ""),
  );
  const headers = options
    .filter((_word, at) => /^(-H|--header)$/.test(options[at - 1] ?? ""))
    // Without a colon the whole line may be a secret, so none of it is taken for a name.
    .map((line) => /^([^:]*):(.*)$/s.exec(line)?.slice(1) ?? ["", line]);
  return url ? { url, headers: Object.fromEntries(headers) } : undefined;
}

function withValuesApart(words: string[]): string[] {
  return words.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
}

/** How sh, PowerShell and cmd go on in the next line. */
const CONTINUATION = / [\\`^][ \t]*\n/g;
const ADD_LINE = /^[ \t]*(?:[$>] )?claude mcp add (.*)/gm;

/** The entries that a text's `claude mcp add` lines would write. */
export function addedEntries(text: string): Entry[] {
  return [...text.replace(CONTINUATION, " ").matchAll(ADD_LINE)].map(([, line = ""]) => {
    const words = withValuesApart(wordsOf(line));
    // Only where no key can stand: --header and --env take any number of values.
    const at = words.findIndex(
      (word, at) => /^\w[\w.-]*$/.test(word) && (at === 0 || /^(-[ts]|--transport|--scope)$/.test(words[at - 2] ?? "")),
    );
    const namesTransport = /(^| )(-t|--transport) (http|sse)\b/.test(words.join(" "));
    // What follows -- is a local command, with options of its own.
    const isRemote = !words.includes("--") && (namesTransport || URL_START.test(words[at + 1] ?? ""));
    return { name: words[at] ?? "", fields: isRemote ? (endpointIn(words) ?? {}) : { command: words } };
  });
}

/** The lines that hold such a command in a form that `addedEntries` passes over, as behind a prompt or in an `echo`. */
export function unreadCommands(text: string): SkippedServer[] {
  return text.split("\n").flatMap((line, at) => {
    if (!/claude mcp add[ -]/.test(line) || line.match(ADD_LINE)) return [];
    const reason = `The text at line ${at + 1} is not a plain claude mcp add command. Paste one alone, or its config.`;
    return { name: "A command", reason };
  });
}
