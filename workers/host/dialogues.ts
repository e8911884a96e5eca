import { and, desc, eq, inArray, or, sql } from "drizzle-orm";
import { z } from "zod";
import { commonModel, modelChoicesQuery } from "../accounts/model-choices.ts";
import { connectionsBy, goneServersBy } from "../bindings/connections.ts";
import type { Page } from "../contract/common.ts";
import type { Dialogue, DialogueFields, DialogueQuery, DialogueStatus } from "../contract/dialogues.ts";
import { LIMITS } from "../contract/limits.ts";
import { database, retrying, type Statement } from "../platform/database.ts";
import { ApiError, invalidField } from "../platform/errors.ts";
import { readCursor, toPage } from "../platform/pages.ts";
import { listOf, type Query, read, readTogether, slot, template } from "../platform/queries.ts";
import { fold } from "../platform/text.ts";
import { type DialogueKey, isDialogue, KEY_SLOTS } from "./key.ts";
import { mentions } from "./records.ts";
import { dialogues } from "./tables.ts";

const { id, title, model, servers, status, createdAt, updatedAt } = dialogues;
const columns = { id, title, model, servers, status, createdAt, updatedAt };

const selectDialogue = template((env) => database(env).select(columns).from(dialogues).where(isDialogue(KEY_SLOTS)));

// As a subquery, so that a dialogue's connections need not wait for its row.
const ownServers = sql`select ${servers} from ${dialogues} where ${isDialogue(KEY_SLOTS)}`;
export const dialogueConnectionsQuery = connectionsBy<DialogueKey>(ownServers);
export const goneServersQuery = goneServersBy<DialogueKey>(ownServers);
const goneAmongQuery = goneServersBy<{ userId: string; slugs: string }>(sql`${slot("slugs")}`);

export async function createDialogue(env: Env, userId: string, fields: DialogueFields): Promise<Dialogue> {
  const chosen = await checkChoices(env, userId, fields);
  const now = new Date().toISOString();
  const dialogue: Dialogue = {
    id: crypto.randomUUID(),
    title: fields.title ?? null,
    model: chosen,
    servers: fields.servers ?? null,
    status: "idle",
    createdAt: now,
    updatedAt: now,
  };
  const row = { ...dialogue, userId, foldedTitle: fields.title && fold(fields.title) };
  await retrying(() => database(env).insert(dialogues).values(row).onConflictDoNothing());
  return dialogue;
}

export function dialogueQuery(env: Env, key: DialogueKey): Query<Dialogue> {
  return selectDialogue(env, key, found);
}

export async function findDialogue(env: Env, key: DialogueKey): Promise<Dialogue> {
  return read(dialogueQuery(env, key));
}

/** Most recently used first. `q` looks in titles and in what was said. */
export async function listDialogues(env: Env, userId: string, query: DialogueQuery): Promise<Page<Dialogue>> {
  const before = readCursor(query, z.tuple([z.string(), z.string()]));
  const sought = fold(query.q?.trim() ?? "");
  const where = and(
    eq(dialogues.userId, userId),
    before && sql`(${updatedAt}, ${id}) < (${before[0]}, ${before[1]})`,
    sought ? or(sql`instr(${dialogues.foldedTitle}, ${sought})`, mentions(env, sought)) : undefined,
  );
  const rows = await retrying(() =>
    database(env)
      .select(columns)
      .from(dialogues)
      .where(where)
      .orderBy(desc(updatedAt), desc(id))
      .limit(query.limit + 1),
  );
  return toPage(rows, query, (row) => [row.updatedAt, row.id]);
}

/** All of a user's dialogues, oldest first. Unlike their last use, this order cannot change during the walk. */
export async function* everyDialogue(env: Env, userId: string): AsyncGenerator<Dialogue> {
  let last: Dialogue | undefined;
  do {
    const where = and(
      eq(dialogues.userId, userId),
      last && sql`(${createdAt}, ${id}) > (${last.createdAt}, ${last.id})`,
    );
    const page = await retrying(() =>
      database(env).select(columns).from(dialogues).where(where).orderBy(createdAt, id).limit(LIMITS.pageItems),
    );
    yield* page;
    last = page[LIMITS.pageItems - 1];
  } while (last);
}

/** A change of model or servers takes effect with the next turn. */
export async function editDialogue(env: Env, key: DialogueKey, fields: DialogueFields): Promise<Dialogue> {
  const current = await findDialogue(env, key);
  if (Object.keys(fields).length === 0) return current;
  const added = fields.servers?.filter((slug) => !current.servers?.includes(slug));
  await checkChoices(env, key.userId, { model: fields.model, servers: added });
  const changes = { ...fields, foldedTitle: fields.title && fold(fields.title) };
  return found(
    await retrying(() => database(env).update(dialogues).set(changes).where(isDialogue(key)).returning(columns)),
  );
}

/** Notes a turn's activity, and names a dialogue that has no title. It returns no row when the dialogue is gone. */
export function touchStatement(env: Env, key: DialogueKey, activity: { status: DialogueStatus; title: string | null }) {
  return database(env)
    .update(dialogues)
    .set({
      status: activity.status,
      updatedAt: new Date().toISOString(),
      title: sql`coalesce(${title}, ${activity.title})`,
      foldedTitle: sql`coalesce(${dialogues.foldedTitle}, ${activity.title && fold(activity.title)})`,
    })
    .where(isDialogue(key))
    .returning({ id });
}

/** Any page of them: there is no cursor, since the caller deletes each page before it asks for the next. */
export async function someDialogueIds(env: Env, userId: string): Promise<string[]> {
  const rows = await retrying(() =>
    database(env).select({ id }).from(dialogues).where(eq(dialogues.userId, userId)).limit(LIMITS.pageItems),
  );
  return rows.map((row) => row.id);
}

export function deleteDialoguesStatement(env: Env, userId: string, ids: string[]): Statement {
  return database(env)
    .delete(dialogues)
    .where(and(eq(dialogues.userId, userId), inArray(id, listOf(ids))));
}

export function noSuchDialogue(): ApiError {
  return new ApiError("not_found", "There is no such dialogue.");
}

function found([dialogue]: Dialogue[]): Dialogue {
  if (dialogue) return dialogue;
  throw noSuchDialogue();
}

/** Refuses a model or a server that the user cannot use, and returns the model's id, or the default's. */
async function checkChoices(env: Env, userId: string, { model, servers }: DialogueFields): Promise<string> {
  const common = commonModel(env, model);
  if (common && !servers?.length) return common;
  const [choices, [gone]] = await readTogether(env, [
    modelChoicesQuery(env, userId),
    goneAmongQuery(env, { userId, slugs: JSON.stringify(servers ?? []) }),
  ]);
  const ids = choices.map((choice) => choice.id);
  const chosen = model ?? ids[0] ?? "";
  if (!ids.includes(chosen)) throw invalidField("model", `"${model}" is not among your models: ${ids.join(", ")}`);
  if (gone) throw new ApiError("not_found", `servers: There is no server "${gone.slug}".`);
  return chosen;
}
