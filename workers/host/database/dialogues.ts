import { and, desc, eq, inArray, lt, notInArray, or, sql } from "drizzle-orm";
import { z } from "zod";
import { isOwnedBy } from "../../access/sql.ts";
import { modelChoicesQuery, modelIdFromSettings } from "../../accounts/model-keys/model-choices.ts";
import { existingUserId } from "../../accounts/users.ts";
import { connectionsBy, unavailableServersBy } from "../../bindings/connections.ts";
import { findSuspension } from "../../bindings/toolbox/items.ts";
import { defaultToolboxOf, requireToolbox, type ToolboxRef, toolboxNamed } from "../../bindings/toolbox/toolboxes.ts";
import type { Dialogue, DialogueFields, DialogueQuery, DialogueStatus } from "../../contract/chat/dialogues.ts";
import type { Page } from "../../contract/common.ts";
import { LIMITS } from "../../contract/limits.ts";
import { DEFAULT_TOOLBOX } from "../../contract/toolboxes/toolbox-handles.ts";
import { byteLength } from "../../platform/bytes.ts";
import { type ApiError, apiError, invalidField } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { database, isNotNullViolation, retryQuery, type Statement } from "../../platform/storage/database.ts";
import {
  type PreparedQuery,
  placeholder,
  queryTemplate,
  rawPlaceholder,
  runQueries,
  runQuery,
  sqlList,
  writeTemplate,
} from "../../platform/storage/queries.ts";
import { foldText } from "../../platform/text.ts";
import { storageRefusalQuery, withinStorageQuota } from "../../quotas/room.ts";
import { dialogues } from "../tables.ts";
import { type DialogueKey, KEY_PLACEHOLDERS, matchesDialogue } from "./dialogue-key.ts";
import { hasMessageContaining } from "./records.ts";

const { id, title, model, servers, toolbox, instructions, comparisonId, status, createdAt, updatedAt } = dialogues;
const columns = { id, title, model, servers, toolbox, instructions, comparisonId, status, createdAt, updatedAt };

const selectDialogue = queryTemplate((env) =>
  database(env).select(columns).from(dialogues).where(matchesDialogue(KEY_PLACEHOLDERS)),
);

// The dialogue's servers and toolbox are subqueries, so that its connections can be read in the same round trip as its row.
const dialogueServers = sql`select ${servers} from ${dialogues} where ${matchesDialogue(KEY_PLACEHOLDERS)}`;
const dialogueToolbox = sql`(select ${toolbox} from ${dialogues} where ${matchesDialogue(KEY_PLACEHOLDERS)})`;
const givenSlugs = rawPlaceholder("slugs");

type DialogueCaller = DialogueKey & Pick<ToolboxRef, "callerId">;

export const dialogueConnectionsQuery = connectionsBy<DialogueCaller>(dialogueServers, { handle: dialogueToolbox });
/** Reads the connections to other servers than the dialogue's own, under its toolbox's rules. `slugs` is a JSON array. */
export const dialogueConnectionsAmongQuery = connectionsBy<DialogueCaller & { slugs: string }>(givenSlugs, {
  handle: dialogueToolbox,
});
/** Like `dialogueConnectionsAmongQuery`, with each server's prompts and resource templates. */
export const dialogueSourcesQuery = connectionsBy<DialogueCaller & { slugs: string }>(givenSlugs, {
  handle: dialogueToolbox,
  withLists: true,
});
export const unavailableDialogueServersQuery = unavailableServersBy<DialogueCaller>(dialogueServers, {
  handle: dialogueToolbox,
});
const unavailableAmongQuery = unavailableServersBy<ToolboxRef & { slugs: string }>(givenSlugs);

const selectWithToolbox = queryTemplate((env) => {
  const { toolboxId, teamId, mayChange } = toolboxNamed(dialogueToolbox, KEY_PLACEHOLDERS.userId);
  return database(env)
    .select({
      dialogue: columns,
      toolboxId: toolboxId.as("toolbox_id"),
      teamId: teamId.as("team_id"),
      mayChange: mayChange.as("may_change"),
    })
    .from(dialogues)
    .where(matchesDialogue(KEY_PLACEHOLDERS));
});

/** Reads a dialogue and its toolbox, and throws if its user may no longer use that. */
export function dialogueWithToolboxQuery(
  env: Env,
  key: DialogueKey,
): PreparedQuery<{ dialogue: Dialogue; toolbox: ToolboxRef }> {
  return selectWithToolbox(env, key, ([row]) => {
    if (!row) throw noSuchDialogue();
    const { dialogue, toolboxId, ...rights } = row;
    if (toolboxId === null) throw apiError("dialogue_toolbox_gone", { toolbox: dialogue.toolbox });
    return { dialogue, toolbox: { ...rights, toolboxId, toolboxHandle: dialogue.toolbox, callerId: key.userId } };
  });
}

/** Describes a dialogue that is about to be stored. Nothing of it has been checked. */
export function describeNewDialogue(
  dialogueId: string,
  fields: DialogueFields & { model: string; comparisonId?: string },
): Dialogue {
  const now = new Date().toISOString();
  return {
    id: dialogueId,
    title: fields.title ?? null,
    model: fields.model,
    servers: fields.servers ?? null,
    toolbox: fields.toolbox ?? DEFAULT_TOOLBOX,
    instructions: fields.instructions ?? null,
    comparisonId: fields.comparisonId ?? null,
    status: "idle",
    createdAt: now,
    updatedAt: now,
  };
}

const insertDialogue = writeTemplate((env) =>
  database(env)
    .insert(dialogues)
    .values({
      id: placeholder("id"),
      userId: existingUserId(placeholder("userId")),
      title: placeholder("title"),
      foldedTitle: placeholder("foldedTitle"),
      model: placeholder("model"),
      servers: rawPlaceholder("servers"),
      toolbox: placeholder("toolbox"),
      instructions: placeholder("instructions"),
      comparisonId: placeholder("comparisonId"),
      status: placeholder("status"),
      createdAt: placeholder("createdAt"),
      updatedAt: placeholder("updatedAt"),
    })
    .onConflictDoNothing(),
);

/** Stores a dialogue, unless one has its id. Pass a failure through `explainInsertFailure`. */
export function insertDialogueQuery(env: Env, userId: string, dialogue: Dialogue): PreparedQuery<void> {
  const values = {
    ...dialogue,
    userId,
    foldedTitle: dialogue.title && foldText(dialogue.title),
    servers: dialogue.servers && JSON.stringify(dialogue.servers),
  };
  return insertDialogue(env, values);
}

export function explainInsertFailure(error: unknown): unknown {
  return isNotNullViolation(error, "dialogues.user_id") ? apiError("account_deleted") : error;
}

export async function createDialogue(env: Env, userId: string, fields: DialogueFields): Promise<Dialogue> {
  const chosen = await checkChoices(env, userId, fields);
  const dialogue = describeNewDialogue(crypto.randomUUID(), { ...fields, model: chosen });
  const queries = [storageRefusalQuery(env, userId), insertDialogueQuery(env, userId, dialogue)] as const;
  const [overQuota] = await runQueries(env, [...queries]).catch((error: unknown) => {
    throw explainInsertFailure(error);
  });
  if (!overQuota) return dialogue;
  await deleteNewDialogue(env, userId, dialogue);
  throw overQuota;
}

/** Undoes `insertDialogueQuery`. A dialogue that had the id before is left alone. */
export async function deleteNewDialogue(env: Env, userId: string, dialogue: Dialogue): Promise<void> {
  const isNew = and(matchesDialogue({ userId, dialogueId: dialogue.id }), eq(createdAt, dialogue.createdAt));
  await retryQuery(() => database(env).delete(dialogues).where(isNew));
}

export function dialogueQuery(env: Env, key: DialogueKey): PreparedQuery<Dialogue> {
  return selectDialogue(env, key, requireDialogue);
}

export async function findDialogue(env: Env, key: DialogueKey): Promise<Dialogue> {
  return runQuery(dialogueQuery(env, key));
}

/** Reads those of these dialogues that exist and are the user's, in the given order. */
export async function findDialogues(env: Env, userId: string, ids: string[]): Promise<Dialogue[]> {
  const where = and(isOwnedBy(dialogues.userId, userId), inArray(id, ids));
  const rows = await retryQuery(() => database(env).select(columns).from(dialogues).where(where));
  return rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
}

/** Lists a user's dialogues, most recently used first. `q` searches titles and the text of messages. */
export async function listDialogues(env: Env, userId: string, query: DialogueQuery): Promise<Page<Dialogue>> {
  const before = readCursor(query, z.tuple([z.string(), z.string()]));
  const searchText = foldText(query.q?.trim() ?? "");
  const where = and(
    isOwnedBy(dialogues.userId, userId),
    before && sql`(${updatedAt}, ${id}) < (${before[0]}, ${before[1]})`,
    searchText
      ? or(sql`instr(${dialogues.foldedTitle}, ${searchText})`, hasMessageContaining(env, searchText))
      : undefined,
  );
  const rows = await retryQuery(() =>
    database(env)
      .select(columns)
      .from(dialogues)
      .where(where)
      .orderBy(desc(updatedAt), desc(id))
      .limit(query.limit + 1),
  );
  return toPage(rows, query, (row) => [row.updatedAt, row.id]);
}

/** Yields all of a user's dialogues, oldest first. Unlike the order of last use, this order cannot change meanwhile. */
export async function* iterateDialogues(env: Env, userId: string): AsyncGenerator<Dialogue> {
  let last: Dialogue | undefined;
  do {
    const where = and(
      isOwnedBy(dialogues.userId, userId),
      last && sql`(${createdAt}, ${id}) > (${last.createdAt}, ${last.id})`,
    );
    const page = await retryQuery(() =>
      database(env).select(columns).from(dialogues).where(where).orderBy(createdAt, id).limit(LIMITS.pageItems),
    );
    yield* page;
    last = page[LIMITS.pageItems - 1];
  } while (last);
}

/** A change of model, servers, toolbox or instructions takes effect with the next turn. */
export async function editDialogue(env: Env, key: DialogueKey, fields: DialogueFields): Promise<Dialogue> {
  const current = await findDialogue(env, key);
  if (Object.keys(fields).length === 0) return current;
  const added = fields.servers?.filter((slug) => !current.servers?.includes(slug));
  await checkChoices(env, key.userId, {
    model: fields.model,
    servers: added,
    toolbox: fields.toolbox ?? (added?.length ? current.toolbox : undefined),
  });
  const changes = { ...fields, foldedTitle: fields.title && foldText(fields.title) };
  const db = database(env);
  const update = db.update(dialogues).set(changes).where(matchesDialogue(key)).returning(columns);
  const isLonger = byteLength(fields.instructions ?? "") > byteLength(current.instructions ?? "");
  const [changed] = await withinStorageQuota(env, isLonger ? key.userId : null, (checks) =>
    retryQuery(() => db.batch([update, ...checks])),
  );
  return requireDialogue(changed);
}

const touchDialogue = queryTemplate((env) =>
  database(env)
    .update(dialogues)
    .set({
      status: rawPlaceholder("status"),
      updatedAt: rawPlaceholder("now"),
      title: sql`coalesce(${title}, ${placeholder("title")})`,
      foldedTitle: sql`coalesce(${dialogues.foldedTitle}, ${placeholder("foldedTitle")})`,
    })
    .where(matchesDialogue(KEY_PLACEHOLDERS))
    .returning({ id }),
);

/**
 * Updates a dialogue's status and time of last use, and sets its title if it has none. The query gives false if the
 * dialogue has been deleted.
 */
export function touchDialogueQuery(
  env: Env,
  key: DialogueKey,
  activity: { status: DialogueStatus; title: string | null },
): PreparedQuery<boolean> {
  const foldedTitle = activity.title && foldText(activity.title);
  const values = { ...key, ...activity, foldedTitle, now: new Date().toISOString() };
  return touchDialogue(env, values, (rows) => rows.length > 0);
}

/** Rewrites a dialogue's row as it is. A running backup reads an object again only if its row has been written. */
export async function markObjectChanged(env: Env, dialogueId: string): Promise<void> {
  await retryQuery(() =>
    database(env).update(dialogues).set({ status: sql`status` }).where(eq(dialogues.id, dialogueId)),
  );
}

/** Sets the status without counting that as activity. */
export const setDialogueStatusQuery = writeTemplate<DialogueKey & { status: DialogueStatus }>((env) =>
  database(env)
    .update(dialogues)
    .set({ status: rawPlaceholder("status") })
    .where(matchesDialogue(KEY_PLACEHOLDERS)),
);

/**
 * Lists one page of a user's dialogue ids, in no order. There is no cursor, since the caller deletes each page before
 * it asks for the next.
 */
export async function listSomeDialogueIds(env: Env, userId: string): Promise<string[]> {
  const rows = await retryQuery(() =>
    database(env).select({ id }).from(dialogues).where(isOwnedBy(dialogues.userId, userId)).limit(LIMITS.pageItems),
  );
  return rows.map((row) => row.id);
}

/** Finds whose dialogue has gone unused the longest, and lists a page of theirs that were last used before `cutoff`. */
export async function listUnusedDialogues(
  env: Env,
  cutoff: Date,
  except: string[],
): Promise<{ userId: string; ids: string[] } | undefined> {
  const db = database(env);
  const isUnused = and(lt(updatedAt, cutoff.toISOString()), notInArray(id, sqlList(except)));
  const [oldest] = await retryQuery(() =>
    db.select({ userId: dialogues.userId }).from(dialogues).where(isUnused).orderBy(updatedAt).limit(1),
  );
  if (!oldest) return undefined;
  const where = and(isOwnedBy(dialogues.userId, oldest.userId), isUnused);
  const rows = await retryQuery(() =>
    db.select({ id }).from(dialogues).where(where).orderBy(updatedAt).limit(LIMITS.pageItems),
  );
  return { ...oldest, ids: rows.map((row) => row.id) };
}

export function deleteDialoguesStatement(env: Env, userId: string, ids: string[]): Statement {
  return database(env)
    .delete(dialogues)
    .where(and(isOwnedBy(dialogues.userId, userId), inArray(id, sqlList(ids))));
}

export function noSuchDialogue(): ApiError {
  return apiError("dialogue_not_found");
}

function requireDialogue([dialogue]: Dialogue[]): Dialogue {
  if (dialogue) return dialogue;
  throw noSuchDialogue();
}

/** Refuses a model, a server or a toolbox that the user cannot use, and returns the model's id, or the default's. */
export async function checkChoices(
  env: Env,
  userId: string,
  fields: Pick<DialogueFields, "model" | "servers" | "toolbox">,
): Promise<string> {
  const { model, servers, toolbox: handle = DEFAULT_TOOLBOX } = fields;
  const toolbox = handle === DEFAULT_TOOLBOX ? defaultToolboxOf(userId) : await requireToolbox(env, userId, handle);
  const configured = modelIdFromSettings(env, model);
  if (configured && !servers?.length) return configured;
  const [choices, [unavailable]] = await runQueries(env, [
    modelChoicesQuery(env, userId),
    unavailableAmongQuery(env, { ...toolbox, slugs: JSON.stringify(servers ?? []) }),
  ]);
  const ids = choices.map((choice) => choice.id);
  const chosen = model ?? ids[0] ?? "";
  if (!ids.includes(chosen)) throw invalidField("model", "model_not_yours", { model: chosen, models: ids.join(", ") });
  if (!unavailable) return chosen;
  const { slug } = unavailable;
  throw (await findSuspension(env, toolbox, slug)) ?? apiError("dialogue_server_not_found", { slug });
}
