import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { Tool } from "../contract/mcp.ts";
import type { Approval, ToolRule, ToolRules } from "../contract/toolbox.ts";
import { database } from "../platform/database.ts";
import { ApiError } from "../platform/errors.ts";
import { type Query, read, slot, template } from "../platform/queries.ts";
import { revisions, servers } from "../registry/tables.ts";
import { isUsableRevision, usableServers, whyGone } from "../registry/visibility.ts";
import { audienceOf } from "./audience.ts";
import { absenceOf } from "./items.ts";
import { bindings } from "./tables.ts";
import type { Connection } from "./types.ts";

/** Slugs, or null for the enabled toolbox. */
export type Wanted = string[] | null;

interface Asker {
  userId: string;
  /**
   * Leaves asking before writes to the caller's own client, so that `asks` holds only the tools that the user has said
   * must always ask.
   */
  clientApproves?: boolean;
}

interface GoneServer {
  slug: string;
  /** For the user. */
  message: string;
}

const USER = slot("userId");
const ENABLED_SLUGS = sql`(select json_group_array(mine.slug) from ${bindings} mine
  where mine.user_id = ${USER} and mine.enabled)`;

const byList = connectionsBy<Asker & { slugs: string | null }>(sql`${slot("slugs")}`);

export function connectionsQuery(env: Env, asker: Asker, wanted: Wanted): Query<Connection[]> {
  return byList(env, { ...asker, slugs: wanted && JSON.stringify(wanted) });
}

export async function resolveConnections(
  env: Env,
  userId: string,
  wanted: Wanted,
  options: Omit<Asker, "userId"> = {},
): Promise<Connection[]> {
  return read(connectionsQuery(env, { ...options, userId }, wanted));
}

export async function requireConnection(env: Env, userId: string, slug: string): Promise<Connection> {
  const [connection] = await resolveConnections(env, userId, [slug]);
  if (!connection) throw new ApiError("not_found", `There is no server ${slug} that you can use.`);
  return connection;
}

/**
 * The wanted servers that the user may use, by slug. `wanted` gives a JSON array of slugs, or NULL for the enabled
 * toolbox. A named server has its binding's settings, even when that is disabled, or else the defaults.
 */
export function connectionsBy<Values extends Asker>(wanted: SQL): (env: Env, values: Values) => Query<Connection[]> {
  const select = template((env) => {
    const usable = usableServers(env, USER);
    const { id, slug, name, revision, url, protocol, auth, instructions, tools } = usable;
    const { approval, rules, generation, audience } = bindings;
    return database(env)
      .select({
        server: { id, slug, name, revision, url, protocol, auth, instructions, tools },
        binding: { approval, rules, generation, audience },
      })
      .from(usable)
      .leftJoin(bindings, and(eq(bindings.userId, USER), eq(bindings.slug, slug), eq(bindings.serverId, id)))
      .where(
        sql`${slug} in (select value from json_each(coalesce((${wanted}), ${ENABLED_SLUGS})))
          and ((${wanted}) is not null or ${bindings.enabled})`,
      )
      .orderBy(slug);
  });
  return (env, values) =>
    select(env, values, (rows) =>
      rows.map(({ server, binding }) => {
        const chosen = binding?.approval ?? "writes";
        const approval = values.clientApproves && chosen === "writes" ? "never" : chosen;
        const ruleOf = (tool: Tool) => ruleFor(tool, approval, binding?.rules ?? {});
        const { id, tools, ...described } = server;
        return {
          ...described,
          userId: values.userId,
          serverId: id,
          generation: binding?.audience === audienceOf(server) ? binding.generation : null,
          tools: tools.filter((tool) => ruleOf(tool) !== "off"),
          asks: tools.filter((tool) => ruleOf(tool) === "ask").map((tool) => tool.name),
        };
      }),
    );
}

/** The wanted servers that `connectionsBy` leaves out. */
export function goneServersBy<Values extends Asker>(wanted: SQL): (env: Env, values: Values) => Query<GoneServer[]> {
  const slug = sql<string>`wanted.value`;
  // Without a binding the cause stays unsaid, or naming a slug would reveal another user's draft.
  const select = template((env) =>
    database(env)
      .selectDistinct({ slug, bound: bindings.serverId, reason: whyGone(bindings.serverId).as("reason") })
      .from(sql`json_each(coalesce((${wanted}), ${ENABLED_SLUGS})) wanted`)
      .leftJoin(bindings, and(eq(bindings.userId, USER), eq(bindings.slug, slug)))
      .leftJoin(
        servers,
        and(eq(servers.slug, slug), sql`((${wanted}) is not null or ${eq(servers.id, bindings.serverId)})`),
      )
      .leftJoin(revisions, isUsableRevision(USER))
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

function ruleFor(tool: Tool, approval: Approval, rules: ToolRules): ToolRule {
  const rule = Object.hasOwn(rules, tool.name) ? rules[tool.name] : undefined;
  const asks = approval === "always" || (approval === "writes" && tool.annotations?.readOnlyHint !== true);
  return rule ?? (asks ? "ask" : "allow");
}
