import { and, eq, isNotNull, sql } from "drizzle-orm";
import { teamSlugOf } from "../../accounts/teams/owners.ts";
import type { Holdings } from "../../contract/teams.ts";
import { apiError } from "../../platform/errors.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { serverIdOfSlug, slugOfServer } from "../../registry/visibility.ts";
import { credentials } from "../tables.ts";
import type { CredentialId } from "../types.ts";

/** Lists the teams' credentials that a user was the last to store, also for teams that they have left. */
export async function listCredentialsStoredBy(env: Env, userId: string): Promise<Holdings["sharedCredentials"]> {
  const rows = await retryQuery(() =>
    database(env)
      .select({
        team: teamSlugOf(credentials.holderId).as("team_slug"),
        server: sql<string | null>`${slugOfServer(credentials.serverId)}`.as("server_slug"),
      })
      .from(credentials)
      .where(and(eq(credentials.storedBy, userId), isNotNull(credentials.generation)))
      .orderBy(sql`team_slug`, sql`server_slug`),
  );
  // The credential of a deleted team or server is waiting to be erased.
  return rows.flatMap(({ team, server }) => (team && server ? { team, server } : []));
}

/** Finds the credential that a team has for a server, whether or not a toolbox uses it now. */
export async function requireSharedCredential(env: Env, teamId: string, slug: string): Promise<CredentialId> {
  const { holderId, serverId, generation } = credentials;
  const found = await retryQuery(() =>
    database(env)
      .select({ holderId, serverId })
      .from(credentials)
      .where(and(eq(holderId, teamId), eq(serverId, serverIdOfSlug(slug)), isNotNull(generation)))
      .get(),
  );
  if (found) return found;
  throw apiError("shared_credential_not_found", { slug });
}
