import type { UserPrincipal } from "../access/principal.ts";
import type { TestReport } from "../contract/market/evals.ts";
import { settingsOf } from "../platform/settings.ts";
import { type ObjectStub, retryOnRestart } from "../platform/storage/rpc.ts";
import { findServer } from "../registry/listings/listings.ts";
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
export async function findLatestReport(env: Env, slug: string, principal: UserPrincipal): Promise<TestReport | null> {
  const { server, revision: newestVisible } = await findServer(env, principal, "server.readTestReport", slug);
  return withTester(env, server.id, async (tester) => {
    const run = (await tester.list()).find(
      ({ status, revision }) => status !== "running" && revision <= (newestVisible ?? 0),
    );
    return run ? tester.report(run.id) : null;
  });
}
