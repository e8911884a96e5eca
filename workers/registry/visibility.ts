import { eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { users } from "../accounts/tables.ts";
import type { User } from "../contract/accounts.ts";
import { hasRole } from "../platform/api.ts";
import { database } from "../platform/database.ts";
import type { Slotted } from "../platform/queries.ts";
import { reviews, revisions, servers, trials } from "./tables.ts";

/** The pending revision that a reviewer has chosen to try, for the `servers` row in scope. */
export function triedRevision(userId: Slotted<string | null>): SQL<number | null> {
  return sql`(select ${trials.revision} from ${trials} join ${users} on ${eq(users.id, trials.userId)}
    where ${eq(trials.serverId, servers.id)} and ${trials.userId} = ${userId} and ${users.role} <> 'user')`;
}

/** The revision under review, if the user is a reviewer. Aliased, since callers join these tables too. */
function submittedRevision(userId: Slotted<string | null>): SQL<number | null> {
  return sql`(select asked.revision from ${reviews} asked join ${users} judge on judge.id = ${userId}
    where asked.id = ${servers.reviewId} and asked.status = 'pending' and judge.role <> 'user')`;
}

/**
 * The one rule for who gets what: the owner gets the latest revision, a reviewer the one they are trying, and everyone
 * else the approved one while it is published. Null when the server is not the user's to use.
 * A server that was never approved has no users to surprise, so every reviewer gets its pending revision unasked.
 */
function usableRevision(userId: Slotted<string | null>): SQL<number | null> {
  return sql`case when ${servers.ownerId} = ${userId} then ${servers.latestRevision}
    when ${servers.approvedRevision} is null then ${submittedRevision(userId)}
    else coalesce(${triedRevision(userId)}, ${approvedWhile("published")}) end`;
}

function approvedWhile(status: "published" | "suspended"): SQL<number | null> {
  return sql`case when ${servers.status} = ${status} then ${servers.approvedRevision} end`;
}

function isRevisionOfServer(number: SQL<number | null>): SQL {
  return sql`(${eq(revisions.serverId, servers.id)} and ${revisions.number} = ${number})`;
}

/** The condition that joins to `servers` the revision that a user gets, if any. */
export function isUsableRevision(userId: Slotted<string | null>): SQL {
  return isRevisionOfServer(usableRevision(userId));
}

/** The same for reading a listing. A reviewer also sees what was suspended, though nobody but its owner can call it. */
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
export function usableServers(env: Env, userId: Slotted<string | null>) {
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

/** Why a server that somebody once used is not among their usable ones. */
export function whyGone(serverId: SQLWrapper): SQL<"deleted" | "suspended" | "unpublished"> {
  return sql`coalesce((select case gone.status when 'suspended' then 'suspended' else 'unpublished' end
    from ${servers} gone where gone.id = ${serverId}), 'deleted')`;
}

/** The name by which its users knew the `servers` row in scope, also after it has left the market. */
export const approvedName = sql<string | null>`(select known.name from ${revisions} known
  where known.server_id = ${servers.id} and known.number = ${servers.approvedRevision})`;
