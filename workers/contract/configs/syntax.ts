import { getNodeValue, type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { parseDocument } from "yaml";
import { parseJson } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { type Explanation, explain, type PlainReason } from "../reasons/explain.ts";

/** Says why a text is no config. Its message is the short form, for a terminal. It never quotes the text. */
export class ConfigError extends Error {
  readonly line: number;
  /** The message without the line. */
  readonly summary: string;
  readonly explanation: Explanation & { code: "invalid_request" };

  constructor(line: number, explanation: ConfigError["explanation"], summary: string) {
    super(`${summary} on line ${line}`);
    this.line = line;
    this.summary = summary;
    this.explanation = explanation;
  }
}

export interface ParsedConfig {
  value: unknown;
  /** The JSON members that are overridden by a later member of the same name, each wrapped in an object of its own. */
  overridden: unknown[];
}

/** The whole file or one code block of it, with the number of lines that come before it. */
export interface ConfigText {
  text: string;
  linesBefore: number;
}

/** A config starts with an ASCII character, so even without a byte order mark, a zero byte beside it shows UTF-16. */
function detectEncoding([first, second]: Uint8Array): string {
  if (first === 0 || (first === 0xfe && second === 0xff)) return "utf-16be";
  return second === 0 || (first === 0xff && second === 0xfe) ? "utf-16le" : "utf-8";
}

/**
 * Matches a terminal's escape sequences: colours, cursor moves, links, titles, and the choice of character set that
 * `tput sgr0` writes.
 */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
const TERMINAL_ESCAPE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)/g;

/** Decodes UTF-8 or UTF-16, normalizes line ends and no-break spaces, and removes terminal escape sequences. */
export function decodeConfigFile(bytes: Uint8Array): string {
  const text = new TextDecoder(detectEncoding(bytes))
    .decode(bytes)
    .replace(/\r\n?/g, "\n")
    // Text copied from a web page is often indented with no-break spaces. One in quotes may be part of a path.
    .replace(/"[^"\n]*"|\u00a0/g, (found) => (found === "\u00a0" ? " " : found));
  const unreadable = text.search(/[\0\ufffd]/);
  if (unreadable < 0) return text.replace(TERMINAL_ESCAPE, "");
  const line = text.slice(0, unreadable).split("\n").length;
  throw new ConfigError(line, explain("import_not_utf8", { line }), "it is not UTF-8 text");
}

const TOML_START = /^(\[\[? *([\w-]+|"[^"]*"|'[^']*') *[.\]]|[\w"'. -]+=)/;

const YAML_START = /^(---|- |[\w.-]+:(\s|$))/;

/** Parses a text as TOML, YAML or JSON with comments. Errors never quote the text, since any line may hold a secret. */
export function parseConfig(block: ConfigText): ParsedConfig {
  const firstLine = block.text.match(/^[ \t]*([^\s#].*)/m)?.[1] ?? "";
  if (YAML_START.test(firstLine)) return readYaml(block);
  return TOML_START.test(firstLine) ? readToml(block) : readJson(block);
}

function syntaxError(line: number, cause: Explanation, label: string): ConfigError {
  return new ConfigError(line, explain("import_syntax_error", { line, cause }), `${cause.message}: ${label}`);
}

function readYaml({ text, linesBefore }: ConfigText): ParsedConfig {
  // Numbers stay as the text that they were written as. The check for repeated keys takes quadratic time.
  const options = {
    schema: "failsafe",
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: "error",
  } as const;
  const document = parseDocument(text, { ...options, customTags: ["bool", "null"] });
  const [error] = document.errors;
  if (error) {
    const line = linesBefore + text.slice(0, error.pos[0]).split("\n").length;
    const quote = error.code.toLowerCase().replaceAll("_", " ");
    throw syntaxError(line, explain("yaml_invalid", { quote }), "bad YAML");
  }
  try {
    // Going through JSON refuses an alias that contains itself, and applies the limit on nesting.
    return readJson({ text: JSON.stringify(document.toJS()), linesBefore });
  } catch {
    throw syntaxError(linesBefore + 1, explain("yaml_unresolvable"), "bad YAML");
  }
}

function readToml({ text, linesBefore }: ConfigText): ParsedConfig {
  try {
    return { value: parseToml(text, { integersAsBigInt: "asNeeded", maxDepth: LIMITS.jsonDepth }), overridden: [] };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the message's first line is used, because the others quote the text around the error.
    const quote = error.message.split("\n", 1).join().replace("Invalid TOML document: ", "");
    throw syntaxError(linesBefore + error.line, explain("toml_invalid", { quote }), "bad TOML");
  }
}

const JSON_CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, PlainReason>> = {
  InvalidSymbol: "json_bad_quotes",
  InvalidNumberFormat: "json_bad_number",
  UnexpectedEndOfNumber: "json_bad_number",
  PropertyNameExpected: "json_name_missing",
  ValueExpected: "json_value_missing",
  ColonExpected: "json_colon_missing",
  CommaExpected: "json_comma_missing",
  CloseBraceExpected: "json_brace_missing",
  CloseBracketExpected: "json_bracket_missing",
  EndOfFileExpected: "json_trailing_text",
  UnexpectedEndOfComment: "json_open_comment",
  UnexpectedEndOfString: "json_open_string",
  InvalidUnicode: "json_bad_escape",
  InvalidEscapeCharacter: "json_bad_escape",
};

const JSON_OPTIONS = { allowTrailingComma: true };

/** Matches a text that starts with a quoted name. Such a text was copied from inside an object, and needs braces. */
const MEMBERS_START = /^(\s|\/\/.*\n|\/\*([^*]|\*(?!\/))*\*\/)*"/;

export function readJson({ text, linesBefore }: ConfigText): ParsedConfig {
  const bare = text.trimEnd().replace(/,$/, "");
  const json = MEMBERS_START.test(bare.slice(0, 10_000)) ? `{${bare}\n}` : bare;
  const lastLine = bare.split("\n").length;
  const fail = (line: number, cause: Explanation, label: string) => {
    throw syntaxError(linesBefore + Math.min(line + 1, lastLine), cause, label);
  };
  let depth = 0;
  const enter = (_offset: number, _length: number, line: number) => {
    if (++depth > LIMITS.jsonDepth) fail(line, explain("json_too_deep", { limit: LIMITS.jsonDepth }), "bad JSON");
  };
  const leave = () => void depth--;
  visit(
    json,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onError: (code, _offset, _length, line) =>
        fail(line, explain(JSON_CAUSES[printParseErrorCode(code)] ?? "json_bad_character"), printParseErrorCode(code)),
    },
    JSON_OPTIONS,
  );
  // Unlike the library's `parse`, the tree keeps repeated names, and its values have no prototype to overwrite.
  const tree = parseTree(json, [], JSON_OPTIONS);
  return {
    value: tree && getNodeValue(withWrittenNumbers(tree, json)),
    overridden: tree ? findOverriddenMembers(tree) : [],
  };
}

/** Gives each number the digits that it was written with, as an argument or a variable must keep them. */
function withWrittenNumbers(node: Node, json: string): Node {
  if (node.type === "number") return { ...node, value: parseJson(json.slice(node.offset, node.offset + node.length)) };
  return { ...node, children: node.children?.map((child) => withWrittenNumbers(child, json)) };
}

function findOverriddenMembers({ type, children = [] }: Node): unknown[] {
  if (type !== "object") return children.flatMap(findOverriddenMembers);
  return [...Map.groupBy(children, (member) => member.children?.[0]?.value).values()].flatMap((members) =>
    members.flatMap((member, index) =>
      index === members.length - 1
        ? findOverriddenMembers(member)
        : getNodeValue({ ...member, type: "object", children: [member] }),
    ),
  );
}
