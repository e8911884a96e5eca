import { and, eq, getTableColumns, isNotNull, or, type SQL, sql } from "drizzle-orm";
import { users } from "../accounts/tables.ts";
import type { User } from "../contract/accounts.ts";
import type { Finding } from "../contract/findings.ts";
import type { Server, ServerSummary } from "../contract/servers.ts";
import { ownerOfLink } from "../link/hop.ts";
import { hasRole } from "../platform/api.ts";
import { database, retrying } from "../platform/database.ts";
import { ApiError } from "../platform/errors.ts";
import { isSecretOf } from "./client-secrets.ts";
import { publicUrl } from "./endpoint.ts";
import { judge, withSeverities } from "./findings.ts";
import { isLatestRevision, isRevision, type RevisionRow, type ServerRow } from "./revisions.ts";
import { clientSecrets, health, reviews, revisions, servers } from "./tables.ts";
import { isShownRevision, triedRevision } from "./visibility.ts";

const { tools: _tools, instructions: _instructions, ...lightColumns } = getTableColumns(revisions);

export function noSuchServer(slug: string): ApiError {
  return new ApiError("not_found", `There is no server "${slug}" here for you.`);
}

/** Servers, each with the revision that `shown` joins to it and all else that a summary needs. */
export function selectListings(env: Env, shown: SQL | undefined) {
  return database(env)
    .select({
      server: servers,
      revision: lightColumns,
      publisher: users.name,
      review: { id: reviews.id, status: reviews.status, note: reviews.note, revision: reviews.revision },
      health: { online: health.online, checkedAt: health.checkedAt, offerHash: health.offerHash },
    })
    .from(servers)
    .innerJoin(revisions, shown)
    .leftJoin(users, eq(users.id, servers.ownerId))
    .leftJoin(reviews, eq(reviews.id, servers.reviewId))
    .leftJoin(health, and(eq(health.serverId, servers.id), eq(health.url, revisions.url)));
}

export type ListingRow = Awaited<ReturnType<typeof selectListings>>[number];

function isInsider(server: ServerRow, user: User | null): boolean {
  return server.ownerId === user?.id || hasRole(user, "reviewer");
}

/** A tool that was left out is no part of the snapshot, so the server can change what its finding quotes after approval. */
function shownFindings(findings: Finding[], server: ServerRow, user: User | null): Finding[] {
  return isInsider(server, user) ? findings : findings.filter(({ rule }) => rule !== "tool-left-out");
}

export function summaryOf(env: Env, row: ListingRow, user: User | null): ServerSummary {
  const { server, revision, review, health } = row;
  const mine = server.ownerId === user?.id;
  const status = review?.status;
  return {
    slug: server.slug,
    name: revision.name,
    description: revision.description,
    url: publicUrl(env, revision.url),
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
    suspensionNote: isInsider(server, user) ? server.suspensionNote : null,
    health: health && {
      online: health.online,
      checkedAt: health.checkedAt.toISOString(),
      drifted: health.offerHash !== null && health.offerHash !== revision.offerHash,
    },
    findings: shownFindings(withSeverities(env, revision.findings), server, user),
  };
}

/** A server as this user gets it. */
export async function readServer(env: Env, slug: string, user: User | null): Promise<Server> {
  const row = await retrying(() => selectListings(env, isShownRevision(user)).where(eq(servers.slug, slug)).get());
  if (!row) throw noSuchServer(slug);
  const { server, revision } = row;
  const rest = await retrying(() =>
    database(env)
      .select({
        instructions: revisions.instructions,
        tools: revisions.tools,
        tried: triedRevision(user?.id ?? null),
        secretFor: clientSecrets.audience,
      })
      .from(revisions)
      .innerJoin(servers, eq(servers.id, revisions.serverId))
      .leftJoin(clientSecrets, isSecretOf(revision))
      .where(isRevision(server.id, revision.number))
      .get(),
  );
  if (!rest) throw noSuchServer(slug);
  const { instructions, tools } = rest;
  const summary = summaryOf(env, row, user);
  return {
    ...summary,
    instructions,
    tools,
    findings: shownFindings(await judge(env, { ...revision, instructions, tools }, server.id), server, user),
    protocolVersion: revision.protocol?.version ?? null,
    trying: !summary.mine && rest.tried !== null,
    hasClientSecret: summary.mine && rest.secretFor !== null,
  };
}

/** The server's row, whoever owns it. Without `where`, a draft is found too. */
export async function findServer(env: Env, slug: string, where?: SQL): Promise<ServerRow> {
  const server = await retrying(() =>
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

/** A server that is the user's own or published. A reviewer also finds any that was ever put up for review. */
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

/** A server with the revision that its owner works on. */
export interface Draft {
  server: ServerRow;
  latest: RevisionRow;
}

export async function findDraft(env: Env, slug: string, owner: User): Promise<Draft> {
  const draft = await retrying(() =>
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

/** The server that a link's stored URL leads to, if it has been listed. */
export function findLinked(env: Env, url: string) {
  return retrying(() =>
    database(env)
      .select({ serverId: servers.id, slug: servers.slug, revision: revisions.number, url: revisions.url })
      .from(servers)
      .innerJoin(revisions, isLatestRevision)
      .where(and(eq(servers.ownerId, ownerOfLink(url)), eq(revisions.url, url)))
      .get(),
  );
}
