import { and, eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { callerIdOf, type TeamTokenPrincipal, type UserPrincipal } from "../../access/principal.ts";
import { isAllowed, isOwnedBy, isOwnedByAny } from "../../access/sql.ts";
import { permittedToolbox } from "../../access/token-limits.ts";
import { storedCaller, storedPrincipal } from "../../accounts/principals.ts";
import { assertOwnerExistsStatement, selfAndTeamsOf, teamIdOfSlug, teamSlugOf } from "../../accounts/teams/owners.ts";
import { findTeam } from "../../accounts/teams/teams.ts";
import { commitForUser } from "../../accounts/users.ts";
import { type Actor, auditStatement, IF_CHANGED } from "../../audit/entries.ts";
import { LIMITS } from "../../contract/limits.ts";
import { DEFAULT_TOOLBOX, gatewayPath, teamOfHandle } from "../../contract/toolboxes/toolbox-handles.ts";
import type {
  GatewayApproval,
  NewToolbox,
  Toolbox,
  ToolboxChanges,
  ToolboxMode,
} from "../../contract/toolboxes/toolboxes.ts";
import { apiError } from "../../platform/errors.ts";
import { settingsOf } from "../../platform/settings.ts";
import {
  database,
  isForeignKeyViolation,
  isUniqueViolation,
  retryQuery,
  type Statement,
} from "../../platform/storage/database.ts";
import { type PreparedQuery, placeholder, queryTemplate, runQuery } from "../../platform/storage/queries.ts";
import { requireStorageRoom } from "../../quotas/room.ts";
import { toolboxes } from "../tables.ts";

/** A toolbox, and who is using it. A `Connection` is one. */
export interface ToolboxRef {
  toolboxId: string;
  /** How the caller names the toolbox in the API and in the gateway's URLs. */
  toolboxHandle: string;
  /** The id of a user, or of a team's token. */
  callerId: string;
  /** Set when the caller is a team's token. */
  byTeamToken?: boolean;
  /** The team that owns the toolbox, or null if the caller does. */
  teamId: string | null;
  /** Whether the caller is allowed `toolbox.change`. */
  mayChange: boolean;
}

/** A toolbox that its caller may use, with its settings. It is plain JSON. */
export interface ResolvedToolbox extends ToolboxRef {
  name: string;
  mode: ToolboxMode;
  gatewayApproval: GatewayApproval;
}

const DEFAULT_SETTINGS = { mode: "list", gatewayApproval: "client" } as const;

/** A user's default toolbox, used by that user. It has the user's own id. */
export function defaultToolboxOf(userId: string): ToolboxRef {
  return { toolboxId: userId, toolboxHandle: DEFAULT_TOOLBOX, callerId: userId, teamId: null, mayChange: true };
}

// An expression about a handle names its inputs by these, so that each is bound and read only once.
const [HANDLE, CALLER] = [sql`wanted.handle`, sql`wanted.caller_id`];
const DOT = sql`instr(${HANDLE}, '.')`;
const TEAM_ID = teamIdOfSlug(sql`substr(${HANDLE}, 1, ${DOT} - 1)`);

/**
 * The fields of a `ToolboxRef` as SQL, for the toolbox that a caller names by a handle. `toolboxId` is NULL if they may
 * use none by that name. Every lookup of a toolbox goes through this, and so does every read of connections.
 */
export function toolboxNamed(handle: SQLWrapper, callerId: SQLWrapper) {
  const evaluate = <Value>(expression: SQL) =>
    sql<Value>`(select ${expression} from (select ${handle} as handle, ${callerId} as caller_id) wanted)`;
  const isNamed = and(
    isOwnedBy(toolboxes.ownerId, sql`iif(${DOT}, ${TEAM_ID}, ${CALLER})`),
    eq(toolboxes.slug, sql`substr(${HANDLE}, ${DOT} + 1)`),
    isAllowed(storedCaller(CALLER), "toolbox.use", toolboxes),
  );
  const isDefaultHandle = sql`${HANDLE} = ${sql.raw(`'${DEFAULT_TOOLBOX}'`)}`;
  const mayChangeTeams = isAllowed(storedPrincipal(CALLER), "toolbox.change", { ownerId: TEAM_ID });
  return {
    toolboxId: evaluate<string | null>(
      sql`iif(${isDefaultHandle}, ${CALLER}, (select id from ${toolboxes} where ${isNamed}))`,
    ),
    teamId: evaluate<string | null>(sql`iif(${DOT}, ${TEAM_ID}, null)`),
    mayChange: evaluate(sql`iif(${DOT}, ${mayChangeTeams} is true, 1)`).mapWith(Boolean),
  };
}

function selectStored(env: Env, callerId: SQLWrapper | string) {
  const mayChange = sql`${isAllowed(storedPrincipal(callerId), "toolbox.change", toolboxes)} is true`.mapWith(Boolean);
  return database(env)
    .select({
      row: toolboxes,
      team: teamSlugOf(toolboxes.ownerId).as("team_slug"),
      mayChange: mayChange.as("may_change"),
    })
    .from(toolboxes);
}

type StoredToolbox = Awaited<ReturnType<typeof selectStored>>[number];

/** Builds the query for the toolbox that a caller names by a handle. A default toolbox may have no row. */
export function toolboxBy<Values extends object>(
  handle: SQLWrapper,
  callerId: SQLWrapper,
): (env: Env, values: Values) => PreparedQuery<StoredToolbox | undefined> {
  const select = queryTemplate((env) =>
    selectStored(env, callerId).where(eq(toolboxes.id, toolboxNamed(handle, callerId).toolboxId)),
  );
  return (env, values) => select(env, values, ([found]) => found);
}

const toolboxByHandle = toolboxBy<{ handle: string; callerId: string }>(placeholder("handle"), placeholder("callerId"));

/** Finds the toolbox that a user names by a handle. */
export async function findToolbox(env: Env, callerId: string, handle: string): Promise<ResolvedToolbox | undefined> {
  return storedOrDefault(await runQuery(toolboxByHandle(env, { handle, callerId })), callerId, handle);
}

export async function requireToolbox(env: Env, callerId: string, handle: string): Promise<ResolvedToolbox> {
  const toolbox = await findToolbox(env, callerId, handle);
  if (toolbox) return toolbox;
  throw apiError("toolbox_not_found", { toolbox: handle });
}

/**
 * Resolves `{toolbox}` for a principal, within the limits of their token. Without a handle it gives the token's only
 * toolbox, or else the default one. It throws 403 or 404.
 */
export async function resolveToolbox(
  env: Env,
  principal: UserPrincipal | TeamTokenPrincipal,
  named?: string,
): Promise<ResolvedToolbox> {
  const values = { handle: permittedToolbox(principal, named), callerId: callerIdOf(principal) };
  return resolveStoredToolbox(await runQuery(toolboxByHandle(env, values)), principal, named);
}

/** Does what `resolveToolbox` does, for a toolbox that was read together with its principal. */
export function resolveStoredToolbox(
  stored: StoredToolbox | undefined,
  principal: UserPrincipal | TeamTokenPrincipal,
  named: string | undefined,
): ResolvedToolbox {
  const handle = permittedToolbox(principal, named);
  const toolbox = storedOrDefault(stored, callerIdOf(principal), handle);
  if (toolbox) return { ...toolbox, byTeamToken: !principal.user };
  throw apiError("toolbox_not_found", { toolbox: handle });
}

export function requireMayChange({ mayChange }: Pick<ToolboxRef, "mayChange">): void {
  if (!mayChange) throw apiError("toolbox_owner_required");
}

/** The id of the user or the team that owns a toolbox. */
export function ownerIdOf({ teamId, callerId }: ToolboxRef): string {
  return teamId ?? callerId;
}

/** The condition that a toolbox has not been deleted. */
export function toolboxExists(toolboxId: string): SQL {
  return sql`exists (select 1 from ${toolboxes} where ${eq(toolboxes.id, toolboxId)})`;
}

export interface ToolboxRouteInput {
  env: Env;
  principal: UserPrincipal;
  params: { toolbox?: string };
}

/** Returns the toolbox of a route under `/toolboxes/{toolbox}`. One under `/toolbox` needs no read. */
export async function toolboxOfRoute({ env, principal, params }: ToolboxRouteInput): Promise<ToolboxRef> {
  return params.toolbox ? resolveToolbox(env, principal, params.toolbox) : defaultToolboxOf(principal.user.id);
}

/** Lists the toolboxes that a user may use: the default one, their others by slug, and then their teams'. */
export async function listToolboxes(env: Env, userId: string): Promise<ResolvedToolbox[]> {
  const rows = await retryQuery(() =>
    selectStored(env, userId)
      .where(isOwnedByAny(toolboxes.ownerId, selfAndTeamsOf(userId)))
      .orderBy(sql`team_slug`, toolboxes.slug),
  );
  const stored = rows.map((row) => toResolved(row, userId));
  return [stored.find(isDefault) ?? unstoredDefaultOf(userId), ...stored.filter((toolbox) => !isDefault(toolbox))];
}

export function isDefault({ toolboxHandle }: Pick<ToolboxRef, "toolboxHandle">): boolean {
  return toolboxHandle === DEFAULT_TOOLBOX;
}

export async function createToolbox(env: Env, maker: UserPrincipal, input: NewToolbox): Promise<ResolvedToolbox> {
  const { slug, team = null, name = null, mode, gatewayApproval } = { ...DEFAULT_SETTINGS, ...input };
  const userId = maker.user.id;
  const ownerId = team ? (await findTeam(env, maker, "team.create", team)).id : userId;
  await requireStorageRoom(env, ownerId);
  const db = database(env);
  // One statement counts and inserts, so that concurrent requests cannot exceed the limit together.
  const insert = db
    .insert(toolboxes)
    .select(
      sql`select ${crypto.randomUUID()}, ${ownerId}, ${slug}, ${name}, ${mode}, ${gatewayApproval}
        where ${db.$count(toolboxes, isOwnedBy(toolboxes.ownerId, ownerId))} < ${LIMITS.toolboxesPerOwner}`,
    )
    .returning();
  const [, , [row]] = await commitForUser(env, userId, [
    assertOwnerExistsStatement(env, ownerId),
    createDefaultToolboxStatement(env, userId),
    insert,
    auditStatement(
      env,
      maker,
      { action: "toolbox.created", toolbox: team ? `${team}.${slug}` : slug },
      { where: IF_CHANGED },
    ),
  ]).catch((error: unknown) => {
    if (team && isForeignKeyViolation(error)) throw apiError("team_not_found", { team });
    throw isUniqueViolation(error) ? apiError("toolbox_exists", { slug }) : error;
  });
  if (row) return toResolved({ row, team, mayChange: true }, userId);
  throw apiError("too_many_toolboxes", { limit: LIMITS.toolboxesPerOwner });
}

export async function changeToolbox(
  env: Env,
  actor: Actor,
  toolbox: ResolvedToolbox,
  changes: ToolboxChanges,
): Promise<ResolvedToolbox> {
  requireMayChange(toolbox);
  if (Object.keys(changes).length === 0) return toolbox;
  const { toolboxId, toolboxHandle, callerId } = toolbox;
  const [, [row]] = await commitForUser(env, callerId, [
    createDefaultToolboxStatement(env, callerId),
    database(env).update(toolboxes).set(changes).where(eq(toolboxes.id, toolboxId)).returning(),
    auditStatement(
      env,
      actor,
      { action: "toolbox.changed", toolbox: toolboxHandle, detail: Object.keys(changes).join(", ") },
      { where: IF_CHANGED },
    ),
  ]);
  if (row) return toResolved({ row, team: teamOfHandle(toolboxHandle), mayChange: true }, callerId);
  throw apiError("toolbox_not_found", { toolbox: toolboxHandle });
}

/** Creates the row of a user's default toolbox, if it has none. The toolbox reads as empty without one. */
export function createDefaultToolboxStatement(env: Env, userId: string): Statement {
  return database(env)
    .insert(toolboxes)
    .values({ id: defaultToolboxOf(userId).toolboxId, ownerId: userId, slug: DEFAULT_TOOLBOX })
    .onConflictDoNothing();
}

export function toApiToolbox(env: Env, toolbox: ResolvedToolbox): Toolbox {
  const { toolboxHandle, name, mayChange, mode, gatewayApproval } = toolbox;
  const url = settingsOf(env).PUBLIC_URL + gatewayPath(toolboxHandle);
  return { id: toolboxHandle, name, team: teamOfHandle(toolboxHandle), mayChange, mode, gatewayApproval, url };
}

function toResolved({ row, team, mayChange }: StoredToolbox, callerId: string): ResolvedToolbox {
  const { id, ownerId, slug, name, mode, gatewayApproval } = row;
  return {
    toolboxId: id,
    toolboxHandle: team ? `${team}.${slug}` : slug,
    callerId,
    teamId: team && ownerId,
    mayChange,
    name: name ?? slug,
    mode,
    gatewayApproval,
  };
}

function storedOrDefault(
  stored: StoredToolbox | undefined,
  callerId: string,
  handle: string,
): ResolvedToolbox | undefined {
  if (stored) return toResolved(stored, callerId);
  return handle === DEFAULT_TOOLBOX ? unstoredDefaultOf(callerId) : undefined;
}

function unstoredDefaultOf(userId: string): ResolvedToolbox {
  return { ...defaultToolboxOf(userId), name: DEFAULT_TOOLBOX, ...DEFAULT_SETTINGS };
}
