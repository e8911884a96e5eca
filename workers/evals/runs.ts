import { and, eq } from "drizzle-orm";
import { hasRole } from "../access/principal.ts";
import type { User } from "../contract/accounts.ts";
import type { TestReport } from "../contract/evals.ts";
import { database, retryQuery } from "../platform/database.ts";
import { type ObjectStub, retryOnRestart } from "../platform/rpc.ts";
import { settingsOf } from "../platform/settings.ts";
import { findServer, noSuchServer } from "../registry/listings.ts";
import type { ServerRow } from "../registry/revisions.ts";
import { reviews } from "../registry/tables.ts";
import type { TesterObject } from "./tester-object.ts";

/** Calls the object that holds a server's runs. */
export function withTester<Result>(
  env: Env,
  serverId: string,
  call: (tester: Omit<ObjectStub<TesterObject>, "fetch">) => Promise<Result>,
): Promise<Result> {
  const { LOCATION_HINT: locationHint } = settingsOf(env);
  return retryOnRestart(() => call(env.TESTER.getByName(serverId, { locationHint })));
}

/** Stops a server's test run, if one is running, and deletes all its reports. */
export function deleteTestRuns(env: Env, serverId: string): Promise<void> {
  return withTester(env, serverId, (tester) => tester.empty());
}

/**
 * Finds the report of the newest run that has ended. A reviewer sees no run of a revision later than the one under
 * review, because such a revision is private.
 */
export async function findLatestReport(env: Env, slug: string, user: User): Promise<TestReport | null> {
  const server = await findServer(env, slug);
  const newestVisible =
    server.ownerId === user.id ? server.latestRevision : await findRevisionUnderReview(env, server, user);
  if (newestVisible === undefined) throw noSuchServer(slug);
  return withTester(env, server.id, async (tester) => {
    const run = (await tester.list()).find(({ status, revision }) => status !== "running" && revision <= newestVisible);
    return run ? tester.report(run.id) : null;
  });
}

async function findRevisionUnderReview(env: Env, server: ServerRow, user: User): Promise<number | undefined> {
  if (!hasRole(user, "reviewer")) return undefined;
  const pending = await retryQuery(() =>
    database(env)
      .select({ revision: reviews.revision })
      .from(reviews)
      .where(and(eq(reviews.serverId, server.id), eq(reviews.status, "pending")))
      .get(),
  );
  return pending?.revision;
}
