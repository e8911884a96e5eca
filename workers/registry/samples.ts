import { eq, isNull, sql } from "drizzle-orm";
import type { MiddlewareHandler } from "hono";
import type { ApiEnv } from "../api/define-route.ts";
import { logFailure } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { commitBatch, database, retryQuery, type Statement } from "../platform/storage/database.ts";
import { isRestoring } from "../platform/storage/restore-lock.ts";
import { SAMPLES, type Sample } from "../samples/listings.ts";
import { retryOnConflict } from "./conflicts.ts";
import { recordHealthStatements } from "./health/health.ts";
import { mergeCategories } from "./listings/categories.ts";
import type { ServerWithLatest } from "./listings/listings.ts";
import { inspectForListing } from "./registration/inspection.ts";
import { isSlugFree } from "./registration/slugs.ts";
import { buildDraft, buildNextRevision, isLatestRevision } from "./revisions/revisions.ts";
import { revisions, sampleStamp, servers } from "./tables.ts";
import { transitionStatements } from "./transitions.ts";

let upToDate = false;

/**
 * This middleware keeps the market's samples in step with the code and the SAMPLES setting. That costs one read for
 * each isolate, and one inspection of the samples for each deploy. After a failure the request goes on, and the next
 * request tries again.
 */
export const ensureSamples: MiddlewareHandler<ApiEnv> = async ({ env }, next) => {
  try {
    if (!upToDate) await retryOnConflict(() => updateSamples(env));
    upToDate = true;
  } catch (error) {
    logFailure("The samples could not be published", error);
  }
  await next();
};

export async function updateSamples(env: Env): Promise<void> {
  const db = database(env);
  const wanted = settingsOf(env).SAMPLES ? SAMPLES : [];
  const stamp = JSON.stringify([env.VERSION.id, wanted.length]);
  if (await retryQuery(() => db.select().from(sampleStamp).where(eq(sampleStamp.stamp, stamp)).get())) return;
  // A restore brings its own samples, and calls this function when it ends.
  if (await isRestoring(env)) return;

  await completeFirstReleaseRows(env);
  const stored = await db
    .select({ server: servers, latest: revisions })
    .from(servers)
    .innerJoin(revisions, isLatestRevision)
    .where(eq(servers.source, "sample"));
  const bySlug = new Map(stored.map((draft) => [draft.server.slug, draft]));
  const dropped = stored.filter(
    ({ server }) => server.status === "published" && !wanted.some(({ slug }) => slug === server.slug),
  );
  const updates = await Promise.all([
    ...wanted.map((sample) => publishSampleStatements(env, sample, bySlug.get(sample.slug))),
    ...dropped.map(({ server }) => transitionStatements(env, { type: "delistSample", server, actor: null })),
  ]);
  await commitBatch(env, [...updates.flat(), db.delete(sampleStamp), db.insert(sampleStamp).values({ stamp })]);
}

/**
 * Publishes a sample at its current tools. It is skipped if it is suspended, or if a user took its slug while samples
 * were turned off.
 */
async function publishSampleStatements(
  env: Env,
  sample: Sample,
  stored: ServerWithLatest | undefined,
): Promise<Statement[]> {
  const { slug, path: url, auth, credentials } = sample;
  if (stored ? stored.server.status === "suspended" : !(await isSlugFree(env, slug))) return [];
  const { offer, contact } = await inspectForListing(env, { url, auth, isOpen: false, key: { headers: credentials } });
  if (!offer) throw new Error(`The sample ${slug} refused to list its tools.`);
  const content = { ...sample, ...offer, url, iconUrl: null };
  const { server, revision } = stored
    ? { server: stored.server, revision: await buildNextRevision(stored.latest, content) }
    : await buildDraft({ id: crypto.randomUUID(), slug, ownerId: null, source: "sample" }, content);
  if (server.status === "published" && server.approvedRevision === revision.number) return [];
  const change = { server, revision, pages: offer.pages, actor: null };
  return [
    ...(await transitionStatements(
      env,
      stored ? { type: "revise", ...change, latest: stored.latest } : { type: "register", ...change },
    )),
    ...(await transitionStatements(env, { type: "publishSample", ...change })),
    ...recordHealthStatements(env, { serverId: server.id, url, revision: revision.number }, contact),
  ];
}

/** Fills in the columns that the first release leaves null. It may still have been writing rows after the migration. */
async function completeFirstReleaseRows(env: Env): Promise<void> {
  // That release knew a sample by its having no owner.
  await database(env)
    .update(servers)
    .set({ source: sql`iif(${servers.ownerId} is null, 'sample', 'registered')` })
    .where(isNull(servers.source));
  await mergeCategories(env);
}
