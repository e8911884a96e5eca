import { and, eq, inArray, ne, type SQL, sql } from "drizzle-orm";
import { isOwnedBy } from "../access/sql.ts";
import { LIMITS } from "../contract/limits.ts";
import { closeLink } from "../link/endpoint.ts";
import { sha256 } from "../platform/bytes.ts";
import { apiError, logFailure } from "../platform/errors.ts";
import { database } from "../platform/storage/database.ts";
import { apiTokens, tokenLinks } from "./tables.ts";

// A link ends with the API token that opened it.

/**
 * Notes that a user's API token opens the link at `url`. Their oldest other notes give way to it, which is safe because a
 * link also checks its token before each request.
 */
export async function recordLink(env: Env, userId: string, url: string, token: string): Promise<void> {
  const db = database(env);
  const oldest = selectLinks(env, and(isOwnedBy(apiTokens.userId, userId), ne(tokenLinks.url, url)))
    .orderBy(sql`${tokenLinks}.rowid desc`)
    .limit(LIMITS.linksPerUser)
    .offset(LIMITS.linksPerUser - 1);
  const note = db
    .insert(tokenLinks)
    .select(sql`select ${url}, ${apiTokens.id} from ${apiTokens} where ${eq(apiTokens.hash, await sha256(token))}`)
    .onConflictDoUpdate({ target: tokenLinks.url, set: { tokenId: sql`excluded.token_id` } })
    .returning();
  const [[found]] = await db.batch([note, db.delete(tokenLinks).where(inArray(tokenLinks.url, oldest))]);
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

export function selectLinks(env: Env, ofTokens: SQL | undefined) {
  return database(env)
    .select({ url: tokenLinks.url })
    .from(tokenLinks)
    .innerJoin(apiTokens, eq(apiTokens.id, tokenLinks.tokenId))
    .where(ofTokens);
}
