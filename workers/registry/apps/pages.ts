import { and, eq, gt, inArray, isNotNull, or, sql } from "drizzle-orm";
import type { AppPage } from "../../mcp/inspection/apps.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { truncate } from "../../platform/text.ts";
import { appPages, reviews, revisions } from "../tables.ts";

/** A UTF-16 unit takes at most three bytes, so a chunk fits in D1's 2 MB row. */
const CHUNK_LENGTH = 600_000;

/**
 * How many of a server's newest revisions keep their HTML without being approved or under review. An app that has the
 * time of day in it would otherwise add megabytes at every refresh.
 */
const DRAFTS_WITH_PAGES = 5;

export function storePagesStatements(env: Env, serverId: string, pages: AppPage[] = []): Statement[] {
  return pages.flatMap(({ hash, html }) =>
    chunksOf(html).map((text, position) =>
      database(env).insert(appPages).values({ serverId, hash, position, text }).onConflictDoNothing(),
    ),
  );
}

function chunksOf(text: string): string[] {
  const chunk = truncate(text, CHUNK_LENGTH);
  return chunk.length === text.length ? [chunk] : [chunk, ...chunksOf(text.slice(chunk.length))];
}

/** Deletes the HTML that only old drafts have. `latest` is the number of the server's newest revision. */
export function deleteOldPagesStatement(env: Env, serverId: string, latest: number): Statement {
  const db = database(env);
  const pending = db
    .select({ number: reviews.revision })
    .from(reviews)
    .where(and(eq(reviews.serverId, serverId), eq(reviews.status, "pending")));
  const keepsPages = and(
    eq(revisions.serverId, serverId),
    or(
      gt(revisions.number, latest - DRAFTS_WITH_PAGES),
      isNotNull(revisions.approvedAt),
      inArray(revisions.number, pending),
    ),
  );
  const kept = sql`select app.value ->> 'hash' from ${revisions}, json_each(${revisions.apps}) app where ${keepsPages}`;
  return db.delete(appPages).where(and(eq(appPages.serverId, serverId), sql`${appPages.hash} not in (${kept})`));
}

/** Reads the pinned HTML of one of a server's apps. It is null if only old drafts had it. It checks no access. */
export async function readAppHtml(env: Env, serverId: string, hash: string): Promise<string | null> {
  const chunks = await retryQuery(() =>
    database(env)
      .select({ text: appPages.text })
      .from(appPages)
      .where(and(eq(appPages.serverId, serverId), eq(appPages.hash, hash)))
      .orderBy(appPages.position),
  );
  return chunks.length > 0 ? chunks.map(({ text }) => text).join("") : null;
}
