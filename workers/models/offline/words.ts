import { isStopWord, stripKoreanEnding } from "../../platform/search-terms.ts";
import { foldText } from "../../platform/text.ts";
import { REQUEST_WORDS, SPOKEN_ENDINGS, SYNONYMS } from "./word-lists.ts";

const split = (text: string): string[] => text.trim().split(/\s+/);

const requestWords = new Set(split(REQUEST_WORDS));
const isIgnored = (word: string): boolean => isStopWord(word) || requestWords.has(word);
const spokenEnding = new RegExp(`(?<=[가-힣])(${split(SPOKEN_ENDINGS).join("|")})$`);
const synonyms = SYNONYMS.trim()
  .split("\n")
  .map((line) => split(line).map(stem));
const knownStems = new Set(synonyms.flat());

const SIGNS = new Map(
  Object.entries({ add: "+", subtract: "-−", multiply: "*×x", divide: "/÷", power: "^", modulo: "%" }).flatMap(
    ([word, signs]) => [...signs].map((sign) => [sign, word] as const),
  ),
);

/** Returns the word for an arithmetic sign, such as "add" for "+". Any other text is returned unchanged. */
export function spellSign(text: string): string {
  return SIGNS.get(text.trim()) ?? text;
}

export function isKorean(text: string): boolean {
  return /[가-힣]/.test(text);
}

/** Strips a Korean particle or spoken ending from `word`, unless too little would be left to recognize. */
export function stripSpokenEnding(word: string): string {
  const stripped = stripKoreanEnding(word);
  const bare = stripped === word ? word.replace(spokenEnding, "") : stripped;
  return bare.length >= 2 || knownStems.has(bare) || isIgnored(bare) ? bare : word;
}

function stem(word: string): string {
  return word.length > 3 ? word.replace(/(?<=[a-z]{3})(ies|ing|ed|es|s|e|y)$/, "") : word;
}

/** Returns the stems of the meaningful words in prose or in an identifier such as `listOpenIssues`. */
export function extractStems(text: string): string[] {
  const words = foldText(text.replace(/([a-z])([A-Z])/g, "$1 $2")).match(/[가-힣]+|(?:(?![가-힣])\p{L})+/gu) ?? [];
  return words.flatMap((word) => {
    const bare = knownStems.has(word) ? word : stripSpokenEnding(word);
    return isIgnored(word) || isIgnored(bare) ? [] : stem(bare);
  });
}

/** Tells whether two stems are equal or one is a prefix of the other: `anim` and `animation`, `추천` and `추천작`. */
function stemsMatch(a: string, b: string): boolean {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  return (
    short === long || (short.length >= (isKorean(short) ? 2 : 4) && long.startsWith(short) && !knownStems.has(long))
  );
}

/** A word of the user's message, with its synonyms. */
export interface MessageTerm {
  /** The word itself comes first. */
  meanings: string[];
}

export function extractMessageTerms(text: string): MessageTerm[] {
  return [...new Set(extractStems(text))].map((word) => ({
    meanings: [word, ...synonyms.filter((line) => line.some((entry) => stemsMatch(word, entry))).flat()],
  }));
}

export function matchesAnyStem({ meanings }: MessageTerm, words: string[]): boolean {
  return meanings.some((meaning) => words.some((word) => stemsMatch(meaning, word)));
}
