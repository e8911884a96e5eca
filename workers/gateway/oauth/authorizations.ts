import { and, desc, eq, gt, lte, not, type SQL, sql } from "drizzle-orm";
import type { BearerPrincipal, UserPrincipal } from "../../access/principal.ts";
import { isOwnedBy } from "../../access/sql.ts";
import { activeUserWithId, isDeactivated, principalColumns } from "../../accounts/principals.ts";
import { isToolboxOfDeletedTeam } from "../../accounts/teams/owners.ts";
import { commitForUser } from "../../accounts/users.ts";
import { type Actor, auditStatement, IF_CHANGED } from "../../audit/entries.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { AuthorizedClient } from "../../contract/toolboxes/gateway.ts";
import { teamOfHandle } from "../../contract/toolboxes/toolbox-handles.ts";
import { apiError } from "../../platform/errors.ts";
import { database, isUniqueViolation, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { type PreparedQuery, placeholder, queryTemplate, rawPlaceholder } from "../../platform/storage/queries.ts";
import { deleteApprovalsStatement } from "../approvals/store.ts";
import { authorizations } from "../tables.ts";

/** How long a client may go without using its refresh token. */
export const REFRESH_IDLE_SECONDS = 30 * 86_400;
/** A client that was approved and never fetched its tokens leaves the list after this long. */
const AUTHORIZATION_CODE_SECONDS = 600;

const secondsFromNow = (seconds: number) => new Date(Date.now() + seconds * 1000);
const isUnexpired = () => gt(authorizations.expiresAt, new Date());
const matchesAuthorization = (userId: string, id: string) =>
  and(isOwnedBy(authorizations.userId, userId), eq(authorizations.id, id));

/** Stores a consent. Its request can be approved only once, until the authorization is revoked. */
export async function addAuthorization(
  env: Env,
  principal: UserPrincipal,
  { id, requestId, name, returnsTo, toolbox }: Omit<AuthorizedClient, "createdAt"> & { requestId: string },
): Promise<void> {
  const db = database(env);
  const userId = principal.user.id;
  const isOwn = isOwnedBy(authorizations.userId, userId);
  const row = sql`select ${id}, ${requestId}, ${userId}, ${name}, ${returnsTo}, ${toolbox}, ${Date.now()},
    ${secondsFromNow(AUTHORIZATION_CODE_SECONDS).getTime()}
    where ${db.$count(authorizations, isOwn)} < ${LIMITS.clientsPerUser}`;
  try {
    const [, { meta }] = await commitForUser(env, userId, [
      db.delete(authorizations).where(and(isOwn, lte(authorizations.expiresAt, new Date()))),
      db.insert(authorizations).select(row),
      auditStatement(env, principal, { action: "client.authorized", target: id, toolbox }, { where: IF_CHANGED }),
    ]);
    if (!meta.changes) throw apiError("too_many_clients", { limit: LIMITS.clientsPerUser });
  } catch (error) {
    throw isUniqueViolation(error) ? apiError("consent_already_given") : error;
  }
}

/** Names an authorization, as a client's token does. */
export interface AuthorizationRef {
  userId: string;
  authorizationId: string;
}

const isNamed = and(
  isOwnedBy(authorizations.userId, placeholder("userId")),
  eq(authorizations.id, placeholder("authorizationId")),
);

/** As SQL, the user's id and the toolbox of the authorization that the values of an `AuthorizationRef` name. */
export const storedAuthorization = {
  callerId: rawPlaceholder("userId"),
  toolbox: sql`(select ${authorizations.toolbox} from ${authorizations} where ${isNamed})`,
};

const selectClientUser = queryTemplate((env) => {
  const { toolbox, expiresAt } = authorizations;
  const name = sql<string>`${authorizations.name}`.as("client_name");
  return database(env)
    .select({ ...principalColumns, client: { name, toolbox }, expiresAt })
    .from(authorizations)
    .innerJoin(...activeUserWithId(authorizations.userId))
    .where(isNamed);
});

/** Gives the principal of a client's token, or null if its authorization has been revoked or has expired. */
export function clientPrincipalQuery(env: Env, ref: AuthorizationRef): PreparedQuery<BearerPrincipal | null> {
  return selectClientUser(env, ref, ([row]) => {
    if (!row || row.expiresAt.getTime() <= Date.now()) return null;
    const { user, teams, auditFullUntil, client } = row;
    const via = { type: "client", id: ref.authorizationId, ...client, scope: "mcp", expiresAt: null } as const;
    return { user, teams, auditFullUntil, via };
  });
}

/** Renews an authorization's expiry. Returns false if it has been revoked or has expired, or its user is deactivated. */
export async function extendAuthorization(env: Env, userId: string, id: string): Promise<boolean> {
  const { meta } = await retryQuery(() =>
    database(env)
      .update(authorizations)
      .set({ expiresAt: secondsFromNow(REFRESH_IDLE_SECONDS) })
      .where(and(matchesAuthorization(userId, id), isUnexpired(), not(isDeactivated(userId)))),
  );
  return meta.changes > 0;
}

export async function listAuthorizations(env: Env, userId: string): Promise<AuthorizedClient[]> {
  const rows = await database(env)
    .select()
    .from(authorizations)
    .where(and(isOwnedBy(authorizations.userId, userId), isUnexpired()))
    .orderBy(desc(authorizations.createdAt), authorizations.id);
  return rows.map(({ id, name, returnsTo, toolbox, createdAt }) => ({
    id,
    name,
    returnsTo,
    toolbox,
    createdAt: createdAt.toISOString(),
  }));
}

export async function revokeAuthorization(env: Env, principal: UserPrincipal, id: string): Promise<void> {
  const [, { meta }] = await database(env).batch([
    ...revokeStatements(env, principal, matchesAuthorization(principal.user.id, id)),
    deleteApprovalsStatement(env, principal.user.id, id),
  ]);
  if (!meta.changes) throw apiError("client_not_found");
}

/** Revokes the clients that have been granted this toolbox: by the user, or by anyone if it is a team's. */
export function revokeToolboxClientsStatements(env: Env, principal: UserPrincipal, toolbox: string): Statement[] {
  const isRevoked = and(
    teamOfHandle(toolbox) ? undefined : isOwnedBy(authorizations.userId, principal.user.id),
    eq(authorizations.toolbox, toolbox),
  );
  return [...revokeStatements(env, principal, isRevoked)];
}

function revokeStatements(env: Env, actor: Actor, where: SQL | undefined) {
  const fact = { action: "client.revoked", target: authorizations.id, toolbox: authorizations.toolbox } as const;
  return [
    auditStatement(env, actor, fact, { from: authorizations, where }),
    database(env).delete(authorizations).where(where),
  ] as const;
}

/** Revokes the clients of a team's toolboxes, in the batch that deletes the team and only if it does. */
export function revokeDeletedTeamClientsStatement(env: Env, slug: string): Statement {
  return database(env).delete(authorizations).where(isToolboxOfDeletedTeam(authorizations.toolbox, slug));
}

export function deleteAuthorizationStatements(env: Env, userId: string): Statement[] {
  return [database(env).delete(authorizations).where(isOwnedBy(authorizations.userId, userId))];
}
