import { stemmer } from "stemmer";
import {
  bigramsOf,
  isCjk,
  isStopWord,
  queryWords,
  singularize,
  stripKoreanEnding,
} from "../../platform/search-terms.ts";

/**
 * The index terms from `first` to `last`. A match of `exact` has its score multiplied by `factor`, and a match of any
 * other term in the range by `INEXACT_FACTOR` as well.
 */
export interface TermRange {
  exact: string;
  first: string;
  last: string;
  factor: number;
}

/** One part of a query, usually a word. A listing matches the clause if it has a term in any of the ranges. */
export type SearchClause = TermRange[];

export const INEXACT_FACTOR = 0.5;

const MAX_CLAUSES = 48;

/**
 * Splits a query into clauses. A query has no operators. Stop words count only when it has no other word, and symbols
 * only when it has no word at all.
 */
export function parseClauses(query: string): SearchClause[] {
  const words = queryWords(query);
  const meaningful = words.filter((word) => !isStopWord(word));
  const clauses =
    words.length === 0
      ? extractSymbols(query).map((symbol) => [exactTerm(symbol)])
      : (meaningful.length > 0 ? meaningful : words).flatMap((word) =>
          isCjk(word) ? bigramClauses(word) : [wordClause(word)],
        );
  return [...new Map(clauses.map((clause) => [clause[0]?.exact, clause])).values()].slice(0, MAX_CLAUSES);
}

export function extractSymbols(text: string): string[] {
  return text.normalize("NFKC").match(/(?![.,])[\p{S}\p{P}]/gu) ?? [];
}

function wordClause(word: string): SearchClause {
  if (/^\d+$/.test(word)) return [exactTerm(word)];
  const term = singularize(word);
  // The stem lets "translating" find "translation". A short one would find too much: "news" has the stem "new".
  const stem = stemmer(term).replace(/i$/, "");
  return [prefixRange(stem.length >= 5 && term.startsWith(stem) ? stem : term, term)];
}

function bigramClauses(word: string): SearchClause[] {
  const stem = stripKoreanEnding(word);
  if (word.length === 1) return [[prefixRange(word, word)]];
  // 책을 is a word and a particle while 국가 is one word, and only the listings can tell which this is.
  if (stem.length === 1) return [[exactTerm(word.slice(0, 2)), { ...exactTerm(stem), factor: INEXACT_FACTOR }]];
  return bigramsOf(stem).map((pair) => [exactTerm(pair)]);
}

export function exactTerm(term: string): TermRange {
  return { exact: term, first: term, last: term, factor: 1 };
}

function prefixRange(prefix: string, exact: string): TermRange {
  return { exact, first: prefix, last: `${prefix}\u{10FFFF}`, factor: 1 };
}
