import type { Snapshot } from "../../contract/market/servers.ts";
import { indexTerms, isStopWord, queryWords } from "../../platform/search-terms.ts";
import { truncate } from "../../platform/text.ts";
import { extractSymbols } from "./clauses.ts";

type Definition = { name: string; title?: string; description?: string };

export interface SearchableListing extends Pick<Snapshot, "name" | "description" | "category" | "tags" | "starters"> {
  slug: string;
  tools: Definition[];
  prompts?: Definition[];
  resourceTemplates?: Definition[];
  apps?: { uri: string }[];
}

/** This caps the rows that publishing one listing writes. The terms with the lowest weights are left out. */
const MAX_TERMS_PER_LISTING = 4000;

/** How much of a definition's text is indexed. The start says what it does, and the rest is mostly about parameters. */
const MAX_TEXT_LENGTH = 300;

/** Returns a listing's terms with their weights, the highest first. Repeating a word within a field adds no weight. */
export function weighTerms({
  slug,
  name,
  description,
  category,
  tags,
  starters,
  tools,
  prompts = [],
  resourceTemplates = [],
  apps = [],
}: SearchableListing): [string, number][] {
  const labels = [category, ...tags].join(" ");
  const definitions = [...tools, ...prompts, ...resourceTemplates];
  const names = definitions.map(({ name }) => truncate(name, MAX_TEXT_LENGTH));
  const texts = [
    ...definitions.map(({ title = "", description = "" }) => `${title} ${description}`),
    ...apps.map(({ uri }) => `app ${uri.replace(/^ui:\/\/|\.html?$/g, "")}`),
  ].map((text) => truncate(text, MAX_TEXT_LENGTH));
  const fields: [weight: number, terms: string[]][] = [
    [200, [...indexTerms(name), ...joinedNameTerms(name)]],
    [40, indexTerms(slug)],
    [70, indexTerms(labels)],
    [50, meaningfulTerms(description)],
    [30, names.flatMap((name) => [...meaningfulTerms(name), ...joinedNameTerms(name)])],
    [10, meaningfulTerms([...starters, ...texts].join(" "))],
    [10, extractSymbols(`${name} ${labels} ${description}`)],
  ];
  const weights = new Map<string, number>();
  for (const [weight, terms] of fields) {
    const distinct = new Set(terms);
    // A word says more about a listing the fewer words stand beside it.
    const termWeight = Math.round(weight * (1 + 0.5 / Math.sqrt(distinct.size)));
    for (const term of distinct) weights.set(term, (weights.get(term) ?? 0) + termWeight);
  }
  return [...weights].sort(([, a], [, b]) => b - a).slice(0, MAX_TERMS_PER_LISTING);
}

function meaningfulTerms(text: string): string[] {
  return indexTerms(text).filter((term) => !isStopWord(term));
}

/** Indexes a name's words as one, so that `getWeather` finds `get_weather`, and `googledrive` finds Google Drive. */
function joinedNameTerms(name: string): string[] {
  return indexTerms(queryWords(name).join(""));
}
