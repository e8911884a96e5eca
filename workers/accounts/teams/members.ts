import { and, eq, exists, gt, ne, notExists, type SQL } from "drizzle-orm";
import { z } from "zod";
import { access } from "../../access/access.ts";
import type { UserPrincipal } from "../../access/principal.ts";
import { isOwnedBy } from "../../access/sql.ts";
import { auditStatement, IF_CHANGED } from "../../audit/entries.ts";
import type { AuditAction } from "../../contract/activity/audit-actions.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import type { NewTeamMember, Person, TeamMember } from "../../contract/teams.ts";
import { apiError } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { commitAfter, database, isForeignKeyViolation, retryQuery } from "../../platform/storage/database.ts";
import { teamMembers, teams, users } from "../tables.ts";
import { getUser, getUserByEmail } from "../users.ts";
import { findTeam } from "./teams.ts";

function selectMembers(env: Env, where: SQL | undefined) {
  const { id, name, email, emailVerified, active } = users;
  return database(env)
    .select({ userId: id, name, email, emailVerified, active, role: teamMembers.role, source: teamMembers.source })
    .from(teamMembers)
    .innerJoin(users, eq(users.id, teamMembers.userId))
    .where(where);
}

function isMembership(teamId: string, userId: string): SQL | undefined {
  return and(eq(teamMembers.teamId, teamId), isOwnedBy(teamMembers.userId, userId));
}

export async function listTeamMembers(
  env: Env,
  principal: UserPrincipal,
  slug: string,
  query: PageQuery,
): Promise<Page<TeamMember>> {
  const team = await findTeam(env, principal, "team.manage", slug);
  const isAfterCursor = gt(users.email, readCursor(query, z.string()) ?? "");
  const rows = await retryQuery(() =>
    selectMembers(env, and(eq(teamMembers.teamId, team.id), isAfterCursor))
      .orderBy(users.email)
      .limit(query.limit + 1),
  );
  return toPage(rows, query, ({ email }) => email);
}

/** Shows a team's owner whose account has an address, and whether that address is verified. */
export async function findCandidate(
  env: Env,
  principal: UserPrincipal,
  slug: string,
  address: string,
): Promise<Person> {
  await findTeam(env, principal, "team.manage", slug);
  const { id, name, email, emailVerified, active } = await getUserByEmail(env, address);
  return { userId: id, name, email, emailVerified, active };
}

/** Adds a member, or changes their role. Either way the membership no longer depends on a group. */
export async function putTeamMember(
  env: Env,
  principal: UserPrincipal,
  slug: string,
  input: NewTeamMember,
): Promise<TeamMember> {
  const team = await findTeam(env, principal, "team.manage", slug);
  const { email, userId = "", role } = input;
  const { id } = await (email ? getUserByEmail(env, email) : getUser(env, userId));
  const db = database(env);
  const put = db
    .insert(teamMembers)
    .values({ userId: id, teamId: team.id, role: role ?? "member", source: "hand" })
    .onConflictDoUpdate({ target: [teamMembers.userId, teamMembers.teamId], set: { role, source: "hand" } });
  const record = (action: AuditAction, where: SQL) =>
    auditStatement(env, principal, { action, team: slug, subject: id, detail: role ?? "member" }, { where });
  const memberships = (only?: SQL) =>
    db
      .select()
      .from(teamMembers)
      .where(and(isMembership(team.id, id), only));
  const entries = [
    record("team.member_added", notExists(memberships())),
    ...(role ? [record("team.member_changed", exists(memberships(ne(teamMembers.role, role))))] : []),
  ];
  try {
    const [, [member]] = await commitAfter(env, entries, [put, selectMembers(env, isMembership(team.id, id))]);
    if (member) return member;
  } catch (error) {
    if (!isForeignKeyViolation(error)) throw error;
  }
  // The team or the account was deleted since it was read.
  await findTeam(env, principal, "team.manage", slug);
  throw apiError("user_not_found");
}

/** Takes someone out of a team. Anyone may leave, the last owner too, since an admin can give the team another. */
export async function removeTeamMember(
  env: Env,
  principal: UserPrincipal,
  slug: string,
  userId: string,
): Promise<void> {
  const isLeaving = access(principal, "personal.use", { ownerId: userId }).allowed;
  const team = await findTeam(env, principal, isLeaving ? "team.read" : "team.manage", slug);
  const db = database(env);
  const [{ meta }] = await db.batch([
    db.delete(teamMembers).where(isMembership(team.id, userId)),
    auditStatement(
      env,
      principal,
      { action: "team.member_removed", team: slug, subject: userId },
      { where: IF_CHANGED },
    ),
  ]);
  if (!meta.changes) throw apiError("not_in_team");
}

/** Lists a user's teams for the export of their account. */
export async function exportMemberships(env: Env, userId: string) {
  return database(env)
    .select({ team: teams.slug, role: teamMembers.role, source: teamMembers.source })
    .from(teamMembers)
    .innerJoin(teams, eq(teams.id, teamMembers.teamId))
    .where(isOwnedBy(teamMembers.userId, userId))
    .orderBy(teams.slug);
}
