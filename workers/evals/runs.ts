import { and, eq } from "drizzle-orm";
import type { User } from "../contract/accounts.ts";
import type { TestReport } from "../contract/evals.ts";
import { hasRole } from "../platform/api.ts";
import { database, retrying } from "../platform/database.ts";
import { acrossRestarts, type Remote } from "../platform/objects.ts";
import { settingsOf } from "../platform/settings.ts";
import { findServer, noSuchServer } from "../registry/listings.ts";
import type { ServerRow } from "../registry/revisions.ts";
import { reviews } from "../registry/tables.ts";
import type { Tester } from "./tester.ts";

/** Calls the object that holds a server's runs. */
export function withTester<Result>(
  env: Env,
  serverId: string,
  call: (tester: Omit<Remote<Tester>, "fetch">) => Promise<Result>,
): Promise<Result> {
  const { LOCATION_HINT: locationHint } = settingsOf(env);
  return acrossRestarts(() => call(env.TESTER.getByName(serverId, { locationHint })));
}

/** Stops a server's run, and deletes its reports. */
export function forgetRuns(env: Env, serverId: string): Promise<void> {
  return withTester(env, serverId, (tester) => tester.empty());
}

/** The newest run that has ended. A reviewer gets none of a revision after the one under review: that is private. */
export async function latestReport(env: Env, slug: string, user: User): Promise<TestReport | null> {
  const server = await findServer(env, slug);
  const newest = server.ownerId === user.id ? server.latestRevision : await revisionToReview(env, server, user);
  if (newest === undefined) throw noSuchServer(slug);
  return withTester(env, server.id, async (tester) => {
    const run = (await tester.list()).find(({ status, revision }) => status !== "running" && revision <= newest);
    return run ? tester.report(run.id) : null;
  });
}

async function revisionToReview(env: Env, server: ServerRow, user: User): Promise<number | undefined> {
  if (!hasRole(user, "reviewer")) return undefined;
  const pending = await retrying(() =>
    database(env)
      .select({ revision: reviews.revision })
      .from(reviews)
      .where(and(eq(reviews.serverId, server.id), eq(reviews.status, "pending")))
      .get(),
  );
  return pending?.revision;
}
