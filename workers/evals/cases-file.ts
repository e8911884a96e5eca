import type { NewTestCase } from "../contract/market/evals.ts";

/** Matches the characters that YAML forbids, or that an editor or the reader of the file would change. */
const FRAGILE_CHARACTER = /[\u007f-\u00a0\u2028\u2029\ufeff\ufffd-\uffff]/g;

/** Writes a value as JSON, which is also YAML, keeps a number's digits and leaves no text to be taken for a number. */
function toFlowValue(value: unknown): string {
  return JSON.stringify(value).replace(
    FRAGILE_CHARACTER,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Writes a server's cases as the YAML file that `madang test --cases` runs. */
export async function* toCasesFile(slug: string, cases: NewTestCase[]): AsyncGenerator<string> {
  const items = cases.map(({ prompt, expected: { type, ...details } }) => [
    `- prompt: ${toFlowValue(prompt)}`,
    "  expected:",
    `    type: ${type}`,
    ...Object.entries(details).map(([name, value]) => `    ${name}: ${toFlowValue(value)}`),
  ]);
  yield [`# madang test ${slug} --cases ${casesFileName(slug)}`, ...items.flat(), ""].join("\n");
}

export function casesFileName(slug: string): string {
  return `${slug}.cases.yaml`;
}
