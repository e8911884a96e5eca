import { and, eq, sql } from "drizzle-orm";
import { requireAccess } from "../../access/access.ts";
import type { UserPrincipal } from "../../access/principal.ts";
import { isOwnedBy } from "../../access/sql.ts";
import { isLinkUrl } from "../../contract/link.ts";
import type { Review, ReviewDecision, ReviewStatus } from "../../contract/reviews.ts";
import { commitBatch, database, type Statement } from "../../platform/database.ts";
import { ApiError } from "../../platform/errors.ts";
import { deleteUnusedSecretsStatement } from "../client-secrets.ts";
import { retryOnConflict } from "../conflicts.ts";
import { runChecks } from "../findings.ts";
import { findOwnServerWithLatest, findServer, type ServerWithLatest } from "../listings.ts";
import { publishStatements } from "../publication.ts";
import { loadRevision } from "../revisions.ts";
import { reviews, servers, trials } from "../tables.ts";
import { logActionStatements } from "./log.ts";
import { findReview, noSuchReview, type ReviewRow, toReview } from "./queue.ts";

const isPending = (serverId: string) => and(eq(reviews.serverId, serverId), eq(reviews.status, "pending"));

/** Closes a server's pending review, if it has one, and ends the trials of it. */
export function closeReviewStatements(
  env: Env,
  serverId: string,
  status: ReviewStatus,
  note: string | null = null,
): Statement[] {
  const db = database(env);
  return [
    db.update(reviews).set({ status, note, closedAt: new Date() }).where(isPending(serverId)),
    db.delete(trials).where(eq(trials.serverId, serverId)),
  ];
}

/** Asks for a review of the latest revision, in place of any that is pending. */
export async function requestReview(env: Env, slug: string, owner: UserPrincipal): Promise<Review> {
  const id = crypto.randomUUID();
  await retryOnConflict(async () => {
    const { server, latest } = await findOwnServerWithLatest(env, slug, owner);
    await checkReviewable(env, { server, latest });
    const revision = latest.number;
    // An edit since the read may have deleted this revision's client secret. In that case the subquery gives an empty
    // server id, which breaks the foreign key, so the batch fails and is retried with the new revision.
    const isUnedited = and(eq(servers.id, server.id), eq(servers.latestRevision, revision));
    const serverId = sql`coalesce((select ${servers.id} from ${servers} where ${isUnedited}), '')`;
    const review = { id, serverId, revision, baseRevision: server.approvedRevision, createdAt: new Date() };
    await commitBatch(env, [
      ...logActionStatements(env, server, { actor: owner, action: "requested", revision }, { reviewId: id }),
      ...closeReviewStatements(env, server.id, "superseded"),
      database(env)
        .insert(reviews)
        .values({ ...review, status: "pending" }),
      deleteUnusedSecretsStatement(env, server.id),
    ]);
  });
  return toReview(await findReview(env, id, owner), owner);
}

async function checkReviewable(env: Env, { server, latest }: ServerWithLatest): Promise<void> {
  if (isLinkUrl(latest.url)) {
    throw new ApiError("conflict", "A linked server runs on your own machine, so it cannot be published.", {
      hint: "Deploy it, and change its URL here.",
    });
  }
  if (server.status === "published" && server.approvedRevision === latest.number) {
    throw new ApiError("conflict", `Revision ${latest.number} is already published.`, {
      hint: "Edit or refresh the server first.",
    });
  }
  const errors = (await runChecks(env, latest, server.id)).filter(({ severity }) => severity === "error");
  const [first] = errors;
  if (!first) return;
  const where = first.tool === undefined ? "" : ` in ${first.tool}`;
  const count = errors.length === 1 ? "an error" : `${errors.length} errors, the first`;
  throw new ApiError("checks_failed", `The checks found ${count}${where}: ${first.message}`, {
    hint: "Fix the server, refresh it, and ask again.",
    details: errors,
  });
}

export function withdrawReview(env: Env, slug: string, owner: UserPrincipal): Promise<void> {
  return retryOnConflict(async () => {
    const { server } = await findServer(env, owner, "server.manage", slug);
    const pending = await database(env).select().from(reviews).where(isPending(server.id)).get();
    if (!pending) throw new ApiError("conflict", "This server has no pending review to withdraw.");
    await commitBatch(env, [
      ...logActionStatements(env, server, { actor: owner, action: "withdrawn", revision: pending.revision }),
      ...closeReviewStatements(env, server.id, "withdrawn"),
      deleteUnusedSecretsStatement(env, server.id),
    ]);
  });
}

async function findPendingReview(env: Env, id: string, reviewer: UserPrincipal): Promise<ReviewRow> {
  const row = await findReview(env, id, reviewer);
  const { status } = row.review;
  if (status === "pending") return row;
  const hint = status === "superseded" ? "A newer request took its place in the queue." : undefined;
  throw new ApiError("conflict", `This review is closed: it was ${status}.`, { hint });
}

export async function decideReview(
  env: Env,
  id: string,
  reviewer: UserPrincipal,
  { decision, note }: ReviewDecision,
): Promise<Review> {
  await retryOnConflict(async () => {
    const { review, server } = await findPendingReview(env, id, reviewer);
    requireAccess(reviewer, "server.judge", server);
    const revision = await loadRevision(env, server.id, review.revision);
    if (!revision) throw noSuchReview();
    const action = decision === "approve" ? "approved" : "rejected";
    await commitBatch(env, [
      ...logActionStatements(env, server, { actor: reviewer, action, revision: review.revision, note: note || null }),
      ...closeReviewStatements(env, server.id, action, note || null),
      ...(decision === "approve" ? publishStatements(env, server, revision) : []),
      deleteUnusedSecretsStatement(env, server.id),
    ]);
  });
  return toReview(await findReview(env, id, reviewer), reviewer);
}

/** Gives a reviewer the pending revision wherever they use the server, until the review closes. */
export async function startTrial(env: Env, id: string, reviewer: UserPrincipal): Promise<Review> {
  await database(env)
    .insert(trials)
    .select(
      sql`select server_id, ${reviewer.user.id}, revision from ${reviews} where id = ${id} and status = 'pending'`,
    )
    .onConflictDoNothing();
  return toReview(await findPendingReview(env, id, reviewer), reviewer);
}

export async function endTrial(env: Env, id: string, reviewer: UserPrincipal): Promise<void> {
  const { review } = await findReview(env, id, reviewer);
  if (review.status !== "pending") return;
  await database(env)
    .delete(trials)
    .where(and(eq(trials.serverId, review.serverId), isOwnedBy(trials.userId, reviewer.user.id)));
}
