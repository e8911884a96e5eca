import { and, inArray, not } from "drizzle-orm";
import { isOwnedBy } from "../../access/sql.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { ApiError } from "../../platform/errors.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { keptSlugs, servers } from "../tables.ts";
import { slugCandidates } from "./naming.ts";

/** No server may have these slugs. "madang" is the prefix of the gateway's own tools. */
const RESERVED_SLUGS = ["madang"];

async function findFreeSlug(env: Env, ownerId: string, candidates: string[]): Promise<string | undefined> {
  const db = database(env);
  const rows = await retryQuery(() =>
    db
      .select({ slug: servers.slug })
      .from(servers)
      .where(inArray(servers.slug, candidates))
      .unionAll(
        db
          .select({ slug: keptSlugs.slug })
          .from(keptSlugs)
          .where(and(inArray(keptSlugs.slug, candidates), not(isOwnedBy(keptSlugs.ownerId, ownerId)))),
      ),
  );
  const taken = new Set([...RESERVED_SLUGS, ...rows.map(({ slug }) => slug)]);
  return candidates.find((slug) => !taken.has(slug));
}

/** Whether no server has the slug, and it is not reserved for an owner who once published it. */
export async function isSlugFree(env: Env, slug: string): Promise<boolean> {
  return (await findFreeSlug(env, "", [slug])) !== undefined;
}

/**
 * Returns the slug if this owner may have it, and otherwise throws. The slug is not taken until the server is inserted.
 */
export async function checkSlug(env: Env, ownerId: string, slug: string): Promise<string> {
  if (await findFreeSlug(env, ownerId, [slug])) return slug;
  throw new ApiError({ ...explain("slug_taken", { slug }), details: [{ field: "slug", ...explain("slug_in_use") }] });
}

/** Makes a free slug from the first of `names` that gives one. */
export async function generateSlug(env: Env, ownerId: string, names: string[]): Promise<string> {
  return (await findFreeSlug(env, ownerId, slugCandidates(names))) ?? generateSlug(env, ownerId, names);
}
