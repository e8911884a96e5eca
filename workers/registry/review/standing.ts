import { and, eq, gt } from "drizzle-orm";
import { z } from "zod";
import type { User } from "../../contract/accounts.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import type { Suspension } from "../../contract/reviews.ts";
import { commit, retrying } from "../../platform/database.ts";
import { ApiError } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pages.ts";
import { dropUnusedSecrets } from "../client-secrets.ts";
import { findOwnServer, findVisibleServer, noSuchServer, selectListings } from "../listings.ts";
import { delisting, publishing } from "../publication.ts";
import { untilSettled } from "../races.ts";
import { isApprovedRevision, loadRevision, type ServerRow } from "../revisions.ts";
import { servers } from "../tables.ts";
import { logged } from "./log.ts";
import { closingReview, refuseOwnCase } from "./reviews.ts";

function expectStatus({ slug, status }: ServerRow, expected: ServerRow["status"]): void {
  if (status === expected) return;
  throw new ApiError("conflict", `"${slug}" is ${status === "draft" ? "a draft" : status}, not ${expected}.`);
}

/** Takes an owner's server out of the market, and its pending review with it. The way back is a new review. */
export function unpublish(env: Env, slug: string, owner: User): Promise<void> {
  return untilSettled(async () => {
    const server = await findOwnServer(env, slug, owner);
    expectStatus(server, "published");
    const act = { by: owner, action: "unpublished", revision: server.approvedRevision } as const;
    await commit(env, [
      ...logged(env, server, act, { reviewId: null }),
      ...closingReview(env, server.id, "withdrawn"),
      ...delisting(env, server, "draft"),
      dropUnusedSecrets(env, server.id),
    ]);
  });
}

/** A pending review is rejected too, lest its approval lift a suspension that its reviewer has not heard of. */
export function suspend(env: Env, slug: string, reviewer: User, note: string): Promise<void> {
  return untilSettled(async () => {
    const server = await findVisibleServer(env, slug, reviewer);
    expectStatus(server, "published");
    const act = { by: reviewer, action: "suspended", revision: server.approvedRevision, note } as const;
    await commit(env, [
      ...logged(env, server, act, { suspensionNote: note }),
      ...closingReview(env, server.id, "rejected", note),
      ...delisting(env, server, "suspended"),
      dropUnusedSecrets(env, server.id),
    ]);
  });
}

export function reinstate(env: Env, slug: string, reviewer: User): Promise<void> {
  return untilSettled(async () => {
    const server = await findVisibleServer(env, slug, reviewer);
    refuseOwnCase(server, reviewer);
    expectStatus(server, "suspended");
    const approved = server.approvedRevision && (await loadRevision(env, server.id, server.approvedRevision));
    if (!approved) throw noSuchServer(slug);
    await commit(env, [
      ...logged(env, server, { by: reviewer, action: "reinstated", revision: approved.number }),
      ...publishing(env, server, approved),
    ]);
  });
}

export async function listSuspensions(env: Env, query: PageQuery): Promise<Page<Suspension>> {
  const last = readCursor(query, z.string()) ?? "";
  const rows = await retrying(() =>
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
