import { expect, test } from "vitest";
import { serverWithApp } from "../fixtures/mcp-app.ts";
import { signUp } from "../support/caller.ts";
import { addServer, callThenReport, forever, useTestbed } from "../support/testbed.ts";
import { openDialogue, partsOf, storedText } from "../support/turns.ts";
import { startFaultyProduct } from "./faulty-product.ts";
import { runScenario, runScenarios, scenarioScript, seededFaultPlans } from "./scenario.ts";

const testbed = useTestbed({}, startFaultyProduct);
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const isDelta = (event) => event.type === "delta";
const storedIn = (dialogue) => testbed.product.query("select role from records where dialogue_id = ?", dialogue.id);

test("nothing is lost to a restart at any checkpoint, a fault at any use of D1 or KV, or 20 seeded mixtures", async () => {
  const server = await addServer(testbed.user, { kind: "session", key: { "x-key": "a-secret-key" } });
  testbed.scriptModel(scenarioScript(server));
  const { counts } = await runScenario(testbed, server, {});
  expect(counts.checkpoint).toBeGreaterThan(10);
  const singles = ["checkpoint", "d1", "kv"].flatMap((kind) =>
    upTo(counts[kind]).flatMap((nth) => ["before", "after"].map((when) => ({ [kind]: { [nth]: when } }))),
  );
  await runScenarios(testbed, server, [...singles, ...(await seededFaultPlans(1, 20))]);
}, 240_000);

test.each(["d1", "kv"])("a key that was accepted works, whichever write to %s failed on the way", async (kind) => {
  const { server, dialogue } = await testbed.openDialogueWithServer({ key: { "x-key": "first" } });
  for (const [nth, when] of upTo(3).flatMap((nth) => [
    [nth, "before"],
    [nth, "after"],
  ])) {
    server.options.key = { "x-key": `key-${nth}-${when}` };
    await testbed.product.setFaultPlan("grant", { [kind]: { [nth]: when } });
    const store = () => testbed.user.put(`/toolbox/${server.slug}`, { credentials: server.options.key });
    await expect.poll(async () => (await store()).status).toBe(200);
    const { records } = await dialogue.turn({ call: { server: server.slug, tool: "echo", arguments: { text: "in" } } });
    expect(partsOf(records, "tool_result")).toMatchObject([{ isError: false }]);
  }
  await testbed.product.setFaultPlan("grant", {});
});

test("while D1 takes no writes turns go on and can be read, and their records arrive later", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer();
  const requests = testbed.scriptModel(callThenReport(server.toolCall("add", { a: 1, b: 2 })));
  await testbed.product.setFaultPlan(dialogue.id, { d1: { all: "before" } });
  await dialogue.turn({ text: "One" });
  await dialogue.turn({ id: "two", text: "Draft" });
  await dialogue.turn({ replaces: "two", text: "Two" });
  expect(JSON.stringify(requests.at(-1).body)).toContain("One");
  expect([(await dialogue.records()).length, await storedIn(dialogue)]).toEqual([8, []]);

  await testbed.product.callObject(dialogue.id, "alarmIn", 30);
  const { alarm } = await testbed.product.callObject(dialogue.id, "contents");
  expect(Math.round((alarm - Date.now()) / 3_600_000)).toBe(30 * 24 + 1);

  await testbed.product.setFaultPlan(dialogue.id, {});
  await testbed.product.callObject(dialogue.id, "alarmIn", 0);
  expect(await storedIn(dialogue)).toHaveLength(8);
  expect(testbed.product.log.join()).not.toContain("Draft");
});

test("an app's call is not sent again after a restart, and the app works once its records have left the object", async () => {
  const tools = [{ name: "held", run: () => forever }];
  const { server, dialogue } = await testbed.openDialogueWithServer(serverWithApp({ tools }));
  const { records } = await dialogue.turn({ call: { server: server.slug, tool: "show" } });
  const path = `${dialogue.path}/apps/${partsOf(records, "tool_call")[0].callId}/calls`;
  const cutOff = testbed.user.post(path, { tool: "held", approved: true });
  await expect.poll(() => server.calls()).toHaveLength(2);
  await testbed.product.restart(dialogue.id);
  expect((await cutOff).body).toMatchObject({ isError: true, cause: "outcome_unknown" });

  await testbed.product.callObject(dialogue.id, "alarmIn", 30);
  const { keys, alarm } = await testbed.product.callObject(dialogue.id, "contents");
  expect([keys.filter((key) => key.startsWith("record:")), alarm]).toEqual([[], null]);
  expect((await testbed.user.post(path, { tool: "poll" })).body.isError).toBe(false);
  expect(server.calls().map(({ name }) => name)).toEqual(["show", "held", "poll"]);
  expect((await testbed.product.callObject(dialogue.id, "contents")).alarm, "the new trace's expiry").not.toBeNull();
});

test("a turn that restarts while D1 is down waits for it", async () => {
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  testbed.scriptModel((_request, index) => (index === 0 ? { text: ["Lost", forever] } : "Found"));
  await (await dialogue.streamTurn({ text: "Go" })).until(isDelta);
  await testbed.product.setFaultPlan(dialogue.id, { unreadable: true });
  await testbed.product.restart(dialogue.id);
  expect(await dialogue.status()).toBe("running");
  await testbed.product.setFaultPlan(dialogue.id, {});
  await expect.poll(async () => storedText(await dialogue.records())).toBe("Found");
});

test("a turn whose object keeps restarting is given up, and the dialogue stays usable", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer();
  // Each recovery makes progress, which must not reset the count.
  const requests = testbed.scriptModel((_request, index) =>
    index % 2 ? { text: [forever] } : { calls: [server.toolCall("count")] },
  );
  await dialogue.streamTurn({ text: "Crash" });
  for (const restarts of upTo(6)) {
    await expect.poll(() => requests.length).toBe(restarts * 2);
    await testbed.product.restart(dialogue.id);
    await dialogue.status();
  }
  expect((await (await dialogue.events()).all()).at(-1)).toMatchObject({ type: "error", code: "recovery_failed" });
  expect(requests).toHaveLength(12);
  testbed.scriptModel(() => "Fine");
  expect((await dialogue.turn({ text: "Next" })).last.reason).toBe("done");
});

test("a form that a 2025 server held open ends with a restart, and the turn goes on", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer({ kind: "session" });
  testbed.scriptModel(callThenReport(server.toolCall("ask_name")));
  const [request] = (await dialogue.turn({ text: "Greet me" })).last.requests;
  await testbed.product.restart(dialogue.id);
  expect((await dialogue.answer({ requestId: request.id, action: "decline" })).error.code).toBe("conflict");
  await expect.poll(async () => storedText(await dialogue.records())).toContain("outcome is unknown");
  expect(server.calls()).toHaveLength(1);
});

test("traces expire, the object then keeps no records and no alarm, and the next turn has its history from D1", async () => {
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  const requests = testbed.scriptModel(({ text }) => `${text}!`);
  await dialogue.turn({ text: "Remember" });
  await testbed.product.callObject(dialogue.id, "alarmIn", 6);
  expect(await dialogue.trace()).toHaveLength(1);
  await testbed.product.callObject(dialogue.id, "alarmIn", 8);
  const { keys, alarm } = await testbed.product.callObject(dialogue.id, "contents");
  expect([keys.filter((key) => /^(trace|record):/.test(key)), alarm]).toEqual([[], null]);

  await dialogue.turn({ text: "Again" });
  expect(requests[1].body.messages.slice(1).map(({ content }) => content)).toEqual(["Remember", "Remember!", "Again"]);
  await expect.poll(() => storedIn(dialogue)).toHaveLength(4);
});

test("a call by hand that only D1 has is retried at its own server", async () => {
  const server = await addServer(testbed.user);
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  await dialogue.turn({ id: "1", call: { server: server.slug, tool: "echo", arguments: { text: "Hi" } } });
  await testbed.product.callObject(dialogue.id, "alarmIn", 8);
  await dialogue.turn({ replaces: "1" });
  expect([server.calls().length, (await dialogue.records()).length]).toEqual([2, 2]);
});

test("deleting a dialogue in mid-turn aborts it and leaves nothing in D1 or in its object", async () => {
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  const requests = testbed.scriptModel(() => ({ text: ["So far", forever] }));
  await (await dialogue.streamTurn({ text: "Go", images: [{ mimeType: "image/png", data: "AAAA" }] })).until(isDelta);
  expect((await testbed.user.delete(dialogue.path)).status).toBe(204);
  await requests[0].aborted;
  expect((await testbed.user.get(dialogue.path)).status).toBe(404);
  expect((await dialogue.turn({ text: "Hello?" })).error.code).toBe("not_found");
  expect(await storedIn(dialogue)).toEqual([]);
  expect(await testbed.product.callObject(dialogue.id, "contents")).toEqual({ keys: [], alarm: null });
});

test("a turn whose dialogue was deleted under it cleans up after itself", async () => {
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  const gate = Promise.withResolvers();
  testbed.scriptModel(() => ({ text: ["So far", gate.promise] }));
  await (await dialogue.streamTurn({ text: "Go" })).until(isDelta);
  await testbed.product.query("delete from dialogues where id = ?", dialogue.id);
  gate.resolve();
  await expect.poll(() => testbed.product.callObject(dialogue.id, "contents")).toEqual({ keys: [], alarm: null });
  expect(await storedIn(dialogue)).toEqual([]);
});

test("an account can be exported without its secrets, and deleted without a trace", async () => {
  const user = await signUp(testbed.product);
  const server = await addServer(user, { key: { "x-key": "marker-of-a-secret" } });
  const { token } = (await user.post("/tokens", { name: "laptop" })).body;
  const dialogue = await openDialogue(user);
  testbed.scriptModel(callThenReport(server.toolCall("echo", { text: "Hi" })));
  await dialogue.turn({ text: "Echo" });

  const { body } = await user.get("/me/export");
  expect(body).toMatchObject({
    account: { email: user.email, apiTokens: [{ name: "laptop" }] },
    toolbox: [{ server: server.slug }],
    servers: [{ slug: server.slug }],
    dialogues: [{ dialogue: { id: dialogue.id }, records: await dialogue.records() }],
  });
  for (const secret of ["marker-of-a-secret", token, user.password]) expect(JSON.stringify(body)).not.toContain(secret);

  expect((await user.delete("/me")).status).toBe(204);
  expect((await user.get("/me")).status).toBe(401);
  const tables = await testbed.product.query(
    "select name from sqlite_master where type = 'table' and name not like '_cf%'",
  );
  const rowsOf = (name) => testbed.product.query(`select * from "${name}"`);
  const rows = JSON.stringify(await Promise.all(tables.map(({ name }) => name === "audit_entries" || rowsOf(name))));
  expect(JSON.stringify(await rowsOf("audit_entries"))).not.toContain(user.email);
  for (const mark of [user.id, user.email, server.slug, dialogue.id]) expect(rows).not.toContain(mark);
  expect((await testbed.product.callObject(dialogue.id, "contents")).keys).toEqual([]);
});
