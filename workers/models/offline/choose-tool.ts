import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject } from "../../contract/json.ts";
import { toText } from "../../contract/numbers.ts";
import { guessToolFromAlias } from "../aliases.ts";
import { propertyEntries } from "../schemas/flatten.ts";
import { sumBy } from "../tokens.ts";
import { type FilledArguments, fillArguments } from "./arguments.ts";
import { explainedChoicesOf, schemaText } from "./enum-choices.ts";
import { parseUserMessage } from "./parse-message.ts";
import { extractStems, type MessageTerm, matchesAnyStem, spellSign } from "./words.ts";

export interface OfflineTool {
  name: string;
  description?: string;
  inputSchema: unknown;
}

export interface ChosenTool extends FilledArguments {
  name: string;
}

/** The weight of a word of the message, by the part of the tool's definition in which it is found. */
const WEIGHTS = { name: 3, server: 1.5, description: 1.2, parameters: 0.6 };
/** A match that scores less than this is treated as a coincidence. */
const MIN_SCORE = 1.2;
const MISSING_ARGUMENT_PENALTY = 0.75;
const SHORTLIST_SIZE = 12;
/** A tool with one of these verbs in its name is never called on a guess: the message must ask for that action. */
const MUTATING_VERBS = new Set(extractStems("create delete remove update edit send write save kill drop move merge"));

/** Picks the tool that the message most likely asks for and fills in its arguments. Returns null if no tool matches. */
export function chooseTool(message: string, tools: OfflineTool[], now: Date): ChosenTool | null {
  const parsed = parseUserMessage(message, now);
  const indexed = tools.map(indexTool);
  const weights = parsed.terms.slice(0, 40).map((term) => indexed.map(({ fields }) => weighTerm(term, fields)));
  // A word that many tools share tells little about which is meant.
  const rarity = weights.map((row) => 1 / (1 + Math.log10(Math.max(1, row.filter(Boolean).length))));

  const shortlist = indexed
    .map((tool, at) => {
      const hits = weights.map((row, term) => ({ weight: row[at] ?? 0, rarity: rarity[term] ?? 0 }));
      const isNamed = tool.ownName.length > 3 && namesTool(message, tool.ownName);
      const unmentioned = tool.fields.name.filter((word) => !parsed.terms.some((term) => matchesAnyStem(term, [word])));
      return {
        tool,
        isGuess: unmentioned.some((word) => MUTATING_VERBS.has(word)),
        strength: sumBy(hits, ({ weight }) => weight) + (isNamed ? 3 : 0),
        rank: sumBy(hits, ({ weight, rarity }) => weight * rarity) + (isNamed ? 3 : 0) - 0.2 * unmentioned.length,
      };
    })
    .filter(({ strength, isGuess }) => strength > 0 && !isGuess)
    .sort((a, b) => b.rank - a.rank)
    .slice(0, SHORTLIST_SIZE);

  const [best] = shortlist
    .map(({ tool: { name, schema, description, fields }, strength, rank }) => {
      const filled = fillArguments(
        { schema, description, words: [...fields.name, ...fields.server, ...fields.description] },
        parsed,
      );
      const score = rank + filled.confidence - MISSING_ARGUMENT_PENALTY * Math.min(filled.missing.length, 3);
      return { choice: { name, ...filled }, strength: strength + filled.confidence, score };
    })
    .filter(({ strength }) => strength >= MIN_SCORE)
    .sort((a, b) => b.score - a.score);
  return best?.choice ?? null;
}

/** Tells whether the message contains the tool's whole name: `get_v12` does not name `get_v1`. */
function namesTool(message: string, name: string): boolean {
  return message.split(name).some((after, at) => at > 0 && !/^\w/.test(after));
}

type StemsByField = Record<keyof typeof WEIGHTS, string[]>;

interface IndexedTool {
  name: string;
  ownName: string;
  description: string;
  schema: JsonObject;
  fields: StemsByField;
}

function indexTool({ name, description = "", inputSchema }: OfflineTool): IndexedTool {
  const schema = isJsonObject(inputSchema) ? inputSchema : {};
  const { server, tool } = guessToolFromAlias(name);
  const parameters = propertyEntries(schema).flatMap(([key, entry]) => {
    if (!isJsonObject(entry)) return key;
    return [
      key,
      schemaText(entry),
      ...explainedChoicesOf(entry).map(({ value, explanation }) => `${spellSign(toText(value))} ${explanation}`),
    ];
  });
  const distinct = (text: string) => [...new Set(extractStems(text.slice(0, 2000)))];
  const fields = {
    name: distinct(tool),
    server: distinct(server),
    description: distinct(description),
    parameters: distinct(parameters.join(" ")),
  };
  return { name, ownName: tool, description: description.slice(0, 2000), schema, fields };
}

function weighTerm(term: MessageTerm, fields: StemsByField): number {
  const field = (["name", "server", "description", "parameters"] as const).find((key) =>
    matchesAnyStem(term, fields[key]),
  );
  return field ? WEIGHTS[field] : 0;
}
