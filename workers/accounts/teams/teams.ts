import { and, eq, gt, inArray, ne, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import { z } from "zod";
import { access, requireAccess } from "../../access/access.ts";
import type { Principal, UserPrincipal } from "../../access/principal.ts";
import type { Action } from "../../access/rules.ts";
import { isAllowed, isOwnedBy } from "../../access/sql.ts";
import { type Actor, auditStatement, IF_CHANGED } from "../../audit/entries.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import { LIMITS } from "../../contract/limits.ts";
import { explain } from "../../contract/reasons/explain.ts";
import type { Holdings, NewTeam, Team, TeamChanges } from "../../contract/teams.ts";
import { ApiError, apiError } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { commitBatch, database, isUniqueViolation, retryQuery } from "../../platform/storage/database.ts";
import { sqlList } from "../../platform/storage/queries.ts";
import { isActive } from "../principals.ts";
import { teamMembers, teams, users } from "../tables.ts";
import { endGroupMembershipsStatements } from "./groups.ts";

type TeamRow = typeof teams.$inferSelect;

/**
 * Finds a team on which the principal may take an action. It answers 403 to a member who may not, and 404 to anyone who
 * may not even read the team.
 */
export async function findTeam(
  env: Env,
  principal: UserPrincipal,
  action: Extract<Action, `team.${string}`>,
  slug: string,
): Promise<TeamRow> {
  const team = await retryQuery(() => database(env).select().from(teams).where(eq(teams.slug, slug)).get());
  if (!team || !access(principal, "team.read", { ownerId: team.id }).allowed) throw noSuchTeam(slug);
  requireAccess(principal, action, { ownerId: team.id });
  return team;
}

function noSuchTeam(slug: string): ApiError {
  return apiError("team_not_found", { team: slug });
}

/** Counts the active people of the query's `teams` row, or those of them who match `only`. */
function countPeople(only?: SQL): SQL<number> {
  const count = sql`select count(*) from ${teamMembers} join ${users} on ${eq(users.id, teamMembers.userId)}
    where ${and(eq(teamMembers.teamId, teams.id), isActive, only)}`;
  return sql`(${count})`;
}

async function selectTeams(env: Env, principal: UserPrincipal, where: SQL | undefined, limit: number): Promise<Team[]> {
  const rows = await retryQuery(() =>
    database(env)
      .select({ team: teams, memberCount: countPeople(), ownerCount: countPeople(eq(teamMembers.role, "owner")) })
      .from(teams)
      .where(and(isAllowed(principal, "team.read", { ownerId: teams.id }), where))
      .orderBy(teams.slug)
      .limit(limit),
  );
  return rows.map(({ team, ...counts }) => ({
    ...team,
    ...counts,
    role: principal.teams[team.id] ?? null,
    createdAt: team.createdAt.toISOString(),
  }));
}

export async function listTeams(env: Env, principal: UserPrincipal, query: PageQuery): Promise<Page<Team>> {
  const isAfterCursor = gt(teams.slug, readCursor(query, z.string()) ?? "");
  return toPage(await selectTeams(env, principal, isAfterCursor, query.limit + 1), query, ({ slug }) => slug);
}

/** Lists a user's teams for an admin who is seeing them off. */
export async function listTeamsOf(env: Env, userId: string): Promise<Holdings["teams"]> {
  const own = alias(teamMembers, "own");
  const otherOwners = countPeople(and(eq(teamMembers.role, "owner"), ne(users.id, userId)));
  const rows = await retryQuery(() =>
    database(env)
      .select({ slug: teams.slug, name: teams.name, role: own.role, otherOwners })
      .from(own)
      .innerJoin(teams, eq(teams.id, own.teamId))
      .where(isOwnedBy(own.userId, userId))
      .orderBy(teams.slug),
  );
  return rows.map(({ otherOwners, ...team }) => ({ ...team, lastOwner: team.role === "owner" && otherOwners === 0 }));
}

export async function seesAnyTeam(env: Env, principal: Principal): Promise<boolean> {
  if (Object.keys(principal.teams ?? {}).length > 0) return true;
  if (!access(principal, "team.read", { ownerId: null }).allowed) return false;
  return (await retryQuery(() => database(env).select({ id: teams.id }).from(teams).limit(1))).length > 0;
}

/** Lists the teams whose audit entries the principal may read, each with the time at which it was made. */
export async function listAuditedTeams(env: Env, principal: UserPrincipal): Promise<{ slug: string; since: number }[]> {
  const ids = Object.keys(principal.teams).filter((ownerId) => access(principal, "audit.read", { ownerId }).allowed);
  if (ids.length === 0) return [];
  const rows = await retryQuery(() =>
    database(env)
      .select()
      .from(teams)
      .where(inArray(teams.id, sqlList(ids))),
  );
  return rows.map(({ slug, createdAt }) => ({ slug, since: createdAt.getTime() }));
}

export async function readTeam(env: Env, principal: UserPrincipal, slug: string): Promise<Team> {
  const [team] = await selectTeams(env, principal, eq(teams.slug, slug), 1);
  if (!team) throw noSuchTeam(slug);
  return team;
}

/** Makes a team without members. The admin who makes it does not join it. */
export async function createTeam(env: Env, actor: Actor, input: NewTeam): Promise<void> {
  const db = database(env);
  const row = sql`select ${crypto.randomUUID()}, ${input.slug}, ${input.name}, ${input.group ?? null}, ${Date.now()},
    null where ${db.$count(teams)} < ${LIMITS.teams}`;
  try {
    const [{ meta }] = await db.batch([
      db.insert(teams).select(row),
      auditStatement(env, actor, { action: "team.created", team: input.slug }, { where: IF_CHANGED }),
    ]);
    if (!meta.changes) throw apiError("too_many_teams", { limit: LIMITS.teams });
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    const details = [{ field: "slug", ...explain("slug_in_use") }];
    throw new ApiError({ ...explain("team_slug_taken", { team: input.slug }), details });
  }
}

/** Changes a team's name or group. The members that the earlier group made leave at once. */
export async function changeTeam(
  env: Env,
  principal: UserPrincipal,
  slug: string,
  changes: TeamChanges,
): Promise<void> {
  const team = await findTeam(env, principal, "team.manage", slug);
  const changesGroup = changes.group !== undefined && changes.group !== team.group;
  if (changesGroup) requireAccess(principal, "team.setGroup", {});
  if (!changesGroup && changes.name === undefined) return;
  await commitBatch(env, [
    database(env)
      .update(teams)
      .set(changesGroup ? changes : { name: changes.name })
      .where(eq(teams.id, team.id)),
    auditStatement(
      env,
      principal,
      { action: "team.changed", team: slug, detail: changesGroup ? "group" : "name" },
      { where: IF_CHANGED },
    ),
    ...(changesGroup ? endGroupMembershipsStatements(env, principal, eq(teamMembers.teamId, team.id)) : []),
  ]);
}

/** Deletes a team if `condition` holds, and then returns a row. Its memberships go with it, by cascade. */
export function deleteTeamStatement(env: Env, teamId: string, condition: SQL) {
  return database(env)
    .delete(teams)
    .where(and(eq(teams.id, teamId), condition))
    .returning({ id: teams.id });
}
