import { and, eq, isNotNull, isNull, ne, not, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { notifyStatement } from "../../accounts/notifications.ts";
import { teamSlugOf } from "../../accounts/teams/owners.ts";
import { auditStatement } from "../../audit/entries.ts";
import { isLinkUrl } from "../../contract/link.ts";
import type { Statement } from "../../platform/storage/database.ts";
import { revisions, servers } from "../tables.ts";
import { health } from "./tables.ts";

/**
 * Builds the statements that record a server's going offline or drifting, and tell its owners. They compare what was
 * just seen with the row of `health`, so they go before the statement that changes it. A linked server is left out,
 * since it is offline whenever its owner's machine is.
 */
export function healthChangeStatements(
  env: Env,
  { serverId, url }: { serverId: string; url: string },
  { online, offerHash, fullOfferHash }: { online: boolean; offerHash?: string; fullOfferHash?: string },
): Statement[] {
  if (isLinkUrl(url)) return [];
  const isInUse = eq(revisions.number, sql`coalesce(${servers.approvedRevision}, ${servers.latestRevision})`);
  const from = sql`${servers} cross join ${revisions} on ${and(eq(revisions.serverId, servers.id), isInUse)}
    left join ${health} on ${and(eq(health.serverId, servers.id), eq(health.url, revisions.url))}`;
  const isContacted = and(eq(servers.id, serverId), eq(revisions.url, url), ne(servers.source, "sample"));
  function report(action: "server.offline" | "server.drifted", hasChanged: SQL | undefined): Statement[] {
    const rows = { from, where: and(isContacted, hasChanged) };
    const { slug: server, ownerId } = servers;
    return [
      auditStatement(env, null, { action, server, team: teamSlugOf(ownerId) }, rows),
      notifyStatement(env, { action, server, ownerId }, { ...rows, once: true }),
    ];
  }

  if (!online) return report("server.offline", sql`${health.online} is not false`);
  const seen = fullOfferHash ?? offerHash;
  if (!seen) return [];
  const [lastSeen, isComparable] = fullOfferHash
    ? [health.fullOfferHash, isNotNull(revisions.capabilities)]
    : [health.offerHash, isNull(revisions.capabilities)];
  const wasAsApproved = or(isNull(lastSeen), isApprovedOffer(lastSeen));
  const isPublished = eq(servers.status, "published");
  return report("server.drifted", and(isPublished, isComparable, wasAsApproved, not(isApprovedOffer(seen))));
}

/** `isSameOffer` as SQL, between a hash and that of the query's revision. */
function isApprovedOffer(hash: SQLWrapper | string): SQL {
  const [seen, approved] = [sql`(${hash} || '.')`, sql`(${revisions.offerHash} || '.')`];
  return sql`(instr(${seen}, ${approved}) = 1 or instr(${approved}, ${seen}) = 1)`;
}
