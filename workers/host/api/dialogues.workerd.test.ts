import { evictDurableObject, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test, vi } from "vitest";
import { replaceBindings } from "../../../test/support/faults.ts";
import { storeUser } from "../../../test/support/stored-users.ts";
import { openJsonStore } from "../../platform/storage/json-store.ts";
import { runQueries } from "../../platform/storage/queries.ts";
import { createDialogue, findDialogue } from "../database/dialogues.ts";
import { drainQueries, readTurnRecords } from "../database/records.ts";
import { listShares } from "../database/shares.ts";
import { appendRecord } from "../store/transcript.ts";
import { deleteDialogues } from "./deletion.ts";
import { readRecordPage, withLiveStatuses } from "./live-reads.ts";
import { createShare } from "./shares.ts";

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

test("a dialogue whose object fails is listed with its stored status, beside the others", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const getByName = (id) => ({ status: async () => (id === "broken" ? Promise.reject(new Error("Down")) : "idle") });
  const stored = ["broken", "sound"].map((id) => ({ id, status: "running" }));
  expect(await withLiveStatuses({ ...env, DIALOGUE: { getByName } }, stored)).toEqual([
    { id: "broken", status: "running" },
    { id: "sound", status: "idle" },
  ]);
  expect(logged).toHaveBeenCalledOnce();
  logged.mockRestore();
});

test.each([0, 4, 7])("pages of large records end early and miss none, with %i of 7 in D1", async (inD1) => {
  await storeUser("ann");
  const key = { userId: "ann", dialogueId: (await createDialogue(env, "ann", { servers: [] })).id };
  const content = [{ type: "reasoning", text: "x".repeat(1_500_000) }];
  const UNSET = { model: null, usage: null, replay: null };
  const records = [..."1234567"].map((id) => {
    return { id, position: Number(id), turnId: "turn", role: "assistant", content, createdAt: "2026", ...UNSET };
  });
  for (const record of records.slice(0, inD1)) {
    await runQueries(env, drainQueries(env, key, { records: [record], removedTurns: [] }));
  }
  await runInDurableObject(env.DIALOGUE.getByName(key.dialogueId), (_instance, { storage }) => {
    const store = openJsonStore(storage.kv);
    store.put("marks", { drained: inD1, removedTurns: [] });
    for (const record of records.slice(inD1)) appendRecord(store, record);
  });
  const pages = [];
  for (let cursor: string | undefined; cursor !== null; ) {
    const page = await readRecordPage(env, key, { ...PAGE, cursor });
    pages.push(page.items.map(({ id }) => id).join(""));
    cursor = page.nextCursor;
  }
  expect(pages.join("")).toBe("1234567");
  expect(Math.max(...pages.map((page) => page.length))).toBeLessThanOrEqual(4);
});

test.each([false, true])(
  "an edit that removes a file before a share has copied it refuses the share (drained: %s)",
  async (drains) => {
    const owner = await storeUser("ann");
    const key = { userId: "ann", dialogueId: (await createDialogue(env, "ann", { servers: [] })).id };
    const object = env.DIALOGUE.getByName(key.dialogueId);
    const attachments = [{ name: "a.txt", mimeType: "text/plain", data: btoa("A") }];
    await object.start(key, { id: "first", text: "Hello", attachments });
    await object.summary("first");
    const editing = withObject({
      drain: () => object.drain(),
      undrained: (range) => object.undrained(range),
      removeFilesOfShare: (id) => object.removeFilesOfShare(id),
      async copyFilesForShare(id, fileIds) {
        await object.start(key, { id: "second", replaces: "first", attachments: [] });
        if (drains) await object.drain();
        return object.copyFilesForShare(id, fileIds);
      },
    });
    await expect(createShare(editing, owner, key.dialogueId, { access: "public" })).rejects.toThrow(
      "changed meanwhile",
    );
    expect((await listShares(env, "ann", PAGE)).items).toEqual([]);
    await object.summary("second");
  },
);
