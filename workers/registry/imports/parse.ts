import type { ImportedServer, ParsedImport, SkippedServer } from "../../contract/imports.ts";
import { ApiError } from "../../platform/errors.ts";
import { cut } from "../../platform/text.ts";
import { addedEntries, unreadCommands } from "./commands.ts";
import { findEntries } from "./entries.ts";
import { listingsOf } from "./listings.ts";
import { type Document, type Passage, parseDocument } from "./syntax.ts";
import { decodeText, fencedPassages } from "./text.ts";

const MOST_PASSAGES = 100;
const MOST_ENTRIES = 1000;

/** Finds the remote servers in any MCP client's config file. It contacts nothing. */
export function parseImport(bytes: Uint8Array): ParsedImport {
  const text = decodeText(bytes);
  if (!text.trim()) throw nothingFound("The file is empty.");
  // The whole file comes first, because a string in a TOML file may hold a Markdown fence.
  const whole = attempt({ text, linesBefore: 0 });
  const passages = whole instanceof ApiError ? fencedPassages(text) : [];
  if (passages.length > MOST_PASSAGES) {
    throw new ApiError("too_large", `The file has more code blocks than the limit of ${MOST_PASSAGES}.`);
  }
  const added = whole instanceof ApiError ? addedEntries(text) : [];
  const unread = whole instanceof ApiError ? unreadCommands(text) : [];
  const blocks = passages.filter((passage) => addedEntries(passage.text).length === 0);
  const attempts = passages.length + added.length > 0 ? blocks.map(attempt) : [whole];
  const failures = attempts.filter((outcome) => outcome instanceof ApiError);
  const documents = attempts.flatMap((outcome) => (outcome instanceof ApiError ? [] : outcome));

  const sections = documents.map(({ value }) => findEntries(value)).filter((entries) => entries !== null);
  const hidden = documents.flatMap((document) => document.hidden.flatMap((value) => findEntries(value) ?? []));
  if (sections.length + added.length === 0) throw failures[0] ?? nothingFound("The file names no MCP servers.");
  const entries = [...sections.flat(), ...added];
  if (entries.length + unread.length > MOST_ENTRIES) {
    throw new ApiError("too_large", `The file has more servers than the limit of ${MOST_ENTRIES}.`);
  }

  const results = distinct([
    ...entries.flatMap(listingsOf),
    ...hidden.map(({ name }) => ({ name: cut(name, 100), reason: "A later entry with the same name replaces it." })),
    ...failures.map(({ message }) => ({ name: "A code block", reason: message })),
    ...unread,
  ]);
  return {
    servers: results.filter((result) => "url" in result),
    skipped: results.filter((result) => "reason" in result),
  };
}

function attempt(passage: Passage): Document | ApiError {
  try {
    return parseDocument(passage);
  } catch (error) {
    if (error instanceof ApiError) return error;
    throw error;
  }
}

/** A README gives one server once for each client, and Claude Code once for each project. */
function distinct(results: (ImportedServer | SkippedServer)[]): (ImportedServer | SkippedServer)[] {
  return [...new Map(results.map((result) => [JSON.stringify(result), result])).values()];
}

function nothingFound(message: string): ApiError {
  return new ApiError("invalid_request", message, {
    hint: "Send a config with an mcpServers, servers or mcp_servers section, one entry of it, a server.json, or a claude mcp add command.",
  });
}
