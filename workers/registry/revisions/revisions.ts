import { and, eq, isNull, lte, notInArray } from "drizzle-orm";
import type { PinnedParts, Snapshot } from "../../contract/market/servers.ts";
import type { AppPage } from "../../mcp/inspection/apps.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { deleteOldPagesStatement, storePagesStatements } from "../apps/pages.ts";
import { findingsToStore } from "../checks/findings.ts";
import { health } from "../health/tables.ts";
import { reviews, revisions, servers } from "../tables.ts";
import { hashSnapshot, isSameOffer, pickSnapshot } from "./snapshots.ts";

/**
 * A revision that was never submitted or approved is deleted once it is this many revisions old. Without the limit, a
 * server whose descriptions include the time of day would gain a revision at every refresh, without end.
 */
const MAX_DRAFT_REVISIONS = 100;
const MAX_OMISSIONS = 20;

export type ServerRow = typeof servers.$inferSelect;
export type RevisionRow = typeof revisions.$inferSelect;

/** What a revision is made from: a snapshot, and what else was learned when the server was listed. */
export type RevisionContent = Snapshot & Pick<RevisionRow, "protocol" | "capabilities" | "omissions">;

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

/** Reads a revision's prompts and templates, without its tools. They are empty if the revision has been deleted. */
export async function loadPinnedLists(env: Env, serverId: string, number: number): Promise<Omit<PinnedParts, "apps">> {
  const { prompts, resourceTemplates } = revisions;
  const lists = await retryQuery(() =>
    database(env).select({ prompts, resourceTemplates }).from(revisions).where(isRevision(serverId, number)).get(),
  );
  return lists ?? { prompts: [], resourceTemplates: [] };
}

async function buildRevisionRow(serverId: string, number: number, content: RevisionContent): Promise<RevisionRow> {
  return {
    ...pickSnapshot(content),
    ...(await hashSnapshot(content)),
    serverId,
    number,
    toolCount: content.tools.length,
    protocol: content.protocol,
    capabilities: content.capabilities,
    omissions: content.omissions.slice(0, MAX_OMISSIONS),
    createdAt: new Date(),
    approvedAt: null,
    findings: findingsToStore(content),
  };
}

/** Builds the rows of a private draft at its first revision, for the transition `register`. */
export async function buildDraft(
  identity: Pick<ServerRow, "id" | "slug" | "ownerId" | "source"> & Partial<Pick<ServerRow, "pinnedProtocol">>,
  content: RevisionContent,
): Promise<{ server: ServerRow; revision: RevisionRow }> {
  const revision = await buildRevisionRow(identity.id, 1, content);
  const server: ServerRow = {
    pinnedProtocol: null,
    ...identity,
    status: "draft",
    latestRevision: revision.number,
    approvedRevision: null,
    reviewId: null,
    suspensionNote: null,
    lastLogNumber: 0,
    category: null,
    popularity: 0,
    createdAt: revision.createdAt,
    publishedAt: null,
    sweptAt: null,
    relistedAt: null,
    limited: false,
  };
  return { server, revision };
}

/**
 * Builds the revision that holds `content`, for the transition `revise`. It has the number of `latest` if the snapshot
 * is unchanged, and is `latest` itself if nothing is.
 */
export async function buildNextRevision(latest: RevisionRow, content: RevisionContent): Promise<RevisionRow> {
  const revision = await buildRevisionRow(latest.serverId, latest.number + 1, content);
  if (revision.hash !== latest.hash || !isSameOffer(revision.offerHash, latest.offerHash)) return revision;
  const { omissions, findings } = revision;
  return isListedAlike(latest, revision)
    ? latest
    : { ...latest, omissions, findings, capabilities: latest.approvedAt ? latest.capabilities : revision.capabilities };
}

/** Stores what `buildNextRevision` gave as the latest revision, and deletes the drafts that have grown too old. */
export function reviseStatements(env: Env, latest: RevisionRow, revision: RevisionRow, pages?: AppPage[]): Statement[] {
  if (revision === latest) return [];
  const db = database(env);
  const { serverId, omissions, findings, capabilities } = revision;
  if (revision.number === latest.number) {
    return [db.update(revisions).set({ omissions, findings, capabilities }).where(isRevision(serverId, latest.number))];
  }
  const urls = db.select({ url: revisions.url }).from(revisions).where(eq(revisions.serverId, serverId));
  const reviewed = db.select({ number: reviews.revision }).from(reviews).where(eq(reviews.serverId, serverId));
  const isOldDraft = and(
    lte(revisions.number, revision.number - MAX_DRAFT_REVISIONS),
    isNull(revisions.approvedAt),
    notInArray(revisions.number, reviewed),
  );
  return [
    db.insert(revisions).values(revision),
    db.update(servers).set({ latestRevision: revision.number }).where(eq(servers.id, serverId)),
    db.delete(revisions).where(and(eq(revisions.serverId, serverId), isOldDraft)),
    ...storePagesStatements(env, serverId, pages),
    deleteOldPagesStatement(env, serverId, revision.number),
    db.delete(health).where(and(eq(health.serverId, serverId), notInArray(health.url, urls))),
  ];
}

export function pinProtocolStatement(
  env: Env,
  { id, pinnedProtocol }: Pick<ServerRow, "id" | "pinnedProtocol">,
): Statement {
  return database(env).update(servers).set({ pinnedProtocol }).where(eq(servers.id, id));
}

/**
 * Whether a new listing of an unchanged server has nothing to update in its revision. What was left out and what was
 * declared are not part of the snapshot, so they change in place. An approved revision keeps its declaration.
 */
export function isListedAlike(
  revision: RevisionRow,
  { omissions, capabilities }: Pick<RevisionContent, "omissions" | "capabilities">,
): boolean {
  return (
    JSON.stringify(revision.omissions) === JSON.stringify(omissions.slice(0, MAX_OMISSIONS)) &&
    (revision.approvedAt !== null || JSON.stringify(revision.capabilities) === JSON.stringify(capabilities))
  );
}
