import { and, eq, isNull, lte, notInArray } from "drizzle-orm";
import { isAllowed } from "../access/sql.ts";
import { storedPrincipal } from "../accounts/users.ts";
import type { Finding } from "../contract/findings.ts";
import type { Snapshot } from "../contract/servers.ts";
import type { InspectionResult } from "../mcp/inspect.ts";
import { commitBatch, database, retryQuery, type Statement } from "../platform/database.ts";
import { retryOnConflict } from "./conflicts.ts";
import { toPublicUrl } from "./endpoint.ts";
import { findingsToStore } from "./findings.ts";
import { recordHealthStatements } from "./health.ts";
import { completeListing } from "./naming.ts";
import { hashOffer, hashSnapshot, pickSnapshot, type ServerOffer } from "./snapshots.ts";
import { health, reviews, revisions, servers } from "./tables.ts";

/**
 * A revision that was never submitted or approved is deleted once it is this many revisions old. Without the limit, a
 * server whose descriptions include the time of day would gain a revision at every refresh, without end.
 */
const MAX_DRAFT_REVISIONS = 100;
const MAX_OMISSIONS = 20;

export type ServerRow = typeof servers.$inferSelect;
export type RevisionRow = typeof revisions.$inferSelect;

/** What a revision is made from: a snapshot, and what else was learned when the server listed its tools. */
export type RevisionContent = Snapshot & Pick<RevisionRow, "protocol" | "omissions">;

export const isLatestRevision = and(eq(revisions.serverId, servers.id), eq(revisions.number, servers.latestRevision));

export const isApprovedRevision = and(
  eq(revisions.serverId, servers.id),
  eq(revisions.number, servers.approvedRevision),
);

export function isRevision(serverId: string, number: number) {
  return and(eq(revisions.serverId, serverId), eq(revisions.number, number));
}

export function loadRevision(env: Env, serverId: string, number: number): Promise<RevisionRow | undefined> {
  return retryQuery(() => database(env).select().from(revisions).where(isRevision(serverId, number)).get());
}

export async function buildRevisionRow(
  serverId: string,
  number: number,
  content: RevisionContent,
): Promise<RevisionRow> {
  return {
    ...pickSnapshot(content),
    ...(await hashSnapshot(content)),
    serverId,
    number,
    toolCount: content.tools.length,
    protocol: content.protocol,
    omissions: content.omissions.slice(0, MAX_OMISSIONS),
    createdAt: new Date(),
    approvedAt: null,
    findings: findingsToStore(content),
  };
}

/**
 * Builds the revision that holds `content`, with the statements that make it the latest. The caller commits them. If
 * the snapshot is unchanged, the revision returned is `latest` itself.
 */
export async function prepareRevision(
  env: Env,
  latest: RevisionRow,
  content: RevisionContent,
): Promise<{ latest: RevisionRow; statements: Statement[] }> {
  const { serverId } = latest;
  const revision = await buildRevisionRow(serverId, latest.number + 1, content);
  const db = database(env);
  if (revision.hash === latest.hash) {
    // A tool that had to be left out is not part of the snapshot, so `omissions` can change without a new revision.
    const { omissions, findings } = revision;
    const update = db.update(revisions).set({ omissions, findings }).where(isRevision(serverId, latest.number));
    return { latest, statements: hasSameOmissions(latest, omissions) ? [] : [update] };
  }
  const urls = db.select({ url: revisions.url }).from(revisions).where(eq(revisions.serverId, serverId));
  const reviewed = db.select({ number: reviews.revision }).from(reviews).where(eq(reviews.serverId, serverId));
  const isOldDraft = and(
    lte(revisions.number, revision.number - MAX_DRAFT_REVISIONS),
    isNull(revisions.approvedAt),
    notInArray(revisions.number, reviewed),
  );
  const statements = [
    db.insert(revisions).values(revision),
    db.update(servers).set({ latestRevision: revision.number }).where(eq(servers.id, serverId)),
    db.delete(revisions).where(and(eq(revisions.serverId, serverId), isOldDraft)),
    db.delete(health).where(and(eq(health.serverId, serverId), notInArray(health.url, urls))),
  ];
  return { latest: revision, statements };
}

function hasSameOmissions(revision: RevisionRow, omissions: Finding[]): boolean {
  return JSON.stringify(revision.omissions) === JSON.stringify(omissions.slice(0, MAX_OMISSIONS));
}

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
        .select({ latest: revisions })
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
    const { latest } = found;
    const { instructions, tools, protocol, serverInfo, findings: omissions } = offer;
    const listingFields = latest.protocol
      ? {}
      : completeListing(toPublicUrl(env, url), latest, serverInfo, instructions);
    const offerHash = await hashOffer(offer);
    const { latest: revision, statements } =
      offerHash === latest.offerHash && hasSameOmissions(latest, omissions)
        ? { latest, statements: [] }
        : await prepareRevision(env, latest, { ...latest, ...listingFields, instructions, tools, protocol, omissions });
    const observation = { online: true, protocol, offerHash };
    await commitBatch(env, [
      ...statements,
      ...recordHealthStatements(env, { serverId, url, revision: revision.number }, observation),
    ]);
    return revision !== latest;
  });
}
