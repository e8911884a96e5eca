import { and, eq, not, type SQL, sql } from "drizzle-orm";
import { commitForUser } from "../../accounts/users.ts";
import { type Actor, auditStatement, type Fact, IF_CHANGED, type NewEntry } from "../../audit/entries.ts";
import { keyFieldsOf, namesIn, takesClient } from "../../contract/credentials/keys.ts";
import { LIMITS } from "../../contract/limits.ts";
import type { Binding, CredentialMode, ItemChanges } from "../../contract/toolboxes/toolbox.ts";
import { type ApiError, apiError, invalidField } from "../../platform/errors.ts";
import { enforceRateLimit, isWithinRateLimit } from "../../platform/rate-limits.ts";
import {
  commitBatch,
  database,
  isForeignKeyViolation,
  retryQuery,
  type Statement,
} from "../../platform/storage/database.ts";
import { withinStorageQuota } from "../../quotas/room.ts";
import { serverExists, serverIdOfSlug } from "../../registry/visibility.ts";
import { requireConnection } from "../connections.ts";
import { assembleCredential } from "../credentials/assembly.ts";
import {
  type CredentialTarget,
  credentialEntry,
  eraseCredential,
  readStoredKey,
  storeCredentials,
} from "../credentials/credentials.ts";
import { eraseOrphanedCredentials } from "../credentials/erasure.ts";
import {
  createEmptyRowStatement,
  deleteEmptyRowsStatement,
  hasCredentialRow,
  isInToolboxOf,
  isRowOf,
  isSignInFor,
  recordStorer,
} from "../credentials/rows.ts";
import { type Credential, secretsToSend } from "../credentials/sealing.ts";
import { tryKey } from "../refresh/refresh.ts";
import { credentials, signIns, toolboxItems } from "../tables.ts";
import type { Connection, CredentialId } from "../types.ts";
import { listToolbox } from "./items.ts";
import { createDefaultToolboxStatement, isDefault, ownerIdOf, requireMayChange, type ToolboxRef } from "./toolboxes.ts";

/** The most tool rules in one item. It leaves room for the rules of tools that the server has since dropped. */
const MAX_RULES = 2 * LIMITS.toolsPerServer;

/** A server's place in a toolbox. A `Connection` is one. */
interface ItemRef extends ToolboxRef {
  serverId: string;
  slug: string;
}

/**
 * Puts a server into a toolbox with the default settings, unless it is there or the toolbox is full, and commits
 * `statements` in the same batch. It takes the place of a deleted server that had the same slug, whose credential is
 * then erased.
 */
export async function addItem(
  env: Env,
  actor: Actor,
  { toolboxId, toolboxHandle, callerId, serverId, slug }: ItemRef,
  statements: Statement[],
  { enabled = true, evenIfFull = sql`false` }: { enabled?: boolean; evenIfFull?: SQL } = {},
): Promise<void> {
  const db = database(env);
  const [, [replaced]] = await commitForUser(env, callerId, [
    createDefaultToolboxStatement(env, callerId),
    db
      .delete(toolboxItems)
      .where(and(isItemAt(toolboxId, slug), not(serverExists(toolboxItems.serverId))))
      .returning({ serverId: toolboxItems.serverId }),
    db
      .insert(toolboxItems)
      .select(
        sql`select ${toolboxId}, ${serverId}, ${slug}, ${Number(enabled)}, 'writes', '{}', 'own'
          where ${hasRoom(toolboxId)} or ${evenIfFull}`,
      )
      .onConflictDoNothing(),
    recordChangeStatement(env, actor, { toolboxHandle, slug }, { action: "toolbox.server_added" }),
    ...statements,
  ]).catch((error: unknown) => {
    throw isForeignKeyViolation(error) && !isDefault({ toolboxHandle })
      ? apiError("toolbox_not_found", { toolbox: toolboxHandle })
      : error;
  });
  if (replaced) await eraseOrphanedCredentials(env, isRowOf({ holderId: callerId, ...replaced }));
}

/**
 * Does what `addItem` does, and then stores and tries the key that an owner gave with their listing. The key is kept
 * even when the toolbox is full.
 */
export async function addItemWithKey(
  env: Env,
  actor: Actor,
  item: ItemRef & CredentialTarget,
  key: Credential,
  statements: Statement[] = [],
): Promise<void> {
  await addItem(env, actor, item, [...statements, createEmptyRowStatement(env, item)]);
  await storeCredentials(env, actor, { ...item, credential: "own" }, key);
  await tryKey(env, item, item.slug);
}

/**
 * Adds a server or changes its item. All of the input is checked before anything is stored. A member of a team may only
 * give their own credential, for an item that uses it.
 */
export async function putItem(
  env: Env,
  actor: Actor,
  toolbox: ToolboxRef,
  slug: string,
  changes: ItemChanges,
): Promise<Binding> {
  const { credentials: given, ...settings } = changes;
  const [found, [before]] = await Promise.all([requireConnection(env, toolbox, slug), listToolbox(env, toolbox, slug)]);
  const { credential = found.credential, ...others } = settings;
  const givesOnlyOwn =
    given && credential === "own" && before?.credential === "own" && Object.keys(others).length === 0;
  if (!givesOnlyOwn) requireMayChange(toolbox);
  const holderId = credential === "shared" ? toolbox.teamId : toolbox.callerId;
  if (holderId === null) throw invalidField("credential", "shared_needs_team_toolbox");
  const connection = { ...found, credential, holderId };
  const { url, auth } = connection;
  if (given && takesClient(auth)) await enforceRateLimit(env, "inspections", `keys:${toolbox.callerId}`);
  const stored = given && keyFieldsOf(auth).parameters.length > 0 ? await readStoredKey(env, connection) : undefined;
  const key = given && (await assembleCredential(env, { url, auth, credentials: given }, stored));
  if (Object.values({ ...before?.tools, ...settings.tools }).filter(Boolean).length > MAX_RULES) {
    throw invalidField("tools", "too_many_rules", { limit: MAX_RULES });
  }
  if (toolbox.mayChange) {
    const grows =
      !before ||
      Object.entries(settings.tools ?? {}).some(([tool, rule]) => rule && !Object.hasOwn(before.tools, tool));
    await withinStorageQuota(env, grows ? ownerIdOf(toolbox) : null, (checks) =>
      saveSettings(env, actor, connection, settings, checks),
    );
  } else {
    // A member may have no toolbox of their own yet, and a holder needs one.
    await commitForUser(env, toolbox.callerId, [createDefaultToolboxStatement(env, toolbox.callerId)]);
  }
  const item = await requireAddedItem(env, connection);
  if (settings.enabled && !item.enabled) await requireRoomToEnable(env, toolbox);
  if (!key || namesIn(secretsToSend(key)).length === 0) return item;
  await storeCredentials(env, actor, connection, key);
  await recordStorer(env, connection);
  // Trying a key contacts its server, so it has a rate limit. A key past the limit is stored, and stays untried.
  if (await isWithinRateLimit(env, "inspections", `keys:${toolbox.callerId}`)) await tryKey(env, toolbox, slug);
  return requireAddedItem(env, connection);
}

async function saveSettings(
  env: Env,
  actor: Actor,
  item: ItemRef,
  settings: Omit<ItemChanges, "credentials">,
  checks: Statement[],
): Promise<void> {
  const { enabled, approval, credential, tools = {} } = settings;
  // An item that `allowTool` put into a full toolbox must not become one enabled server too many.
  const mayEnable = sql`(${toolboxItems.enabled} or ${hasRoom(item.toolboxId, { enabledOnly: true })})`;
  const update = database(env)
    .update(toolboxItems)
    .set({ enabled, approval, credential, rules: sql`json_patch(${toolboxItems.rules}, ${JSON.stringify(tools)})` })
    .where(and(isItemOf(item), enabled ? mayEnable : undefined));
  const [onlyTool, ...otherTools] = Object.keys(tools);
  const detail = Object.keys(settings).join(", ");
  const fact = { action: "toolbox.rules_changed", detail, tool: otherTools.length === 0 ? onlyTool : null } as const;
  const statements = detail ? [update, recordChangeStatement(env, actor, item, fact)] : [];
  await retryQuery(() => addItem(env, actor, item, [...statements, ...checks]));
}

/**
 * Saves "Always allow" for a tool. A tool that is off stays off. A server outside the toolbox gets a disabled item to
 * hold the rule. A full toolbox takes that item only for a server whose key `addItemWithKey` has kept, and
 * otherwise this throws.
 */
export async function allowTool(env: Env, actor: Actor, connection: Connection, tool: string): Promise<void> {
  requireMayChange(connection);
  const isNotOff = sql`not exists (select 1 from json_each(${toolboxItems.rules}) where key = ${tool} and value = 'off')`;
  const update = database(env)
    .update(toolboxItems)
    .set({ rules: sql`json_patch(${toolboxItems.rules}, json_object(${tool}, 'allow'))` })
    .where(and(isItemOf(connection), isNotOff));
  const entry = recordChangeStatement(env, actor, connection, {
    action: "toolbox.rules_changed",
    detail: "tools",
    tool,
  });
  await retryQuery(() =>
    addItem(env, actor, connection, [update, entry], { enabled: false, evenIfFull: hasCredentialRow(connection) }),
  );
  if ((await retryQuery(() => database(env).$count(toolboxItems, isItemOf(connection)))) > 0) return;
  throw apiError("no_room_for_rule", { slug: connection.slug, limit: LIMITS.serversPerToolbox });
}

/** Erases the credential that an item uses, and ends its sign-ins under way. The item and its settings stay. */
export async function disconnect(env: Env, actor: Actor, toolbox: ToolboxRef, slug: string): Promise<void> {
  const { serverId, credential } = await requireItem(env, toolbox, slug);
  if (credential === "shared") requireMayChange(toolbox);
  const id = { serverId, holderId: credential === "shared" ? ownerIdOf(toolbox) : toolbox.callerId };
  await endCredential(env, id, credentialEntry(actor, "credential.erased", { ...toolbox, slug, credential }));
}

/** Erases a credential and ends its sign-ins under way. */
export async function endCredential(env: Env, id: CredentialId, entry: NewEntry): Promise<void> {
  // The sign-ins go first. One that stores its tokens after the erasure then finds itself gone, and erases them.
  await commitBatch(env, [deleteSignInsStatement(env, id)]);
  await eraseCredential(env, id, entry);
}

/**
 * Takes a server out of the toolbox. Unless another toolbox of the same owner has it, that owner's credential is erased
 * first. The members of a team keep their own.
 */
export async function removeItem(env: Env, actor: Actor, toolbox: ToolboxRef, slug: string): Promise<void> {
  requireMayChange(toolbox);
  const db = database(env);
  const id = { holderId: ownerIdOf(toolbox), serverId: (await requireItem(env, toolbox, slug)).serverId };
  const isItem = isItemOf({ ...toolbox, ...id });
  // One statement looks and deletes. Of two toolboxes that drop a server at once, the later one so erases the credential.
  const isElsewhere = isInToolboxOf(id.holderId, id.serverId, { except: toolbox.toolboxId });
  const entry = recordChangeStatement(env, actor, { ...toolbox, slug }, { action: "toolbox.server_removed" });
  const [{ meta }] = await db.batch([db.delete(toolboxItems).where(and(isItem, isElsewhere)), entry]);
  if (meta.changes > 0) return;
  const credential = toolbox.teamId ? "shared" : "own";
  for (;;) {
    await eraseCredential(env, id, credentialEntry(actor, "credential.erased", { ...toolbox, slug, credential }));
    const [, , , , savedMeanwhile] = await retryQuery(() =>
      db.batch([
        deleteSignInsStatement(env, id),
        deleteEmptyRowsStatement(env, isRowOf(id)),
        db.delete(toolboxItems).where(and(isItem, not(hasCredentialRow(id)))),
        entry,
        db.select({ serverId: credentials.serverId }).from(credentials).where(isRowOf(id)),
      ]),
    );
    if (savedMeanwhile.length === 0) return;
  }
}

/** Records what the batch's previous statement did to an item, if it did anything. */
function recordChangeStatement(
  env: Env,
  actor: Actor,
  { toolboxHandle, slug }: Pick<ItemRef, "toolboxHandle" | "slug">,
  fact: Fact,
): Statement {
  return auditStatement(env, actor, { ...fact, toolbox: toolboxHandle, server: slug }, { where: IF_CHANGED });
}

function isItemAt(toolboxId: string, slug: string): SQL | undefined {
  return and(eq(toolboxItems.toolboxId, toolboxId), eq(toolboxItems.slug, slug));
}

function isItemOf({ toolboxId, serverId }: Pick<ItemRef, "toolboxId" | "serverId">): SQL | undefined {
  return and(eq(toolboxItems.toolboxId, toolboxId), eq(toolboxItems.serverId, serverId));
}

function hasRoom(toolboxId: string, { enabledOnly = false } = {}): SQL {
  return sql`(select count(*) from ${toolboxItems} counted
    where counted.toolbox_id = ${toolboxId} and counted.enabled >= ${Number(enabledOnly)}) < ${LIMITS.serversPerToolbox}`;
}

async function requireAddedItem(env: Env, added: ItemRef): Promise<Binding> {
  const [item] = await listToolbox(env, added, added.slug);
  if (item) return item;
  throw toolboxFullError();
}

async function requireRoomToEnable(env: Env, toolbox: ToolboxRef): Promise<void> {
  const enabled = (await listToolbox(env, toolbox)).filter((item) => item.enabled);
  if (enabled.length >= LIMITS.serversPerToolbox) throw toolboxFullError();
}

function toolboxFullError(): ApiError {
  return apiError("toolbox_full", { limit: LIMITS.serversPerToolbox });
}

/** Finds an item by its slug, or else a server whose key the toolbox's owner holds in no toolbox. */
async function requireItem(
  env: Env,
  toolbox: ToolboxRef,
  slug: string,
): Promise<{ serverId: string; credential: CredentialMode }> {
  const holderId = ownerIdOf(toolbox);
  const db = database(env);
  const [[item], [held]] = await retryQuery(() =>
    db.batch([
      db
        .select({ serverId: toolboxItems.serverId, credential: toolboxItems.credential })
        .from(toolboxItems)
        .where(isItemAt(toolbox.toolboxId, slug)),
      db
        .select({ serverId: credentials.serverId })
        .from(credentials)
        .where(
          and(
            eq(credentials.holderId, holderId),
            eq(credentials.serverId, serverIdOfSlug(slug)),
            not(isInToolboxOf(holderId, credentials.serverId)),
          ),
        ),
    ]),
  );
  if (item) return item;
  if (held) return { ...held, credential: toolbox.teamId ? "shared" : "own" };
  throw apiError("not_in_toolbox", { slug });
}

function deleteSignInsStatement(env: Env, { holderId, serverId }: CredentialId): Statement {
  return database(env)
    .delete(signIns)
    .where(and(isSignInFor(holderId), eq(signIns.serverId, serverId)));
}
