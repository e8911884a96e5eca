import { isFiller, withoutEnding as withoutParticle } from "../../platform/terms.ts";
import { fold } from "../../platform/text.ts";
import { POLITE, SPOKEN_ENDINGS, SYNONYMS } from "./glossary.ts";

const split = (text: string): string[] => text.trim().split(/\s+/);

const polite = new Set(split(POLITE));
const isIdle = (word: string): boolean => isFiller(word) || polite.has(word);
const spokenEnding = new RegExp(`(?<=[가-힣])(${split(SPOKEN_ENDINGS).join("|")})$`);
const synonyms = SYNONYMS.trim()
  .split("\n")
  .map((line) => split(line).map(stem));
const known = new Set(synonyms.flat());

const SIGNS = new Map(
  Object.entries({ add: "+", subtract: "-−", multiply: "*×x", divide: "/÷", power: "^", modulo: "%" }).flatMap(
    ([word, signs]) => [...signs].map((sign) => [sign, word] as const),
  ),
);

/** The word for an arithmetic sign. Anything else is returned as it is. */
export function spellSign(text: string): string {
  return SIGNS.get(text.trim()) ?? text;
}

export function isKorean(text: string): boolean {
  return /[가-힣]/.test(text);
}

/** `word` without a Korean particle, unless too little would be left to tell. */
export function withoutEnding(word: string): string {
  const stripped = withoutParticle(word);
  const bare = stripped === word ? word.replace(spokenEnding, "") : stripped;
  return bare.length >= 2 || known.has(bare) || isIdle(bare) ? bare : word;
}

function stem(word: string): string {
  return word.length > 3 ? word.replace(/(?<=[a-z]{3})(ies|ing|ed|es|s|e|y)$/, "") : word;
}

/** The stems of the words that carry meaning, in prose or in a name such as `listOpenIssues`. */
export function wordsOf(text: string): string[] {
  const words = fold(text.replace(/([a-z])([A-Z])/g, "$1 $2")).match(/[가-힣]+|(?:(?![가-힣])\p{L})+/gu) ?? [];
  return words.flatMap((word) => {
    const bare = known.has(word) ? word : withoutEnding(word);
    return isIdle(word) || isIdle(bare) ? [] : stem(bare);
  });
}

/** Whether one stem is the other, or its start: `anim` and `animation`, `추천` and `추천작`. */
function alike(a: string, b: string): boolean {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  return short === long || (short.length >= (isKorean(short) ? 2 : 4) && long.startsWith(short) && !known.has(long));
}

/** A word of the message, with everything that it may stand for. */
export interface Term {
  /** The word itself comes first. */
  meanings: string[];
}

export function termsOf(text: string): Term[] {
  return [...new Set(wordsOf(text))].map((word) => ({
    meanings: [word, ...synonyms.filter((line) => line.some((entry) => alike(word, entry))).flat()],
  }));
}

export function mentions({ meanings }: Term, words: string[]): boolean {
  return meanings.some((meaning) => words.some((word) => alike(meaning, word)));
}
