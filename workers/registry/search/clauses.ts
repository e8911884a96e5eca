import { stemmer } from "stemmer";
import { isFiller, isPaired, pairsOf, singular, withoutEnding, wordsOf } from "../../platform/terms.ts";

/** A range of terms. `exact` counts for `share`, and the others in the range for less. */
export interface Match {
  exact: string;
  first: string;
  last: string;
  share: number;
}

/** One thing that a query asks for, and the ways in which a listing can have it. */
export type Clause = Match[];

export const INEXACT_SHARE = 0.5;

const MOST_CLAUSES = 48;

/** A query has no syntax. Fillers count only where it has no other word, and symbols only where it has no word. */
export function clausesOf(query: string): Clause[] {
  const words = wordsOf(query);
  const meaningful = words.filter((word) => !isFiller(word));
  const clauses =
    words.length === 0
      ? symbolsOf(query).map((symbol) => [only(symbol)])
      : (meaningful.length > 0 ? meaningful : words).flatMap((word) =>
          isPaired(word) ? pairedClauses(word) : [spacedClause(word)],
        );
  return [...new Map(clauses.map((clause) => [clause[0]?.exact, clause])).values()].slice(0, MOST_CLAUSES);
}

export function symbolsOf(text: string): string[] {
  return text.normalize("NFKC").match(/(?![.,])[\p{S}\p{P}]/gu) ?? [];
}

function spacedClause(word: string): Clause {
  if (/^\d+$/.test(word)) return [only(word)];
  const term = singular(word);
  // The stem lets "translating" find "translation". A short one would find too much: "news" has the stem "new".
  const stem = stemmer(term).replace(/i$/, "");
  return [startingWith(stem.length >= 5 && term.startsWith(stem) ? stem : term, term)];
}

function pairedClauses(word: string): Clause[] {
  const stem = withoutEnding(word);
  if (word.length === 1) return [[startingWith(word, word)]];
  // 책을 is a word and a particle while 국가 is one word, and only the listings can tell which this is.
  if (stem.length === 1) return [[only(word.slice(0, 2)), { ...only(stem), share: INEXACT_SHARE }]];
  return pairsOf(stem).map((pair) => [only(pair)]);
}

export function only(term: string): Match {
  return { exact: term, first: term, last: term, share: 1 };
}

function startingWith(prefix: string, exact: string): Match {
  return { exact, first: prefix, last: `${prefix}\u{10FFFF}`, share: 1 };
}
