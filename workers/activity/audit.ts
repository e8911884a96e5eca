import { access } from "../access/access.ts";
import type { UserPrincipal } from "../access/principal.ts";
import { listAuditedTeams } from "../accounts/teams/teams.ts";
import { findEmails } from "../accounts/users.ts";
import { type ReadableEntries, readEntries } from "../audit/reading.ts";
import type { AuditEntry, AuditFilter, AuditQuery } from "../contract/activity/audit.ts";
import type { Page } from "../contract/common.ts";

/** How many entries an export reads at a time. With up to three queries for each, a million fit one invocation. */
const EXPORT_PAGE_ENTRIES = 4000;

async function entriesReadableBy(env: Env, principal: UserPrincipal): Promise<ReadableEntries> {
  if (access(principal, "audit.read", { ownerId: null }).allowed) return "all";
  return { actor: principal.user.id, teams: await listAuditedTeams(env, principal) };
}

export async function listEntries(env: Env, principal: UserPrincipal, query: AuditQuery): Promise<Page<AuditEntry>> {
  return readEntries(env, await entriesReadableBy(env, principal), query, findEmails);
}

/** Yields the entries that a principal may read as JSON Lines, newest first. */
export async function* exportEntries(env: Env, principal: UserPrincipal, filter: AuditFilter): AsyncGenerator<string> {
  for await (const page of pagesOf(env, await entriesReadableBy(env, principal), filter)) {
    yield page.map((entry) => `${JSON.stringify(entry)}\n`).join("");
  }
}

/** Yields the entries of what a user did, for the export of their account. */
export async function* exportOwnEntries(env: Env, userId: string): AsyncGenerator<AuditEntry> {
  for await (const page of pagesOf(env, { actor: userId, teams: [] }, {})) yield* page;
}

async function* pagesOf(env: Env, readable: ReadableEntries, filter: AuditFilter): AsyncGenerator<AuditEntry[]> {
  let cursor: string | undefined;
  do {
    const page = await readEntries(env, readable, { ...filter, cursor, limit: EXPORT_PAGE_ENTRIES }, findEmails);
    yield page.items;
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
}
