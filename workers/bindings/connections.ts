import { and, eq, isNotNull, not, notExists, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { isAllowed } from "../access/sql.ts";
import { isDeactivated, storedPrincipal } from "../accounts/principals.ts";
import { isTokenRevoked } from "../accounts/tokens.ts";
import type { Tool } from "../contract/protocol/mcp.ts";
import { type Explanation, explain } from "../contract/reasons/explain.ts";
import { toolRuleFor } from "../contract/toolboxes/tool-rule.ts";
import type { Unavailability } from "../contract/toolboxes/toolbox.ts";
import { teamOfHandle } from "../contract/toolboxes/toolbox-handles.ts";
import { apiError } from "../platform/errors.ts";
import { database } from "../platform/storage/database.ts";
import {
  type PreparedQuery,
  placeholder,
  queryTemplate,
  rawPlaceholder,
  runQuery,
} from "../platform/storage/queries.ts";
import { createSharingParser } from "../platform/storage/shared-json.ts";
import { maskCallableTools, maskRevision } from "../registry/listings/masking.ts";
import { isHiddenFrom, unavailableReason, usableServers } from "../registry/visibility.ts";
import { isCredentialOfItem } from "./credentials/rows.ts";
import { credentialScopeOf } from "./credentials/scope.ts";
import { credentials, toolboxItems } from "./tables.ts";
import { findSuspension, REASON_BY_ABSENCE } from "./toolbox/items.ts";
import { type ToolboxRef, toolboxNamed } from "./toolbox/toolboxes.ts";
import type { Connection } from "./types.ts";

/** The servers to connect to: a list of slugs, or null for the enabled servers of the toolbox. */
export type ServerSelection = string[] | null;

interface ConnectionOptions extends Pick<ToolboxRef, "callerId" | "byTeamToken"> {
  /**
   * Whether the caller's own MCP client asks for approval of writes. `Connection.asks` then holds only the tools that
   * the user has set to always ask.
   */
  clientApproves?: boolean;
}

/** Who asks for connections, and from which toolbox. A `ToolboxRef` is one. */
type ConnectionRequest = ConnectionOptions & Pick<ToolboxRef, "toolboxHandle">;

interface UnavailableServer {
  slug: string;
  explanation: Explanation;
}

/** Every turn reads the same few lists of tools, and adapting them to a model costs more than the rest of its request. */
const parseTools = createSharingParser<Tool[]>(1_000_000);

const CALLER = placeholder("callerId");
const HANDLE = placeholder("toolboxHandle");

/** The columns of the table that `selectedSlugs` makes. */
const SELECTED = {
  slug: sql<string>`selected.value`,
  isBySlug: sql`(chosen.slugs is not null)`,
  toolboxId: sql<string>`chosen.id`,
  toolboxHandle: sql<string>`chosen.handle`,
  teamId: sql<string | null>`chosen.team_id`,
  mayChange: sql`chosen.may_change`.mapWith(Boolean),
};

const SLUGS = rawPlaceholder("slugs");
const connectionsBySlugs = connectionsBy<ConnectionRequest & { slugs: string | null }>(SLUGS);
const connectionsWithLists = connectionsBy<ConnectionRequest & { slugs: string | null }>(SLUGS, { withLists: true });
const enabledConnections = connectionsBy<ConnectionRequest & { slugs: string }>(SLUGS, {
  withLists: true,
  needsItem: true,
});

/** The query for a turn, whose connections come without their prompts and resource templates. */
export function connectionsQuery(
  env: Env,
  requester: ConnectionRequest,
  selection: ServerSelection,
): PreparedQuery<Connection[]> {
  return connectionsBySlugs(env, { ...requester, slugs: selection && JSON.stringify(selection) });
}

export async function resolveConnections(
  env: Env,
  requester: ConnectionRequest,
  selection: ServerSelection,
): Promise<Connection[]> {
  return runQuery(connectionsWithLists(env, { ...requester, slugs: selection && JSON.stringify(selection) }));
}

/** Reads one server, if the toolbox has it and it is enabled. */
export async function findEnabledConnection(
  env: Env,
  requester: ConnectionRequest,
  slug: string,
): Promise<Connection | undefined> {
  const [connection] = await runQuery(enabledConnections(env, { ...requester, slugs: JSON.stringify([slug]) }));
  return connection;
}

export async function requireConnection(env: Env, toolbox: ToolboxRef, slug: string): Promise<Connection> {
  const [connection] = await resolveConnections(env, toolbox, [slug]);
  if (connection) return connection;
  const team = teamOfHandle(toolbox.toolboxHandle);
  throw (
    (await findSuspension(env, toolbox, slug)) ??
    (team ? apiError("server_not_for_team", { slug, team }) : apiError("server_not_usable", { slug }))
  );
}

const selectIfStillUsable = queryTemplate((env) => {
  const { toolboxId, teamId, mayChange } = toolboxNamed(HANDLE, CALLER);
  const usable = usableServers(env, { callerId: CALLER, teamId });
  const isStillShared = sql`exists (select 1 from ${toolboxItems} item where item.toolbox_id = ${toolboxId}
    and item.server_id = ${usable.id} and item.credential = 'shared' and (item.enabled or ${mayChange}))`;
  return database(env)
    .select({ id: usable.id })
    .from(usable)
    .where(
      and(
        eq(usable.id, placeholder("serverId")),
        isNotNull(toolboxId),
        not(isDeactivated(CALLER)),
        not(isTokenRevoked(placeholder("tokenId"))),
        sql`(${placeholder("credential")} = 'own' or ${isStillShared})`,
      ),
    );
});

/**
 * Whether a connection's caller is still active, and may still use its toolbox, its server and a shared credential.
 * `tokenId` names the API token that they came with, which must not have been revoked.
 */
export function isStillUsable(
  env: Env,
  { callerId, toolboxHandle, serverId, credential }: Connection,
  tokenId: string | null,
): Promise<boolean> {
  return runQuery(
    selectIfStillUsable(env, { callerId, toolboxHandle, serverId, credential, tokenId }, (rows) => rows.length > 0),
  );
}

/**
 * Builds the query for the connections to the selected servers that the caller may use, ordered by slug.
 *
 * - `selection` is SQL that gives a JSON array of slugs, or NULL for the toolbox's enabled items.
 * - `handle` is SQL that gives the toolbox's handle. A toolbox that the caller may no longer use gives no connections.
 * - A server that is selected by slug has its item's settings, or the defaults if it has no item. With `needsItem` it
 *   must have an enabled one.
 * - In a team's toolbox only owners can select a disabled item, since it may hold the shared credential.
 */
export function connectionsBy<Values extends ConnectionOptions>(
  selection: SQL,
  {
    handle = HANDLE,
    withLists = false,
    needsItem = false,
  }: { handle?: SQLWrapper; withLists?: boolean; needsItem?: boolean } = {},
): (env: Env, values: Values) => PreparedQuery<Connection[]> {
  const select = queryTemplate((env) => {
    const { toolboxId, toolboxHandle, teamId, mayChange, isBySlug } = SELECTED;
    const usable = usableServers(env, { callerId: CALLER, teamId: toolboxNamed(handle, CALLER).teamId });
    const { id, slug, name, revision, url, protocol, pinnedProtocol, auth, instructions } = usable;
    const tools = sql`${usable.tools}`.mapWith(parseTools).as("tools");
    const ifWanted = <Column extends typeof usable.prompts | typeof usable.resourceTemplates>(column: Column) =>
      withLists ? column : sql<null>`null`.as(column.name);
    return database(env)
      .select({
        pinned: {
          capabilities: usable.capabilities,
          apps: usable.apps,
          prompts: ifWanted(usable.prompts),
          resourceTemplates: ifWanted(usable.resourceTemplates),
        },
        callerManages: sql`${isAllowed(storedPrincipal(CALLER), "server.manage", { ownerId: usable.ownerId })}`.as(
          "caller_manages",
        ),
        server: { id, slug, name, revision, url, protocol, pinnedProtocol, auth, instructions, tools },
        toolbox: {
          toolboxId: toolboxId.as("toolbox_id"),
          toolboxHandle: toolboxHandle.as("toolbox_handle"),
          teamId: teamId.as("team_id"),
          mayChange: mayChange.as("may_change"),
        },
        item: { approval: toolboxItems.approval, rules: toolboxItems.rules, credential: toolboxItems.credential },
        credential: { generation: credentials.generation, scope: credentials.scope, verdict: credentials.verdict },
      })
      .from(selectedSlugs(selection, handle))
      .crossJoin(usable)
      .leftJoin(toolboxItems, and(eq(toolboxItems.toolboxId, toolboxId), eq(toolboxItems.serverId, id)))
      .leftJoin(credentials, isCredentialOfItem({ callerId: CALLER, teamId }, id))
      .where(
        and(
          isNotNull(toolboxId),
          eq(slug, SELECTED.slug),
          needsItem ? eq(toolboxItems.enabled, true) : sql`(${isBySlug} or ${toolboxItems.enabled})`,
          sql`(${toolboxItems.enabled} is not false or ${mayChange})`,
        ),
      );
  });
  return (env, values) =>
    select(env, values, (rows) =>
      sortBySlug(
        rows.map(({ server, callerManages, toolbox, pinned, item, credential }) => {
          const policy = { approval: item?.approval ?? "writes", rules: item?.rules ?? {} };
          const ruleOf = (tool: Tool) => toolRuleFor(tool, { ...policy, clientApproves: values.clientApproves });
          const { id, ...described } = maskRevision({ ...server, tools: [] });
          const tools = maskCallableTools(server);
          const sharedBy = item?.credential === "shared" ? toolbox.teamId : null;
          return {
            ...described,
            ...pinned,
            ...(!pinned.capabilities && { prompts: null, resourceTemplates: null }),
            url: server.url,
            callerId: values.callerId,
            ...toolbox,
            byTeamToken: values.byTeamToken,
            credential: item?.credential ?? "own",
            holderId: sharedBy ?? values.callerId,
            serverId: id,
            callerManages: Boolean(callerManages),
            generation: credential?.scope === credentialScopeOf(server) ? credential.generation : null,
            verdict: credential?.verdict ?? null,
            tools: tools.filter((tool) => ruleOf(tool) !== "off"),
            asks: tools.filter((tool) => ruleOf(tool) === "ask").map((tool) => tool.name),
            clientApproves: values.clientApproves,
          };
        }),
      ),
    );
}

/** Builds the query for the selected servers that `connectionsBy` leaves out. */
export function unavailableServersBy<Values extends ConnectionOptions>(
  selection: SQL,
  { handle = HANDLE }: { handle?: SQLWrapper } = {},
): (env: Env, values: Values) => PreparedQuery<UnavailableServer[]> {
  const select = queryTemplate((env) => {
    const { slug, toolboxId, teamId, mayChange, isBySlug } = SELECTED;
    const viewer = { callerId: CALLER, teamId };
    const usable = usableServers(env, viewer);
    const fromItem = sql`from ${toolboxItems} item where item.toolbox_id = ${toolboxId} and item.slug = ${slug}`;
    // An item stands for the server that was added, and not for a later one with the same slug.
    const isSelected = and(
      eq(usable.slug, slug),
      sql`(${isBySlug} or ${usable.id} = (select item.server_id ${fromItem}))`,
    );
    const isWithheld = sql`not item.enabled and not ${mayChange}`;
    // The reason is given only for an item of the toolbox. Otherwise, naming a slug would reveal another user's draft.
    const reason = sql<Unavailability["reason"] | "hidden" | null>`(select
      iif(${isWithheld} or ${isHiddenFrom(viewer, sql`item.server_id`)}, 'hidden', ${unavailableReason(sql`item.server_id`)}) ${fromItem})`;
    return database(env)
      .select({ slug, reason: reason.as("reason"), isNamed: sql`${isBySlug}`.mapWith(Boolean).as("is_named") })
      .from(selectedSlugs(selection, handle))
      .where(
        or(
          notExists(database(env).select({ id: usable.id }).from(usable).where(isSelected)),
          sql`not ${mayChange} and exists (select 1 ${fromItem} and not item.enabled)`,
        ),
      );
  });
  return (env, values) =>
    select(env, values, (rows) =>
      sortBySlug(rows.filter(({ reason, isNamed }) => isNamed || reason !== "hidden")).map(({ slug, reason }) => ({
        slug,
        explanation: explain(reason && reason !== "hidden" ? REASON_BY_ABSENCE[reason] : "server_gone", { slug }),
      })),
    );
}

/**
 * A table with a row for each slug that `selection` stands for, and the columns of `SELECTED`. A slug may be repeated.
 * The toolbox is found once, here. The `limit` keeps SQLite from copying its long expressions into the outer query.
 */
function selectedSlugs(selection: SQL, handle: SQLWrapper): SQL {
  const { toolboxId, teamId, mayChange } = toolboxNamed(handle, CALLER);
  return sql`(select ${toolboxId} as id, ${handle} as handle, ${teamId} as team_id, ${mayChange} as may_change,
      (${selection}) as slugs limit 1) chosen
    cross join json_each(coalesce(chosen.slugs, (select json_group_array(item.slug) from ${toolboxItems} item
      where item.toolbox_id = chosen.id and item.enabled))) selected`;
}

/** Orders rows by slug and drops repeats. D1 would count each row as read once more for doing either. */
function sortBySlug<Row extends { slug: string }>(rows: Row[]): Row[] {
  return [...new Map(rows.map((row) => [row.slug, row])).values()].sort((a, b) => (a.slug < b.slug ? -1 : 1));
}
