import { readFileSync } from "node:fs";

/**
 * The path of a file of real servers' tool lists, with one `{name, title, description, tools}` on each line. Tests that
 * need it are skipped when it is unset.
 */
export const CORPUS = process.env.TOOL_CORPUS;

/** Reads the corpus's servers, those with the most tools first. A tool without a schema gets an empty one. */
export function readCorpus() {
  return readFileSync(String(CORPUS), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .map((server) => ({
      ...server,
      tools: server.tools.map((tool) => ({ ...tool, inputSchema: tool.inputSchema ?? {} })),
    }))
    .sort((a, b) => b.tools.length - a.tools.length);
}
