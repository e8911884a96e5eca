import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { replaceBindings } from "../../test/support/faults.ts";
import { storeUser } from "../../test/support/stored-users.ts";
import { inBrowser } from "../audit/entries.ts";
import { AuditOutbox } from "../audit/outbox.ts";
import { putItem } from "../bindings/toolbox/changes.ts";
import { defaultToolboxOf } from "../bindings/toolbox/toolboxes.ts";
import { addCase, replaceCase } from "../evals/cases.ts";
import { expireDialogues } from "../host/api/deletion.ts";
import { iterateDialoguesWithRecords } from "../host/api/live-reads.ts";
import { createShare, revokeShare } from "../host/api/shares.ts";
import { createDialogue, editDialogue } from "../host/database/dialogues.ts";
import { createParts } from "../host/object/parts.ts";
import { startTurn } from "../host/object/start-turn.ts";
import { storageRefusalQuery } from "../quotas/room.ts";
import { findOwnServerWithLatest } from "../registry/listings/listings.ts";
import { WEATHER_KEY } from "../samples/listings.ts";
import "../samples/weather.ts";
import "../mcp/wire/client.ts";
import { deleteAccount } from "./accounts.ts";
import { measureObjects, readQuotaUse } from "./quotas.ts";
import { changeServer, deleteServer, registerServer, submitServer } from "./servers.ts";
import { transferServer } from "./teams.ts";

const KB = 1024;
const DAY_MS = 86_400_000;
const WEATHER = {
  url: `${env.PUBLIC_URL}/samples/weather/mcp`,
  credentials: { [WEATHER_KEY.header]: WEATHER_KEY.value },
};
const attachment = (kilobytes: number) => ({
  name: "a.txt",
  mimeType: "text/plain",
  data: "eHh4".repeat(kilobytes * 256),
});

const select = async (sql: string, ...values) =>
  (
    await env.DB.prepare(sql)
      .bind(...values)
      .all()
  ).results;
const totalOf = async (ownerId: string) =>
  (await select("select bytes from storage_totals where owner_id = ?", ownerId))[0]?.bytes ?? 0;

async function addDialogue(userId: string, turn = {}) {
  const key = { userId, dialogueId: (await createDialogue(env, userId, { servers: [] })).id };
  const object = env.DIALOGUE.getByName(key.dialogueId);
  async function say(id: string, fields = {}) {
    await object.start(key, { id, text: "Hello", ...fields });
    await object.summary(id);
  }
  await say("first", turn);
  await object.drain();
  return { key, object, say };
}

/** Runs an object's alarm as it would come once its traces have expired. The clock stays there until the test ends. */
function expire(object) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 8 * DAY_MS, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  return runInDurableObject(object, (instance) => instance.alarm());
}

/** Checks the triggers' running sums against a fresh count, which is the one that the migration makes. */
async function expectSumsToHold() {
  const { queries } = inject("migrations").find(({ name }) => name.includes("storage_quotas"));
  const counts = queries.flatMap((query) => /^(?:--.*\n)*INSERT INTO storage_items .*\n([^;]+)/.exec(query)?.[1] ?? []);
  expect(counts).toHaveLength(5);
  const counted = (await Promise.all(counts.map((query) => env.DB.prepare(query).raw()))).flat();
  const kept = await env.DB.prepare("select kind, id, owner_id, row_bytes from storage_items").raw();
  expect(kept.sort()).toEqual(counted.map(([kind, id, owner, , bytes]) => [kind, id, owner, bytes]).sort());
  expect(await select("select * from storage_totals order by 1")).toEqual(
    await select(`select owner_id, sum(row_bytes + ifnull(object_bytes, 0)) as bytes from storage_items
      where owner_id is not null group by 1 order by 1`),
  );
}

test("every kind of write moves the sums, and an account leaves none behind", async () => {
  const [ann, bob] = [await storeUser("ann"), await storeUser("bob")];
  async function expectChange(atLeast: number, write) {
    const before = await totalOf("ann");
    const result = await write();
    expect(((await totalOf("ann")) - before) / atLeast, String(write)).toBeGreaterThanOrEqual(1);
    await expectSumsToHold();
    return result;
  }
  const tested = () => findOwnServerWithLatest(env, "weather", ann);
  const caseOf = (length: number) => ({ prompt: "가".repeat(length), expected: { type: "any" } });
  const rules = (rule) => ({ tools: { ["x".repeat(1000)]: rule } });

  const { key, object, say } = await expectChange(500 * KB, () =>
    addDialogue("ann", { attachments: [attachment(500)] }),
  );
  await expectChange(30_000, () => editDialogue(env, key, { instructions: "가".repeat(10_000) }));
  const share = await expectChange(500 * KB, () => createShare(env, ann, key.dialogueId, { access: "public" }));
  await expectChange(-490 * KB, () => revokeShare(env, ann, share.id));
  await expectChange(-400 * KB, () => say("edit", { replaces: "first", attachments: [] }).then(() => object.drain()));
  await expectChange(5000, () => registerServer(env, ann, WEATHER));
  await expectChange(1500, () => changeServer(env, "weather", ann, { description: "It tells the weather in a city." }));
  const { id } = await expectChange(300, async () => addCase(env, await tested(), caseOf(100)));
  await expectChange(2700, async () => replaceCase(env, await tested(), id, caseOf(1000)));
  await expectChange(1000, () => putItem(env, ann, defaultToolboxOf("ann"), "weather", rules("off")));
  await expectChange(-1000, () => putItem(env, ann, defaultToolboxOf("ann"), "weather", rules(null)));
  await expectChange(600, () => submitServer(env, "weather", ann));
  const admin = { ...ann, user: { ...ann.user, role: "admin" } };
  await expectChange(-9000, () => transferServer(env, "weather", admin, { email: "bob" }));
  expect(await totalOf("bob")).toBeGreaterThan(9000);
  await deleteServer(env, "weather", bob);
  expect(await totalOf("bob")).toBeLessThan(1000);

  await createShare(env, ann, key.dialogueId, { access: "public" });
  await select("update dialogues set updated_at = '2020' where id = ?", key.dialogueId);
  await expectChange(-46_000, () => expireDialogues({ ...env, DIALOGUE_DAYS: "30" }));
  for (const user of [ann, bob]) await deleteAccount(env, user, user.user.id);
  expect([await totalOf("ann"), await totalOf("bob")]).toEqual([0, 0]);
});

test("the check of a turn reads a few rows however much is stored, and is left out without RATE_LIMITS", async () => {
  await select(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 200)
    insert into dialogues (id, user_id, model, status, created_at, updated_at) select 'd' || i, 'many', '', 'idle', '', '' from n`);
  const query = storageRefusalQuery({ ...env, RATE_LIMITS: "on", USER_STORAGE_MB: "3" }, "many");
  const result = await query.statement.all();
  expect(result.meta.rows_read).toBeLessThanOrEqual(2);
  expect(query.read(result).explanation, "Empty dialogues count too").toMatchObject({ reason: "quota_exceeded" });
  expect(storageRefusalQuery({ ...env, RATE_LIMITS: "off" }, "many")).toBeUndefined();
  await select("delete from dialogues where user_id = 'many'");
});

test("traces count until they expire, and a failed report is sent again", async () => {
  await storeUser("cho");
  const { object } = await addDialogue("cho", { text: "word ".repeat(19_000) });
  const before = await totalOf("cho");
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  const prepare = () => {
    throw new Error("D1 is down");
  };
  const mend = replaceBindings({ DB: { prepare } });
  await expire(object);
  expect([await totalOf("cho"), logged.mock.calls.length]).toEqual([before, 1]);
  logged.mockRestore();
  mend();
  await runInDurableObject(object, (instance) => instance.alarm());
  expect(await totalOf("cho")).toBeLessThan(before - 90 * KB);
});

test("a turn that the quota refuses copies no history into a settled dialogue's object", async () => {
  await storeUser("dee");
  const { key, object } = await addDialogue("dee", { text: "word ".repeat(19_000) });
  await expire(object);
  const settled = await object.measure();
  const refusal = await runInDurableObject(object, (_instance, state) => {
    const full = { ...env, RATE_LIMITS: "on", USER_STORAGE_MB: "0.01" };
    const parts = createParts(full, state.storage, new AuditOutbox(full, state.storage), () => {});
    parts.runner.recover();
    const context = { ...parts, key, actor: inBrowser("dee") };
    return startTurn(context, { id: "second", text: "Hi" }).catch((error) => error.explanation.reason);
  });
  expect(refusal).toBe("quota_exceeded");
  expect(await object.measure()).toEqual({ ...settled, isSettled: true });
});

test.each([
  ["the scheduled job", () => measureObjects(env)],
  ["reading the quota", (userId) => readQuotaUse(env, userId)],
])("an object from before the quotas is measured by %s", async (userId, measure) => {
  await storeUser(userId);
  const { key } = await addDialogue(userId, { attachments: [attachment(300)] });
  const reported = await totalOf(userId);
  await select("update storage_items set object_bytes = null where id = ?", key.dialogueId);
  expect(await totalOf(userId)).toBeLessThan(reported - 300 * KB);
  await measure(userId);
  expect(await totalOf(userId)).toBeGreaterThanOrEqual(reported);
});

describe("an account's export", () => {
  async function exportOf(userId: string) {
    const getByName = vi.fn((id) => env.DIALOGUE.getByName(id));
    const turns = [];
    for await (const { records } of iterateDialoguesWithRecords({ ...env, DIALOGUE: { getByName } }, userId))
      turns.push([...new Set((await Array.fromAsync(records)).map(({ turnId }) => turnId))]);
    return { turns, woken: [...new Set(getByName.mock.calls.map(([id]) => id))] };
  }

  test("wakes only the objects that still hold records", async () => {
    await storeUser("dan");
    await expire((await addDialogue("dan")).object);
    expect(await exportOf("dan")).toEqual({ turns: [["first"]], woken: [] });
    const { key } = await addDialogue("dan");
    expect(await exportOf("dan")).toEqual({ turns: [["first"], ["first"]], woken: [key.dialogueId] });
  });

  test("has a new turn of a settled dialogue, though no drain succeeds and the report of settling comes late", async () => {
    await storeUser("eve");
    const { key, object, say } = await addDialogue("eve");
    await expire(object);
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => logged.mockRestore());
    const isDrain = ({ statement }) => statement.startsWith('update "dialogues"');
    const batch = vi.fn((sent) => (sent.some(isDrain) ? Promise.reject(new Error("Down")) : env.DB.batch(sent)));
    replaceBindings({ DB: { prepare: (sql) => env.DB.prepare(sql), batch } });
    await say("second");
    await select("update storage_items set settled_at = ? where id = ?", Date.now() + 1000, key.dialogueId);

    expect(batch.mock.calls.filter(([sent]) => !sent.some(isDrain))).toHaveLength(1);
    expect(await select("select distinct turn_id from records where dialogue_id = ?", key.dialogueId)).toHaveLength(1);
    expect(await exportOf("eve")).toEqual({ turns: [["first", "second"]], woken: [key.dialogueId] });
  });
});
