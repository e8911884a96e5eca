import { and, count, eq, gt, gte, inArray, max, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { Principal } from "../../access/principal.ts";
import { isAllowed } from "../../access/sql.ts";
import type { KeyField } from "../../contract/credentials/auth.ts";
import { toUrlTemplate } from "../../contract/credentials/url-keys.ts";
import {
  type DirectoryEntry,
  type DirectoryPage,
  type DirectoryQuery,
  OFFICIAL_META_KEY,
  type ServerJson,
} from "../../contract/market/directory.ts";
import { apiError } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { settingsOf } from "../../platform/settings.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { foldText, truncate } from "../../platform/text.ts";
import { toPublicUrl } from "../endpoint.ts";
import { maskRevision } from "../listings/masking.ts";
import { isApprovedRevision } from "../revisions/revisions.ts";
import { reviewLog, revisions, servers } from "../tables.ts";
import { serverFacts } from "../visibility.ts";

const SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";

const changesPublication = inArray(reviewLog.action, ["approved", "unpublished", "suspended", "reinstated"]);

/** When a server's publication last changed. A sample has no review log, so its revision's approval time is used. */
const updatedAt = sql<number>`coalesce(
  (select ${max(reviewLog.createdAt)} from ${reviewLog} where ${reviewLog.serverId} = ${servers.id} and ${changesPublication}),
  ${revisions.approvedAt}
)`;

/**
 * The prefix of server names: this deployment's host in reverse DNS order, as in the official MCP Registry. An IP
 * address has no such form, and gives "localhost".
 */
function namespaceOf(env: Env): string {
  const { hostname } = new URL(settingsOf(env).PUBLIC_URL);
  return /^[\d.]+$|[^a-z\d.-]/.test(hostname) ? "localhost" : hostname.split(".").reverse().join(".");
}

/**
 * The condition that a server has the requested version. A server's only version is its approved revision, because the
 * endpoint of an older revision is no longer vouched for.
 */
function hasVersion(version: string | undefined): SQL | undefined {
  return version && version !== "latest" ? sql`${revisions.number} || '.0.0' = ${version}` : undefined;
}

function readRows(
  env: Env,
  principal: Principal,
  where: SQL | undefined,
  withDeleted: boolean | undefined,
  limit: number,
) {
  const { number, name, description, url, auth, iconUrl, protocol, approvedAt } = revisions;
  const revision = { number, name, description, url, auth, iconUrl, protocol, approvedAt };
  // The unary plus keeps SQLite's planner off the status indexes and on the slug index, which has the pages' order.
  const isListed = sql`+(${isAllowed(principal, withDeleted ? "server.noticeAbsence" : "server.browse", serverFacts(principal))})`;
  return retryQuery(() =>
    database(env)
      .select({ slug: servers.slug, status: servers.status, updatedAt, ...revision })
      .from(servers)
      .crossJoin(revisions)
      .where(and(isApprovedRevision, isListed, where))
      .orderBy(servers.slug)
      .limit(limit),
  );
}

type DirectoryRow = Awaited<ReturnType<typeof readRows>>[number];

export async function listDirectoryEntries(
  env: Env,
  principal: Principal,
  query: DirectoryQuery,
): Promise<DirectoryPage> {
  const { search, updated_since: since } = query;
  const where = and(
    gt(servers.slug, readCursor(query, z.string()) ?? ""),
    search ? sql`instr(${`${namespaceOf(env)}/`} || ${servers.slug}, ${foldText(search)})` : undefined,
    since ? gte(updatedAt, Date.parse(since)) : undefined,
    hasVersion(query.version),
  );
  // A mirror that asks for the changes since some time must learn of removals too.
  const rows = await readRows(env, principal, where, query.include_deleted ?? since !== undefined, query.limit + 1);
  const { items, nextCursor } = toPage(rows, query, ({ slug }) => slug);
  return {
    servers: items.map((row) => toDirectoryEntry(env, row)),
    metadata: { count: items.length, nextCursor: nextCursor ?? undefined },
  };
}

/** Counts the servers that the whole list shows this principal. */
export async function countDirectoryEntries(env: Env, principal: Principal): Promise<number> {
  const [row] = await retryQuery(() =>
    database(env)
      .select({ listed: count() })
      .from(servers)
      .where(isAllowed(principal, "server.browse", serverFacts(principal))),
  );
  return row?.listed ?? 0;
}

export async function readDirectoryEntry(
  env: Env,
  principal: Principal,
  name: string,
  version: string,
  withDeleted?: boolean,
): Promise<DirectoryEntry> {
  const prefix = `${namespaceOf(env)}/`;
  const where = and(eq(servers.slug, name.slice(prefix.length)), hasVersion(version));
  const [row] = name.startsWith(prefix) ? await readRows(env, principal, where, withDeleted, 1) : [];
  if (!row) throw apiError("version_not_found");
  return toDirectoryEntry(env, row);
}

function toDirectoryEntry(env: Env, row: DirectoryRow): DirectoryEntry {
  const active = row.status === "published";
  const identity = { $schema: SCHEMA, name: `${namespaceOf(env)}/${row.slug}`, version: `${row.number}.0.0` };
  const updated = new Date(row.updatedAt);
  return {
    server: {
      ...identity,
      ...(active ? toServerDetails(env, maskRevision(row)) : { description: "No longer listed." }),
    },
    _meta: {
      [OFFICIAL_META_KEY]: {
        status: active ? "active" : "deleted",
        publishedAt: (row.approvedAt ?? updated).toISOString(),
        updatedAt: updated.toISOString(),
        isLatest: true,
      },
    },
  };
}

function toServerDetails(env: Env, row: DirectoryRow): Omit<ServerJson, "$schema" | "name" | "version"> {
  const { slug, name, url, auth, iconUrl, protocol } = row;
  const description = row.description.replace(/\s+/g, " ").trim() || name;
  const headers = auth.type === "header" ? auth.headers : undefined;
  const { url: template, variables } = toUrlTemplate(
    { url: toPublicUrl(env, url), auth },
    (variable) => `{${variable}}`,
  );
  const toInput = ({ description, optional }: KeyField) => ({ description, isRequired: !optional, isSecret: true });
  return {
    title: name,
    description: description.length > 100 ? `${truncate(description, 99)}…` : description,
    websiteUrl: `${settingsOf(env).PUBLIC_URL}/servers/${slug}`,
    icons: iconUrl?.startsWith("https://") && iconUrl.length <= 255 ? [{ src: iconUrl }] : undefined,
    remotes: [
      {
        type: protocol?.transport === "sse" ? "sse" : "streamable-http",
        url: template,
        headers: headers?.map((header) => ({ name: header.name, ...toInput(header) })),
        variables:
          variables.length > 0 ? Object.fromEntries(variables.map((field) => [field.name, toInput(field)])) : undefined,
      },
    ],
  };
}
