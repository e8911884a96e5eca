import { and, asc, desc, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { hasRole } from "../../access/principal.ts";
import { users } from "../../accounts/tables.ts";
import type { User } from "../../contract/accounts.ts";
import type { Page } from "../../contract/common.ts";
import type { Review, ReviewDetail, ReviewQuery } from "../../contract/reviews.ts";
import { database, retryQuery } from "../../platform/database.ts";
import { ApiError } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { runChecks } from "../findings.ts";
import { diffRevisions, toPublicSnapshot } from "../revision-history.ts";
import { loadRevision } from "../revisions.ts";
import { reviews, revisions, servers } from "../tables.ts";
import { trialRevision } from "../visibility.ts";

function selectReviews(env: Env, user: User) {
  return database(env)
    .select({
      review: reviews,
      server: servers,
      name: revisions.name,
      toolCount: revisions.toolCount,
      publisher: users.name,
      tried: trialRevision(user.id),
    })
    .from(reviews)
    .innerJoin(servers, eq(servers.id, reviews.serverId))
    .innerJoin(revisions, and(eq(revisions.serverId, reviews.serverId), eq(revisions.number, reviews.revision)))
    .leftJoin(users, eq(users.id, servers.ownerId));
}

export type ReviewRow = Awaited<ReturnType<typeof selectReviews>>[number];

export function toReview({ review, server, name, toolCount, publisher, tried }: ReviewRow, user: User): Review {
  return {
    id: review.id,
    status: review.status,
    server: server.slug,
    serverStatus: server.status,
    name,
    publisher,
    mine: server.ownerId === user.id,
    revision: review.revision,
    baseRevision: review.baseRevision,
    toolCount,
    note: review.note,
    trying: review.status === "pending" && tried !== null,
    createdAt: review.createdAt.toISOString(),
    closedAt: review.closedAt?.toISOString() ?? null,
  };
}

export function noSuchReview(): ApiError {
  return new ApiError("not_found", "There is no such review.", { hint: "Its server may have been deleted." });
}

/** Finds a review, or throws. Only reviewers and the server's owner can find it. */
export async function findReview(env: Env, id: string, user: User): Promise<ReviewRow> {
  const row = await retryQuery(() => selectReviews(env, user).where(eq(reviews.id, id)).get());
  if (!row || !(hasRole(user, "reviewer") || row.server.ownerId === user.id)) throw noSuchReview();
  return row;
}

export async function listReviews(env: Env, user: User, query: ReviewQuery): Promise<Page<Review>> {
  const last = readCursor(query, z.tuple([z.number(), z.string()]));
  const [order, beyond] = query.status === "pending" ? [asc, sql`>`] : [desc, sql`<`];
  const rows = await retryQuery(() =>
    selectReviews(env, user)
      .where(
        and(
          eq(reviews.status, query.status),
          last && sql`(${reviews.createdAt}, ${reviews.id}) ${beyond} (${last[0]}, ${last[1]})`,
        ),
      )
      .orderBy(order(reviews.createdAt), order(reviews.id))
      .limit(query.limit + 1),
  );
  return toPage(
    rows.map((row) => toReview(row, user)),
    query,
    ({ createdAt, id }) => [Date.parse(createdAt), id],
  );
}

export async function readReview(env: Env, id: string, user: User): Promise<ReviewDetail> {
  const row = await findReview(env, id, user);
  const { serverId, revision, baseRevision } = row.review;
  const [submitted, base] = await Promise.all([
    loadRevision(env, serverId, revision),
    baseRevision === null ? undefined : loadRevision(env, serverId, baseRevision),
  ]);
  if (!submitted) throw noSuchReview();
  return {
    ...toReview(row, user),
    snapshot: toPublicSnapshot(env, submitted),
    findings: await runChecks(env, submitted, serverId),
    diff: await diffRevisions(env, base, submitted),
  };
}
