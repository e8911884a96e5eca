import { and, eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { UserPrincipal } from "../../access/principal.ts";
import { isOwnedBy } from "../../access/sql.ts";
import { permittedToolbox } from "../../access/token-limits.ts";
import { commitForUser } from "../../accounts/users.ts";
import { LIMITS } from "../../contract/limits.ts";
import { DEFAULT_TOOLBOX, gatewayPath } from "../../contract/toolbox-handles.ts";
import type { GatewayApproval, NewToolbox, Toolbox, ToolboxChanges, ToolboxMode } from "../../contract/toolboxes.ts";
import { apiError } from "../../platform/errors.ts";
import { settingsOf } from "../../platform/settings.ts";
import { database, isUniqueViolation, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { placeholder, queryTemplate, runQuery } from "../../platform/storage/queries.ts";
import { toolboxes } from "../tables.ts";

/** A toolbox, and who is using it. The caller decides which revision of each server it gives. A `Connection` is one. */
export interface ToolboxRef {
  toolboxId: string;
  /** How the caller names the toolbox in the API and in the gateway's URLs. */
  toolboxHandle: string;
  callerId: string;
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
  return { toolboxId: userId, toolboxHandle: DEFAULT_TOOLBOX, callerId: userId };
}

/**
 * The id of the toolbox that a caller names by a handle, or NULL if they may use none by that name. Every lookup of a
 * toolbox goes through this, and so does every read of connections.
 */
export function toolboxIdOf(handle: SQLWrapper, callerId: SQLWrapper): SQL<string | null> {
  const isNamed = and(isOwnedBy(toolboxes.ownerId, callerId), eq(toolboxes.slug, sql`wanted.handle`));
  return sql`(select iif(wanted.handle = ${sql.raw(`'${DEFAULT_TOOLBOX}'`)}, ${callerId},
    (select id from ${toolboxes} where ${isNamed})) from (select ${handle} as handle) wanted)`;
}

const selectToolbox = queryTemplate((env) =>
  database(env)
    .select()
    .from(toolboxes)
    .where(eq(toolboxes.id, toolboxIdOf(placeholder("handle"), placeholder("callerId")))),
);

/** Finds the toolbox that a user names by a handle. */
export async function findToolbox(env: Env, callerId: string, handle: string): Promise<ResolvedToolbox | undefined> {
  const row = await runQuery(selectToolbox(env, { handle, callerId }, ([found]) => found));
  if (row) return toResolved(row, callerId);
  return handle === DEFAULT_TOOLBOX ? unstoredDefaultOf(callerId) : undefined;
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
export function resolveToolbox(env: Env, principal: UserPrincipal, handle?: string): Promise<ResolvedToolbox> {
  return requireToolbox(env, principal.user.id, permittedToolbox(principal, handle));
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

/** Lists the toolboxes that a user may use: the default one, and then the others by handle. */
export async function listToolboxes(env: Env, userId: string): Promise<ResolvedToolbox[]> {
  const rows = await retryQuery(() =>
    database(env).select().from(toolboxes).where(isOwnedBy(toolboxes.ownerId, userId)).orderBy(toolboxes.slug),
  );
  const stored = rows.map((row) => toResolved(row, userId));
  return [stored.find(isDefault) ?? unstoredDefaultOf(userId), ...stored.filter((toolbox) => !isDefault(toolbox))];
}

export function isDefault({ toolboxHandle }: Pick<ToolboxRef, "toolboxHandle">): boolean {
  return toolboxHandle === DEFAULT_TOOLBOX;
}

export async function createToolbox(env: Env, userId: string, input: NewToolbox): Promise<ResolvedToolbox> {
  const { slug, name = null, mode, gatewayApproval } = { ...DEFAULT_SETTINGS, ...input };
  const db = database(env);
  // One statement counts and inserts, so that concurrent requests cannot exceed the limit together.
  const insert = db
    .insert(toolboxes)
    .select(
      sql`select ${crypto.randomUUID()}, ${userId}, ${slug}, ${name}, ${mode}, ${gatewayApproval}
        where ${db.$count(toolboxes, isOwnedBy(toolboxes.ownerId, userId))} < ${LIMITS.toolboxesPerOwner}`,
    )
    .returning();
  const [, [row]] = await commitForUser(env, userId, [createDefaultToolboxStatement(env, userId), insert]).catch(
    (error: unknown) => {
      throw isUniqueViolation(error) ? apiError("toolbox_exists", { slug }) : error;
    },
  );
  if (row) return toResolved(row, userId);
  throw apiError("too_many_toolboxes", { limit: LIMITS.toolboxesPerOwner });
}

export async function changeToolbox(
  env: Env,
  toolbox: ResolvedToolbox,
  changes: ToolboxChanges,
): Promise<ResolvedToolbox> {
  if (Object.keys(changes).length === 0) return toolbox;
  const { toolboxId, toolboxHandle, callerId } = toolbox;
  const [, [row]] = await commitForUser(env, callerId, [
    createDefaultToolboxStatement(env, callerId),
    database(env).update(toolboxes).set(changes).where(eq(toolboxes.id, toolboxId)).returning(),
  ]);
  if (row) return toResolved(row, callerId);
  throw apiError("toolbox_not_found", { toolbox: toolboxHandle });
}

/** Creates the row of a user's default toolbox, if it has none. The toolbox reads as empty without one. */
export function createDefaultToolboxStatement(env: Env, userId: string): Statement {
  return database(env)
    .insert(toolboxes)
    .values({ id: defaultToolboxOf(userId).toolboxId, ownerId: userId, slug: DEFAULT_TOOLBOX })
    .onConflictDoNothing();
}

export function toApiToolbox(env: Env, { toolboxHandle, name, mode, gatewayApproval }: ResolvedToolbox): Toolbox {
  const url = settingsOf(env).PUBLIC_URL + gatewayPath(toolboxHandle);
  return { id: toolboxHandle, name, team: null, mode, gatewayApproval, url };
}

function toResolved(row: typeof toolboxes.$inferSelect, callerId: string): ResolvedToolbox {
  const { id, slug, name, mode, gatewayApproval } = row;
  return { toolboxId: id, toolboxHandle: slug, callerId, name: name ?? slug, mode, gatewayApproval };
}

function unstoredDefaultOf(userId: string): ResolvedToolbox {
  return { ...defaultToolboxOf(userId), name: DEFAULT_TOOLBOX, ...DEFAULT_SETTINGS };
}
