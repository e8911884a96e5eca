import { stemmer } from "stemmer";
import { isJsonObject } from "../../contract/json.ts";
import type { Tool } from "../../contract/protocol/mcp.ts";
import { indexTerms, isStopWord } from "../../platform/search-terms.ts";
import { truncate } from "../../platform/text.ts";
import type { OfferedTool } from "../types.ts";

/** The built-in tool that a model is offered in place of a toolbox that is too large for it. */
export const SEARCH_TOOL = { server: "madang", name: "search_tools" };

/** A tool's bag of words: the weighted count of each stem, and the sum of those counts. */
interface TermCounts {
  counts: Map<string, number>;
  size: number;
}

/** These are BM25's k1 and b: how soon repeats stop counting, and how much a long definition is discounted. */
const SATURATION = 1.2;
const LENGTH_DISCOUNT = 0.5;

const MAX_QUERY_CHARACTERS = 2000;
const MAX_FIELD_CHARACTERS = 1000;

/** Term counts are cached for as long as their tools live, so only a turn's first search reads the definitions. */
const termCountCache = new WeakMap<Tool, TermCounts>();

/** Tools and requests use different words: a tool says "fetch" and "object" where a request says "show" and "file". */
const SYNONYMS = [
  "get fetch retrieve read show list view",
  "search find look query",
  "create make new add",
  "add put insert upload load",
  "update change edit modify set",
  "delete remove drop destroy erase",
  "run execute start launch trigger kick",
  "stop cancel halt terminate",
  "send post",
  "count many number",
  "image photo picture",
  "folder directory",
  "file object document",
  "row record",
  "column field",
  "log output print",
  "phone mobile",
].map((group) => group.split(" ").map(stemmer));

const SYNONYM_WEIGHT = 0.7;
const WEIGHT = { server: 2, name: 3, description: 1, parameters: 0.5 };

/**
 * Ranks tools by how well they match a user's or a model's query, best first. Tools that share no word with it are left
 * out.
 */
export function searchTools(offered: OfferedTool[], query: string, limit: number): OfferedTool[] {
  const stem = cachedStemmer();
  const entries = offered.map((entry) => ({
    entry,
    bag: countTerms(entry.tool, stem),
    server: stem(entry.server),
    score: 0,
  }));
  const meanSize = entries.reduce((sum, { bag }) => sum + bag.size, 0) / entries.length || 1;
  for (const term of new Set(stem(truncate(query, MAX_QUERY_CHARACTERS)))) {
    const synonyms = SYNONYMS.filter((group) => group.includes(term)).flat();
    const counts = entries.map(({ bag, server }) =>
      Math.max(
        (bag.counts.get(term) ?? 0) + (server.includes(term) ? WEIGHT.server : 0),
        ...synonyms.map((synonym) => SYNONYM_WEIGHT * (bag.counts.get(synonym) ?? 0)),
      ),
    );
    const matchingTools = counts.filter(Boolean).length;
    const rarity = Math.log(1 + (entries.length - matchingTools + 0.5) / (matchingTools + 0.5));
    for (const [at, candidate] of entries.entries()) {
      const count = counts[at] ?? 0;
      const length = 1 - LENGTH_DISCOUNT + (LENGTH_DISCOUNT * candidate.bag.size) / meanSize;
      candidate.score += (rarity * count) / (count + SATURATION * length);
    }
  }
  const isNamed = createNameMatcher(truncate(query, MAX_QUERY_CHARACTERS));
  return entries
    .map(({ entry, score }) => ({ entry, score, named: Number(isNamed(entry.tool)) }))
    .filter(({ score, named }) => score > 0 || named)
    .sort((a, b) => b.named - a.named || b.score - a.score)
    .slice(0, limit)
    .map(({ entry }) => entry);
}

/**
 * Returns a test for whether the query names a tool, which then ranks first. Inside a sentence, a name counts only if
 * it looks like an identifier: "search" does not.
 */
function createNameMatcher(query: string): (tool: Tool) => boolean {
  const identifiers = query.split(/__|[\s,"'`]+/).filter((word) => /\w[_./-]\w|[a-z][A-Z]/.test(word));
  const names = new Set([query.trim(), ...identifiers]);
  return ({ name }) => names.has(name);
}

function countTerms(tool: Tool, stem: (text: string) => string[]): TermCounts {
  const known = termCountCache.get(tool);
  if (known) return known;
  const fields: [weight: number, text: string][] = [
    [WEIGHT.name, `${tool.name} ${tool.title ?? tool.annotations?.title ?? ""}`],
    [WEIGHT.description, tool.description ?? ""],
    [WEIGHT.parameters, parameterText(tool)],
  ];
  const bag: TermCounts = { counts: new Map(), size: 0 };
  for (const [weight, text] of fields) {
    for (const term of stem(truncate(text, MAX_FIELD_CHARACTERS))) {
      bag.counts.set(term, (bag.counts.get(term) ?? 0) + weight);
      bag.size += weight;
    }
  }
  termCountCache.set(tool, bag);
  return bag;
}

function parameterText({ inputSchema: { properties } }: Tool): string {
  return Object.entries(isJsonObject(properties) ? properties : {})
    .flatMap(([name, schema]) => (isJsonObject(schema) ? [name, schema.description, schema.enum].flat() : name))
    .filter((text) => typeof text === "string")
    .join(" ");
}

function cachedStemmer(): (text: string) => string[] {
  const stems = new Map<string, string>();
  return (text) =>
    indexTerms(text)
      .filter((term) => !isStopWord(term))
      .map((term) => {
        const stem = stems.get(term) ?? stemmer(term);
        stems.set(term, stem);
        return stem;
      });
}
