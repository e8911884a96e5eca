import { and, eq, sql } from "drizzle-orm";
import { ANONYMOUS } from "../../access/principal.ts";
import type { Finding } from "../../contract/market/findings.ts";
import { explain } from "../../contract/reasons/explain.ts";
import type { Protocol } from "../../mcp/types.ts";
import { ApiError } from "../../platform/errors.ts";
import { settingsOf } from "../../platform/settings.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { revisions, servers } from "../tables.ts";
import { isInMarket } from "../visibility.ts";
import { applySeverities, checkSnapshot } from "./index.ts";
import type { CheckInput } from "./rule.ts";

const MAX_STORED_FINDINGS = 10;

type CheckedServer = CheckInput & { url: string; omissions: Finding[]; protocol: Protocol | null };

/**
 * Whether a server has listed no tools, and has declared neither prompts nor resources. That includes one that lists
 * nothing until its owner has connected.
 */
export function isKnownEmpty({ toolCount, protocol }: { toolCount: number; protocol: Protocol | null }): boolean {
  return toolCount === 0 && !protocol?.capabilities.prompts && !protocol?.capabilities.resources;
}

/** The finding for an empty server. It is never stored, because a revision's protocol can change without a new one. */
export function emptyServerFindings(): Finding[] {
  return checkSnapshot({ tools: [] }, { isEmpty: true }).filter(({ rule }) => rule === "empty-server");
}

/**
 * Runs the checks now, with the operator's severities. Owners, reviewers and the check that precedes a review request
 * all get their findings from here.
 */
export async function runChecks(
  env: Env,
  input: CheckedServer,
  serverId = "",
  isEmpty = isKnownEmpty({ ...input, toolCount: input.tools.length }),
): Promise<Finding[]> {
  const firstPublished = await retryQuery(() =>
    database(env)
      .select({ id: servers.id, slug: servers.slug })
      .from(revisions)
      // The cross join makes SQLite start from the few revisions with this URL, and not from all published servers.
      .crossJoin(servers)
      .where(
        and(
          eq(revisions.url, input.url),
          eq(servers.id, revisions.serverId),
          eq(servers.approvedRevision, revisions.number),
          // A limited server is never named, since everyone who sees a listing gets the same findings.
          sql`+(${isInMarket(ANONYMOUS)})`,
        ),
      )
      .orderBy(servers.publishedAt)
      .limit(1)
      .get(),
  );
  // The server that was published first with this URL is not reported as a duplicate of the later ones.
  const listedAs = firstPublished?.id === serverId ? null : firstPublished?.slug;
  return applyConfiguredSeverities(env, [...input.omissions, ...checkSnapshot(input, { listedAs, isEmpty })]);
}

/**
 * Returns the most severe few findings at their default severities. They are stored with a revision, and later read
 * through `applyConfiguredSeverities`.
 */
export function findingsToStore(input: CheckedServer): Finding[] {
  return applySeverities([...input.omissions, ...checkSnapshot(input)], new Map()).slice(0, MAX_STORED_FINDINGS);
}

export function applyConfiguredSeverities(env: Env, findings: Finding[]): Finding[] {
  return applySeverities(findings, settingsOf(env).CHECK_SEVERITIES);
}

/** Throws `checks_failed` if any of the findings is an error. */
export function requireNoError(findings: Finding[]): void {
  const errors = findings.filter(({ severity }) => severity === "error");
  const [first] = errors;
  if (!first) return;
  const values = { tool: first.tool ?? "", finding: first };
  const explanation =
    errors.length === 1
      ? explain("check_failed", values)
      : explain("checks_failed", { ...values, count: errors.length });
  throw new ApiError({ ...explanation, details: errors });
}
