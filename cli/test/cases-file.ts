import { statSync } from "node:fs";
import { stripComments } from "jsonc-parser";
import {
  type Document,
  isCollection,
  isNode,
  isPair,
  isScalar,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
} from "yaml";
import type { z } from "zod";
import { ConfigError, readJson } from "../../workers/contract/configs/syntax.ts";
import { isJsonObject } from "../../workers/contract/json.ts";
import { LIMITS } from "../../workers/contract/limits.ts";
import { NewTestCase, NewTestRun } from "../../workers/contract/market/evals.ts";
import { parseNumber, toText, withDoubles } from "../../workers/contract/numbers.ts";
import { readConfigText } from "../config-text.ts";
import { CliError, rootCauseMessage } from "../errors.ts";

type Path = PropertyKey[];

export interface CasesFile {
  cases: NewTestCase[];
  /** Makes the error about a place in the list of cases, such as `[2, "expected", "tool"]`, with its line. */
  errorAt(path: Path, cause: string): CliError;
}

/** Says what is wrong at an offset in the text. */
type Refuse = (offset: number, cause: string) => CliError;

const EXAMPLE = "- prompt: What is 128 times 7?\n  expected: { type: tool, tool: calculate }";

/** What would seem to count if it stood beside `cases`. Any other key may stand there, such as one that holds an anchor. */
const FIELDS_NOT_READ = Object.keys({ ...NewTestCase.shape, ...NewTestRun.omit({ cases: true }).shape });

/** Reads the test cases of a YAML or JSON file. Any fault is a `CliError` that names its line. */
export function readCasesFile(file: string): CasesFile {
  const text = readText(file);
  const lineCounter = new LineCounter();
  // JSON is YAML too, so one parser gives the values and their lines for both.
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false });
  const refuse: Refuse = (offset, cause) => new CliError(`${file}, line ${lineCounter.linePos(offset).line}: ${cause}`);
  const value = toValue(text, document, refuse);

  // The body of a request, `{cases: […]}`, is taken as well as the bare list.
  const [root, list] = isJsonObject(value) && "cases" in value ? [["cases"], value.cases] : [[], value];
  const errorAt = (path: Path, cause: string) => refuse(offsetOf(document, [...root, ...path]), cause);
  const unread = root.length > 0 && isJsonObject(value) && FIELDS_NOT_READ.find((field) => field in value);
  if (unread) {
    const advice = "A case goes inside the list, and a run's settings are flags of the command.";
    throw refuse(offsetOf(document, [unread]), `"${unread}" is not read beside "cases". ${advice}`);
  }
  if (!Array.isArray(list) || list.length === 0) throw errorAt([], `it has no list of cases, such as:\n${EXAMPLE}`);
  if (list.length > LIMITS.casesPerRun) {
    throw errorAt([LIMITS.casesPerRun], `a run takes at most ${LIMITS.casesPerRun} cases.`);
  }
  const cases = list.map((item, index) => toCase(item, (path, cause) => errorAt([index, ...path], cause)));
  return { cases, errorAt };
}

function readText(file: string): string {
  try {
    if (statSync(file).size > LIMITS.bodyBytes) throw new Error("it is larger than 1 MB.");
    const text = readConfigText(file);
    if (!/\.jsonc?$/i.test(file) || !text.trim()) return text;
    // YAML would take much that is wrong in JSON for plain text, such as a value in curly quotes.
    readJson({ text, linesBefore: 0 });
    return stripComments(text, " ");
  } catch (error) {
    if (error instanceof ConfigError) throw new CliError(`${file}, line ${error.line}: ${error.summary}.`);
    throw new CliError(`${file} cannot be read: ${rootCauseMessage(error)}`);
  }
}

function toValue(text: string, document: Document, refuse: Refuse): unknown {
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const hint = error.code === "BLOCK_AS_IMPLICIT_KEY" ? ' Put a text that holds ": " in double quotes.' : "";
    const cause = error.code === "MULTIPLE_DOCS" ? "a second document starts here" : error.message;
    throw refuse(error.pos[0], `it is not valid YAML: ${cause}.${hint}`);
  }
  try {
    visit(document, {
      Map(_, { items }) {
        // The parser's own check for repeated keys takes quadratic time.
        const keys = items.map(({ key }) => key).filter((key) => isScalar(key));
        const repeat = [...Map.groupBy(keys, ({ source }) => source).values()].find(({ length }) => length > 1)?.[1];
        if (repeat)
          throw refuse(repeat.range?.[0] ?? 0, `"${repeat.source}" is given twice. Does a case lack its "- "?`);
      },
      Pair(_, { key, value }) {
        // YAML reads a value that was left out as null, which is seldom what was meant.
        const isLeftOut = value === null || (isScalar(value) && value.type === "PLAIN" && value.source === "");
        if (isLeftOut && isScalar(key)) throw refuse(key.range?.[0] ?? 0, `"${key.source}" has no value.`);
      },
      Scalar(role, scalar, ancestors) {
        const pair = ancestors.at(-1);
        const field = isPair(pair) && isScalar(pair.key) ? pair.key.value : undefined;
        if (scalar.type === "PLAIN") readPlainScalar(text, scalar, { isKey: role === "key", field }, refuse);
      },
    });
    const value: unknown = document.toJS();
    // Writing it out refuses an alias that contains itself.
    JSON.stringify(value);
    return value;
  } catch (cause) {
    if (cause instanceof CliError) throw cause;
    throw refuse(0, "an alias names no anchor, or the YAML nests or repeats too much.");
  }
}

/** Keeps the digits of an unquoted number, and refuses unquoted text that YAML reads otherwise than it looks. */
function readPlainScalar(
  text: string,
  scalar: Scalar,
  { isKey, field }: { isKey: boolean; field: unknown },
  refuse: Refuse,
): void {
  const { value, source = "", range } = scalar;
  const [offset = 0, end = 0] = range ?? [];
  if (field !== "prompt" && /^[“‘].*[”’]$/.test(source))
    throw refuse(offset, `${source} is in curly quotes. Use straight ones.`);
  // "#12" or "#general" is more likely a part of the text than a comment, but no type or tool has a space in its name.
  const [, tail] = /^[ \t]+(#[^\s#].*)/.exec(text.slice(end)) ?? [];
  if (tail && typeof value === "string" && field !== "type" && field !== "tool") {
    throw refuse(offset, `YAML takes "${tail}" for a comment. Put the text in double quotes, or a space after the #.`);
  }
  if (typeof value !== "number") return;
  const number = parseNumber(source);
  if (isKey) scalar.value = source;
  else if (number !== undefined && toText(number) === source) scalar.value = number;
  else throw refuse(offset, `${source} may be a text or a number. Put it in double quotes, or write it as JSON does.`);
}

function toCase(item: unknown, errorAt: CasesFile["errorAt"]): NewTestCase {
  // zod takes a number that keeps its digits for an object, so the shape is checked without any.
  const [issue] =
    NewTestCase.strict().safeParse(withDoubles(item), { reportInput: true }).error?.issues.sort(unknownKeysFirst) ?? [];
  if (!issue) return NewTestCase.parse(item);
  throw errorAt(issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys] : issue.path, describeIssue(issue));
}

/** A misspelt field is also a missing one, and its own line says more. */
function unknownKeysFirst(a: z.core.$ZodIssue, b: z.core.$ZodIssue): number {
  return Number(b.code === "unrecognized_keys") - Number(a.code === "unrecognized_keys");
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const field = issue.path.join(".") || "a case";
  switch (issue.code) {
    case "unrecognized_keys":
      return `${field} has no field "${issue.keys[0]}"${field === "expected" ? " with this type" : ""}. Check its spelling and its indentation.`;
    case "invalid_union":
      return `${field} must be tool, any or none.`;
    case "invalid_type":
      if (issue.input == null && issue.path.length > 0) return `${field} is missing.`;
      if (issue.expected === "string") return `${field} must be a text. Put it in double quotes.`;
      return field === "expected.arguments"
        ? `${field} must be a mapping, such as { city: Busan }.`
        : `${field} must be a mapping, as in:\n${EXAMPLE}`;
    case "too_small":
      return `${field} is empty.`;
    default:
      return `${field} is longer than ${LIMITS.casePromptCharacters} characters.`;
  }
}

/** Finds where a value is written, or else the nearest value that should hold it. */
function offsetOf({ contents }: Document, path: Path): number {
  const found = path.map((_, index) => isCollection(contents) && contents.getIn(path.slice(0, index + 1), true));
  return [contents, ...found].findLast((node) => isNode(node))?.range?.[0] ?? 0;
}
