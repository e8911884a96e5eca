import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, expect, test } from "vitest";
import { storeUser } from "../../../test/support/stored-users.ts";
import { createDialogue } from "../database/dialogues.ts";
import { expireDialogues } from "./deletion.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const keeping30 = { ...env, DIALOGUE_DAYS: "30" };
const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
const column = async (sql: string) => (await env.DB.prepare(sql).raw()).flat();

beforeEach(() => env.DB.exec("delete from dialogues"));

/** Makes a dialogue with one turn and its image, and returns its id and a way to list what its object holds. */
async function addUsedDialogue(days: number) {
  await storeUser("ann");
  const key = { userId: "ann", dialogueId: (await createDialogue(env, "ann", { servers: [] })).id };
  const object = env.DIALOGUE.getByName(key.dialogueId);
  await object.start(key, { id: "turn", text: "Hello", images: [{ mimeType: "image/png", data: PNG }] });
  await object.summary("turn");
  await runInDurableObject(object, (instance) => instance.alarm());
  await env.DB.prepare("update dialogues set updated_at = ? where id = ?").bind(daysAgo(days), key.dialogueId).run();
  const keys = () => runInDurableObject(object, async (_, { storage }) => [...(await storage.list()).keys()]);
  return { id: key.dialogueId, keys };
}

/** Adds the rows of dialogues that are past their time, with the given SQL for each one's user. */
function addOldRows(count: number, userId: string) {
  return env.DB.prepare(
    `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${count})
      insert into dialogues (id, user_id, model, status, created_at, updated_at)
      select 'd' || i, ${userId}, 'offline', 'idle', '', '2020-01-01T00:00:00.' || (1000 + i) from n`,
  ).run();
}

const withEmpty = (empty) => ({ ...keeping30, DIALOGUE: { getByName: (id) => ({ empty: async () => empty(id) }) } });

test("a dialogue past DIALOGUE_DAYS goes with its records, files and shares, and none goes without the setting", async () => {
  const [old, recent] = [await addUsedDialogue(31), await addUsedDialogue(29)];
  await env.DB.exec(
    "insert into shares (id, user_id, dialogue_id, access, copied_from, created_at) select id, user_id, id, 'public', 0, '' from dialogues",
  );
  await expireDialogues(env);
  expect(await column("select count(distinct dialogue_id) from records")).toEqual([2]);
  await expireDialogues(keeping30);
  expect(await column("select id from dialogues")).toEqual([recent.id]);
  expect(await column("select distinct dialogue_id from records")).toEqual([recent.id]);
  expect(await column("select dialogue_id from shares")).toEqual([recent.id]);
  expect([await old.keys(), (await recent.keys()).join()]).toEqual([[], expect.stringContaining("file")]);
});

test.each([
  [1050, "'ann'", 50],
  [60, "'user' || i", 10],
])("of %i dialogues of %s, one run leaves the newest %i to the next", async (count, userId, left) => {
  await addOldRows(count, userId);
  const quick = withEmpty(() => {});
  await expireDialogues(quick);
  expect(await column("select count(*), min(id) from dialogues")).toEqual([left, `d${count - left + 1}`]);
  await expireDialogues(quick);
  expect(await column("select id from dialogues")).toEqual([]);
});

test("a dialogue that cannot be deleted does not hold up other people's", async () => {
  await addOldRows(3, "'user' || i");
  await expireDialogues(withEmpty((id) => id === "d1" && Promise.reject(new Error("The object is down"))));
  expect(await column("select id from dialogues")).toEqual(["d1"]);
});
