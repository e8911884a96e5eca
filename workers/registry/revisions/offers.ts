import { and, eq, inArray, isNull } from "drizzle-orm";
import { isAllowed } from "../../access/sql.ts";
import { storedPrincipal } from "../../accounts/principals.ts";
import type { InspectionResult } from "../../mcp/inspection/inspect.ts";
import { commitBatch, database, retryQuery } from "../../platform/storage/database.ts";
import { sqlList } from "../../platform/storage/queries.ts";
import { retryOnConflict } from "../conflicts.ts";
import { toPublicUrl } from "../endpoint.ts";
import { observeOffer, recordHealthStatements } from "../health/health.ts";
import { completeListing } from "../registration/naming.ts";
import { revisions, servers } from "../tables.ts";
import { transitionStatements } from "../transitions.ts";
import { buildNextRevision, isApprovedRevision, isLatestRevision, isListedAlike } from "./revisions.ts";
import { fillUnread, hashOffer, isSameOffer, pickParts } from "./snapshots.ts";

/** Picks the servers whose drafts a user's listing of them would revise. */
export async function findManagedServers(env: Env, userId: string, serverIds: string[]): Promise<Set<string>> {
  const rows = await retryQuery(() =>
    database(env)
      .select({ id: servers.id })
      .from(servers)
      .where(
        and(inArray(servers.id, sqlList(serverIds)), isAllowed(storedPrincipal(userId), "server.manage", servers)),
      ),
  );
  return new Set(rows.map(({ id }) => id));
}

/** Whether a server's approved revision is one of the first release, at this URL. */
export async function isPublishedToolsOnly(
  env: Env,
  { serverId, url }: { serverId: string; url: string },
): Promise<boolean> {
  const found = await retryQuery(() =>
    database(env)
      .select({ id: servers.id })
      .from(servers)
      .innerJoin(revisions, isApprovedRevision)
      .where(and(eq(servers.id, serverId), eq(revisions.url, url), isNull(revisions.capabilities)))
      .get(),
  );
  return found !== undefined;
}

/**
 * Stores all that a server has just listed to a user, as a new revision if it differs from the latest. Returns true if
 * it made one. It does nothing unless the user owns the server and `url` is still its URL.
 */
export function recordOffer(
  env: Env,
  listedTo: { callerId: string; serverId: string; url: string },
  listed: InspectionResult,
): Promise<boolean> {
  const { callerId, serverId, url } = listedTo;
  return retryOnConflict(async () => {
    const found = await retryQuery(() =>
      database(env)
        .select({ server: servers, latest: revisions })
        .from(servers)
        .innerJoin(revisions, isLatestRevision)
        .where(
          and(
            eq(servers.id, serverId),
            isAllowed(storedPrincipal(callerId), "server.manage", servers),
            eq(revisions.url, url),
          ),
        )
        .get(),
    );
    if (!found) return false;
    const { server, latest } = found;
    const offer = fillUnread(listed, latest);
    const { instructions, tools, protocol, capabilities, serverInfo, pages, findings: omissions } = offer;
    const listingFields = latest.protocol
      ? {}
      : completeListing(toPublicUrl(env, url), latest, serverInfo, instructions);
    const offerHash = await hashOffer(offer);
    const isUnchanged = isSameOffer(offerHash, latest.offerHash) && isListedAlike(latest, { omissions, capabilities });
    const content = {
      ...latest,
      ...listingFields,
      ...pickParts(offer),
      instructions,
      tools,
      protocol,
      capabilities,
      omissions,
    };
    const revision = isUnchanged ? latest : await buildNextRevision(latest, content);
    const observation = { online: true, protocol, ...observeOffer(revision, offerHash) };
    await commitBatch(env, [
      ...(isUnchanged
        ? []
        : await transitionStatements(env, { type: "revise", server, actor: null, latest, revision, pages })),
      ...recordHealthStatements(env, { serverId, url, revision: revision.number }, observation),
    ]);
    return revision.number !== latest.number;
  });
}
