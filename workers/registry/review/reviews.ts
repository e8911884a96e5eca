import { and, eq, sql } from "drizzle-orm";
import type { User } from "../../contract/accounts.ts";
import { isLinkUrl } from "../../contract/link.ts";
import type { Decision, Review, ReviewStatus } from "../../contract/reviews.ts";
import { commit, database, type Statement } from "../../platform/database.ts";
import { ApiError } from "../../platform/errors.ts";
import { dropUnusedSecrets } from "../client-secrets.ts";
import { judge } from "../findings.ts";
import { type Draft, findDraft, findOwnServer } from "../listings.ts";
import { publishing } from "../publication.ts";
import { untilSettled } from "../races.ts";
import { loadRevision, type ServerRow } from "../revisions.ts";
import { reviews, servers, trials } from "../tables.ts";
import { logged } from "./log.ts";
import { findReview, noSuchReview, type ReviewRow, reviewOf } from "./queue.ts";

const isPending = (serverId: string) => and(eq(reviews.serverId, serverId), eq(reviews.status, "pending"));

/** Closes a server's pending review, if it has one, and ends the trials of it. */
export function closingReview(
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
export async function requestReview(env: Env, slug: string, owner: User): Promise<Review> {
  const id = crypto.randomUUID();
  await untilSettled(async () => {
    const { server, latest } = await findDraft(env, slug, owner);
    await checkReviewable(env, { server, latest });
    const revision = latest.number;
    // An edit since the read may have dropped this revision's client secret. The review then refers to no server, so
    // the batch fails and is made again.
    const isUnedited = and(eq(servers.id, server.id), eq(servers.latestRevision, revision));
    const serverId = sql`coalesce((select ${servers.id} from ${servers} where ${isUnedited}), '')`;
    const review = { id, serverId, revision, baseRevision: server.approvedRevision, createdAt: new Date() };
    await commit(env, [
      ...logged(env, server, { by: owner, action: "requested", revision }, { reviewId: id }),
      ...closingReview(env, server.id, "superseded"),
      database(env)
        .insert(reviews)
        .values({ ...review, status: "pending" }),
      dropUnusedSecrets(env, server.id),
    ]);
  });
  return reviewOf(await findReview(env, id, owner), owner);
}

async function checkReviewable(env: Env, { server, latest }: Draft): Promise<void> {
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
  const errors = (await judge(env, latest, server.id)).filter(({ severity }) => severity === "error");
  const [first] = errors;
  if (!first) return;
  const where = first.tool === undefined ? "" : ` in ${first.tool}`;
  const count = errors.length === 1 ? "an error" : `${errors.length} errors, the first`;
  throw new ApiError("checks_failed", `The checks found ${count}${where}: ${first.message}`, {
    hint: "Fix the server, refresh it, and ask again.",
    details: errors,
  });
}

export function withdrawReview(env: Env, slug: string, owner: User): Promise<void> {
  return untilSettled(async () => {
    const server = await findOwnServer(env, slug, owner);
    const pending = await database(env).select().from(reviews).where(isPending(server.id)).get();
    if (!pending) throw new ApiError("conflict", "This server has no pending review to withdraw.");
    await commit(env, [
      ...logged(env, server, { by: owner, action: "withdrawn", revision: pending.revision }),
      ...closingReview(env, server.id, "withdrawn"),
      dropUnusedSecrets(env, server.id),
    ]);
  });
}

/** An admin is trusted with their own servers, so that a market of one person works. */
export function refuseOwnCase(server: ServerRow, reviewer: User): void {
  if (server.ownerId !== reviewer.id || reviewer.role === "admin") return;
  throw new ApiError("forbidden", "You cannot judge your own server.", { hint: "Ask another reviewer." });
}

async function findPendingReview(env: Env, id: string, reviewer: User): Promise<ReviewRow> {
  const row = await findReview(env, id, reviewer);
  const { status } = row.review;
  if (status === "pending") return row;
  const hint = status === "superseded" ? "A newer request took its place in the queue." : undefined;
  throw new ApiError("conflict", `This review is closed: it was ${status}.`, { hint });
}

export async function decideReview(
  env: Env,
  id: string,
  reviewer: User,
  { decision, note }: Decision,
): Promise<Review> {
  await untilSettled(async () => {
    const { review, server } = await findPendingReview(env, id, reviewer);
    refuseOwnCase(server, reviewer);
    const revision = await loadRevision(env, server.id, review.revision);
    if (!revision) throw noSuchReview();
    const action = decision === "approve" ? "approved" : "rejected";
    await commit(env, [
      ...logged(env, server, { by: reviewer, action, revision: review.revision, note: note || null }),
      ...closingReview(env, server.id, action, note || null),
      ...(decision === "approve" ? publishing(env, server, revision) : []),
      dropUnusedSecrets(env, server.id),
    ]);
  });
  return reviewOf(await findReview(env, id, reviewer), reviewer);
}

/** Gives a reviewer the pending revision wherever they use the server, until the review closes. */
export async function startTrial(env: Env, id: string, reviewer: User): Promise<Review> {
  await database(env)
    .insert(trials)
    .select(sql`select server_id, ${reviewer.id}, revision from ${reviews} where id = ${id} and status = 'pending'`)
    .onConflictDoNothing();
  return reviewOf(await findPendingReview(env, id, reviewer), reviewer);
}

export async function endTrial(env: Env, id: string, reviewer: User): Promise<void> {
  const { review } = await findReview(env, id, reviewer);
  if (review.status !== "pending") return;
  await database(env)
    .delete(trials)
    .where(and(eq(trials.serverId, review.serverId), eq(trials.userId, reviewer.id)));
}
