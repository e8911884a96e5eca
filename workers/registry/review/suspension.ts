import { and, eq, gt } from "drizzle-orm";
import { z } from "zod";
import { requireAccess } from "../../access/access.ts";
import type { UserPrincipal } from "../../access/principal.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import type { Suspension } from "../../contract/reviews.ts";
import { commitBatch, retryQuery } from "../../platform/database.ts";
import { ApiError } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { deleteUnusedSecretsStatement } from "../client-secrets.ts";
import { retryOnConflict } from "../conflicts.ts";
import { findServer, noSuchServer, selectListings } from "../listings.ts";
import { delistStatements, publishStatements } from "../publication.ts";
import { isApprovedRevision, loadRevision, type ServerRow } from "../revisions.ts";
import { servers } from "../tables.ts";
import { logActionStatements } from "./log.ts";
import { closeReviewStatements } from "./reviews.ts";

function requireStatus({ slug, status }: ServerRow, expected: ServerRow["status"]): void {
  if (status === expected) return;
  throw new ApiError("conflict", `"${slug}" is ${status === "draft" ? "a draft" : status}, not ${expected}.`);
}

/**
 * Takes an owner's server out of the market, and withdraws its pending review. Publishing it again takes a new review.
 */
export function unpublishServer(env: Env, slug: string, owner: UserPrincipal): Promise<void> {
  return retryOnConflict(async () => {
    const { server } = await findServer(env, owner, "server.manage", slug);
    requireStatus(server, "published");
    const entry = { actor: owner, action: "unpublished", revision: server.approvedRevision } as const;
    await commitBatch(env, [
      ...logActionStatements(env, server, entry, { reviewId: null }),
      ...closeReviewStatements(env, server.id, "withdrawn"),
      ...delistStatements(env, server, "draft"),
      deleteUnusedSecretsStatement(env, server.id),
    ]);
  });
}

/**
 * Suspends a published server, and rejects its pending review. Otherwise a reviewer who has not heard of the suspension
 * could lift it by approving that review.
 */
export function suspendServer(env: Env, slug: string, reviewer: UserPrincipal, note: string): Promise<void> {
  return retryOnConflict(async () => {
    const { server } = await findServer(env, reviewer, "server.readHistory", slug);
    requireAccess(reviewer, "server.suspend", server);
    requireStatus(server, "published");
    const entry = { actor: reviewer, action: "suspended", revision: server.approvedRevision, note } as const;
    await commitBatch(env, [
      ...logActionStatements(env, server, entry, { suspensionNote: note }),
      ...closeReviewStatements(env, server.id, "rejected", note),
      ...delistStatements(env, server, "suspended"),
      deleteUnusedSecretsStatement(env, server.id),
    ]);
  });
}

export function reinstateServer(env: Env, slug: string, reviewer: UserPrincipal): Promise<void> {
  return retryOnConflict(async () => {
    const { server } = await findServer(env, reviewer, "server.readHistory", slug);
    requireAccess(reviewer, "server.judge", server);
    requireStatus(server, "suspended");
    const approved = server.approvedRevision && (await loadRevision(env, server.id, server.approvedRevision));
    if (!approved) throw noSuchServer(slug);
    await commitBatch(env, [
      ...logActionStatements(env, server, { actor: reviewer, action: "reinstated", revision: approved.number }),
      ...publishStatements(env, server, approved),
    ]);
  });
}

export async function listSuspensions(env: Env, query: PageQuery): Promise<Page<Suspension>> {
  const last = readCursor(query, z.string()) ?? "";
  const rows = await retryQuery(() =>
    selectListings(env, isApprovedRevision)
      .where(and(eq(servers.status, "suspended"), gt(servers.slug, last)))
      .orderBy(servers.slug)
      .limit(query.limit + 1),
  );
  const suspensions = rows.map(({ server, revision, publisher }) => ({
    server: server.slug,
    name: revision.name,
    publisher,
    note: server.suspensionNote,
  }));
  return toPage(suspensions, query, ({ server }) => server);
}
