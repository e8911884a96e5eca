import { eq, inArray, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { requireAccess } from "../../access/access.ts";
import type { UserPrincipal } from "../../access/principal.ts";
import { isOwnedBy } from "../../access/sql.ts";
import type { Transfer } from "../../contract/teams.ts";
import { apiError, invalidField } from "../../platform/errors.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { sqlList } from "../../platform/storage/queries.ts";
import { teamMembers, teams } from "../tables.ts";
import { getUserByEmail, userNameOf } from "../users.ts";
import { findTeam } from "./teams.ts";

// An owner is a user or a team. This file gives other parts what they need to know of one whose id they store.

function selectOfTeam(column: SQLWrapper, teamId: SQLWrapper | string): SQL {
  return sql`(select ${column} from ${teams} where ${eq(teams.id, teamId)})`;
}

/** The name of the user or team with this id, or null if there is none. */
export function ownerNameOf(ownerId: SQLWrapper | string): SQL<string | null> {
  return sql`coalesce(${userNameOf(ownerId)}, ${selectOfTeam(teams.name, ownerId)})`;
}

/** The slug of the team with this id. It is null for the id of a user, and of a team that has been deleted. */
export function teamSlugOf(ownerId: SQLWrapper | string): SQL<string | null> {
  return sql`${selectOfTeam(teams.slug, ownerId)}`;
}

/** The id of the team with this slug, or null. */
export function teamIdOfSlug(slug: SQLWrapper): SQL<string | null> {
  return sql`(select ${teams.id} from ${teams} where ${eq(teams.slug, slug)})`;
}

/** The condition that a handle names a toolbox of the team that had this slug, and that the team is gone. */
export function isToolboxOfDeletedTeam(handle: SQLWrapper, slug: string): SQL {
  return sql`(${teamIdOfSlug(sql`${slug}`)} is null and instr(${handle}, ${`${slug}.`}) = 1)`;
}

/** A subquery for `in` that gives an owner's id, and those of the teams that they are in. */
export function selfAndTeamsOf(ownerId: string): SQL {
  return sql`(select ${ownerId} union all
    select ${teamMembers.teamId} from ${teamMembers} where ${isOwnedBy(teamMembers.userId, ownerId)})`;
}

/**
 * Makes a batch that gives something to an owner fail, by a foreign key, if that owner has been deleted since they were
 * read. SQLite has no assertion, so this inserts a row that is refused.
 */
export function assertOwnerExistsStatement(env: Env, ownerId: string): Statement {
  return database(env)
    .insert(teamMembers)
    .select(sql`select '', '', 'member', 'hand' where ${ownerNameOf(ownerId)} is null`);
}

/** Finds the id of the team or person to whom the principal wants to hand something over, if they may. */
export async function findNewOwner(
  env: Env,
  principal: UserPrincipal,
  { team, email = "" }: Transfer,
): Promise<string> {
  if (team) return (await findTeam(env, principal, "team.manage", team)).id;
  requireAccess(principal, "server.giveToPerson", {});
  const { id, active } = await getUserByEmail(env, email);
  if (!active) throw apiError("new_owner_deactivated", { email });
  return id;
}

/** Finds the ids of teams, whoever is in them. It refuses the field `teams` if a slug is unknown. */
export async function findTeamIds(env: Env, slugs: string[]): Promise<string[]> {
  const rows = await retryQuery(() =>
    database(env)
      .select({ id: teams.id, slug: teams.slug })
      .from(teams)
      .where(inArray(teams.slug, sqlList(slugs))),
  );
  const unknown = new Set(slugs).difference(new Set(rows.map(({ slug }) => slug)));
  if (unknown.size > 0) throw invalidField("teams", "unknown_teams", { teams: [...unknown].join(", ") });
  return rows.map(({ id }) => id);
}
