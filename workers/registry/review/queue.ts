import { and, asc, desc, eq, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { access } from "../../access/access.ts";
import type { UserPrincipal } from "../../access/principal.ts";
import { ownerNameOf } from "../../accounts/teams/owners.ts";
import type { Page } from "../../contract/common.ts";
import type { Review, ReviewDetail, ReviewQuery, ReviewStatus } from "../../contract/market/reviews.ts";
import { type ApiError, apiError } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { runChecks } from "../checks/findings.ts";
import { maskRevision } from "../listings/masking.ts";
import { diffRevisions, toPublicSnapshot } from "../revisions/revision-history.ts";
import { loadRevision, type ServerRow } from "../revisions/revisions.ts";
import { reviews, revisions, servers, trials } from "../tables.ts";
import { isTrying } from "../visibility.ts";
import { listEarlierEntries } from "./log.ts";

function selectReviews(env: Env, principal: UserPrincipal) {
  return database(env)
    .select({
      review: reviews,
      server: servers,
      name: revisions.name,
      url: revisions.url,
      toolCount: revisions.toolCount,
      publisher: ownerNameOf(servers.ownerId),
      tried: isTrying(principal),
    })
    .from(reviews)
    .innerJoin(servers, eq(servers.id, reviews.serverId))
    .innerJoin(revisions, and(eq(revisions.serverId, reviews.serverId), eq(revisions.number, reviews.revision)));
}

type ReviewRow = Awaited<ReturnType<typeof selectReviews>>[number];

export function toReview(
  { review, server, name, url, toolCount, publisher, tried }: ReviewRow,
  principal: UserPrincipal,
): Review {
  return {
    id: review.id,
    status: review.status,
    server: server.slug,
    serverStatus: server.status,
    name: maskRevision({ name, url }).name,
    publisher,
    mine: access(principal, "server.manage", server).allowed,
    revision: review.revision,
    baseRevision: review.baseRevision,
    toolCount,
    note: review.note,
    trying: review.status === "pending" && tried,
    createdAt: review.createdAt.toISOString(),
    closedAt: review.closedAt?.toISOString() ?? null,
  };
}

export function noSuchReview(): ApiError {
  return apiError("review_not_found");
}

const REASON_BY_STATUS = {
  approved: "review_approved",
  rejected: "review_rejected",
  withdrawn: "review_withdrawn",
  superseded: "review_superseded",
} as const;

export function requirePending({ status }: ReviewRow["review"]): void {
  if (status !== "pending") throw apiError(REASON_BY_STATUS[status]);
}

/** Finds a review that the principal may read. Any other answers 404. */
export async function findReview(env: Env, id: string, principal: UserPrincipal): Promise<ReviewRow> {
  const row = await retryQuery(() => selectReviews(env, principal).where(eq(reviews.id, id)).get());
  if (!row || !access(principal, "server.readReviews", row.server).allowed) throw noSuchReview();
  return row;
}

export async function listReviews(env: Env, principal: UserPrincipal, query: ReviewQuery): Promise<Page<Review>> {
  const last = readCursor(query, z.tuple([z.number(), z.string()]));
  const [order, beyond] = query.status === "pending" ? [asc, sql`>`] : [desc, sql`<`];
  const rows = await retryQuery(() =>
    selectReviews(env, principal)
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
    rows.map((row) => toReview(row, principal)),
    query,
    ({ createdAt, id }) => [Date.parse(createdAt), id],
  );
}

export async function readReview(env: Env, id: string, principal: UserPrincipal): Promise<ReviewDetail> {
  const row = await findReview(env, id, principal);
  const { serverId, revision, baseRevision } = row.review;
  const [submitted, base, earlier] = await Promise.all([
    loadRevision(env, serverId, revision),
    baseRevision === null ? undefined : loadRevision(env, serverId, baseRevision),
    listEarlierEntries(env, row.review, principal.user.id),
  ]);
  if (!submitted) throw noSuchReview();
  const shown = maskRevision(submitted);
  const declared = submitted.protocol?.capabilities;
  return {
    ...toReview(row, principal),
    snapshot: toPublicSnapshot(env, shown),
    pinsToolsOnly: !submitted.capabilities && Boolean(declared?.prompts || declared?.resources),
    findings: await runChecks(env, { ...shown, url: submitted.url, slug: row.server.slug }, serverId),
    diff: await diffRevisions(env, base && maskRevision(base), shown, { withHtml: true }),
    earlier,
  };
}

function isPendingFor(server: ServerRow): SQL | undefined {
  return and(eq(reviews.serverId, server.id), eq(reviews.status, "pending"));
}

/** Closes a server's pending review, if it has one, and ends the trials of it. */
export function closeReviewStatements(
  env: Env,
  server: ServerRow,
  status: ReviewStatus,
  note: string | null = null,
): Statement[] {
  const db = database(env);
  return [
    db.update(reviews).set({ status, note, closedAt: new Date() }).where(isPendingFor(server)),
    db.delete(trials).where(eq(trials.serverId, server.id)),
  ];
}

export function findPendingReview(env: Env, server: ServerRow): Promise<ReviewRow["review"] | undefined> {
  return retryQuery(() => database(env).select().from(reviews).where(isPendingFor(server)).get());
}
