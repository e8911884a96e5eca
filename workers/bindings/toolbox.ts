import { and, eq, ne, not, sql } from "drizzle-orm";
import { LIMITS } from "../contract/limits.ts";
import type { Binding, BindingChanges } from "../contract/toolbox.ts";
import { commitBatch, database, retryQuery, type Statement } from "../platform/database.ts";
import { ApiError, invalidField } from "../platform/errors.ts";
import { servers } from "../registry/tables.ts";
import { requireConnection, resolveConnections } from "./connections.ts";
import { matchHeaders } from "./credential-scope.ts";
import type { CredentialId } from "./credential-sealing.ts";
import { eraseCredential, storeCredentials } from "./credentials.ts";
import { eraseUserOrphanedCredentials } from "./erasure.ts";
import { listToolbox } from "./items.ts";
import { refreshConnections } from "./refresh.ts";
import { bindings, inToolbox, isBindingOf, signIns } from "./tables.ts";
import type { ToolboxRef } from "./toolboxes.ts";

/** The most tool rules in one binding. It leaves room for the rules of tools that the server has since dropped. */
const MAX_RULES = 2 * LIMITS.toolsPerServer;

/**
 * Puts a server into a user's toolbox with the default settings, unless it is there or the toolbox is full.
 * It takes the place of a deleted server that had the same slug.
 */
export function bindStatements(
  env: Env,
  userId: string,
  server: { id: string; slug: string },
  { enabled = true } = {},
): Statement[] {
  const db = database(env);
  const mine = eq(bindings.userId, userId);
  return [
    db.delete(bindings).where(and(mine, eq(bindings.slug, server.slug), ne(bindings.serverId, server.id))),
    db
      .insert(bindings)
      .select(
        sql`select ${userId}, ${server.id}, ${server.slug}, ${Number(enabled)}, 0, 'writes', '{}', null, null, null
          where (select count(*) from ${bindings} where ${and(mine, inToolbox)}) < ${LIMITS.serversPerToolbox}`,
      )
      .onConflictDoUpdate({
        target: [bindings.userId, bindings.slug],
        set: { shelved: false, enabled },
        setWhere: not(inToolbox),
      }),
  ];
}

/**
 * Binds a server for an owner who gives a key with its listing. When the toolbox is full, the binding is made outside
 * it (`shelved`), because a credential cannot be stored without one.
 */
export function bindForCredentialStatements(
  env: Env,
  userId: string,
  server: { id: string; slug: string },
): Statement[] {
  const { id: serverId, slug } = server;
  return [
    ...bindStatements(env, userId, server),
    database(env)
      .insert(bindings)
      .values({ userId, serverId, slug, enabled: false, shelved: true, approval: "writes", rules: {} })
      .onConflictDoNothing(),
  ];
}

/** Takes a server out of one toolbox. When its owner deletes it, other users keep an item that says so. */
export function unbindStatements(env: Env, userId: string, serverId: string): Statement[] {
  return [
    database(env)
      .delete(bindings)
      .where(isBindingOf({ holderId: userId, serverId })),
    deleteSignInsStatement(env, { holderId: userId, serverId }),
  ];
}

export function deleteToolboxStatements(env: Env, userId: string): Statement[] {
  const db = database(env);
  return [db.delete(bindings).where(eq(bindings.userId, userId)), db.delete(signIns).where(eq(signIns.userId, userId))];
}

/** A user's settings for the export of their account. Credentials are never part of it. */
export async function exportToolbox(env: Env, userId: string) {
  return database(env)
    .select({ server: bindings.slug, enabled: bindings.enabled, approval: bindings.approval, tools: bindings.rules })
    .from(bindings)
    .where(and(eq(bindings.userId, userId), inToolbox))
    .orderBy(bindings.slug);
}

/** Adds a server or changes its binding. All of the input is checked before anything is stored. */
export async function putBinding(
  env: Env,
  toolbox: ToolboxRef,
  slug: string,
  changes: BindingChanges,
): Promise<Binding> {
  const { enabled, approval, tools = {}, credentials } = changes;
  const [connection, [before]] = await Promise.all([
    requireConnection(env, toolbox, slug),
    listToolbox(env, toolbox, slug),
    eraseUserOrphanedCredentials(env, toolbox.callerId),
  ]);
  if (credentials) matchHeaders(connection.auth, credentials);
  if (Object.values({ ...before?.tools, ...tools }).filter(Boolean).length > MAX_RULES) {
    throw invalidField("tools", `A binding holds at most ${MAX_RULES} rules`);
  }
  const rules = sql`json_patch(${bindings.rules}, ${JSON.stringify(tools)})`;
  await retryQuery(() =>
    commitBatch(env, [
      ...bindStatements(env, toolbox.toolboxId, { id: connection.serverId, slug }),
      database(env)
        .update(bindings)
        .set({ enabled, approval, rules })
        .where(and(isBindingOf(connection), inToolbox)),
    ]),
  );
  const binding = await requireToolboxItem(env, toolbox, slug);
  if (!credentials) return binding;
  await storeCredentials(env, connection, credentials);
  // If the server was registered before its owner had a key, its tools have not been listed yet.
  if (!connection.protocol) await refreshConnections(env, await resolveConnections(env, toolbox, [slug]));
  return requireToolboxItem(env, toolbox, slug);
}

async function requireToolboxItem(env: Env, toolbox: ToolboxRef, slug: string): Promise<Binding> {
  const [binding] = await listToolbox(env, toolbox, slug);
  if (binding) return binding;
  throw new ApiError("conflict", `A toolbox holds at most ${LIMITS.serversPerToolbox} servers.`, {
    hint: "Remove one first.",
  });
}

/**
 * Saves the user's "Always allow" for a tool. A server outside the toolbox gets a disabled binding to hold the rule. A
 * tool that is off stays off.
 */
export async function allowTool(env: Env, userId: string, serverId: string, tool: string): Promise<void> {
  const db = database(env);
  const server = await retryQuery(() =>
    db.select({ id: servers.id, slug: servers.slug }).from(servers).where(eq(servers.id, serverId)).get(),
  );
  if (!server) return;
  await eraseUserOrphanedCredentials(env, userId);
  const isNotOff = sql`not exists (select 1 from json_each(${bindings.rules}) where key = ${tool} and value = 'off')`;
  await retryQuery(() =>
    commitBatch(env, [
      ...bindStatements(env, userId, server, { enabled: false }),
      db
        .update(bindings)
        .set({ rules: sql`json_patch(${bindings.rules}, json_object(${tool}, 'allow'))` })
        .where(and(isBindingOf({ holderId: userId, serverId }), isNotOff)),
    ]),
  );
}

/** Erases the user's credential and ends their sign-ins under way. The binding and its settings stay. */
export async function disconnect(env: Env, toolbox: ToolboxRef, slug: string): Promise<void> {
  const binding = await requireBindingKey(env, toolbox, slug);
  await Promise.all([eraseCredential(env, binding), commitBatch(env, [deleteSignInsStatement(env, binding)])]);
}

export async function removeBinding(env: Env, toolbox: ToolboxRef, slug: string): Promise<void> {
  const binding = await requireBindingKey(env, toolbox, slug);
  await eraseCredential(env, binding);
  await retryQuery(() => commitBatch(env, unbindStatements(env, toolbox.toolboxId, binding.serverId)));
}

async function requireBindingKey(env: Env, toolbox: ToolboxRef, slug: string): Promise<CredentialId> {
  const binding = await retryQuery(() =>
    database(env)
      .select({ serverId: bindings.serverId })
      .from(bindings)
      .where(and(eq(bindings.userId, toolbox.toolboxId), eq(bindings.slug, slug)))
      .get(),
  );
  if (!binding) throw new ApiError("not_found", `${slug} is not in your toolbox.`);
  return { holderId: toolbox.callerId, serverId: binding.serverId };
}

function deleteSignInsStatement(env: Env, { holderId, serverId }: CredentialId): Statement {
  return database(env)
    .delete(signIns)
    .where(and(eq(signIns.userId, holderId), eq(signIns.serverId, serverId)));
}
