import { and, eq, getTableColumns, inArray, not, type SQL, sql } from "drizzle-orm";
import { access } from "../../access/access.ts";
import { ANONYMOUS, type Principal, type UserPrincipal } from "../../access/principal.ts";
import type { Action } from "../../access/rules.ts";
import { isAllowed, isOwnedBy } from "../../access/sql.ts";
import { ownerNameOf, teamSlugOf } from "../../accounts/teams/owners.ts";
import type { Finding } from "../../contract/market/findings.ts";
import type { Server, ServerSummary } from "../../contract/market/servers.ts";
import { ownerOfLink } from "../../link/endpoint.ts";
import { type ApiError, apiError } from "../../platform/errors.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { applyConfiguredSeverities, emptyServerFindings, isKnownEmpty, runChecks } from "../checks/findings.ts";
import { toPublicUrl } from "../endpoint.ts";
import { health } from "../health/tables.ts";
import { isSecretForClient } from "../registration/client-secrets.ts";
import { isLatestRevision, isRevision, type RevisionRow, type ServerRow } from "../revisions/revisions.ts";
import { isSameOffer, pickParts } from "../revisions/snapshots.ts";
import { clientSecrets, reviewLog, reviews, revisions, servers } from "../tables.ts";
import { isAllowedRevision, isTrying, limitedTeamSlugs, serverFacts } from "../visibility.ts";
import { maskRevision } from "./masking.ts";

const { instructions, tools, prompts, resourceTemplates, apps, ...summaryColumns } = getTableColumns(revisions);
const offerColumns = { instructions, tools, prompts, resourceTemplates, apps };

export function noSuchServer(slug: string): ApiError {
  return apiError("server_not_found", { slug });
}

const lastRequestOrRejection = sql`select ${reviewLog.action} from ${reviewLog}
  where ${eq(reviewLog.serverId, servers.id)} and ${inArray(reviewLog.action, ["requested", "rejected"])}
  order by ${reviewLog.number} desc limit 1`;

/**
 * Whether a server's newest review was closed by a suspension that is over. Such a review carries the suspension's note,
 * and is known by having no rejection in the log.
 */
const isOfLiftedSuspension = sql`(${reviews.status} = 'rejected' and ${servers.status} <> 'suspended'
  and (${lastRequestOrRejection}) is 'requested')`;

/** Selects servers with all that a summary needs. `revisionJoin` chooses the revision of each. */
export function selectListings(env: Env, revisionJoin: SQL | undefined) {
  return database(env)
    .select({
      server: servers,
      revision: summaryColumns,
      publisher: ownerNameOf(servers.ownerId),
      team: teamSlugOf(servers.ownerId),
      teams: limitedTeamSlugs(),
      review: { id: reviews.id, status: reviews.status, note: reviews.note, revision: reviews.revision },
      health: {
        online: health.online,
        checkedAt: health.checkedAt,
        offerHash: health.offerHash,
        fullOfferHash: health.fullOfferHash,
      },
    })
    .from(servers)
    .innerJoin(revisions, revisionJoin)
    .leftJoin(reviews, and(eq(reviews.id, servers.reviewId), not(isOfLiftedSuspension)))
    .leftJoin(health, and(eq(health.serverId, servers.id), eq(health.url, revisions.url)));
}

export type ListingRow = Awaited<ReturnType<typeof selectListings>>[number];

/**
 * These findings quote what was left out of the snapshot, or the server's words for a failure. The server could change
 * that text after approval, so only the owner and reviewers see them.
 */
const UNREVIEWED_RULES = ["tool-left-out", "list-incomplete", "app-missing"];

function visibleFindings(findings: Finding[], server: ServerRow, principal: Principal): Finding[] {
  const { allowed } = access(principal, "server.readReviews", server);
  return allowed ? findings : findings.filter(({ rule }) => !UNREVIEWED_RULES.includes(rule));
}

export function toServerSummary(env: Env, row: ListingRow, principal: Principal): ServerSummary {
  const { server, review, health } = row;
  const mine = access(principal, "server.manage", server).allowed;
  const revision = mine ? row.revision : maskRevision(row.revision);
  const status = review?.status;
  const lastSeen = revision.capabilities ? health?.fullOfferHash : health?.offerHash;
  const findings = [...(isKnownEmpty(revision) ? emptyServerFindings() : []), ...revision.findings];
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
    sample: server.source === "sample",
    publisher: row.publisher,
    team: row.team,
    teams: server.limited ? row.teams : null,
    calls: server.popularity,
    createdAt: server.createdAt.toISOString(),
    publishedAt: server.publishedAt?.toISOString() ?? null,
    review:
      mine && review && (status === "pending" || status === "approved" || status === "rejected")
        ? { ...review, status }
        : null,
    suspensionNote: access(principal, "server.readReviews", server).allowed ? server.suspensionNote : null,
    health: health && {
      online: health.online,
      checkedAt: health.checkedAt.toISOString(),
      drifted: typeof lastSeen === "string" && !isSameOffer(lastSeen, revision.offerHash),
    },
    findings: visibleFindings(applyConfiguredSeverities(env, findings), server, principal),
  };
}

/** Reads a server at the revision that the principal is shown. */
export async function readServer(
  env: Env,
  slug: string,
  principal: Principal,
  action: "server.readListing" | "server.assign" = "server.readListing",
): Promise<Server> {
  const row = await retryQuery(() =>
    selectListings(env, isAllowedRevision(principal, action)).where(eq(servers.slug, slug)).get(),
  );
  if (!row) throw noSuchServer(slug);
  const { server, revision } = row;
  const details = await retryQuery(() =>
    database(env)
      .select({
        offer: offerColumns,
        tried: isTrying(principal),
        usable: sql`${isAllowed(principal, "server.use", serverFacts(principal))}`,
        secretFor: clientSecrets.audience,
      })
      .from(revisions)
      .innerJoin(servers, eq(servers.id, revisions.serverId))
      .leftJoin(clientSecrets, isSecretForClient(revision))
      .where(isRevision(server.id, revision.number))
      .get(),
  );
  if (!details) throw noSuchServer(slug);
  const summary = toServerSummary(env, row, principal);
  const whole = { ...revision, ...details.offer };
  const shown = summary.mine ? whole : maskRevision(whole);
  const findings = await runChecks(env, { ...shown, url: revision.url, slug: server.slug }, server.id);
  return {
    ...summary,
    instructions: shown.instructions,
    tools: shown.tools,
    ...pickParts(shown),
    findings: visibleFindings(findings, server, principal),
    protocolVersion: server.pinnedProtocol ?? revision.protocol?.version ?? null,
    pinnedProtocol: server.pinnedProtocol,
    trying: !summary.mine && details.tried,
    usable: Boolean(details.usable),
    hasClientSecret: summary.mine && details.secretFor !== null,
  };
}

type ServerAction = Exclude<Extract<Action, `server.${string}`>, "server.register">;

/**
 * Finds a server on which the principal may take an action, with the revision that they get for it. Any other server
 * answers 404, as one that does not exist does.
 */
export async function findServer(
  env: Env,
  principal: Principal,
  action: ServerAction,
  slug: string,
): Promise<{ server: ServerRow; revision: number | null }> {
  const row = await retryQuery(() =>
    database(env)
      .select({ server: servers, facts: serverFacts(principal) })
      .from(servers)
      .where(eq(servers.slug, slug))
      .get(),
  );
  const decision = row && access(principal, action, row.facts);
  if (!row || !decision?.allowed) throw noSuchServer(slug);
  return { server: row.server, revision: decision.revision };
}

/** A server with its latest revision, which is the one that its owner works on. The server may have any status. */
export interface ServerWithLatest {
  server: ServerRow;
  latest: RevisionRow;
}

/** Finds a server that the principal manages, with its latest revision. Any other server answers 404. */
export async function findOwnServerWithLatest(
  env: Env,
  slug: string,
  principal: UserPrincipal,
  action: "server.manage" | "server.assign" = "server.manage",
): Promise<ServerWithLatest> {
  const found = await retryQuery(() =>
    database(env)
      .select({ server: servers, latest: revisions })
      .from(servers)
      .innerJoin(revisions, isLatestRevision)
      .where(and(eq(servers.slug, slug), isAllowed(principal, action, servers)))
      .get(),
  );
  if (!found) throw noSuchServer(slug);
  return found;
}

/** Reads the revision that the public gets of each of these servers. One that the public may not use is left out. */
export async function readPublicRevisions(env: Env, serverIds: string[]): Promise<(RevisionRow & { slug: string })[]> {
  const rows = await retryQuery(() =>
    database(env)
      .select({ slug: servers.slug, revision: revisions })
      .from(servers)
      .innerJoin(revisions, isAllowedRevision(ANONYMOUS, "server.use"))
      .where(inArray(servers.id, serverIds)),
  );
  return rows.map(({ slug, revision }) => ({ ...maskRevision(revision), slug }));
}

export async function isServerDeleted(env: Env, serverId: string): Promise<boolean> {
  return (await retryQuery(() => database(env).$count(servers, eq(servers.id, serverId)))) === 0;
}

/** Finds the server that is registered with a link's stored URL, if there is one. */
export function findLinkedServer(env: Env, url: string) {
  return retryQuery(() =>
    database(env)
      .select({ serverId: servers.id, slug: servers.slug, revision: revisions.number, url: revisions.url })
      .from(servers)
      .innerJoin(revisions, isLatestRevision)
      .where(and(isOwnedBy(servers.ownerId, ownerOfLink(url)), eq(revisions.url, url)))
      .get(),
  );
}
