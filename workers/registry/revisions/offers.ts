import { and, eq } from "drizzle-orm";
import { isAllowed } from "../../access/sql.ts";
import { storedPrincipal } from "../../accounts/users.ts";
import type { InspectionResult } from "../../mcp/inspection/inspect.ts";
import { commitBatch, database, retryQuery } from "../../platform/storage/database.ts";
import { retryOnConflict } from "../conflicts.ts";
import { toPublicUrl } from "../endpoint.ts";
import { recordHealthStatements } from "../health/health.ts";
import { completeListing } from "../registration/naming.ts";
import { revisions, servers } from "../tables.ts";
import { transitionStatements } from "../transitions.ts";
import { buildNextRevision, hasSameOmissions, isLatestRevision } from "./revisions.ts";
import { hashOffer, isSameOffer, type ServerOffer } from "./snapshots.ts";

/**
 * Stores the tools and instructions that a server has just listed to a user, as a new revision if they differ from the
 * latest. Returns true if it made one. It does nothing unless the user owns the server and `url` is still its URL.
 */
export function recordOffer(
  env: Env,
  listedTo: { callerId: string; serverId: string; url: string },
  offer: ServerOffer & Pick<InspectionResult, "protocol" | "serverInfo" | "findings">,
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
    const { instructions, tools, protocol, serverInfo, findings: omissions } = offer;
    const listingFields = latest.protocol
      ? {}
      : completeListing(toPublicUrl(env, url), latest, serverInfo, instructions);
    const offerHash = await hashOffer(offer);
    const isUnchanged = isSameOffer(offerHash, latest.offerHash) && hasSameOmissions(latest, omissions);
    const content = { ...latest, ...listingFields, instructions, tools, protocol, omissions };
    const revision = isUnchanged ? latest : await buildNextRevision(latest, content);
    const observation = { online: true, protocol, offerHash };
    await commitBatch(env, [
      ...(isUnchanged
        ? []
        : await transitionStatements(env, { type: "revise", server, actor: null, latest, revision })),
      ...recordHealthStatements(env, { serverId, url, revision: revision.number }, observation),
    ]);
    return revision.number !== latest.number;
  });
}
