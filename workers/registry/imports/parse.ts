import type { ImportedServer, ParsedImport, SkippedServer } from "../../contract/imports.ts";
import { ApiError } from "../../platform/errors.ts";
import { truncate } from "../../platform/text.ts";
import { findUnparsedCommands, parseAddCommands } from "./commands.ts";
import { findConfigEntries } from "./entries.ts";
import { toImportResults } from "./listings.ts";
import { type ConfigText, type ParsedConfig, parseConfig } from "./syntax.ts";
import { decodeConfigFile, findCodeBlocks } from "./text.ts";

const MAX_CODE_BLOCKS = 100;
const MAX_ENTRIES = 1000;

/** Finds the remote servers in any MCP client's config file. It contacts nothing. */
export function parseImport(bytes: Uint8Array): ParsedImport {
  const text = decodeConfigFile(bytes);
  if (!text.trim()) throw nothingFoundError("The file is empty.");
  // The file is first parsed as a whole, because a string in a TOML file may hold a Markdown fence.
  const whole = tryParse({ text, linesBefore: 0 });
  const codeBlocks = whole instanceof ApiError ? findCodeBlocks(text) : [];
  if (codeBlocks.length > MAX_CODE_BLOCKS) {
    throw new ApiError("too_large", `The file has more code blocks than the limit of ${MAX_CODE_BLOCKS}.`);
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
  if (sections.length + commandEntries.length === 0)
    throw failures[0] ?? nothingFoundError("The file names no MCP servers.");
  const entries = [...sections.flat(), ...commandEntries];
  if (entries.length + unparsedCommands.length > MAX_ENTRIES) {
    throw new ApiError("too_large", `The file has more servers than the limit of ${MAX_ENTRIES}.`);
  }

  const results = removeDuplicates([
    ...entries.flatMap(toImportResults),
    ...overridden.map(({ name }) => ({
      name: truncate(name, 100),
      reason: "A later entry with the same name replaces it.",
    })),
    ...failures.map(({ message }) => ({ name: "A code block", reason: message })),
    ...unparsedCommands,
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

function nothingFoundError(message: string): ApiError {
  return new ApiError("invalid_request", message, {
    hint: "Send a config with an mcpServers, servers or mcp_servers section, one entry of it, a server.json, or a claude mcp add command.",
  });
}
