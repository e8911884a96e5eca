import { and, eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { requireAccess } from "../access/access.ts";
import type { UserPrincipal } from "../access/principal.ts";
import { notifyStatement } from "../accounts/notifications.ts";
import { auditStatement, type Fact } from "../audit/entries.ts";
import type { Notification } from "../contract/activity/notifications.ts";
import { isLinkUrl } from "../contract/link.ts";
import type { AppPage } from "../mcp/inspection/apps.ts";
import { apiError } from "../platform/errors.ts";
import { commitBatch, database, type Statement } from "../platform/storage/database.ts";
import { requireStorageRoom } from "../quotas/room.ts";
import { aboutServer, transferTo } from "./activity.ts";
import { storePagesStatements } from "./apps/pages.ts";
import {
  applyConfiguredSeverities,
  emptyServerFindings,
  isKnownEmpty,
  requireNoError,
  runChecks,
} from "./checks/findings.ts";
import { retryOnConflict } from "./conflicts.ts";
import { noSuchServer } from "./listings/listings.ts";
import { claimServerRoomStatements } from "./listings/quota.ts";
import {
  deleteServersStatements,
  delistStatements,
  limitStatements,
  publishStatements,
  transferServersStatements,
} from "./publication.ts";
import { deleteUnusedSecretsStatement, storeClientSecretStatements } from "./registration/client-secrets.ts";
import { logStatements } from "./review/log.ts";
import { closeReviewStatements, findPendingReview, noSuchReview, requirePending } from "./review/queue.ts";
import { loadRevision, type RevisionRow, reviseStatements, type ServerRow } from "./revisions/revisions.ts";
import { reviews, revisions, servers } from "./tables.ts";

// A server's life:
//
//   register → draft ─ approve → published ─ suspend → suspended
//                ↑                 │     ↑                 │
//                └─── unpublish ───┘     └─ reinstate, ────┘
//                                           approve
//
// In any status the owner may revise it, request or withdraw a review, limit it to teams, transfer it or delete it. A
// sample needs no review.

/** `server` is the row as it was read. Whoever read it for an owner has checked `server.manage` or `server.assign`. */
interface ByUser {
  server: ServerRow;
  actor: UserPrincipal;
}

/** The actor is null when Madang acts by itself: for a sample, or because a server listed other tools. */
interface ByUserOrMadang {
  server: ServerRow;
  actor: UserPrincipal | null;
}

/** A revision, and what is stored beside it. `pages` has the HTML of each app that the latest revision lacks. */
interface NewRevision extends ByUserOrMadang {
  revision: RevisionRow;
  pages?: AppPage[];
  clientSecret?: string;
}

type Register = NewRevision & { type: "register" };
type Revise = NewRevision & { type: "revise"; latest: RevisionRow };
type RequestReview = ByUser & { type: "requestReview"; latest: RevisionRow; reviewId: string; isEmpty: boolean };
type Decide = ByUser & { type: "approve" | "reject"; review: typeof reviews.$inferSelect; note: string | null };
type Suspend = ByUser & { type: "suspend"; note: string };
type Transfer = ByUser & { type: "transfer"; latest: RevisionRow; ownerId: string };
type Limit = ByUser & { type: "limit"; teamIds: string[] | null };
type PublishSample = ByUserOrMadang & { type: "publishSample"; revision: RevisionRow };

type Transition =
  | Register
  | Revise
  | RequestReview
  | Decide
  | Suspend
  | Transfer
  | Limit
  | PublishSample
  | (ByUser & { type: "withdrawReview" | "unpublish" | "reinstate" | "delete" })
  | (ByUserOrMadang & { type: "delistSample" });

/**
 * Checks that a server's state allows a transition, and builds all that the registry writes for it. Commit the
 * statements in one batch, inside `retryOnConflict`.
 */
export async function transitionStatements(env: Env, transition: Transition): Promise<Statement[]> {
  return [
    ...(await changeStatements(env, transition)),
    deleteUnusedSecretsStatement(env, transition.server.id),
    ...activityStatements(env, transition),
  ];
}

/** Makes a transition that concerns no other part. `read` runs again if another request changed the server first. */
export function commitTransition(env: Env, read: () => Promise<Transition>): Promise<void> {
  return retryOnConflict(async () => commitBatch(env, await transitionStatements(env, await read())));
}

function changeStatements(env: Env, transition: Transition): Statement[] | Promise<Statement[]> {
  switch (transition.type) {
    case "register":
      return register(env, transition);
    case "revise":
      return revise(env, transition);
    case "requestReview":
      return requestReview(env, transition);
    case "withdrawReview":
      return withdrawReview(env, transition);
    case "approve":
    case "reject":
      return decide(env, transition);
    case "unpublish":
      return unpublish(env, transition);
    case "suspend":
      return suspend(env, transition);
    case "reinstate":
      return reinstate(env, transition);
    case "transfer":
      return transfer(env, transition);
    case "limit":
      return limitStatements(env, transition.server.id, transition.teamIds);
    case "delete":
      return remove(env, transition);
    case "publishSample":
      return publishSample(env, transition);
    case "delistSample":
      return delistSample(env, transition);
  }
}

async function register(env: Env, { server, revision, pages, clientSecret }: Register): Promise<Statement[]> {
  const db = database(env);
  return [
    ...(await claimServerRoomStatements(env, server.ownerId)),
    db.insert(servers).values(server),
    db.insert(revisions).values(revision),
    ...storePagesStatements(env, server.id, pages),
    ...(await storeClientSecretStatements(env, revision, clientSecret)),
  ];
}

async function revise(env: Env, { server, latest, revision, pages, clientSecret }: Revise): Promise<Statement[]> {
  if (revision.number !== latest.number) await requireStorageRoom(env, server.ownerId);
  return [
    ...reviseStatements(env, latest, revision, pages),
    ...(await storeClientSecretStatements(env, revision, clientSecret)),
  ];
}

/** Asks for a review of the latest revision, in place of any that is pending. */
async function requestReview(env: Env, request: RequestReview): Promise<Statement[]> {
  const { server, actor, latest, reviewId } = request;
  await requireReviewable(env, request);
  // The review counts towards the server's owner, and the log's entry, which outlives the server, towards the actor.
  for (const ownerId of new Set([server.ownerId, actor.user.id])) await requireStorageRoom(env, ownerId);
  const revision = latest.number;
  // An edit since the read may have deleted this revision's client secret. In that case the subquery gives an empty
  // server id, which breaks the foreign key, so the batch fails and is retried with the new revision.
  const isUnedited = and(eq(servers.id, server.id), eq(servers.latestRevision, revision));
  const serverId = sql`coalesce((select ${servers.id} from ${servers} where ${isUnedited}), '')`;
  const review = { id: reviewId, serverId, revision, baseRevision: server.approvedRevision, createdAt: new Date() };
  return [
    ...logStatements(env, request, { action: "requested", revision }, { reviewId }),
    ...closeReviewStatements(env, server, "superseded"),
    database(env)
      .insert(reviews)
      .values({ ...review, status: "pending" }),
  ];
}

async function withdrawReview(env: Env, withdrawal: ByUser): Promise<Statement[]> {
  const { server } = withdrawal;
  const pending = await findPendingReview(env, server);
  if (!pending) throw apiError("no_pending_review");
  return [
    ...logStatements(env, withdrawal, { action: "withdrawn", revision: pending.revision }),
    ...closeReviewStatements(env, server, "withdrawn"),
  ];
}

async function decide(env: Env, decision: Decide): Promise<Statement[]> {
  const { type, server, actor, review, note } = decision;
  requirePending(review);
  requireAccess(actor, "server.judge", server);
  const revision = await loadRevision(env, server.id, review.revision);
  if (!revision) throw noSuchReview();
  // The first release took requests for empty servers, and one may still be pending.
  if (type === "approve" && isKnownEmpty(revision))
    requireNoError(applyConfiguredSeverities(env, emptyServerFindings()));
  const action = type === "approve" ? "approved" : "rejected";
  return [
    ...logStatements(env, decision, { action, revision: revision.number, note }),
    ...closeReviewStatements(env, server, action, note),
    ...(type === "approve" ? publishStatements(env, server, revision) : []),
  ];
}

/** Takes a server out of the market, and withdraws its pending review. Publishing it again takes a new review. */
function unpublish(env: Env, unpublishing: ByUser): Statement[] {
  const { server } = unpublishing;
  requireStatus(server, "published");
  return [
    ...logStatements(
      env,
      unpublishing,
      { action: "unpublished", revision: server.approvedRevision },
      { reviewId: null },
    ),
    ...closeReviewStatements(env, server, "withdrawn"),
    ...delistStatements(env, server, "draft"),
  ];
}

/**
 * Suspends a published server, and rejects its pending review. Otherwise a reviewer who has not heard of the suspension
 * could lift it by approving that review.
 */
function suspend(env: Env, suspension: Suspend): Statement[] {
  const { server, actor, note } = suspension;
  requireAccess(actor, "server.suspend", server);
  requireStatus(server, "published");
  const entry = { action: "suspended", revision: server.approvedRevision, note } as const;
  return [
    ...logStatements(env, suspension, entry, { suspensionNote: note }),
    ...closeReviewStatements(env, server, "rejected", note),
    ...delistStatements(env, server, "suspended"),
  ];
}

async function reinstate(env: Env, reinstatement: ByUser): Promise<Statement[]> {
  const { server, actor } = reinstatement;
  requireAccess(actor, "server.judge", server);
  requireStatus(server, "suspended");
  const approved = server.approvedRevision && (await loadRevision(env, server.id, server.approvedRevision));
  if (!approved) throw noSuchServer(server.slug);
  return [
    ...logStatements(env, reinstatement, { action: "reinstated", revision: approved.number }),
    ...publishStatements(env, server, approved),
  ];
}

async function transfer(env: Env, { server, latest, ownerId }: Transfer): Promise<Statement[]> {
  if (server.source === "sample") throw apiError("sample_untransferable");
  if (isLinkUrl(latest.url)) throw apiError("linked_server_untransferable");
  return [
    ...(await claimServerRoomStatements(env, ownerId)),
    ...transferServersStatements(env, eq(servers.id, server.id), ownerId),
  ];
}

/**
 * Deletes a server. A draft that was never submitted for review leaves no trace. Any other server leaves its review log
 * and, if it was ever published, its reserved slug.
 */
function remove(env: Env, deletion: ByUser): Statement[] {
  const { server } = deletion;
  return [
    ...(server.lastLogNumber > 0 ? logStatements(env, deletion, { action: "deleted", revision: null }) : []),
    ...deleteServersStatements(env, eq(servers.id, server.id)),
  ];
}

function publishSample(env: Env, { server, revision }: PublishSample): Statement[] {
  if (server.source !== "sample" || server.status === "suspended") {
    throw apiError("review_required", { slug: server.slug });
  }
  return publishStatements(env, server, revision);
}

function delistSample(env: Env, { server }: ByUserOrMadang): Statement[] {
  requireStatus(server, "published");
  return delistStatements(env, server, "draft");
}

const REASON_BY_STATUS = {
  draft: "server_is_draft",
  published: "server_is_published",
  suspended: "server_is_suspended",
} as const;

function requireStatus({ slug, status }: ServerRow, expected: ServerRow["status"]): void {
  if (status === expected) return;
  throw apiError(REASON_BY_STATUS[status], { slug, expected });
}

async function requireReviewable(env: Env, { server, latest, isEmpty }: RequestReview): Promise<void> {
  if (isLinkUrl(latest.url)) {
    throw apiError("linked_server_unpublishable");
  }
  if (server.status === "published" && server.approvedRevision === latest.number) {
    throw apiError("revision_already_published", { revision: latest.number });
  }
  requireNoError(await runChecks(env, { ...latest, slug: server.slug }, server.id, isEmpty));
}

/** Records a transition, and tells those whom it concerns. What Madang does to keep its samples up to date is left out. */
function activityStatements(env: Env, transition: Transition): Statement[] {
  const { server, actor } = transition;
  const record = (fact: Fact<string | SQLWrapper>, where?: SQL) =>
    auditStatement(env, actor, { ...aboutServer(server), ...fact }, { where });
  const announce = (action: Notification["action"], detail?: string) => [
    record({ action, detail }),
    notifyStatement(
      env,
      { action, detail, server: server.slug, ownerId: server.ownerId ?? "" },
      { except: actor?.user.id },
    ),
  ];
  if (server.source === "sample" && !actor) return [];
  switch (transition.type) {
    case "publishSample":
    case "delistSample":
      return [];
    case "approve":
    case "reject":
      return announce("review.decided", transition.type);
    case "requestReview":
      return announce("review.requested");
    case "suspend":
      return announce("server.suspended");
    case "reinstate":
      return announce("server.reinstated");
    case "limit":
      return [record({ action: "server.access_changed", detail: transition.teamIds ? "limited" : "open" })];
    case "transfer": {
      // The team that loses the server gets an entry too, since its owners cannot read the new owner's.
      const [fact, { team }] = [transferTo(transition.ownerId), aboutServer(server)];
      return [record({ ...fact, team, detail: "given_away" }, sql`${team} is not null`), record(fact)];
    }
    default:
      return [record({ action: ACTION_BY_TRANSITION[transition.type] })];
  }
}

const ACTION_BY_TRANSITION = {
  register: "server.registered",
  revise: "server.changed",
  withdrawReview: "review.withdrawn",
  unpublish: "server.unpublished",
  delete: "server.deleted",
} as const;
