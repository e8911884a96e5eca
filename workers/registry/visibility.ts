import { eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { hasRole } from "../access/principal.ts";
import { users } from "../accounts/tables.ts";
import type { User } from "../contract/accounts.ts";
import { database } from "../platform/database.ts";
import type { OrPlaceholder } from "../platform/queries.ts";
import { reviews, revisions, servers, trials } from "./tables.ts";

/** The number of the pending revision that a reviewer has chosen to try, for the query's `servers` row. */
export function trialRevision(userId: OrPlaceholder<string | null>): SQL<number | null> {
  return sql`(select ${trials.revision} from ${trials} join ${users} on ${eq(users.id, trials.userId)}
    where ${eq(trials.serverId, servers.id)} and ${trials.userId} = ${userId} and ${users.role} <> 'user')`;
}

/**
 * The number of the revision under review, if the user is a reviewer. The tables are aliased, since callers join them
 * too.
 */
function submittedRevision(userId: OrPlaceholder<string | null>): SQL<number | null> {
  return sql`(select asked.revision from ${reviews} asked join ${users} judge on judge.id = ${userId}
    where asked.id = ${servers.reviewId} and asked.status = 'pending' and judge.role <> 'user')`;
}

/**
 * The number of the revision that a user gets, or null when the user may not use the server. This is the one rule for
 * that: the owner gets the latest revision, a reviewer the one they are trying, and everyone else the approved one
 * while the server is published.
 * A server that was never approved has no users to surprise, so every reviewer gets its pending revision without
 * starting a trial.
 */
function usableRevision(userId: OrPlaceholder<string | null>): SQL<number | null> {
  return sql`case when ${servers.ownerId} = ${userId} then ${servers.latestRevision}
    when ${servers.approvedRevision} is null then ${submittedRevision(userId)}
    else coalesce(${trialRevision(userId)}, ${approvedWhile("published")}) end`;
}

function approvedWhile(status: "published" | "suspended"): SQL<number | null> {
  return sql`case when ${servers.status} = ${status} then ${servers.approvedRevision} end`;
}

function isRevisionOfServer(number: SQL<number | null>): SQL {
  return sql`(${eq(revisions.serverId, servers.id)} and ${revisions.number} = ${number})`;
}

/** The condition that joins to `servers` the revision that a user gets, if any. */
export function isUsableRevision(userId: OrPlaceholder<string | null>): SQL {
  return isRevisionOfServer(usableRevision(userId));
}

/**
 * The condition that joins to `servers` the revision whose listing a user may read. It is `isUsableRevision`, except
 * that a reviewer also sees a suspended server, though nobody but its owner can call it.
 */
export function isShownRevision(user: User | null): SQL {
  const usable = usableRevision(user?.id ?? null);
  return isRevisionOfServer(
    hasRole(user, "reviewer") ? sql`coalesce(${usable}, ${approvedWhile("suspended")})` : usable,
  );
}

/**
 * The servers that a user may use, each with the user's revision. Select from it or inner-join it, by `id` or `slug`:
 * SQLite then looks up only those rows. On the right of a left join it would read the whole market, so for that,
 * left-join `servers`, and then `revisions` on `isUsableRevision`.
 */
export function usableServers(env: Env, userId: OrPlaceholder<string | null>) {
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
      toolCount: revisions.toolCount,
      instructions: revisions.instructions,
      tools: revisions.tools,
    })
    .from(servers)
    .innerJoin(revisions, isUsableRevision(userId))
    .as("usable");
}

/** Says why a server that a user once used is no longer among their usable ones. */
export function unavailableReason(serverId: SQLWrapper): SQL<"deleted" | "suspended" | "unpublished"> {
  return sql`coalesce((select case gone.status when 'suspended' then 'suspended' else 'unpublished' end
    from ${servers} gone where gone.id = ${serverId}), 'deleted')`;
}

/**
 * The name in the approved revision of the query's `servers` row. Users know it by that, also after it left the market.
 */
export const approvedName = sql<string | null>`(select known.name from ${revisions} known
  where known.server_id = ${servers.id} and known.number = ${servers.approvedRevision})`;
