import { and, eq, sql } from "drizzle-orm";
import type { UserPrincipal } from "../../access/principal.ts";
import { isOwnedBy } from "../../access/sql.ts";
import { commitForUser } from "../../accounts/users.ts";
import { auditStatement, IF_CHANGED } from "../../audit/entries.ts";
import type { Review, ReviewDecision } from "../../contract/market/reviews.ts";
import { commitBatch, database } from "../../platform/storage/database.ts";
import { aboutServer } from "../activity.ts";
import { isKnownEmpty } from "../checks/findings.ts";
import { findOwnServerWithLatest, findServer } from "../listings/listings.ts";
import { reviews, trials } from "../tables.ts";
import { commitTransition } from "../transitions.ts";
import { findReview, requirePending, toReview } from "./queue.ts";

/** `hasPromptsOrResources` asks the server itself. It is called only for one that declares them and has no tools. */
export async function requestReview(
  env: Env,
  slug: string,
  actor: UserPrincipal,
  hasPromptsOrResources: () => Promise<boolean>,
): Promise<Review> {
  const reviewId = crypto.randomUUID();
  await commitTransition(env, async () => {
    const { server, latest } = await findOwnServerWithLatest(env, slug, actor);
    const isEmpty = isKnownEmpty(latest) || (latest.toolCount === 0 && !(await hasPromptsOrResources()));
    return { type: "requestReview", server, actor, latest, reviewId, isEmpty };
  });
  return toReview(await findReview(env, reviewId, actor), actor);
}

export function withdrawReview(env: Env, slug: string, actor: UserPrincipal): Promise<void> {
  return commitTransition(env, async () => {
    const { server } = await findServer(env, actor, "server.manage", slug);
    return { type: "withdrawReview", server, actor };
  });
}

export async function decideReview(
  env: Env,
  id: string,
  actor: UserPrincipal,
  { decision, note }: ReviewDecision,
): Promise<Review> {
  await commitTransition(env, async () => {
    const { server, review } = await findReview(env, id, actor);
    return { type: decision, server, actor, review, note: note || null };
  });
  return toReview(await findReview(env, id, actor), actor);
}

/** Gives a reviewer the pending revision wherever they use the server, until the review closes. */
export async function startTrial(env: Env, id: string, reviewer: UserPrincipal): Promise<Review> {
  const insert = database(env)
    .insert(trials)
    .select(
      sql`select server_id, ${reviewer.user.id}, revision from ${reviews} where id = ${id} and status = 'pending'`,
    )
    .onConflictDoNothing();
  const { server } = await findReview(env, id, reviewer);
  await commitForUser(env, reviewer.user.id, [
    insert,
    auditStatement(env, reviewer, { action: "review.trial_started", ...aboutServer(server) }, { where: IF_CHANGED }),
  ]);
  const row = await findReview(env, id, reviewer);
  requirePending(row.review);
  return toReview(row, reviewer);
}

export async function endTrial(env: Env, id: string, reviewer: UserPrincipal): Promise<void> {
  const { review, server } = await findReview(env, id, reviewer);
  if (review.status !== "pending") return;
  await commitBatch(env, [
    database(env)
      .delete(trials)
      .where(and(eq(trials.serverId, review.serverId), isOwnedBy(trials.userId, reviewer.user.id))),
    auditStatement(env, reviewer, { action: "review.trial_ended", ...aboutServer(server) }, { where: IF_CHANGED }),
  ]);
}
