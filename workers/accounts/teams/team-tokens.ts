import { and, desc, eq, lte, not, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { BearerPrincipal, TeamTokenPrincipal, UserPrincipal } from "../../access/principal.ts";
import { type Actor, auditStatement, IF_CHANGED } from "../../audit/entries.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { IssuedTeamToken, NewTeamToken, TeamToken } from "../../contract/teams.ts";
import { sha256 } from "../../platform/bytes.ts";
import { apiError } from "../../platform/errors.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { type PreparedQuery, placeholder, queryTemplate, runQuery } from "../../platform/storage/queries.ts";
import { IS_RESTORING } from "../../platform/storage/restore-lock.ts";
import { apiTokens, teams, teamTokens } from "../tables.ts";
import { acceptToken, findTokenPrincipal, generateToken, toApiToken } from "../tokens.ts";
import { commitForUser, userRefOf } from "../users.ts";
import { isToolboxOfDeletedTeam } from "./owners.ts";
import { findTeam } from "./teams.ts";

/** It begins as a user's token does, so that secret scanners find both. */
const PREFIX = "madang_team_";
const RANDOM_CHARACTERS = 43;

const selectByHash = queryTemplate((env) =>
  database(env)
    .select({ token: teamTokens, auditFullUntil: teams.auditFullUntil })
    .from(teamTokens)
    .innerJoin(teams, eq(teams.id, teamTokens.teamId))
    .where(and(eq(teamTokens.hash, placeholder("hash")), not(IS_RESTORING))),
);

/** The length counts too, since the random part of a user's token may begin with `team_`. */
export function isTeamToken(token: string): boolean {
  return token.startsWith(PREFIX) && token.length === PREFIX.length + RANDOM_CHARACTERS;
}

/** Finds the team or the user whose token this is. */
export async function findTokenHolder(env: Env, token: string): Promise<TeamTokenPrincipal | BearerPrincipal | null> {
  return isTeamToken(token)
    ? runQuery(teamTokenPrincipalQuery(env, await sha256(token)))
    : findTokenPrincipal(env, token);
}

export function teamTokenPrincipalQuery(env: Env, hash: string): PreparedQuery<TeamTokenPrincipal | null> {
  return selectByHash(env, { hash }, ([row]) => {
    if (!row || !acceptToken(env, teamTokens, row.token)) return null;
    const { id, name, toolbox, expiresAt, teamId } = row.token;
    return {
      user: null,
      teams: { [teamId]: "member" },
      auditFullUntil: row.auditFullUntil,
      via: { type: "token", id, name, scope: "mcp", toolbox, expiresAt },
    };
  });
}

const ofToken = (ofUsers: SQLWrapper, ofTeams: SQLWrapper): SQL => sql`coalesce(
  (select ${ofUsers} from ${apiTokens} where ${eq(apiTokens.hash, placeholder("hash"))}),
  (select ${ofTeams} from ${teamTokens} where ${eq(teamTokens.hash, placeholder("hash"))}))`;

/** As SQL, the caller's id and the only toolbox of the user's or team's token that has the value `hash`. */
export const storedToken = {
  callerId: ofToken(apiTokens.userId, teamTokens.id),
  toolbox: ofToken(apiTokens.toolbox, teamTokens.toolbox),
};

/** Makes a team's token. `toolbox` is the handle of one of its toolboxes, and `toolboxExists` holds while that does. */
export async function issueTeamToken(
  env: Env,
  maker: UserPrincipal,
  { teamId, toolboxExists, ...input }: NewTeamToken & { teamId: string; toolboxExists: SQL },
): Promise<IssuedTeamToken> {
  const { token, fields } = await generateToken(maker, input, PREFIX);
  const { id, name, start, hash, createdAt, expiresAt } = fields;
  const db = database(env);
  const isOfTeam = eq(teamTokens.teamId, teamId);
  const isFull = sql`${db.$count(teamTokens, isOfTeam)} >= ${LIMITS.tokensPerTeam}`;
  const [, , , [made]] = await commitForUser(env, maker.user.id, [
    // Expired tokens stay listed until their room is needed, as a user's do.
    db.delete(teamTokens).where(and(isOfTeam, lte(teamTokens.expiresAt, createdAt), isFull)),
    db.insert(teamTokens).select(
      sql`select ${id}, ${teamId}, ${name}, ${start}, ${hash}, ${input.toolbox}, ${maker.user.id}, ${createdAt.getTime()},
        ${expiresAt?.getTime() ?? null}, null where not (${isFull}) and ${toolboxExists}`,
    ),
    auditStatement(
      env,
      maker,
      { action: "token.created", target: id, detail: "team", toolbox: input.toolbox },
      { where: IF_CHANGED },
    ),
    selectTokens(env, eq(teamTokens.id, id)),
  ]);
  if (made) return { ...toTeamToken(made), token };
  throw (await db.$count(teamTokens, isOfTeam)) >= LIMITS.tokensPerTeam
    ? apiError("too_many_team_tokens", { limit: LIMITS.tokensPerTeam })
    : apiError("toolbox_not_found", { toolbox: input.toolbox });
}

export async function listTeamTokens(env: Env, principal: UserPrincipal, slug: string): Promise<TeamToken[]> {
  const team = await findTeam(env, principal, "team.manage", slug);
  return (await retryQuery(() => selectTokens(env, eq(teamTokens.teamId, team.id)))).map(toTeamToken);
}

/** Lists the tokens that a user has made, also for teams that they have left. */
export async function listTeamTokensMadeBy(env: Env, userId: string): Promise<TeamToken[]> {
  return (await retryQuery(() => selectTokens(env, eq(teamTokens.createdBy, userId)))).map(toTeamToken);
}

/** Revokes a team's token, in one batch with `others`. The caller has checked `team.manage`. */
export async function revokeTeamToken(
  env: Env,
  actor: Actor,
  teamId: string,
  id: string,
  others: Statement[],
): Promise<void> {
  const [, { meta }] = await database(env).batch([
    ...revokeStatements(env, actor, teamId, eq(teamTokens.id, id)),
    ...others,
  ]);
  if (!meta.changes) throw apiError("api_token_not_found");
}

export function revokeTeamTokensStatements(env: Env, actor: Actor, teamId: string, toolbox: string): Statement[] {
  return [...revokeStatements(env, actor, teamId, eq(teamTokens.toolbox, toolbox))];
}

function revokeStatements(env: Env, actor: Actor, teamId: string, among: SQL) {
  const where = and(eq(teamTokens.teamId, teamId), among);
  const fact = { action: "token.revoked", target: teamTokens.id, detail: "team", toolbox: teamTokens.toolbox } as const;
  return [
    auditStatement(env, actor, fact, { from: teamTokens, where }),
    database(env).delete(teamTokens).where(where),
  ] as const;
}

/** Revokes people's tokens for a team's toolboxes, in the batch that deletes the team. Its own go with it, by cascade. */
export function revokeDeletedTeamTokensStatement(env: Env, slug: string): Statement {
  return database(env).delete(apiTokens).where(isToolboxOfDeletedTeam(apiTokens.toolbox, slug));
}

function selectTokens(env: Env, where: SQL) {
  return database(env)
    .select({ row: teamTokens, team: teams.slug, createdBy: userRefOf(teamTokens.createdBy).as("creator") })
    .from(teamTokens)
    .innerJoin(teams, eq(teams.id, teamTokens.teamId))
    .where(where)
    .orderBy(desc(teamTokens.createdAt), teamTokens.id);
}

function toTeamToken({ row, team, createdBy }: Awaited<ReturnType<typeof selectTokens>>[number]): TeamToken {
  return { ...toApiToken({ ...row, scope: "mcp" }), toolbox: row.toolbox, team, createdBy };
}
