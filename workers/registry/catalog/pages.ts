import { z } from "zod";
import { LIMITS } from "../../contract/limits.ts";
import { LISTED_SERVERS_HEADER } from "../../contract/market/directory.ts";
import { apiError } from "../../platform/errors.ts";
import { hasTooManyValues, parseWellFormedJson, withoutDeepValues } from "../../platform/json.ts";
import { guardedFetch } from "../../platform/outbound/fetch.ts";
import { addressRulesOf } from "../../platform/settings.ts";
import type { SyncProgress } from "./tables.ts";

/** This is far more than is asked for, because a registry that is a static file has all its servers in one page. */
const MAX_PAGE_ENTRIES = 5000;

const Cursor = z.string().max(2000).nullish();

/** A registry written in Go sends null for an empty list, and an older one spells the cursor in snake case. */
const RegistryAnswer = z.object({
  servers: z.array(z.unknown()).max(MAX_PAGE_ENTRIES).nullable(),
  metadata: z.object({ nextCursor: Cursor, next_cursor: Cursor }).nullish(),
});

export interface RegistryPage {
  items: unknown[];
  nextCursor: string | null;
  /** How many servers the registry lists in all. Only another Madang says so. */
  listed: number | undefined;
}

/** Reads the next page of a registry's list. Every failure is an `ApiError`. */
export async function fetchRegistryPage(
  env: Env,
  registry: string,
  { since, cursor }: Pick<SyncProgress, "since" | "cursor">,
): Promise<RegistryPage> {
  const query = new URLSearchParams({
    limit: String(LIMITS.pageItems),
    version: "latest",
    ...(since !== null && { updated_since: new Date(since).toISOString(), include_deleted: "true" }),
    ...(cursor && { cursor }),
  });
  const fetch = guardedFetch(addressRulesOf(env));
  const response = await fetch(`${registry}/v0.1/servers?${query}`, { headers: { accept: "application/json" } });
  const { ok, status, headers } = response;
  const text = await response.text();
  if (status === 401 || status === 403) throw apiError("source_needs_sign_in", { status });
  if (status === 429 || status >= 500) throw apiError("source_unavailable", { status });
  const answer = ok ? RegistryAnswer.safeParse(tryParse(text)).data : undefined;
  if (!answer) throw apiError("source_not_registry", { status });
  const nextCursor = answer.metadata?.nextCursor || answer.metadata?.next_cursor || null;
  if (nextCursor && nextCursor === cursor) throw apiError("source_repeats_page");
  const listed = headers.get(LISTED_SERVERS_HEADER);
  return { items: answer.servers ?? [], nextCursor, listed: listed ? Number(listed) : undefined };
}

/** A publisher may put any JSON in `_meta`, and one that nests too deep must not cost the rest of the page. */
function tryParse(text: string): unknown {
  try {
    return hasTooManyValues(text) ? undefined : parseWellFormedJson(withoutDeepValues(text));
  } catch {
    return undefined;
  }
}
