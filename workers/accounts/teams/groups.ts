import { and, eq, inArray, notInArray, type SQL, sql } from "drizzle-orm";
import { isOwnedBy } from "../../access/sql.ts";
import { type Actor, auditStatement } from "../../audit/entries.ts";
import { isJsonObject } from "../../contract/json.ts";
import { commitBatch, database, type Statement } from "../../platform/storage/database.ts";
import { sqlList } from "../../platform/storage/queries.ts";
import { teamMembers, teams } from "../tables.ts";

/**
 * Reads a person's groups from the identity provider's claims. `name` is a claim, or else a path into one, such as
 * `realm_access.roles`. Providers leave the claim out for someone with no group, and some send one group as a string.
 */
export function groupsIn(claims: Record<string, unknown>, name: string): string[] {
  const value =
    claims[name] ?? name.split(".").reduce<unknown>((parent, key) => isJsonObject(parent) && parent[key], claims);
  return [value].flat().filter((group) => typeof group === "string");
}

/** Makes a user a member of the teams of these groups, and ends the memberships that their other groups made. */
export function applyGroups(env: Env, userId: string, groups: string[]): Promise<void> {
  const db = database(env);
  const isOfGroups = inArray(teams.group, sqlList(groups));
  const teamsOfGroups = db.select({ id: teams.id }).from(teams).where(isOfGroups);
  const ownTeams = db.select({ id: teamMembers.teamId }).from(teamMembers).where(isOwnedBy(teamMembers.userId, userId));
  return commitBatch(env, [
    ...endGroupMembershipsStatements(
      env,
      null,
      and(isOwnedBy(teamMembers.userId, userId), notInArray(teamMembers.teamId, teamsOfGroups)),
    ),
    auditStatement(
      env,
      null,
      { action: "team.member_added", team: teams.slug, subject: userId, detail: "member" },
      { from: teams, where: and(isOfGroups, notInArray(teams.id, ownTeams)) },
    ),
    db
      .insert(teamMembers)
      .select(sql`select ${userId}, ${teams.id}, 'member', 'group' from ${teams} where ${isOfGroups}`)
      .onConflictDoNothing(),
  ]);
}

/** Ends those of the memberships that a group made. One that was made or changed by hand stays. */
export function endGroupMembershipsStatements(env: Env, actor: Actor | null, among: SQL | undefined): Statement[] {
  const isEnded = and(eq(teamMembers.source, "group"), among);
  return [
    auditStatement(
      env,
      actor,
      { action: "team.member_removed", team: teams.slug, subject: teamMembers.userId },
      { from: sql`${teamMembers} join ${teams} on ${eq(teams.id, teamMembers.teamId)}`, where: isEnded },
    ),
    database(env).delete(teamMembers).where(isEnded),
  ];
}
