import { and, eq, isNotNull, isNull, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Principal } from "../access/principal.ts";
import { allowedRevision, isAllowed, isInTeam, isOwnedBy, isRefused, type StoredPrincipal } from "../access/sql.ts";
import { anyMemberOf, storedPrincipal } from "../accounts/principals.ts";
import { teamSlugOf } from "../accounts/teams/owners.ts";
import { database } from "../platform/storage/database.ts";
import { reviews, revisions, servers, serverTeams, trials } from "./tables.ts";

// This file tells workers/access what it needs to know of servers, and gives other parts the SQL that they may join.

/** Marks a condition as true or false for when it is selected, where SQLite would give 1 or 0. */
function asFact(condition: SQL): SQL<boolean> {
  return sql`(${condition})`.mapWith(Boolean);
}

/** The facts about the query's `servers` row that the rules of access ask for. */
export function serverFacts(principal: Principal | StoredPrincipal) {
  const { user } = principal;
  const isOwnTeam = isInTeam(principal, serverTeams.teamId);
  // The unary plus makes SQLite read the server's few teams, and not look up each of the principal's.
  const isForOwnTeam =
    isOwnTeam &&
    sql`exists (select 1 from ${serverTeams} where ${eq(serverTeams.serverId, servers.id)} and +(${isOwnTeam}))`;
  const isTried = user && sql`${eq(trials.serverId, servers.id)} and ${isOwnedBy(trials.userId, user.id)}`;
  const isPending = sql`${eq(reviews.id, servers.reviewId)} and ${reviews.status} = 'pending'`;
  return {
    ownerId: servers.ownerId,
    draft: asFact(sql`${servers.status} = 'draft'`),
    published: asFact(sql`${servers.status} = 'published'`),
    suspended: asFact(sql`${servers.status} = 'suspended'`),
    open: asFact(sql`not ${servers.limited}`),
    inAudience: asFact(isForOwnTeam || sql`0`),
    // A sample is published without an entry in the review log.
    submitted: asFact(sql`${servers.lastLogNumber} > 0 or ${isNotNull(servers.publishedAt)}`),
    neverApproved: asFact(isNull(servers.approvedRevision)),
    latestRevision: servers.latestRevision,
    approvedRevision: servers.approvedRevision,
    pendingRevision: sql<number | null>`(select ${reviews.revision} from ${reviews} where ${isPending})`,
    triedRevision: sql<number | null>`(select ${trials.revision} from ${trials} where ${isTried ?? sql`0`})`,
  };
}

/** The facts about the query's `revisions` row, which is one of `server`'s. */
export function revisionFacts({ id, ownerId }: { id: string; ownerId: string | null }) {
  const submitted = sql`select ${reviews.revision} from ${reviews} where ${eq(reviews.serverId, id)}`;
  return {
    ownerId: sql<string | null>`${ownerId}`,
    approved: asFact(isNotNull(revisions.approvedAt)),
    submitted: asFact(sql`${revisions.number} in (${submitted})`),
  };
}

/** The condition that joins to `servers` the revision that a principal gets for an action, if it is allowed. */
export function isAllowedRevision(
  principal: Principal | StoredPrincipal,
  action: "server.use" | "server.readListing" | "server.assign",
): SQL {
  return isNumbered(allowedRevision(principal, action, serverFacts(principal)));
}

/** The condition that joins to `servers` its revision with this number. */
function isNumbered(number: SQL): SQL {
  return sql`(${eq(revisions.serverId, servers.id)} and ${revisions.number} = ${number})`;
}

/** The condition that the query's `servers` row is in the market as the principal sees it. */
export function isInMarket(principal: Principal): SQL {
  return isAllowed(principal, "server.browse", serverFacts(principal));
}

/** The sorted slugs of the teams that the query's `servers` row is limited to, or of those among them that `principal` is in. */
export function limitedTeamSlugs(principal?: Principal): SQL<string[]> {
  const isWanted = principal ? isInTeam(principal, serverTeams.teamId) || sql`0` : sql`1`;
  const slugs = sql`select json_group_array(${teamSlugOf(serverTeams.teamId)}) from ${serverTeams}
    where ${eq(serverTeams.serverId, servers.id)} and ${isWanted}`;
  return sql`iif(${servers.limited}, (${slugs}), '[]')`.mapWith((json: string): string[] => JSON.parse(json).sort());
}

/** Whether the principal has started a trial of the query's `servers` row, and may still run it. */
export function isTrying(principal: Principal): SQL<boolean> {
  const { triedRevision } = serverFacts(principal);
  return asFact(sql`${isAllowed(principal, "server.try", {})} and ${isNotNull(triedRevision)}`);
}

/** The condition that a server has not been deleted. */
export function serverExists(serverId: SQLWrapper | string): SQL {
  return sql`exists (select 1 from ${servers} where ${eq(servers.id, serverId)})`;
}

/** A server's slug, or null if it has been deleted. */
export function slugOfServer(serverId: SQLWrapper): SQL<string | null> {
  return sql`(select ${servers.slug} from ${servers} where ${eq(servers.id, serverId)})`;
}

/** Who looks at a toolbox, and the team whose toolbox it is, if any. */
interface Viewer {
  callerId: SQLWrapper | string;
  teamId: SQLWrapper | string | null;
}

/**
 * Evaluates an expression for the viewer. A team's toolbox is seen as any of its members would see it, so that its
 * owners, members and tokens all get the same servers and revisions.
 */
function asSeenBy({ callerId, teamId }: Viewer, evaluate: (principal: StoredPrincipal) => SQL): SQL {
  const own = evaluate(storedPrincipal(callerId));
  if (teamId === null) return own;
  const team = sql`viewing.team_id`;
  return sql`(select iif(${team} is null, ${own}, ${evaluate(anyMemberOf(team))}) from (select ${teamId} as team_id) viewing)`;
}

/**
 * The servers that a viewer may use, each with their revision. Select from it or inner-join it, by `id` or `slug`:
 * SQLite then looks up only those rows. On the right of a left join it would read the whole market.
 */
export function usableServers(env: Env, viewer: Viewer) {
  const number = asSeenBy(viewer, (principal) => allowedRevision(principal, "server.use", serverFacts(principal)));
  return database(env)
    .select({
      id: servers.id,
      slug: servers.slug,
      ownerId: servers.ownerId,
      revision: revisions.number,
      name: revisions.name,
      iconUrl: revisions.iconUrl,
      url: revisions.url,
      auth: revisions.auth,
      protocol: revisions.protocol,
      pinnedProtocol: servers.pinnedProtocol,
      toolCount: revisions.toolCount,
      instructions: revisions.instructions,
      tools: revisions.tools,
      capabilities: revisions.capabilities,
      apps: revisions.apps,
      prompts: revisions.prompts,
      resourceTemplates: revisions.resourceTemplates,
    })
    .from(servers)
    .innerJoin(revisions, isNumbered(number))
    .as("usable");
}

/**
 * The condition that a server is limited to teams, and does not exist for this viewer. A toolbox keeps its item for such a
 * server, with its rules and credential, but never mentions it.
 */
export function isHiddenFrom(viewer: Viewer, serverId: SQLWrapper): SQL {
  const isUnknown = asSeenBy(viewer, (principal) => {
    const facts = serverFacts(principal);
    return sql`(${isRefused(principal, "server.noticeAbsence", facts)} and ${isRefused(principal, "server.use", facts)})`;
  });
  return sql`exists (select 1 from ${servers} where ${and(eq(servers.id, serverId), servers.limited, isUnknown)})`;
}

/** Says why a server that a user once used is no longer among their usable ones. */
export function unavailableReason(serverId: SQLWrapper): SQL<"deleted" | "suspended" | "unpublished"> {
  return sql`coalesce((select case gone.status when 'suspended' then 'suspended' else 'unpublished' end
    from ${servers} gone where gone.id = ${serverId}), 'deleted')`;
}

/** The id of the server that has the slug now, or null. */
export function serverIdOfSlug(slug: string): SQL<string | null> {
  return sql`(select named.id from ${servers} named where named.slug = ${slug})`;
}

/**
 * The name or the URL in a server's approved revision, or null. Users know it by that name, also after it has left the
 * market.
 */
export function approvedField(serverId: SQLWrapper, field: "name" | "url"): SQL<string | null> {
  return sql`(select known.${sql.raw(field)} from ${servers} listed
    join ${revisions} known on known.server_id = listed.id and known.number = listed.approved_revision
    where listed.id = ${serverId})`;
}
