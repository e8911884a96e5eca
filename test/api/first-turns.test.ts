import { describe, expect, test } from "vitest";
import { signUp } from "../support/caller.ts";
import { addServer, callThenReport, forever, useTestbed } from "../support/testbed.ts";
import { openDialogue, readEvents, shownText, storedText } from "../support/turns.ts";

const testbed = useTestbed();

describe("POST /turns", () => {
  test("makes a dialogue with the given fields, and streams its first turn", async () => {
    const requests = testbed.scriptModel(() => "Hello");
    const fields = { title: "Mine", servers: ["calculator"], instructions: "Be brief." };
    const body = JSON.stringify({ ...fields, id: "first", text: "Hi" });
    const response = await testbed.user.fetch("/api/v1/turns", { method: "POST", body });
    const dialogueId = response.headers.get("madang-dialogue-id");
    const events = await readEvents(response).all();
    expect(events[0]).toMatchObject({ stage: "accepted", turnId: "first", dialogueId });
    expect(shownText(events)).toBe("Hello");
    expect(JSON.stringify(requests[0].body.messages)).toContain("Be brief.");
    expect((await testbed.user.get(`/dialogues/${dialogueId}`)).body).toMatchObject({
      ...fields,
      model: "compatible:scripted",
      toolbox: "default",
    });
  });

  test("joins the turn when its id is sent again, at once or after later turns, and only for the same user", async () => {
    const requests = testbed.scriptModel(({ text }) => `Heard ${text}`);
    const [user, other] = await Promise.all([signUp(testbed.product), signUp(testbed.product)]);
    const send = async (caller) => (await caller.post("/turns", { id: "same", text: "one" })).body;
    const [first, twin] = await Promise.all([send(user), send(user)]);
    await user.post(`/dialogues/${first.dialogueId}/turns`, { text: "two" });
    expect([twin, await send(user)]).toEqual([first, first]);
    expect([storedText(first.records), requests.length]).toEqual(["Heard one", 2]);
    expect((await user.get("/dialogues")).body.items).toMatchObject([{ id: first.dialogueId, servers: null }]);
    expect((await send(other)).dialogueId).not.toBe(first.dialogueId);
  });

  test("refuses what either of the two routes would, and leaves no dialogue", async () => {
    const user = await signUp(testbed.product);
    const call = { server: "calculator", tool: "missing" };
    for (const fields of [{ model: "missing" }, { servers: ["missing"] }, { toolbox: "missing" }]) {
      const { status, body } = await user.post("/dialogues", fields);
      for (const turn of [{ text: "Hi" }, { call }]) {
        expect(await user.post("/turns", { ...fields, ...turn })).toMatchObject({ status, body });
      }
    }
    const broken = { name: "a.pdf", mimeType: "application/pdf", data: btoa("%PDF-1.7 broken") };
    const turns = [{}, { text: "Hi", message: "Hi" }, { attachments: [broken] }, { call }, { replaces: "earlier" }];
    const answers = await Promise.all(turns.map((turn) => user.post("/turns", turn)));
    expect(answers.map(({ status }) => status)).toEqual([400, 400, 400, 404, 409]);
    expect((await user.get("/dialogues")).body.items).toEqual([]);
  });
});

test.each(["a dialogue", "a first turn"])("preparing %s makes the handshake that its call then uses", async (kind) => {
  const user = await signUp(testbed.product);
  const [older, stateless] = [await addServer(user, { kind: "session" }), await addServer(user)];
  const servers = [older.slug, stateless.slug];
  const path = kind === "a dialogue" ? (await openDialogue(user, { servers })).path : undefined;
  const planned = path ? {} : { id: "planned", servers };
  const count = (method: string) => older.requests.filter(({ rpc }) => rpc?.method === method).length;

  expect((await user.post(`${path ?? "/turns"}/prepare`, planned)).status).toBe(204);
  await expect.poll(() => count("notifications/initialized")).toBe(1);
  expect((await user.get("/dialogues")).body.items).toHaveLength(path ? 1 : 0);

  testbed.scriptModel(callThenReport(older.toolCall("echo", { text: "there" })));
  const { body } = await user.post(`${path ?? ""}/turns`, { ...planned, text: "Hi" });
  expect([storedText(body.records), count("initialize")]).toEqual(["Results: there", 1]);
  expect(stateless.requests).toEqual([]);
});

describe("POST /comparisons", () => {
  const models = ["compatible:scripted", "offline", "compatible:scripted"];

  test("starts a dialogue for each model, which goes on when another is stopped, and is found again", async () => {
    const requests = testbed.scriptModel(() => forever);
    const user = await signUp(testbed.product);
    const fields = { servers: ["calculator"], instructions: "Be brief." };
    const body = { ...fields, id: "mine", models, text: "128 times 7" };
    const { status, body: made } = await user.post("/comparisons", body);
    const expected = models.map((model) => ({ ...fields, model, comparisonId: "mine" }));
    expect([status, made]).toMatchObject([201, { id: "mine", dialogues: expected }]);
    const ids = made.dialogues.map(({ id }) => id);
    await expect.poll(() => requests).toHaveLength(2);

    await user.post(`/dialogues/${ids[0]}/stop`);
    const read = async () => (await user.get("/comparisons/mine")).body.dialogues;
    await expect.poll(async () => (await read()).map((each) => each.status)).toEqual(["idle", "idle", "running"]);
    expect(storedText((await user.get(`/dialogues/${ids[1]}/records`)).body.items)).toContain("896");
    expect((await user.post("/comparisons", body)).body.dialogues.map(({ id }) => id)).toEqual(ids);
    expect(requests).toHaveLength(2);

    await user.delete(`/dialogues/${ids[2]}`);
    expect((await read()).map(({ id }) => id)).toEqual(ids.slice(0, 2));
    const again = await user.post("/comparisons", { ...body, models: [...models, "offline"] });
    expect(again.body.dialogues.map(({ id }) => id)).toEqual(ids.slice(0, 2));
  });

  test("leaves no dialogue when a server fails the resource of only one model, and can be sent again", async () => {
    testbed.scriptModel(() => "Hello");
    const user = await signUp(testbed.product);
    let reads = 0;
    const intercept = ({ rpc }) =>
      rpc?.method === "resources/read" && ++reads === 2
        ? Response.json({ jsonrpc: "2.0", id: rpc.id, error: { code: -32603, message: "Busy" } })
        : undefined;
    const { slug } = await addServer(user, { intercept });
    const body = { id: "flaky", models, attachments: [{ server: slug, uri: "note://welcome" }] };
    expect((await user.post("/comparisons", body)).body.error.message).toContain("Busy");
    expect((await user.get("/dialogues")).body.items).toEqual([]);
    expect((await user.post("/comparisons", body)).body.dialogues).toHaveLength(3);
    // The turns must end or pause here, or the next test would see their model requests.
    const read = async () => (await user.get("/comparisons/flaky")).body.dialogues.map(({ status }) => status);
    await expect.poll(read).toEqual(["idle", "waiting", "idle"]);
  });

  test("refuses a bad request by its field, and starts nothing", async () => {
    const requests = testbed.scriptModel(() => "Hello");
    const user = await signUp(testbed.product);
    for (const [changes, status, named] of [
      [{ models: ["offline"] }, 400, "models"],
      [{ models: [...models, ...models] }, 400, "models"],
      [{ models: [models[0], "missing"] }, 400, "models.1"],
      [{ text: " " }, 400, "text"],
      [{ model: "offline" }, 400, "model"],
      [{ servers: ["missing"] }, 404, "servers"],
    ]) {
      const answer = await user.post("/comparisons", { models, text: "Hi", ...changes });
      expect([answer.status, answer.body.error.message]).toEqual([status, expect.stringContaining(`${named}:`)]);
    }
    expect([(await user.get("/dialogues")).body.items, requests]).toEqual([[], []]);
  });
});
