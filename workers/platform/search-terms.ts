import { truncate } from "./text.ts";

/**
 * Matches a Korean, Chinese or Japanese character. These languages join words and particles without spaces, so their
 * terms are bigrams (overlapping pairs of characters), which find a word anywhere in a compound and need no dictionary.
 */
const CJK = String.raw`[가-힣ー\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;

/** Matches a word. Lone jamo, which a keyboard leaves while a Korean syllable is half typed, belong to no word. */
const WORD = new RegExp(String.raw`${CJK}+|[[\p{L}\p{N}\p{M}]--${CJK}--\p{sc=Hangul}]+`, "gv");
const STARTS_CJK = new RegExp(`^${CJK}`, "v");
/** Matches between the parts of an identifier: at a capital that starts a word, and between letters and digits. */
const IDENTIFIER_BOUNDARY =
  /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\p{N})|(?<=\p{N})(?=\p{L})/u;

const MAX_TERM_LENGTH = 40;

/** Matches what Korean appends to a noun: particles, and the verbs of a request. The shortest stem wins. */
const KOREAN_ENDING =
  /^(.+?)(?:들?(?:에서는|에서|에게|으로|이랑|까지|부터|처럼|[을를은는이가의에와과도로만랑])|(?:해|알려|찾아|보여)(?:줘요?|주세요|주는|줄래)|합니다|입니다|하기|하는|하고|해요?)$/u;

const STOP_WORDS = new Set(
  `a about all also am an and any are as at be been but by can could did do does for from had has have how i if in into
  is it its just me my of on or our please s should so some t than that the their them then there these they this those
  to us was we were what when where which who will with would you your
  을 를 은 는 이 가 의 에 와 과 도 로 으로 에서 좀 및 그 수 것 줘 주세요 해줘 해주세요 알려줘 알려주세요 알려주는 찾아줘 보여줘
  어때 뭐야 있는 하는 합니다 입니다 싶어 싶어요`.split(/\s+/),
);

/** Words that the rules of `singularize` would get wrong. */
const IRREGULAR_SINGULARS = new Map(
  Object.entries({
    aliases: "alias",
    alias: "alias",
    analyses: "analysis",
    apis: "api",
    caches: "cache",
    cookies: "cookie",
    does: "does",
    emojis: "emoji",
    ids: "id",
    indices: "index",
    menus: "menu",
    movies: "movie",
    news: "news",
    series: "series",
    statuses: "status",
    wikis: "wiki",
  }),
);

/** Splits text into words, in one Unicode form and without accents, but still in their own letter case. */
function splitWords(text: string): string[] {
  const plain = text.normalize("NFKD").replace(/[\u0300-\u036f\p{Default_Ignorable_Code_Point}]/gu, "");
  return plain.normalize("NFC").match(WORD) ?? [];
}

/** The word is upper-cased first, so that ß and ss come out the same. */
function toLowerTerm(word: string): string {
  return truncate(word.toUpperCase().toLowerCase(), MAX_TERM_LENGTH);
}

/** Splits a query into lower-case words. It does not split at capitals, so that letter case never changes a result. */
export function queryWords(query: string): string[] {
  return splitWords(query).map(toLowerTerm);
}

/** Lists the terms that find a text, with repeats: `getPullRequests` gives itself, get, pull and request. */
export function indexTerms(text: string): string[] {
  return splitWords(text).flatMap((word) => {
    if (isCjk(word)) {
      const stem = stripKoreanEnding(word);
      return stem !== word && stem.length === 1 ? [stem, ...bigramsOf(word)] : bigramsOf(word);
    }
    const parts = word.split(IDENTIFIER_BOUNDARY);
    return (parts.length > 1 ? [word, ...parts] : parts).map((part) => singularize(toLowerTerm(part)));
  });
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

export function isCjk(word: string): boolean {
  return STARTS_CJK.test(word);
}

/** Lists a word's overlapping pairs of characters. A word of one character is returned as it is. */
export function bigramsOf(word: string): string[] {
  const characters = [...word];
  return characters.length === 1 ? characters : characters.slice(1).map((second, at) => characters[at] + second);
}

/**
 * Removes a particle or a verb ending. This is a guess, since the last syllable of 국가 looks like a particle too. The
 * result is always a prefix of the word.
 */
export function stripKoreanEnding(word: string): string {
  return KOREAN_ENDING.exec(word)?.[1] ?? word;
}

export function singularize(word: string): string {
  const known = IRREGULAR_SINGULARS.get(word);
  if (known) return known;
  if (word.length < 4 || !/[^isu]s$/.test(word)) return word;
  if (/..ies$/.test(word)) return `${word.slice(0, -3)}y`;
  return word.slice(0, /(ss|x|ch|sh)es$/.test(word) ? -2 : -1);
}
