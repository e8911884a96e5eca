import { eq, type SQL, sql } from "drizzle-orm";
import { isOwnedBy } from "../access/sql.ts";
import { closeLink } from "../link/endpoint.ts";
import { sha256 } from "../platform/bytes.ts";
import { apiError, logFailure } from "../platform/errors.ts";
import { database } from "../platform/storage/database.ts";
import { apiTokens, tokenLinks } from "./tables.ts";

// A link ends with the API token that opened it.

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

export function selectLinks(env: Env, ofTokens: SQL | undefined) {
  return database(env)
    .select({ url: tokenLinks.url })
    .from(tokenLinks)
    .innerJoin(apiTokens, eq(apiTokens.id, tokenLinks.tokenId))
    .where(ofTokens);
}
