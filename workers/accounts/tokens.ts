import { waitUntil } from "cloudflare:workers";
import { and, desc, eq, lte, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { BearerPrincipal, UserPrincipal } from "../access/principal.ts";
import { isOwnedBy } from "../access/sql.ts";
import { permittedExpiry } from "../access/token-limits.ts";
import { type Actor, auditStatement, IF_CHANGED } from "../audit/entries.ts";
import type { ApiToken, IssuedApiToken, NewApiToken } from "../contract/accounts.ts";
import { LIMITS } from "../contract/limits.ts";
import { teamOfHandle } from "../contract/toolboxes/toolbox-handles.ts";
import { randomToken, sha256 } from "../platform/bytes.ts";
import { apiError, invalidField, logFailure } from "../platform/errors.ts";
import { database, retryQuery, type Statement } from "../platform/storage/database.ts";
import { type PreparedQuery, placeholder, queryTemplate, runQuery } from "../platform/storage/queries.ts";
import { isActive, principalColumns } from "./principals.ts";
import { apiTokens, type teamTokens, users } from "./tables.ts";
import { closeLinks, selectLinks } from "./token-links.ts";
import { commitForUser } from "./users.ts";

/** The prefix lets secret scanners, and the gateway, tell an API token from other text. */
const PREFIX = "madang_";

/** A token's last use is stored at most once in this time, so that a busy client does not write on every request. */
const LAST_USE_PRECISION_MS = 60_000;

/** A program's "never" is the end of 9999 in its own time zone. In UTC that can be a year which no client parses. */
const LATEST_EXPIRY = Date.parse("9999-12-31T23:59:59.999Z");

const selectTokenUser = queryTemplate((env) => {
  const { scope, toolbox, expiresAt, lastUsedAt } = apiTokens;
  const id = sql<string>`${apiTokens.id}`.as("token_id");
  const name = sql<string>`${apiTokens.name}`.as("token_name");
  return database(env)
    .select({ ...principalColumns, token: { id, name, scope, toolbox, expiresAt }, lastUsedAt })
    .from(apiTokens)
    .innerJoin(users, eq(users.id, apiTokens.userId))
    .where(and(eq(apiTokens.hash, placeholder("hash")), isActive));
});

/** Returns null without a Bearer header. Other schemes are ignored, because a proxy in front of Madang may use them. */
export function bearerTokenOf(request: Request): string | null {
  const match = /^bearer(?: +(.*))?$/i.exec(request.headers.get("authorization") ?? "");
  return match && (match[1] ?? "");
}

export function isApiToken(token: string): boolean {
  return token.startsWith(PREFIX);
}

export async function findTokenPrincipal(env: Env, token: string): Promise<BearerPrincipal | null> {
  return isApiToken(token) ? findTokenPrincipalByHash(env, await sha256(token)) : null;
}

/** This is for callers that outlive their request, such as a link's socket, and must not keep the token itself. */
export function findTokenPrincipalByHash(env: Env, hash: string): Promise<BearerPrincipal | null> {
  return runQuery(tokenPrincipalQuery(env, hash));
}

export function tokenPrincipalQuery(env: Env, hash: string): PreparedQuery<BearerPrincipal | null> {
  return selectTokenUser(env, { hash }, ([row]) => {
    if (!row || !acceptToken(env, apiTokens, { ...row.token, lastUsedAt: row.lastUsedAt })) return null;
    const { user, teams, auditFullUntil, token } = row;
    return { user, teams, auditFullUntil, via: { type: "token", ...token } };
  });
}

type TokenTable = typeof apiTokens | typeof teamTokens;
type TokenRow = Omit<typeof apiTokens.$inferSelect, "userId">;

/** Returns false for a token that has expired, and otherwise notes its use. */
export function acceptToken(
  env: Env,
  table: TokenTable,
  { id, expiresAt, lastUsedAt }: Pick<TokenRow, "id" | "expiresAt" | "lastUsedAt">,
): boolean {
  if (hasPassed(expiresAt)) return false;
  if (Date.now() - (lastUsedAt?.getTime() ?? 0) >= LAST_USE_PRECISION_MS) waitUntil(recordUse(env, table, id));
  return true;
}

function hasPassed(time: Date | null): boolean {
  return time !== null && time.getTime() <= Date.now();
}

async function recordUse(env: Env, table: TokenTable, id: string): Promise<void> {
  await database(env)
    .update(table)
    .set({ lastUsedAt: new Date() })
    .where(eq(table.id, id))
    .catch((error: unknown) => logFailure("A token's use was not recorded", error));
}

/** Generates a token, with the fields that are stored of every kind of token. */
export async function generateToken(
  maker: UserPrincipal,
  { name, expiresAt }: Pick<NewApiToken, "name" | "expiresAt">,
  prefix = PREFIX,
): Promise<{ token: string; fields: Omit<TokenRow, "scope" | "toolbox"> }> {
  const wantedExpiry = expiresAt ? new Date(Math.min(Date.parse(expiresAt), LATEST_EXPIRY)) : null;
  if (hasPassed(wantedExpiry)) throw invalidField("expiresAt", "time_in_past");
  const token = prefix + randomToken();
  const fields = {
    id: crypto.randomUUID(),
    name,
    start: token.slice(0, prefix.length + 4),
    hash: await sha256(token),
    createdAt: new Date(),
    expiresAt: permittedExpiry(maker, wantedExpiry),
    lastUsedAt: null,
  };
  return { token, fields };
}

/** Makes a token for the principal's user. The caller has checked that they may use its `toolbox`. */
export async function issueApiToken(env: Env, principal: UserPrincipal, input: NewApiToken): Promise<IssuedApiToken> {
  const { token, fields } = await generateToken(principal, input);
  const row: typeof apiTokens.$inferSelect = {
    ...fields,
    userId: principal.user.id,
    scope: input.toolbox ? "mcp" : (input.scope ?? "api"),
    toolbox: input.toolbox ?? null,
  };
  const db = database(env);
  const isOwn = isOwnedBy(apiTokens.userId, row.userId);
  const isFull = sql`${db.$count(apiTokens, isOwn)} >= ${LIMITS.tokensPerUser}`;
  const [, { meta }] = await commitForUser(env, row.userId, [
    // Expired tokens stay listed, so that their user can see why a client stopped, until their room is needed.
    db.delete(apiTokens).where(and(isOwn, lte(apiTokens.expiresAt, row.createdAt), isFull)),
    // One statement counts and inserts, so that concurrent requests cannot exceed the limit together.
    db.insert(apiTokens).select(
      sql`select ${row.id}, ${row.userId}, ${row.name}, ${row.start}, ${row.hash}, ${row.createdAt.getTime()},
        ${row.scope}, ${row.toolbox}, ${row.expiresAt?.getTime() ?? null}, null where not (${isFull})`,
    ),
    auditStatement(
      env,
      principal,
      { action: "token.created", target: row.id, detail: row.scope, toolbox: row.toolbox },
      { where: IF_CHANGED },
    ),
  ]);
  if (meta.changes) return { ...toApiToken(row), token };
  throw apiError("too_many_api_tokens", { limit: LIMITS.tokensPerUser });
}

export async function listApiTokens(env: Env, userId: string): Promise<ApiToken[]> {
  const rows = await retryQuery(() =>
    database(env)
      .select()
      .from(apiTokens)
      .where(isOwnedBy(apiTokens.userId, userId))
      .orderBy(desc(apiTokens.createdAt), apiTokens.id),
  );
  return rows.map(toApiToken);
}

/** Revokes a token, in one batch with `others`, which erase what other parts keep for it. */
export async function revokeApiToken(
  env: Env,
  principal: UserPrincipal,
  id: string,
  others: Statement[],
): Promise<void> {
  const isRevoked = and(isOwnedBy(apiTokens.userId, principal.user.id), eq(apiTokens.id, id));
  const db = database(env);
  const [links, , { meta }] = await db.batch([
    selectLinks(env, isRevoked),
    recordRevocationsStatement(env, principal, isRevoked),
    db.delete(apiTokens).where(isRevoked),
    ...others,
  ]);
  if (!meta.changes) throw apiError("api_token_not_found");
  await closeLinks(env, links, "Its API token has been revoked.");
}

/** Revokes the tokens that open only this toolbox: the user's, or anyone's if it is a team's. None can have opened a link. */
export function revokeToolboxTokensStatements(env: Env, principal: UserPrincipal, toolbox: string): Statement[] {
  const isRevoked = and(
    teamOfHandle(toolbox) ? undefined : isOwnedBy(apiTokens.userId, principal.user.id),
    eq(apiTokens.toolbox, toolbox),
  );
  return [recordRevocationsStatement(env, principal, isRevoked), database(env).delete(apiTokens).where(isRevoked)];
}

function recordRevocationsStatement(env: Env, actor: Actor, where: SQL | undefined): Statement {
  const { id, scope, toolbox } = apiTokens;
  const fact = { action: "token.revoked", target: id, detail: scope, toolbox } as const;
  return auditStatement(env, actor, fact, { from: apiTokens, where });
}

export function toApiToken({ id, name, start, scope, toolbox, ...times }: TokenRow): ApiToken {
  return {
    id,
    name,
    start,
    scope,
    toolbox,
    createdAt: times.createdAt.toISOString(),
    expiresAt: times.expiresAt?.toISOString() ?? null,
    lastUsedAt: times.lastUsedAt?.toISOString() ?? null,
  };
}

/** The condition that the API token with this id has been revoked. It is false for a null id. */
export function isTokenRevoked(id: SQLWrapper): SQL {
  return sql`(${id} is not null and not exists (select 1 from ${apiTokens} where ${eq(apiTokens.id, id)}))`;
}
