import { and, desc, eq, type SQL, sql } from "drizzle-orm";
import type { UserPrincipal } from "../access/principal.ts";
import { isOwnedBy } from "../access/sql.ts";
import type { ApiToken, IssuedApiToken } from "../contract/accounts.ts";
import { LIMITS } from "../contract/limits.ts";
import { closeLink } from "../link/endpoint.ts";
import { randomToken, sha256 } from "../platform/bytes.ts";
import { apiError, logFailure } from "../platform/errors.ts";
import { database } from "../platform/storage/database.ts";
import { placeholder, queryTemplate, runQuery } from "../platform/storage/queries.ts";
import { apiTokens, tokenLinks, users } from "./tables.ts";
import { commitForUser, userColumns } from "./users.ts";

/** The prefix lets secret scanners, and the gateway, tell an API token from other text. */
const PREFIX = "madang_";

const selectTokenUser = queryTemplate((env) =>
  database(env)
    .select({ user: userColumns, tokenId: sql<string>`${apiTokens.id}`.as("token_id") })
    .from(apiTokens)
    .innerJoin(users, eq(users.id, apiTokens.userId))
    .where(eq(apiTokens.hash, placeholder("hash"))),
);

/** Returns null without a Bearer header. Other schemes are ignored, because a proxy in front of Madang may use them. */
export function bearerTokenOf(request: Request): string | null {
  const match = /^bearer(?: +(.*))?$/i.exec(request.headers.get("authorization") ?? "");
  return match && (match[1] ?? "");
}

export function isApiToken(token: string): boolean {
  return token.startsWith(PREFIX);
}

export async function findTokenPrincipal(env: Env, token: string): Promise<UserPrincipal | null> {
  return isApiToken(token) ? findTokenPrincipalByHash(env, await sha256(token)) : null;
}

/** This is for callers that outlive their request, such as a link's socket, and must not keep the token itself. */
export async function findTokenPrincipalByHash(env: Env, hash: string): Promise<UserPrincipal | null> {
  const row = await runQuery(selectTokenUser(env, { hash }, ([found]) => found));
  return row ? { user: row.user, via: { type: "token", id: row.tokenId } } : null;
}

export async function issueApiToken(env: Env, userId: string, name: string): Promise<IssuedApiToken> {
  const token = PREFIX + randomToken();
  const row = {
    id: crypto.randomUUID(),
    userId,
    name,
    start: token.slice(0, PREFIX.length + 4),
    hash: await sha256(token),
    createdAt: new Date(),
  };
  const db = database(env);
  // One statement counts and inserts, so that concurrent requests cannot exceed the limit together.
  const insert = db.insert(apiTokens).select(
    sql`select ${row.id}, ${userId}, ${name}, ${row.start}, ${row.hash}, ${row.createdAt.getTime()}
      where ${db.$count(apiTokens, isOwnedBy(apiTokens.userId, userId))} < ${LIMITS.tokensPerUser}`,
  );
  const [{ meta }] = await commitForUser(env, userId, [insert]);
  if (meta.changes) return { ...toApiToken(row), token };
  throw apiError("too_many_api_tokens", { limit: LIMITS.tokensPerUser });
}

export async function listApiTokens(env: Env, userId: string): Promise<ApiToken[]> {
  const rows = await database(env)
    .select()
    .from(apiTokens)
    .where(isOwnedBy(apiTokens.userId, userId))
    .orderBy(desc(apiTokens.createdAt), apiTokens.id);
  return rows.map(toApiToken);
}

export async function revokeApiToken(env: Env, userId: string, id: string): Promise<void> {
  const isRevoked = and(isOwnedBy(apiTokens.userId, userId), eq(apiTokens.id, id));
  const db = database(env);
  const [links, { meta }] = await db.batch([selectLinks(env, isRevoked), db.delete(apiTokens).where(isRevoked)]);
  if (!meta.changes) throw apiError("api_token_not_found");
  await closeLinks(env, links, "Its API token has been revoked.");
}

/** Notes that an API token opens the link at `url`. */
export async function recordLink(env: Env, url: string, token: string): Promise<void> {
  const [found] = await database(env)
    .insert(tokenLinks)
    .select(sql`select ${url}, ${apiTokens.id} from ${apiTokens} where ${eq(apiTokens.hash, await sha256(token))}`)
    .onConflictDoUpdate({ target: tokenLinks.url, set: { tokenId: sql`excluded.token_id` } })
    .returning();
  if (!found) throw apiError("api_token_invalid");
}

/** Lists the links that a user's API tokens have opened. Some may be closed by now. */
export async function listLinks(env: Env, userId: string): Promise<{ url: string }[]> {
  return selectLinks(env, isOwnedBy(apiTokens.userId, userId));
}

/** Closes links whose token is gone. It never rejects, because a link also checks its token before each request. */
export async function closeLinks(env: Env, links: { url: string }[], reason: string): Promise<void> {
  await Promise.all(
    links.map(({ url }) => closeLink(env, url, reason).catch((error) => logFailure("A link was not closed", error))),
  );
}

function selectLinks(env: Env, ofTokens: SQL | undefined) {
  return database(env)
    .select({ url: tokenLinks.url })
    .from(tokenLinks)
    .innerJoin(apiTokens, eq(apiTokens.id, tokenLinks.tokenId))
    .where(ofTokens);
}

function toApiToken({ id, name, start, createdAt }: typeof apiTokens.$inferSelect): ApiToken {
  return { id, name, start, createdAt: createdAt.toISOString() };
}
