import { getNodeValue, type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { LIMITS } from "../../contract/limits.ts";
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

function syntaxError(line: number, cause: string): ApiError {
  return new ApiError("invalid_request", `The file cannot be read at line ${line}: ${cause}.`, {
    hint: "Correct that line, or paste only the server's entry. JSON, with or without comments, and TOML are understood.",
    details: { line },
  });
}

function readToml({ text, linesBefore }: ConfigText): ParsedConfig {
  try {
    return { value: parseToml(text, { integersAsBigInt: "asNeeded", maxDepth: LIMITS.jsonDepth }), overridden: [] };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the message's first line is used, because the others quote the text around the error.
    const cause = error.message.split("\n", 1).join().replace("Invalid TOML document: ", "");
    throw syntaxError(linesBefore + error.line, cause);
  }
}

const JSON_CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: "a name or a text is not in straight double quotes",
  InvalidNumberFormat: "a number is malformed",
  UnexpectedEndOfNumber: "a number is malformed",
  PropertyNameExpected: "a name in double quotes is missing",
  ValueExpected: "a value is missing",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing before this item",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  EndOfFileExpected: "there is more after the last closing bracket",
  UnexpectedEndOfComment: "a comment is never closed",
  UnexpectedEndOfString: "a closing quote is missing",
  InvalidUnicode: "a backslash in a text is not doubled",
  InvalidEscapeCharacter: "a backslash in a text is not doubled",
};

const JSON_OPTIONS = { allowTrailingComma: true };

/** Matches a text that starts with a quoted name. Such a text was copied from inside an object, and needs braces. */
const MEMBERS_START = /^(\s|\/\/.*\n|\/\*([^*]|\*(?!\/))*\*\/)*"/;

function readJson({ text, linesBefore }: ConfigText): ParsedConfig {
  const bare = text.trimEnd().replace(/,$/, "");
  const json = MEMBERS_START.test(bare.slice(0, 10_000)) ? `{${bare}\n}` : bare;
  const lastLine = bare.split("\n").length;
  const fail = (line: number, cause: string) => {
    throw syntaxError(linesBefore + Math.min(line + 1, lastLine), cause);
  };
  let depth = 0;
  const enter = (_offset: number, _length: number, line: number) => {
    if (++depth > LIMITS.jsonDepth) fail(line, `it nests deeper than the limit of ${LIMITS.jsonDepth} levels`);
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
        fail(line, JSON_CAUSES[printParseErrorCode(code)] ?? "it holds a character that JSON does not allow"),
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
