import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { toolRuleFor } from "../access/tools.ts";
import type { Tool } from "../contract/mcp.ts";
import { database } from "../platform/database.ts";
import { ApiError } from "../platform/errors.ts";
import { type PreparedQuery, placeholder, queryTemplate, runQuery } from "../platform/queries.ts";
import { revisions, servers } from "../registry/tables.ts";
import { isUsableRevision, unavailableReason, usableServers } from "../registry/visibility.ts";
import { credentialScopeOf } from "./credential-scope.ts";
import { absenceOf } from "./items.ts";
import { bindings } from "./tables.ts";
import type { ToolboxRef } from "./toolboxes.ts";
import type { Connection } from "./types.ts";

/** The servers to connect to: a list of slugs, or null for the enabled servers of the user's toolbox. */
export type ServerSelection = string[] | null;

interface Requester extends ToolboxRef {
  /**
   * Whether the caller's own MCP client asks for approval of writes. `Connection.asks` then holds only the tools that
   * the user has set to always ask.
   */
  clientApproves?: boolean;
}

interface UnavailableServer {
  slug: string;
  /** The reason, worded for the user. */
  message: string;
}

const CALLER = placeholder("callerId");
const TOOLBOX = placeholder("toolboxId");
const ENABLED_SLUGS = sql`(select json_group_array(mine.slug) from ${bindings} mine
  where mine.user_id = ${TOOLBOX} and mine.enabled)`;

const connectionsBySlugs = connectionsBy<Requester & { slugs: string | null }>(sql`${placeholder("slugs")}`);

export function connectionsQuery(
  env: Env,
  requester: Requester,
  selection: ServerSelection,
): PreparedQuery<Connection[]> {
  return connectionsBySlugs(env, { ...requester, slugs: selection && JSON.stringify(selection) });
}

export async function resolveConnections(
  env: Env,
  requester: Requester,
  selection: ServerSelection,
): Promise<Connection[]> {
  return runQuery(connectionsQuery(env, requester, selection));
}

export async function requireConnection(env: Env, toolbox: ToolboxRef, slug: string): Promise<Connection> {
  const [connection] = await resolveConnections(env, toolbox, [slug]);
  if (!connection) throw new ApiError("not_found", `There is no server ${slug} that you can use.`);
  return connection;
}

/**
 * Builds the query for the selected servers that the user may use, ordered by slug. `selection` is SQL that gives a
 * JSON array of slugs, or NULL for the enabled toolbox. A server selected by slug has its binding's settings, even when
 * the binding is disabled, and the defaults when there is no binding.
 */
export function connectionsBy<Values extends Requester>(
  selection: SQL,
): (env: Env, values: Values) => PreparedQuery<Connection[]> {
  const select = queryTemplate((env) => {
    const usable = usableServers(env, CALLER);
    const { id, slug, name, revision, url, protocol, auth, instructions, tools } = usable;
    const { approval, rules, generation, audience } = bindings;
    return database(env)
      .select({
        server: { id, slug, name, revision, url, protocol, auth, instructions, tools },
        binding: { approval, rules, generation, audience },
      })
      .from(usable)
      .leftJoin(bindings, and(eq(bindings.userId, TOOLBOX), eq(bindings.slug, slug), eq(bindings.serverId, id)))
      .where(
        sql`${slug} in (select value from json_each(coalesce((${selection}), ${ENABLED_SLUGS})))
          and ((${selection}) is not null or ${bindings.enabled})`,
      )
      .orderBy(slug);
  });
  return (env, values) =>
    select(env, values, (rows) =>
      rows.map(({ server, binding }) => {
        const policy = { approval: binding?.approval ?? "writes", rules: binding?.rules ?? {} };
        const ruleOf = (tool: Tool) => toolRuleFor(tool, { ...policy, clientApproves: values.clientApproves });
        const { id, tools, ...described } = server;
        return {
          ...described,
          callerId: values.callerId,
          toolboxId: values.toolboxId,
          holderId: values.callerId,
          serverId: id,
          generation: binding?.audience === credentialScopeOf(server) ? binding.generation : null,
          tools: tools.filter((tool) => ruleOf(tool) !== "off"),
          asks: tools.filter((tool) => ruleOf(tool) === "ask").map((tool) => tool.name),
        };
      }),
    );
}

/** Builds the query for the selected servers that `connectionsBy` leaves out. */
export function unavailableServersBy<Values extends Requester>(
  selection: SQL,
): (env: Env, values: Values) => PreparedQuery<UnavailableServer[]> {
  const slug = sql<string>`wanted.value`;
  // The reason is given only to a user with a binding. Otherwise, naming a slug would reveal another user's draft.
  const select = queryTemplate((env) =>
    database(env)
      .selectDistinct({ slug, bound: bindings.serverId, reason: unavailableReason(bindings.serverId).as("reason") })
      .from(sql`json_each(coalesce((${selection}), ${ENABLED_SLUGS})) wanted`)
      .leftJoin(bindings, and(eq(bindings.userId, TOOLBOX), eq(bindings.slug, slug)))
      .leftJoin(
        servers,
        and(eq(servers.slug, slug), sql`((${selection}) is not null or ${eq(servers.id, bindings.serverId)})`),
      )
      .leftJoin(revisions, isUsableRevision(CALLER))
      .where(isNull(revisions.number))
      .orderBy(slug),
  );
  return (env, values) =>
    select(env, values, (rows) =>
      rows.map(({ slug, bound, reason }) => ({
        slug,
        message: bound ? absenceOf(slug, reason).message : `${slug} is no longer available.`,
      })),
    );
}
