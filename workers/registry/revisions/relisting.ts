import { and, eq, sql } from "drizzle-orm";
import { database } from "../../platform/storage/database.ts";
import { servers } from "../tables.ts";
import { findManagedServers } from "./offers.ts";

/** The least time between two listings of a server that announces changes to its owner. */
export const RELISTING_INTERVAL_MS = 5000;
/** The same for announcements to other users. Some servers make one in every new session. */
const OTHER_USERS_INTERVAL_MS = 60_000;

/**
 * Takes the next turn to list a server that has announced a change to a caller. It gives the user to list it as, and how
 * long to wait first. There is no turn to take while another one is waiting, since that listing will see this change too.
 */
export async function claimRelisting(
  env: Env,
  { callerId, serverId }: { callerId: string; serverId: string },
): Promise<{ userId: string; waitMs: number } | undefined> {
  const manages = (await findManagedServers(env, callerId, [serverId])).has(serverId);
  const now = Date.now();
  const last = sql`coalesce(${servers.relistedAt}, 0)`;
  const claimed = await database(env)
    .update(servers)
    .set({ relistedAt: sql`max(${now}, ${last} + ${RELISTING_INTERVAL_MS})` })
    .where(and(eq(servers.id, serverId), sql`${last} <= ${manages ? now : now - OTHER_USERS_INTERVAL_MS}`))
    .returning({ ownerId: servers.ownerId, at: servers.relistedAt })
    .get();
  const userId = manages ? callerId : claimed?.ownerId;
  return claimed?.at && userId ? { userId, waitMs: claimed.at.getTime() - now } : undefined;
}
