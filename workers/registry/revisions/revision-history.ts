import { and, desc, eq, lt, type SQL } from "drizzle-orm";
import { z } from "zod";
import { access } from "../../access/access.ts";
import type { Principal } from "../../access/principal.ts";
import { isAllowed } from "../../access/sql.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import type { Diff, Revision, RevisionSummary, Snapshot } from "../../contract/market/servers.ts";
import { apiError } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { readAppHtml } from "../apps/pages.ts";
import { toPublicUrl } from "../endpoint.ts";
import { findServer } from "../listings/listings.ts";
import { maskRevision } from "../listings/masking.ts";
import { revisions } from "../tables.ts";
import { revisionFacts } from "../visibility.ts";
import type { RevisionRow } from "./revisions.ts";
import { pickSnapshot } from "./snapshots.ts";

/** Larger HTML is a minified bundle, whose diff nobody could read. Its change shows as another `hash`. */
const MAX_COMPARED_HTML_BYTES = 64 * 1024;

interface ReadableRevisions {
  readable: SQL | undefined;
  /** Gives a revision as the principal may see it. */
  show: typeof maskRevision;
}

/** Builds the condition for the revisions of a server that the principal may read. */
async function readableRevisions(env: Env, slug: string, principal: Principal): Promise<ReadableRevisions> {
  const { server } = await findServer(env, principal, "server.readHistory", slug);
  return {
    readable: and(eq(revisions.serverId, server.id), isAllowed(principal, "revision.read", revisionFacts(server))),
    show: access(principal, "server.manage", server).allowed ? (revision) => revision : maskRevision,
  };
}

type RevisionSummaryRow = Pick<
  RevisionRow,
  "number" | "hash" | "name" | "url" | "toolCount" | "createdAt" | "approvedAt"
>;

function toRevisionSummary(env: Env, row: RevisionSummaryRow): RevisionSummary {
  return {
    revision: row.number,
    hash: row.hash,
    name: row.name,
    url: toPublicUrl(env, row.url),
    toolCount: row.toolCount,
    createdAt: row.createdAt.toISOString(),
    approvedAt: row.approvedAt?.toISOString() ?? null,
  };
}

export function toPublicSnapshot(env: Env, row: Snapshot): Snapshot {
  return { ...pickSnapshot(row), url: toPublicUrl(env, row.url) };
}

export function toRevision(env: Env, row: RevisionRow): Revision {
  return { ...toRevisionSummary(env, row), ...toPublicSnapshot(env, row) };
}

export async function listRevisions(
  env: Env,
  slug: string,
  principal: Principal,
  query: PageQuery,
): Promise<Page<RevisionSummary>> {
  const before = readCursor(query, z.number());
  const { readable, show } = await readableRevisions(env, slug, principal);
  const { number, hash, name, url, auth, toolCount, createdAt, approvedAt } = revisions;
  const rows = await retryQuery(() =>
    database(env)
      .select({ number, hash, name, url, auth, toolCount, createdAt, approvedAt })
      .from(revisions)
      .where(and(readable, before === undefined ? undefined : lt(number, before)))
      .orderBy(desc(number))
      .limit(query.limit + 1),
  );
  return toPage(
    rows.map((row) => toRevisionSummary(env, show(row))),
    query,
    ({ revision }) => revision,
  );
}

function findNewestRevision(env: Env, where: SQL | undefined): Promise<RevisionRow | undefined> {
  return retryQuery(() =>
    database(env).select().from(revisions).where(where).orderBy(desc(revisions.number)).limit(1).get(),
  );
}

async function findRevision(env: Env, readable: SQL | undefined, number: number): Promise<RevisionRow> {
  const row =
    Number.isSafeInteger(number) && (await findNewestRevision(env, and(readable, eq(revisions.number, number))));
  if (!row) throw apiError("revision_not_found");
  return row;
}

/** Finds a revision that the principal may read, as it is stored. Any other answers 404. */
export async function findReadableRevision(
  env: Env,
  slug: string,
  principal: Principal,
  number: number,
): Promise<RevisionRow> {
  return findRevision(env, (await readableRevisions(env, slug, principal)).readable, number);
}

export async function readRevision(env: Env, slug: string, principal: Principal, number: number): Promise<Revision> {
  const { readable, show } = await readableRevisions(env, slug, principal);
  return toRevision(env, show(await findRevision(env, readable, number)));
}

/** Compares two revisions. Without `from`, it compares `to` with the newest earlier one that may be read. */
export async function readDiff(
  env: Env,
  slug: string,
  principal: Principal,
  range: { from?: number; to: number },
): Promise<Diff> {
  const { readable, show } = await readableRevisions(env, slug, principal);
  const to = await findRevision(env, readable, range.to);
  const from = range.from
    ? await findRevision(env, readable, range.from)
    : await findNewestRevision(env, and(readable, lt(revisions.number, to.number)));
  return diffRevisions(env, from && show(from), show(to), { withHtml: access(principal, "route.user", {}).allowed });
}

/** `withHtml` adds the changes in each app's HTML, which like its page are only for those who are signed in. */
export async function diffRevisions(
  env: Env,
  from: RevisionRow | undefined,
  to: RevisionRow,
  { withHtml }: { withHtml: boolean },
): Promise<Diff> {
  const { diffHtml, diffSnapshots } = await import("./diff.ts");
  const changes = diffSnapshots(from ? toPublicSnapshot(env, from) : null, toPublicSnapshot(env, to));
  for (const { name, fields } of withHtml ? changes.apps : []) {
    const [old, now] = [from, to].map((revision) => revision?.apps.find(({ uri }) => uri === name));
    if (!old || !now || old.hash === now.hash || Math.max(old.bytes, now.bytes) > MAX_COMPARED_HTML_BYTES) continue;
    const [before, after] = await Promise.all([old, now].map(({ hash }) => readAppHtml(env, to.serverId, hash)));
    if (before && after) fields.push(diffHtml(before, after));
  }
  return { from: from?.number ?? null, to: to.number, ...changes };
}
