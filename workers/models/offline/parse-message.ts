import type { JsonObject } from "../../contract/common.ts";
import { isJsonObject, type JsonNumber, parseJson } from "../../contract/json.ts";
import { parseNumber } from "../../contract/numbers.ts";
import { DAY_MS } from "../../platform/time.ts";
import { extractMessageTerms, type MessageTerm, spellSign } from "./words.ts";

/** Only this much of a message is parsed, since requests are short. The rest is only searched for quoted text. */
const MAX_PARSED_CHARACTERS = 2000;

const MONTH =
  "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?";
const DATES = [
  /(?<year>\d{4})[-./](?<month>\d\d?)[-./](?<day>\d\d?)(?!\d)/g,
  /(?:(?<year>\d{4})년\s*)?(?<month>\d\d?)월\s*(?<day>\d\d?)일[가-힣]*/g,
  new RegExp(`\\b(?<month>${MONTH})\\.? (?<day>\\d\\d?)(?:st|nd|rd|th)?\\b(?:,? (?<year>\\d{4}))?`, "gi"),
  new RegExp(`\\b(?<day>\\d\\d?)(?:st|nd|rd|th)? (?:of )?(?<month>${MONTH})\\b(?:,? (?<year>\\d{4}))?`, "gi"),
];
const RELATIVE_DAYS: [RegExp, number][] = [
  [/day after tomorrow|(내일\s*)?모레[가-힣]*/gi, 2],
  [/day before yesterday|그저께[가-힣]*|그제[가-힣]*/gi, -2],
  [/\btomorrow\b|내일[가-힣]*/gi, 1],
  [/\byesterday\b|어제[가-힣]*/gi, -1],
  [/\b(today|tonight)\b|오늘[가-힣]*/gi, 0],
];
const DAYS_AHEAD = /\bin (?<count>\d{1,4}) days?\b|(?<!\d)(?<korean>\d{1,4})일\s*[후뒤][가-힣]*/gi;
const WEEKDAYS = [
  "sunday 일요일",
  "monday 월요일",
  "tuesday 화요일",
  "wednesday 수요일",
  "thursday 목요일",
  "friday 금요일",
  "saturday 토요일",
];
const WEEKDAY = new RegExp(
  `(?:(?<next>\\bnext|다음)(?<week>\\s*주)?\\s*)?(?<name>${WEEKDAYS.join(" ").replaceAll(" ", "|")})[가-힣]*`,
  "gi",
);
const QUOTED = /"([^"]+)"|“([^“”]+)”|‘([^‘’]+)’|「([^「」]+)」|`([^`]+)`|(?<![\p{L}\d])'([^']+)'(?![a-z])/gu;
const NUMBER = /(?<![A-Za-z\d.])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?/g;

/** The values and words found in a user's message. */
export interface ParsedMessage {
  /** Arguments written out as a JSON object. */
  jsonArguments: JsonObject;
  /** Values given as `name=value` or `name: value`, by lower-case name. */
  named: Map<string, string>;
  quoted: string[];
  /** URLs, email addresses and paths. */
  addresses: string[];
  /** Dates as YYYY-MM-DD, in the order written. */
  dates: string[];
  numbers: JsonNumber[];
  /** The message without the quotations, addresses and dates. */
  prose: string;
  terms: MessageTerm[];
}

export function parseUserMessage(message: string, now: Date): ParsedMessage {
  const quoted: string[] = [];
  const addresses: string[] = [];
  const dates: { at: number; date: string }[] = [];
  const named = new Map<string, string>();
  const blank = (found: string) => " ".repeat(found.length);

  const pairs = /(?<![\w-])([A-Za-z_][\w-]*)\s*[=:]\s*(?:"([^"]*)"|(?!\/\/)([^\s,]+))/g;
  for (const [, name = "", inQuotes, bare = ""] of message.slice(0, MAX_PARSED_CHARACTERS).matchAll(pairs)) {
    named.set(name.toLowerCase(), inQuotes ?? bare);
  }

  let prose = message
    .replace(QUOTED, (found) => {
      quoted.push(found.slice(1, -1));
      return " ";
    })
    .slice(0, MAX_PARSED_CHARACTERS)
    .normalize("NFKC")
    .replace(/(?:[a-z]+:\/\/|[\w.+-]+@|(?<!\S)[.~]?\/(?=[A-Za-z.]))[!-~]*[\w/=]/g, (found) => {
      addresses.push(found);
      return blank(found);
    });

  function takeDates(pattern: RegExp, dateOf: (groups: Partial<Record<string, string>>) => string): void {
    for (const match of prose.matchAll(pattern)) dates.push({ at: match.index, date: dateOf(match.groups ?? {}) });
    prose = prose.replace(pattern, blank);
  }
  for (const pattern of DATES) {
    takeDates(pattern, ({ year = now.getUTCFullYear(), month = "", day = "" }) => {
      const number =
        Number(month) || MONTH.split("|").findIndex((name) => name.startsWith(month.slice(0, 3).toLowerCase())) + 1;
      return `${year}-${String(number).padStart(2, "0")}-${day.padStart(2, "0")}`;
    });
  }
  const inDays = (days: number) => new Date(now.getTime() + days * DAY_MS).toISOString().slice(0, 10);
  for (const [pattern, days] of RELATIVE_DAYS) takeDates(pattern, () => inDays(days));
  takeDates(DAYS_AHEAD, ({ count, korean }) => inDays(Number(count ?? korean)));
  takeDates(WEEKDAY, (groups) => inDays(daysUntil(groups, now.getUTCDay())));

  prose = prose.replace(/(?<=\d)\s*([-+−*×x/÷^%])\s*(?=-?\d)/g, (_found, sign: string) => ` ${spellSign(sign)} `);
  const numbers = (prose.match(NUMBER) ?? []).flatMap((number) => parseNumber(number.replaceAll(",", "")) ?? []);
  if (/\b(subtract|take)\b.*\d.*\bfrom\b.*\d/i.test(prose)) numbers.reverse();

  const inOrder = dates.sort((a, b) => a.at - b.at).map(({ date }) => date);
  return {
    jsonArguments: extractJsonObject(message),
    named,
    quoted,
    addresses,
    dates: inOrder,
    numbers,
    prose,
    terms: extractMessageTerms(prose),
  };
}

/**
 * Counts the days until the next occurrence of a weekday. "다음 주" means the next calendar week, which starts on Monday.
 */
function daysUntil({ name = "", next, week }: Partial<Record<string, string>>, today: number): number {
  const day = WEEKDAYS.findIndex((names) => names.includes(name.toLowerCase()));
  if (week) return 7 + (day || 7) - (today || 7);
  return (day - today + 7) % 7 || (next ? 7 : 0);
}

function extractJsonObject(message: string): JsonObject {
  try {
    const value: unknown = parseJson(message.slice(message.indexOf("{"), message.lastIndexOf("}") + 1));
    return isJsonObject(value) ? value : {};
  } catch {
    return {};
  }
}
