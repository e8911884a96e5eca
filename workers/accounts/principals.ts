import { and, eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { UserPrincipal } from "../access/principal.ts";
import { isOwnedBy, type StoredPrincipal } from "../access/sql.ts";
import { database, retryQuery } from "../platform/storage/database.ts";
import { IS_RESTORING } from "../platform/storage/restore-lock.ts";
import { teamMembers, teamTokens, users } from "./tables.ts";

// This file tells workers/access what it needs to know of people: their role, their teams, and whether they are active.

export const userColumns = { id: users.id, name: users.name, email: users.email, role: users.role };

const teamRoles = sql`select json_group_object(${teamMembers.teamId}, ${teamMembers.role}) from ${teamMembers}
  where ${eq(teamMembers.userId, users.id)}`;

/** What a principal holds of the query's `users` row. Whoever selects these also requires `isActive`. */
export const principalColumns = {
  user: userColumns,
  teams: sql`(${teamRoles})`.mapWith((json: string): UserPrincipal["teams"] => JSON.parse(json)).as("team_roles"),
  auditFullUntil: users.auditFullUntil,
};

/** The condition that the query's `users` row has not been deactivated. Until a restore ends, nobody is active. */
export const isActive = sql`(${users.active} and not ${IS_RESTORING})`;

/** The table and the condition by which another part's query joins an active user, to select `principalColumns`. */
export function activeUserWithId(userId: SQLWrapper) {
  return [users, and(eq(users.id, userId), isActive)] as const;
}

export function isDeactivated(userId: SQLWrapper | string): SQL {
  return sql`exists (select 1 from ${users} where ${eq(users.id, userId)} and not ${isActive})`;
}

/** Makes the principal for a query that knows only a user's id. That query reads the user's roles too. */
export function storedPrincipal(userId: SQLWrapper | string): StoredPrincipal {
  return {
    user: { id: userId, role: sql`(select ${users.role} from ${users} where ${eq(users.id, userId)} and ${isActive})` },
    teams: (teamId) =>
      sql`(select ${teamMembers.role} from ${teamMembers}
        where ${isOwnedBy(teamMembers.userId, userId)} and ${eq(teamMembers.teamId, teamId)})`,
  };
}

/** Like `storedPrincipal`, for an id that may also be that of a team's token. */
export function storedCaller(callerId: SQLWrapper): StoredPrincipal {
  const person = storedPrincipal(callerId);
  const asToken = (teamId: SQLWrapper) =>
    sql`(select 'member' from ${teamTokens} where ${and(eq(teamTokens.id, callerId), eq(teamTokens.teamId, teamId))})`;
  return { ...person, teams: (teamId) => sql`coalesce(${person.teams(teamId)}, ${asToken(teamId)})` };
}

/** Stands for any member of a team. What it may use, all of the team may. */
export function anyMemberOf(teamId: SQLWrapper): StoredPrincipal {
  return { user: { id: sql`null`, role: "user" }, teams: (asked) => sql`iif(${asked} = ${teamId}, 'member', null)` };
}

/** Finds an active user with their teams, for a caller that has checked its own proof of who they are. */
export function findActiveUser(env: Env, userId: string): Promise<Pick<UserPrincipal, "user" | "teams"> | undefined> {
  return retryQuery(() =>
    database(env)
      .select({ user: userColumns, teams: principalColumns.teams })
      .from(users)
      .where(and(eq(users.id, userId), isActive))
      .get(),
  );
}
