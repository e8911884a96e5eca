import { evictDurableObject, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { replaceBindings } from "../../../test/support/faults.ts";
import { storeUser } from "../../../test/support/stored-users.ts";
import { createDialogue, findDialogue } from "../database/dialogues.ts";
import { readTurnRecords } from "../database/records.ts";
import { deleteDialogues } from "./deletion.ts";
import { readRecordPage } from "./live-reads.ts";

const PAGE = { limit: 50 };
const withObject = (object) => ({ ...env, DIALOGUE: { getByName: () => object } });

/** Makes a dialogue with one finished turn, whose records cannot reach D1 until `allowWrites` is called. */
async function openUndrainedDialogue() {
  await storeUser("ann");
  const key = { userId: "ann", dialogueId: (await createDialogue(env, "ann", { servers: [] })).id };
  async function batch(statements) {
    if (statements.every(({ statement }) => statement.startsWith("select"))) return env.DB.batch(statements);
    throw new Error("D1 takes no writes");
  }
  const allowWrites = replaceBindings({ DB: { prepare: (sql) => env.DB.prepare(sql), batch } });
  const object = env.DIALOGUE.getByName(key.dialogueId);
  await object.start(key, { id: "turn", text: "Hello" });
  const { records } = await object.summary("turn");
  expect((await object.undrained({ after: 0, ...PAGE })).records).toHaveLength(2);
  return { key, object, records, allowWrites };
}

test.each(["before", "after"])("records that drain just %s the outbox is read are each read once", async (when) => {
  const { key, object, records, allowWrites } = await openUndrainedDialogue();
  async function undrained(range) {
    const earlier = await object.undrained(range);
    allowWrites();
    await runDurableObjectAlarm(object);
    const later = await object.undrained(range);
    expect(later.records).toEqual([]);
    return when === "before" ? later : earlier;
  }
  expect((await readRecordPage(withObject({ undrained }), key, PAGE)).items).toEqual(records);
});

test("a dialogue whose object cannot be emptied keeps its row, so that it can be deleted again", async () => {
  const { key } = await openUndrainedDialogue();
  const broken = withObject({ empty: () => Promise.reject(new Error("The object is down")) });
  await expect(deleteDialogues(broken, key.userId, [key.dialogueId])).rejects.toThrow("The object is down");
  expect(await findDialogue(env, key)).toMatchObject({ id: key.dialogueId });
});

test("a dialogue whose row outlives its emptied object still has every record", async () => {
  const { key, object, records, allowWrites } = await openUndrainedDialogue();
  allowWrites();
  await object.empty();
  expect((await readRecordPage(env, key, PAGE)).items).toEqual(records);
});

test("after a rollback, a turn that a newer version stored ends with an error, and its records reach D1", async () => {
  const { key, object, records, allowWrites } = await openUndrainedDialogue();
  await runInDurableObject(object, (_instance, { storage }) => {
    const turn = { id: "turn", number: 1, draftId: "draft" };
    storage.kv.put("checkpoint", JSON.stringify({ version: 99, key, turn, log: { nextSerial: 99, closing: null } }));
  });
  await evictDurableObject(object);
  expect(await object.summary("turn")).toMatchObject({ last: { type: "error", code: "recovery_failed" }, records });
  allowWrites();
  await runDurableObjectAlarm(object);
  expect(await readTurnRecords(env, key, "turn")).toMatchObject(records);
});
