import { and, eq, isNull, lte, notInArray } from "drizzle-orm";
import type { Finding } from "../contract/findings.ts";
import type { Snapshot } from "../contract/servers.ts";
import type { Inspected } from "../mcp/inspect.ts";
import { commit, database, retrying, type Statement } from "../platform/database.ts";
import { publicUrl } from "./endpoint.ts";
import { findingsToStore } from "./findings.ts";
import { recordContact } from "./health.ts";
import { completeListing } from "./naming.ts";
import { untilSettled } from "./races.ts";
import { hashOffer, hashSnapshot, type Offer, snapshotOf } from "./snapshots.ts";
import { health, reviews, revisions, servers } from "./tables.ts";

/** A server whose descriptions hold the time of day makes a revision at every refresh. */
const DRAFTS_KEPT = 100;
const OMISSIONS_KEPT = 20;

export type ServerRow = typeof servers.$inferSelect;
export type RevisionRow = typeof revisions.$inferSelect;

/** A snapshot, with what was learned beside it when the server was listed. */
export type Content = Snapshot & Pick<RevisionRow, "protocol" | "omissions">;

export const isLatestRevision = and(eq(revisions.serverId, servers.id), eq(revisions.number, servers.latestRevision));

export const isApprovedRevision = and(
  eq(revisions.serverId, servers.id),
  eq(revisions.number, servers.approvedRevision),
);

export function isRevision(serverId: string, number: number) {
  return and(eq(revisions.serverId, serverId), eq(revisions.number, number));
}

export function loadRevision(env: Env, serverId: string, number: number): Promise<RevisionRow | undefined> {
  return retrying(() => database(env).select().from(revisions).where(isRevision(serverId, number)).get());
}

export async function newRevision(serverId: string, number: number, content: Content): Promise<RevisionRow> {
  return {
    ...snapshotOf(content),
    ...(await hashSnapshot(content)),
    serverId,
    number,
    toolCount: content.tools.length,
    protocol: content.protocol,
    omissions: content.omissions.slice(0, OMISSIONS_KEPT),
    createdAt: new Date(),
    approvedAt: null,
    findings: findingsToStore(content),
  };
}

/** The revision that holds `content`, and the writes that make it the latest. */
export async function revise(
  env: Env,
  latest: RevisionRow,
  content: Content,
): Promise<{ latest: RevisionRow; statements: Statement[] }> {
  const { serverId } = latest;
  const revision = await newRevision(serverId, latest.number + 1, content);
  const db = database(env);
  if (revision.hash === latest.hash) {
    // An entry that had to be left out is no part of the snapshot, so it comes and goes without a new revision.
    const { omissions, findings } = revision;
    const update = db.update(revisions).set({ omissions, findings }).where(isRevision(serverId, latest.number));
    return { latest, statements: omitsTheSame(latest, omissions) ? [] : [update] };
  }
  const urls = db.select({ url: revisions.url }).from(revisions).where(eq(revisions.serverId, serverId));
  const reviewed = db.select({ number: reviews.revision }).from(reviews).where(eq(reviews.serverId, serverId));
  const isOldDraft = and(
    lte(revisions.number, revision.number - DRAFTS_KEPT),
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

function omitsTheSame(revision: RevisionRow, omissions: Finding[]): boolean {
  return JSON.stringify(revision.omissions) === JSON.stringify(omissions.slice(0, OMISSIONS_KEPT));
}

/**
 * Keeps what a server has just listed to a user, as a new revision if it differs from the latest. True if it made one.
 * It does nothing unless the user owns the server and `url` is still its URL.
 */
export function recordOffer(
  env: Env,
  listedTo: { userId: string; serverId: string; url: string },
  offer: Offer & Pick<Inspected, "protocol" | "serverInfo" | "findings">,
): Promise<boolean> {
  const { userId, serverId, url } = listedTo;
  return untilSettled(async () => {
    const found = await retrying(() =>
      database(env)
        .select({ latest: revisions })
        .from(servers)
        .innerJoin(revisions, isLatestRevision)
        .where(and(eq(servers.id, serverId), eq(servers.ownerId, userId), eq(revisions.url, url)))
        .get(),
    );
    if (!found) return false;
    const { latest } = found;
    const { instructions, tools, protocol, serverInfo, findings: omissions } = offer;
    const text = latest.protocol ? {} : completeListing(publicUrl(env, url), latest, serverInfo, instructions);
    const offerHash = await hashOffer(offer);
    const { latest: revision, statements } =
      offerHash === latest.offerHash && omitsTheSame(latest, omissions)
        ? { latest, statements: [] }
        : await revise(env, latest, { ...latest, ...text, instructions, tools, protocol, omissions });
    const contact = { online: true, protocol, offerHash };
    await commit(env, [...statements, ...recordContact(env, { serverId, url, revision: revision.number }, contact)]);
    return revision !== latest;
  });
}
