import { and, eq, gt } from "drizzle-orm";
import { z } from "zod";
import type { UserPrincipal } from "../../access/principal.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import type { Suspension } from "../../contract/market/reviews.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { retryQuery } from "../../platform/storage/database.ts";
import { findServer, selectListings } from "../listings/listings.ts";
import { maskRevision } from "../listings/masking.ts";
import { isApprovedRevision } from "../revisions/revisions.ts";
import { servers } from "../tables.ts";
import { commitTransition } from "../transitions.ts";

export function unpublishServer(env: Env, slug: string, actor: UserPrincipal): Promise<void> {
  return commitTransition(env, async () => {
    const { server } = await findServer(env, actor, "server.manage", slug);
    return { type: "unpublish", server, actor };
  });
}

export function suspendServer(env: Env, slug: string, actor: UserPrincipal, note: string): Promise<void> {
  return commitTransition(env, async () => {
    const { server } = await findServer(env, actor, "server.readHistory", slug);
    return { type: "suspend", server, actor, note };
  });
}

export function reinstateServer(env: Env, slug: string, actor: UserPrincipal): Promise<void> {
  return commitTransition(env, async () => {
    const { server } = await findServer(env, actor, "server.readHistory", slug);
    return { type: "reinstate", server, actor };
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
    name: maskRevision(revision).name,
    publisher,
    note: server.suspensionNote,
  }));
  return toPage(suspensions, query, ({ server }) => server);
}
