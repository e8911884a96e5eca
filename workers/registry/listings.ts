import { and, eq, getTableColumns, isNotNull, or, type SQL, sql } from "drizzle-orm";
import { hasRole } from "../access/principal.ts";
import { users } from "../accounts/tables.ts";
import type { User } from "../contract/accounts.ts";
import type { Finding } from "../contract/findings.ts";
import type { Server, ServerSummary } from "../contract/servers.ts";
import { ownerOfLink } from "../link/endpoint.ts";
import { database, retryQuery } from "../platform/database.ts";
import { ApiError } from "../platform/errors.ts";
import { isSecretForClient } from "./client-secrets.ts";
import { toPublicUrl } from "./endpoint.ts";
import { applyConfiguredSeverities, runChecks } from "./findings.ts";
import { isLatestRevision, isRevision, type RevisionRow, type ServerRow } from "./revisions.ts";
import { clientSecrets, health, reviews, revisions, servers } from "./tables.ts";
import { isShownRevision, trialRevision } from "./visibility.ts";

const { tools: _tools, instructions: _instructions, ...summaryColumns } = getTableColumns(revisions);

export function noSuchServer(slug: string): ApiError {
  return new ApiError("not_found", `There is no server "${slug}" here for you.`);
}

/** Selects servers with all that a summary needs. `revisionJoin` chooses the revision of each. */
export function selectListings(env: Env, revisionJoin: SQL | undefined) {
  return database(env)
    .select({
      server: servers,
      revision: summaryColumns,
      publisher: users.name,
      review: { id: reviews.id, status: reviews.status, note: reviews.note, revision: reviews.revision },
      health: { online: health.online, checkedAt: health.checkedAt, offerHash: health.offerHash },
    })
    .from(servers)
    .innerJoin(revisions, revisionJoin)
    .leftJoin(users, eq(users.id, servers.ownerId))
    .leftJoin(reviews, eq(reviews.id, servers.reviewId))
    .leftJoin(health, and(eq(health.serverId, servers.id), eq(health.url, revisions.url)));
}

export type ListingRow = Awaited<ReturnType<typeof selectListings>>[number];

function isOwnerOrReviewer(server: ServerRow, user: User | null): boolean {
  return server.ownerId === user?.id || hasRole(user, "reviewer");
}

/**
 * Shows `tool-left-out` findings only to the owner and reviewers. A tool that was left out is not part of the snapshot,
 * so the server could change the text that its finding quotes after approval.
 */
function visibleFindings(findings: Finding[], server: ServerRow, user: User | null): Finding[] {
  return isOwnerOrReviewer(server, user) ? findings : findings.filter(({ rule }) => rule !== "tool-left-out");
}

export function toServerSummary(env: Env, row: ListingRow, user: User | null): ServerSummary {
  const { server, revision, review, health } = row;
  const mine = server.ownerId === user?.id;
  const status = review?.status;
  return {
    slug: server.slug,
    name: revision.name,
    description: revision.description,
    url: toPublicUrl(env, revision.url),
    status: server.status,
    auth: revision.auth,
    category: revision.category,
    tags: revision.tags,
    starters: revision.starters,
    iconUrl: revision.iconUrl,
    revision: revision.number,
    approvedRevision: server.approvedRevision,
    toolCount: revision.toolCount,
    mine,
    sample: server.ownerId === null,
    publisher: row.publisher,
    calls: server.popularity,
    createdAt: server.createdAt.toISOString(),
    publishedAt: server.publishedAt?.toISOString() ?? null,
    review:
      mine && review && (status === "pending" || status === "approved" || status === "rejected")
        ? { ...review, status }
        : null,
    suspensionNote: isOwnerOrReviewer(server, user) ? server.suspensionNote : null,
    health: health && {
      online: health.online,
      checkedAt: health.checkedAt.toISOString(),
      drifted: health.offerHash !== null && health.offerHash !== revision.offerHash,
    },
    findings: visibleFindings(applyConfiguredSeverities(env, revision.findings), server, user),
  };
}

/** Reads a server at the revision that this user is shown. */
export async function readServer(env: Env, slug: string, user: User | null): Promise<Server> {
  const row = await retryQuery(() => selectListings(env, isShownRevision(user)).where(eq(servers.slug, slug)).get());
  if (!row) throw noSuchServer(slug);
  const { server, revision } = row;
  const details = await retryQuery(() =>
    database(env)
      .select({
        instructions: revisions.instructions,
        tools: revisions.tools,
        tried: trialRevision(user?.id ?? null),
        secretFor: clientSecrets.audience,
      })
      .from(revisions)
      .innerJoin(servers, eq(servers.id, revisions.serverId))
      .leftJoin(clientSecrets, isSecretForClient(revision))
      .where(isRevision(server.id, revision.number))
      .get(),
  );
  if (!details) throw noSuchServer(slug);
  const { instructions, tools } = details;
  const summary = toServerSummary(env, row, user);
  return {
    ...summary,
    instructions,
    tools,
    findings: visibleFindings(await runChecks(env, { ...revision, instructions, tools }, server.id), server, user),
    protocolVersion: revision.protocol?.version ?? null,
    trying: !summary.mine && details.tried !== null,
    hasClientSecret: summary.mine && details.secretFor !== null,
  };
}

/** Finds a server by its slug, or throws. It checks neither owner nor status, unless `where` does. */
export async function findServer(env: Env, slug: string, where?: SQL): Promise<ServerRow> {
  const server = await retryQuery(() =>
    database(env)
      .select()
      .from(servers)
      .where(and(eq(servers.slug, slug), where))
      .get(),
  );
  if (!server) throw noSuchServer(slug);
  return server;
}

export function findOwnServer(env: Env, slug: string, user: User): Promise<ServerRow> {
  return findServer(env, slug, eq(servers.ownerId, user.id));
}

/** Finds a server that is published or the user's own. A reviewer also finds any that was ever submitted for review. */
export function findVisibleServer(env: Env, slug: string, user: User | null): Promise<ServerRow> {
  const submitted = or(sql`${servers.logged} > 0`, isNotNull(servers.publishedAt));
  return findServer(
    env,
    slug,
    or(
      eq(servers.status, "published"),
      user ? eq(servers.ownerId, user.id) : undefined,
      hasRole(user, "reviewer") ? submitted : undefined,
    ),
  );
}

/** A server with its latest revision, which is the one that its owner works on. The server may have any status. */
export interface ServerWithLatest {
  server: ServerRow;
  latest: RevisionRow;
}

/** Finds an owner's server with its latest revision, or throws. */
export async function findOwnServerWithLatest(env: Env, slug: string, owner: User): Promise<ServerWithLatest> {
  const draft = await retryQuery(() =>
    database(env)
      .select({ server: servers, latest: revisions })
      .from(servers)
      .innerJoin(revisions, isLatestRevision)
      .where(and(eq(servers.slug, slug), eq(servers.ownerId, owner.id)))
      .get(),
  );
  if (!draft) throw noSuchServer(slug);
  return draft;
}

/** Finds the server that is registered with a link's stored URL, if there is one. */
export function findLinkedServer(env: Env, url: string) {
  return retryQuery(() =>
    database(env)
      .select({ serverId: servers.id, slug: servers.slug, revision: revisions.number, url: revisions.url })
      .from(servers)
      .innerJoin(revisions, isLatestRevision)
      .where(and(eq(servers.ownerId, ownerOfLink(url)), eq(revisions.url, url)))
      .get(),
  );
}
