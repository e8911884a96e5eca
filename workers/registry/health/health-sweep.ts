import { eq } from "drizzle-orm";
import { findUrlKeys } from "../../contract/url-keys.ts";
import { logFailure } from "../../platform/errors.ts";
import { mapServers } from "../../platform/outbound/fetch.ts";
import { commitBatch, database, isForeignKeyViolation, retryQuery } from "../../platform/storage/database.ts";
import { inspectServer } from "../registration/inspection.ts";
import { isApprovedRevision, loadRevision } from "../revisions/revisions.ts";
import { hashOffer } from "../revisions/snapshots.ts";
import { unindexUrlKeysStatements } from "../search/indexing.ts";
import { healthChecks, revisions, servers } from "../tables.ts";
import { expireHealthChecksStatement, isOnline, recordHealthStatements } from "./health.ts";
import { expireUsageStatements } from "./usage.ts";

/**
 * These limits keep a sweep within what one Worker invocation may use. A check takes four of its 1,000 D1 statements
 * and, at the very most, about 75 of its 10,000 subrequests. The invocation ends after 15 minutes.
 */
const SERVERS_PER_SWEEP = 120;
const MAX_SWEEP_MS = 10 * 60_000;

type DueServer = Awaited<ReturnType<typeof findDueServers>>[number];

/**
 * Deletes expired health checks and usage, then checks the published servers that have waited longest for a check. A
 * larger market takes several sweeps to cover.
 */
export async function runHealthSweep(env: Env): Promise<void> {
  await commitBatch(env, [expireHealthChecksStatement(env), ...expireUsageStatements(env)]);
  const deadline = Date.now() + MAX_SWEEP_MS;
  await mapServers(await findDueServers(env), async (server) => {
    if (Date.now() > deadline) return;
    await checkHealth(env, server).catch((error: unknown) => {
      if (!isForeignKeyViolation(error)) logFailure("A health check failed", error);
    });
  });
}

function findDueServers(env: Env) {
  return retryQuery(() =>
    database(env)
      .select({
        serverId: servers.id,
        revision: revisions.number,
        url: revisions.url,
        auth: revisions.auth,
        pinnedProtocol: servers.pinnedProtocol,
      })
      .from(servers)
      .innerJoin(revisions, isApprovedRevision)
      .where(eq(servers.status, "published"))
      .orderBy(servers.sweptAt)
      .limit(SERVERS_PER_SWEEP),
  );
}

/** Makes a handshake with a server and lists its tools, without any credentials, and records the outcome. */
async function checkHealth(env: Env, server: DueServer): Promise<void> {
  const db = database(env);
  const { serverId } = server;
  const checkedAt = new Date();
  // The server first moves to the back of the queue, so that a check that kills the invocation cannot hold up the other
  // servers for ever.
  await db.update(servers).set({ sweptAt: checkedAt }).where(eq(servers.id, serverId));
  const { problem, protocol, ...offer } = await inspectServer(env, server);
  const online = isOnline(problem);
  const latencyMs = online ? Date.now() - checkedAt.getTime() : null;
  // A server with auth may show an anonymous caller fewer tools than its owner, so its tools are not hashed.
  const offerHash = !problem && server.auth.type === "none" ? await hashOffer(offer) : undefined;
  const withKeys = findUrlKeys(server).length > 0 ? await loadRevision(env, serverId, server.revision) : undefined;
  await commitBatch(env, [
    ...(withKeys ? unindexUrlKeysStatements(env, withKeys) : []),
    ...recordHealthStatements(env, server, { online, protocol, offerHash }),
    db.insert(healthChecks).values({ serverId, checkedAt, latencyMs, problem: online ? null : problem?.code }),
  ]);
}
