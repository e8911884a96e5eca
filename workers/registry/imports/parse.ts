import { findConfigEntries } from "../../contract/configs/entries.ts";
import {
  ConfigError,
  type ConfigText,
  decodeConfigFile,
  type ParsedConfig,
  parseConfig,
} from "../../contract/configs/syntax.ts";
import type { ImportedServer, ParsedImport, SkippedServer } from "../../contract/market/imports.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { ApiError, apiError } from "../../platform/errors.ts";
import { truncate } from "../../platform/text.ts";
import { findCodeBlocks } from "./code-blocks.ts";
import { findUnparsedCommands, parseAddCommands } from "./commands.ts";
import { toImportResults, toSkipped } from "./listings.ts";

const MAX_CODE_BLOCKS = 100;
const MAX_ENTRIES = 1000;

/** Finds the remote servers in any MCP client's config file. It contacts nothing. `madangUrl` is for link commands. */
export function parseImport(bytes: Uint8Array, madangUrl: string): ParsedImport {
  const text = orApiError(() => decodeConfigFile(bytes));
  if (text instanceof ApiError) throw text;
  if (!text.trim()) throw apiError("import_empty");
  // The file is first parsed as a whole, because a string in a TOML file may hold a Markdown fence.
  const whole = tryParse({ text, linesBefore: 0 });
  // Prose can happen to be valid YAML, so a text counts as a config only if it has servers.
  const isConfig = !(whole instanceof ApiError) && findConfigEntries(whole.value) !== null;
  const codeBlocks = isConfig ? [] : findCodeBlocks(text);
  if (codeBlocks.length > MAX_CODE_BLOCKS) {
    throw apiError("import_too_many_blocks", { limit: MAX_CODE_BLOCKS });
  }
  const commandEntries = isConfig ? [] : parseAddCommands(text);
  const unparsedCommands = isConfig ? [] : findUnparsedCommands(text);
  const configBlocks = codeBlocks.filter((block) => parseAddCommands(block.text).length === 0);
  const attempts = codeBlocks.length + commandEntries.length > 0 ? configBlocks.map(tryParse) : [whole];
  const failures = attempts.filter((outcome) => outcome instanceof ApiError);
  const documents = attempts.flatMap((outcome) => (outcome instanceof ApiError ? [] : outcome));

  const sections = documents.map(({ value }) => findConfigEntries(value)).filter((entries) => entries !== null);
  const overridden = documents.flatMap((document) =>
    document.overridden.flatMap((value) => findConfigEntries(value) ?? []),
  );
  if (sections.length + commandEntries.length === 0) throw failures[0] ?? apiError("import_no_servers");
  const entries = [...sections.flat(), ...commandEntries];
  if (entries.length + unparsedCommands.length > MAX_ENTRIES) {
    throw apiError("import_too_many_servers", { limit: MAX_ENTRIES });
  }

  const results = removeDuplicates([
    ...entries.flatMap((entry) => toImportResults(entry, madangUrl)),
    ...overridden.map(({ name }) => toSkipped(truncate(name, 100), explain("entry_overridden"))),
    ...failures.map(({ explanation }) => toSkipped("A code block", explanation)),
    ...unparsedCommands.map((explanation) => toSkipped("A command", explanation)),
  ]);
  return {
    servers: results.filter((result) => "url" in result),
    skipped: results.filter((result) => "reason" in result),
  };
}

function tryParse(block: ConfigText): ParsedConfig | ApiError {
  return orApiError(() => parseConfig(block));
}

function orApiError<Result>(read: () => Result): Result | ApiError {
  try {
    return read();
  } catch (error) {
    if (error instanceof ConfigError) return new ApiError({ ...error.explanation, details: { line: error.line } });
    throw error;
  }
}

/** Removes repeated results. A README repeats a server for each client, and Claude Code's config for each project. */
function removeDuplicates(results: (ImportedServer | SkippedServer)[]): (ImportedServer | SkippedServer)[] {
  return [...new Map(results.map((result) => [JSON.stringify(result), result])).values()];
}
