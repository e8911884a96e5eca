import { and, desc, eq, inArray, isNotNull, lt, or, type SQL } from "drizzle-orm";
import { z } from "zod";
import type { User } from "../contract/accounts.ts";
import type { Page, PageQuery } from "../contract/common.ts";
import type { Diff, Revision, RevisionSummary, Snapshot } from "../contract/servers.ts";
import { hasRole } from "../platform/api.ts";
import { database, retrying } from "../platform/database.ts";
import { ApiError } from "../platform/errors.ts";
import { readCursor, toPage } from "../platform/pages.ts";
import { publicUrl } from "./endpoint.ts";
import { findVisibleServer } from "./listings.ts";
import type { RevisionRow } from "./revisions.ts";
import { snapshotOf } from "./snapshots.ts";
import { reviews, revisions } from "./tables.ts";

/** The revisions of a server that a user may read: all of their own, else the approved, and for a reviewer the submitted. */
async function readableRevisions(env: Env, slug: string, user: User | null): Promise<SQL | undefined> {
  const server = await findVisibleServer(env, slug, user);
  const ofServer = eq(revisions.serverId, server.id);
  if (server.ownerId === user?.id) return ofServer;
  const submitted = database(env)
    .select({ number: reviews.revision })
    .from(reviews)
    .where(eq(reviews.serverId, server.id));
  return and(
    ofServer,
    or(isNotNull(revisions.approvedAt), hasRole(user, "reviewer") ? inArray(revisions.number, submitted) : undefined),
  );
}

type Heading = Pick<RevisionRow, "number" | "hash" | "name" | "url" | "toolCount" | "createdAt" | "approvedAt">;

function headingOf(env: Env, row: Heading): RevisionSummary {
  return {
    revision: row.number,
    hash: row.hash,
    name: row.name,
    url: publicUrl(env, row.url),
    toolCount: row.toolCount,
    createdAt: row.createdAt.toISOString(),
    approvedAt: row.approvedAt?.toISOString() ?? null,
  };
}

export function publicSnapshot(env: Env, row: Snapshot): Snapshot {
  return { ...snapshotOf(row), url: publicUrl(env, row.url) };
}

export function revisionOf(env: Env, row: RevisionRow): Revision {
  return { ...headingOf(env, row), ...publicSnapshot(env, row) };
}

export async function listRevisions(
  env: Env,
  slug: string,
  user: User | null,
  query: PageQuery,
): Promise<Page<RevisionSummary>> {
  const before = readCursor(query, z.number());
  const readable = await readableRevisions(env, slug, user);
  const { number, hash, name, url, toolCount, createdAt, approvedAt } = revisions;
  const rows = await retrying(() =>
    database(env)
      .select({ number, hash, name, url, toolCount, createdAt, approvedAt })
      .from(revisions)
      .where(and(readable, before === undefined ? undefined : lt(number, before)))
      .orderBy(desc(number))
      .limit(query.limit + 1),
  );
  return toPage(
    rows.map((row) => headingOf(env, row)),
    query,
    ({ revision }) => revision,
  );
}

function newestRevision(env: Env, where: SQL | undefined): Promise<RevisionRow | undefined> {
  return retrying(() =>
    database(env).select().from(revisions).where(where).orderBy(desc(revisions.number)).limit(1).get(),
  );
}

async function findRevision(env: Env, readable: SQL | undefined, number: number): Promise<RevisionRow> {
  const row = Number.isSafeInteger(number) && (await newestRevision(env, and(readable, eq(revisions.number, number))));
  if (!row) throw new ApiError("not_found", "This server has no such revision.");
  return row;
}

export async function readRevision(env: Env, slug: string, user: User | null, number: number): Promise<Revision> {
  return revisionOf(env, await findRevision(env, await readableRevisions(env, slug, user), number));
}

/** Without `from`, compares with the readable revision before. */
export async function readDiff(
  env: Env,
  slug: string,
  user: User | null,
  range: { from?: number; to: number },
): Promise<Diff> {
  const readable = await readableRevisions(env, slug, user);
  const to = await findRevision(env, readable, range.to);
  const from = range.from
    ? await findRevision(env, readable, range.from)
    : await newestRevision(env, and(readable, lt(revisions.number, to.number)));
  return diffRevisions(env, from, to);
}

export async function diffRevisions(env: Env, from: RevisionRow | undefined, to: RevisionRow): Promise<Diff> {
  const { diffSnapshots } = await import("./diff.ts");
  const changes = diffSnapshots(from ? publicSnapshot(env, from) : null, publicSnapshot(env, to));
  return { from: from?.number ?? null, to: to.number, ...changes };
}
