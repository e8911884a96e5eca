import { and, eq, inArray, isNotNull, isNull, type SQL } from "drizzle-orm";
import { database, retryQuery, type Statement } from "../platform/database.ts";
import { logFailure } from "../platform/errors.ts";
import { sqlList } from "../platform/queries.ts";
import { servers } from "../registry/tables.ts";
import type { CredentialId } from "./credential-sealing.ts";
import { eraseCredential } from "./credentials.ts";
import { bindings, clientPins } from "./tables.ts";

// A credential is orphaned when its server has been deleted. No call can use it, and it can be found only through its
// binding's row.

/**
 * The most orphaned credentials that one invocation erases. Each takes up to three calls to its `CredentialObject`, and
 * the invocation needs its other subrequests for the market's health checks.
 */
const ORPHANS_PER_INVOCATION = 500;

const isOrphan = isNull(servers.id);

function bindingsWithCredentials(env: Env, condition: SQL | undefined) {
  return database(env)
    .select({ holderId: bindings.userId, serverId: bindings.serverId })
    .from(bindings)
    .leftJoin(servers, eq(servers.id, bindings.serverId))
    .where(and(condition, isNotNull(bindings.generation)));
}

async function eraseEach(env: Env, find: () => PromiseLike<CredentialId[]>): Promise<void> {
  const found = await retryQuery(find);
  // Wait for all of them, so that one failure does not end the invocation while the others are running.
  const outcomes = await Promise.allSettled(found.map((binding) => eraseCredential(env, binding)));
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
}

/** Erases a user's credential for one server, or for all. Call it before the batch that deletes the user's bindings. */
export function eraseUserCredentials(env: Env, userId: string, serverId?: string): Promise<void> {
  const chosen = and(eq(bindings.userId, userId), serverId ? eq(bindings.serverId, serverId) : undefined);
  return eraseEach(env, () => bindingsWithCredentials(env, chosen));
}

/**
 * Erases a user's credentials for deleted servers. Call it before binding a server, because the new binding replaces
 * the row of a deleted server with the same slug.
 */
export function eraseUserOrphanedCredentials(env: Env, userId: string): Promise<void> {
  return eraseEach(env, () => bindingsWithCredentials(env, and(eq(bindings.userId, userId), isOrphan)));
}

/**
 * Erases as many orphaned credentials as one invocation can, of the given servers or of any. It never rejects, because
 * the cron handler erases the rest.
 */
export async function eraseOrphanedCredentials(env: Env, serverIds?: string[]): Promise<void> {
  const chosen = and(serverIds && inArray(bindings.serverId, sqlList(serverIds)), isOrphan);
  await eraseEach(env, () => bindingsWithCredentials(env, chosen).limit(ORPHANS_PER_INVOCATION)).catch(
    (error: unknown) => logFailure("A deleted server's credentials are left for the next sweep", error),
  );
}

export function deleteClientPinsStatement(env: Env, serverIds: string[]): Statement {
  return database(env)
    .delete(clientPins)
    .where(inArray(clientPins.serverId, sqlList(serverIds)));
}
