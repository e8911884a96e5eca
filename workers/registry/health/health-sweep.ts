import { eq } from "drizzle-orm";
import { findUrlKeys } from "../../contract/credentials/url-keys.ts";
import { logFailure } from "../../platform/errors.ts";
import { mapOutbound } from "../../platform/outbound/fetch.ts";
import { commitBatch, database, isForeignKeyViolation, retryQuery } from "../../platform/storage/database.ts";
import { inspectServer } from "../registration/inspection.ts";
import { isApprovedRevision, loadRevision } from "../revisions/revisions.ts";
import { fillUnread, hashOffer } from "../revisions/snapshots.ts";
import { unindexUrlKeysStatements } from "../search/indexing.ts";
import { revisions, servers } from "../tables.ts";
import { expireHealthChecksStatement, isOnline, observeOffer, recordHealthStatements } from "./health.ts";
import { healthChecks } from "./tables.ts";
import { expireUsageStatements } from "./usage.ts";

/**
 * These limits keep a sweep within what one Worker invocation may use. A check takes six of its 1,000 D1 statements
 * and, as a rule, under ten of its 10,000 subrequests. A server with every list and its apps at their limits takes about
 * 300. The invocation ends after 15 minutes.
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
  await mapOutbound(await findDueServers(env), async (server) => {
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
        capabilities: revisions.capabilities,
      })
      .from(servers)
      .innerJoin(revisions, isApprovedRevision)
      .where(eq(servers.status, "published"))
      .orderBy(servers.sweptAt)
      .limit(SERVERS_PER_SWEEP),
  );
}

/** Lists a server as its approved revision was listed, but without any credentials, and records the outcome. */
async function checkHealth(env: Env, server: DueServer): Promise<void> {
  const db = database(env);
  const { serverId } = server;
  const checkedAt = new Date();
  // The server first moves to the back of the queue, so that a check that kills the invocation cannot hold up the other
  // servers for ever.
  await db.update(servers).set({ sweptAt: checkedAt }).where(eq(servers.id, serverId));
  // A server with auth may show an anonymous caller less than its owner, so its offer is not compared.
  const isCompared = server.auth.type === "none";
  const listed = await inspectServer(env, server, {
    withParts: isCompared && server.capabilities !== null,
    dropsPages: true,
  });
  const { problem, protocol } = listed;
  const online = isOnline(problem);
  const latencyMs = online ? Date.now() - checkedAt.getTime() : null;
  const hasKeys = findUrlKeys(server).length > 0;
  const approved = hasKeys || listed.unread?.length ? await loadRevision(env, serverId, server.revision) : undefined;
  const offer = approved ? fillUnread(listed, approved) : listed;
  const observed = isCompared && !problem ? observeOffer(server, await hashOffer(offer)) : {};
  await commitBatch(env, [
    ...(approved ? unindexUrlKeysStatements(env, approved) : []),
    ...recordHealthStatements(env, server, { online, protocol, ...observed }),
    db.insert(healthChecks).values({ serverId, checkedAt, latencyMs, problem: online ? null : problem?.code }),
  ]);
}
