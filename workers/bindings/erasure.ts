import { and, eq, inArray, isNotNull, isNull, type SQL } from "drizzle-orm";
import { database, retrying, type Statement } from "../platform/database.ts";
import { logFailure } from "../platform/errors.ts";
import { listOf } from "../platform/queries.ts";
import { servers } from "../registry/tables.ts";
import { forgetCredential } from "./credentials.ts";
import { bindings, clientPins } from "./tables.ts";
import type { Holder } from "./vault.ts";

// An orphan is a credential whose server has been deleted. No call can use it, and only its binding's row leads to it.

/** Each is a call to its Grant, or three. That many subrequests are left to an invocation that also sweeps the market. */
const ORPHANS_PER_INVOCATION = 500;

const isOrphan = isNull(servers.id);

function holders(env: Env, condition: SQL | undefined) {
  return database(env)
    .select({ userId: bindings.userId, serverId: bindings.serverId })
    .from(bindings)
    .leftJoin(servers, eq(servers.id, bindings.serverId))
    .where(and(condition, isNotNull(bindings.generation)));
}

async function forgetEach(env: Env, find: () => PromiseLike<Holder[]>): Promise<void> {
  const found = await retrying(find);
  // A failure must not end the invocation under the others.
  const outcomes = await Promise.allSettled(found.map((holder) => forgetCredential(env, holder)));
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) throw failure.reason;
}

/** For one server, or for all. Call it before the batch that deletes the user's bindings. */
export function forgetUserCredentials(env: Env, userId: string, serverId?: string): Promise<void> {
  const chosen = and(eq(bindings.userId, userId), serverId ? eq(bindings.serverId, serverId) : undefined);
  return forgetEach(env, () => holders(env, chosen));
}

/** Call it before binding a server, which may take the row of a deleted one that had its slug. */
export function forgetUserOrphans(env: Env, userId: string): Promise<void> {
  return forgetEach(env, () => holders(env, and(eq(bindings.userId, userId), isOrphan)));
}

/** Erases what one invocation can, of some servers or of any. It never rejects: the cron handler finishes the job. */
export async function forgetOrphans(env: Env, serverIds?: string[]): Promise<void> {
  const chosen = and(serverIds && inArray(bindings.serverId, listOf(serverIds)), isOrphan);
  await forgetEach(env, () => holders(env, chosen).limit(ORPHANS_PER_INVOCATION)).catch((error: unknown) =>
    logFailure("A deleted server's credentials are left for the next sweep", error),
  );
}

export function deletePinsStatement(env: Env, serverIds: string[]): Statement {
  return database(env)
    .delete(clientPins)
    .where(inArray(clientPins.serverId, listOf(serverIds)));
}
