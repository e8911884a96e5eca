import { getNodeValue, type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { LIMITS } from "../../contract/limits.ts";
import { type Explanation, explain, type PlainReason } from "../../contract/reasons/explain.ts";
import { ApiError } from "../../platform/errors.ts";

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

const TOML_START = /^(\[\[? *([\w-]+|"[^"]*"|'[^']*') *[.\]]|[\w"'. -]+=)/;

/** Parses a text as TOML or as JSON with comments. Errors never quote the text, since any line may hold a secret. */
export function parseConfig(block: ConfigText): ParsedConfig {
  const firstLine = block.text.match(/^[ \t]*([^\s#].*)/m)?.[1] ?? "";
  return TOML_START.test(firstLine) ? readToml(block) : readJson(block);
}

function syntaxError(line: number, cause: Explanation): ApiError {
  return new ApiError({ ...explain("import_syntax_error", { line, cause }), details: { line } });
}

function readToml({ text, linesBefore }: ConfigText): ParsedConfig {
  try {
    return { value: parseToml(text, { integersAsBigInt: "asNeeded", maxDepth: LIMITS.jsonDepth }), overridden: [] };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the message's first line is used, because the others quote the text around the error.
    const quote = error.message.split("\n", 1).join().replace("Invalid TOML document: ", "");
    throw syntaxError(linesBefore + error.line, explain("toml_invalid", { quote }));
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

function readJson({ text, linesBefore }: ConfigText): ParsedConfig {
  const bare = text.trimEnd().replace(/,$/, "");
  const json = MEMBERS_START.test(bare.slice(0, 10_000)) ? `{${bare}\n}` : bare;
  const lastLine = bare.split("\n").length;
  const fail = (line: number, cause: Explanation) => {
    throw syntaxError(linesBefore + Math.min(line + 1, lastLine), cause);
  };
  let depth = 0;
  const enter = (_offset: number, _length: number, line: number) => {
    if (++depth > LIMITS.jsonDepth) fail(line, explain("json_too_deep", { limit: LIMITS.jsonDepth }));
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
        fail(line, explain(JSON_CAUSES[printParseErrorCode(code)] ?? "json_bad_character")),
    },
    JSON_OPTIONS,
  );
  // Unlike the library's `parse`, the tree keeps repeated names, and its values have no prototype to overwrite.
  const tree = parseTree(json, [], JSON_OPTIONS);
  return { value: tree && getNodeValue(tree), overridden: tree ? findOverriddenMembers(tree) : [] };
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
