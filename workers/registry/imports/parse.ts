import type { ImportedServer, ParsedImport, SkippedServer } from "../../contract/imports.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { ApiError, apiError } from "../../platform/errors.ts";
import { truncate } from "../../platform/text.ts";
import { findUnparsedCommands, parseAddCommands } from "./commands.ts";
import { findConfigEntries } from "./entries.ts";
import { toImportResults, toSkipped } from "./listings.ts";
import { type ConfigText, type ParsedConfig, parseConfig } from "./syntax.ts";
import { decodeConfigFile, findCodeBlocks } from "./text.ts";

const MAX_CODE_BLOCKS = 100;
const MAX_ENTRIES = 1000;

/** Finds the remote servers in any MCP client's config file. It contacts nothing. `madangUrl` is for link commands. */
export function parseImport(bytes: Uint8Array, madangUrl: string): ParsedImport {
  const text = decodeConfigFile(bytes);
  if (!text.trim()) throw apiError("import_empty");
  // The file is first parsed as a whole, because a string in a TOML file may hold a Markdown fence.
  const whole = tryParse({ text, linesBefore: 0 });
  const codeBlocks = whole instanceof ApiError ? findCodeBlocks(text) : [];
  if (codeBlocks.length > MAX_CODE_BLOCKS) {
    throw apiError("import_too_many_blocks", { limit: MAX_CODE_BLOCKS });
  }
  const commandEntries = whole instanceof ApiError ? parseAddCommands(text) : [];
  const unparsedCommands = whole instanceof ApiError ? findUnparsedCommands(text) : [];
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
  try {
    return parseConfig(block);
  } catch (error) {
    if (error instanceof ApiError) return error;
    throw error;
  }
}

/** Removes repeated results. A README repeats a server for each client, and Claude Code's config for each project. */
function removeDuplicates(results: (ImportedServer | SkippedServer)[]): (ImportedServer | SkippedServer)[] {
  return [...new Map(results.map((result) => [JSON.stringify(result), result])).values()];
}
