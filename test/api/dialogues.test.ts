import { marked } from "marked";
import { expect, test } from "vitest";
import { signUp } from "../support/caller.ts";
import { addServer, callThenReport, useTestbed } from "../support/testbed.ts";
import { openDialogue } from "../support/turns.ts";

const testbed = useTestbed();

test("a new dialogue has the default model, follows the toolbox, and takes its title from the first message", async () => {
  const user = await signUp(testbed.product);
  const [on, off] = [await addServer(user), await addServer(user)];
  await user.put(`/toolbox/${off.slug}`, { enabled: false });
  const dialogue = await openDialogue(user);
  const fields = async () => (await user.get(dialogue.path)).body;
  expect(await fields()).toMatchObject({ title: null, model: "compatible:scripted", servers: null, status: "idle" });

  const requests = testbed.scriptModel(() => "Hello");
  await dialogue.turn({ text: `  오늘\n날씨 ${"😀".repeat(40)}` });
  await dialogue.turn({ text: "Another" });
  expect((await fields()).title).toBe(`오늘 날씨 ${"😀".repeat(26)}…`);
  expect(new Set(requests[0].tools.map((name) => name.split("__")[0]))).toEqual(new Set([on.slug]));
});

test("an unknown model or another user's server is refused by name", async () => {
  const foreign = await addServer(await signUp(testbed.product));
  const dialogue = await openDialogue(testbed.user);
  for (const send of [
    (body) => testbed.user.post("/dialogues", body),
    (body) => testbed.user.patch(dialogue.path, body),
  ]) {
    expect((await send({ model: "openai:none" })).body.error).toMatchObject({
      code: "invalid_request",
      message: expect.stringMatching(/^model/),
    });
    expect((await send({ servers: [foreign.slug] })).body.error).toMatchObject({
      code: "not_found",
      message: expect.stringMatching(/^servers/),
    });
  }
});

test("the title and the model can be changed in mid-dialogue", async () => {
  testbed.scriptModel(() => "Hello");
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  await dialogue.turn({ text: "One" });
  await testbed.user.patch(dialogue.path, { title: "Mine", model: "offline" });
  await dialogue.turn({ text: "Two" });
  expect((await dialogue.records()).map(({ model }) => model)).toEqual([null, "compatible:scripted", null, "offline"]);
  expect((await testbed.user.get(dialogue.path)).body.title).toBe("Mine");
});

test("dialogues are listed by last use, paged, and searched in titles and in what was said", async () => {
  const user = await signUp(testbed.product);
  testbed.scriptModel(() => "Café, 100% 맑음");
  const [spoken, titled] = [await openDialogue(user), await openDialogue(user, { title: "ÉTÉ plans" })];
  await spoken.turn({ text: "Hi" });
  const ids = async (query) =>
    (await user.get(`/dialogues?${new URLSearchParams(query)}`)).body.items.map(({ id }) => id);

  await expect.poll(() => ids({ q: "CAFÉ" })).toEqual([spoken.id]);
  const { nextCursor } = (await user.get("/dialogues?limit=1")).body;
  expect([await ids({ limit: 1 }), await ids({ cursor: nextCursor })]).toEqual([[spoken.id], [titled.id]]);
  expect(await ids({ q: "맑음".normalize("NFD") })).toEqual([spoken.id]);
  expect(await ids({ q: "été" })).toEqual([titled.id]);
  expect(await ids({ q: "%" })).toEqual([spoken.id]);
  expect(await ids({ q: `' or 1=1 -- ${"long ".repeat(50)}` })).toEqual([]);
  expect((await user.get("/dialogues?cursor=nonsense")).body.error.message).toMatch(/^cursor/);
});

test("records come in pages, oldest first", async () => {
  testbed.scriptModel(({ text }) => `${text}!`);
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  for (const text of ["a", "b"]) await dialogue.turn({ text });
  const first = (await testbed.user.get(`${dialogue.path}/records?limit=3`)).body;
  const second = (await testbed.user.get(`${dialogue.path}/records?limit=3&cursor=${first.nextCursor}`)).body;
  expect([...first.items, ...second.items].map(({ content }) => content[0].text)).toEqual(["a", "a!", "b", "b!"]);
  expect(second.nextCursor).toBeNull();
});

test("each turn's ending is kept, and they come in pages, oldest first", async () => {
  testbed.scriptModel(({ text }) => (text === "z" ? { status: 401, message: "Bad key" } : "Hello"));
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  const page = async (query) => (await testbed.user.get(`${dialogue.path}/turns?${query}`)).body;
  expect(await page("")).toEqual({ items: [], nextCursor: null });

  const endings = [];
  for (const id of ["z", "y", "x"]) endings.push({ id, last: (await dialogue.turn({ id, text: id })).last });
  expect(endings.map(({ last }) => last.type)).toEqual(["error", "complete", "complete"]);
  const first = await page("limit=2");
  expect(first.items).toEqual(endings.slice(0, 2));
  expect(await page(`cursor=${first.nextCursor}`)).toEqual({ items: endings.slice(2), nextCursor: null });
  expect((await page("cursor=nonsense")).error.message).toMatch(/^cursor/);
});

test("an export has every record, and a tool's text cannot break out of its fence", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer();
  testbed.scriptModel(({ results }) =>
    results.length > 0 ? "Done" : { calls: [server.toolCall("echo", { text: "```\n# Not a heading" })] },
  );
  await dialogue.turn({ text: "Echo" });
  const json = await testbed.user.get(`${dialogue.path}/export?format=json`);
  expect(json.body).toMatchObject({ dialogue: { id: dialogue.id }, records: await dialogue.records() });
  expect(json.headers.get("content-disposition")).toContain("attachment");
  const { body: markdown } = await testbed.user.get(`${dialogue.path}/export?format=markdown`);
  expect(markdown).toContain("## User\n\nEcho\n");
  expect(markdown).toContain("**Result**\n\n````\n```\n# Not a heading\n````");
  const { body: korean } = await testbed.user.get(`${dialogue.path}/export?format=markdown&language=ko`);
  expect(korean).toMatch(/## 사용자\n\nEcho\n.*## 어시스턴트 .*\*\*호출\*\*.*\*\*결과\*\*/s);
});

test("a code block that a message or an answer leaves open does not take in the rest of an export", async () => {
  const dialogue = await openDialogue(testbed.user);
  const texts = ["```js\nlet a", "~~~\n```", "````\n```", "1. Run\n   ```sh\n   ls", "```\nwhole\n```", "```a``` b"];
  testbed.scriptModel(() => texts[0]);
  for (const text of texts) await dialogue.turn({ text });
  const { body: markdown } = await testbed.user.get(`${dialogue.path}/export?format=markdown`);
  expect(marked.lexer(markdown).filter(({ depth }) => depth === 2)).toHaveLength(2 * texts.length);
});

test("the trace has what the model was sent, each MCP exchange, timings, usage and an expiry", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer();
  const requests = testbed.scriptModel(callThenReport(server.toolCall("add", { a: 1, b: 2 })));
  await dialogue.turn({ id: "traced", text: "Add" });
  await dialogue.turn({ text: "Again" });

  const trace = await dialogue.trace("turn=traced");
  expect(trace).toMatchObject([
    { kind: "model", usage: { inputTokens: 10, outputTokens: 5 }, durationMs: expect.any(Number) },
    { kind: "mcp", label: "tools/call", server: server.slug, response: { status: 200 } },
    { kind: "model" },
  ]);
  expect(JSON.parse(trace[2].request.body)).toEqual(requests[1].body);
  expect(Date.parse(trace[0].expiresAt) - Date.parse(trace[0].startedAt)).toBe(7 * 86_400_000);
  const { nextCursor } = (await testbed.user.get(`${dialogue.path}/trace?turn=traced&limit=2`)).body;
  expect(await dialogue.trace(`turn=traced&cursor=${nextCursor}`)).toEqual([trace[2]]);
  expect((await testbed.user.get(`${dialogue.path}/trace?turn=unknown`)).status).toBe(404);
});

test("another user finds nothing at any route of a dialogue, and changes nothing", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer();
  testbed.scriptModel(callThenReport(server.toolCall("save_note", { text: "a" })));
  const { last, records } = await dialogue.turn({ id: "mine", text: "Private" });
  const other = await signUp(testbed.product);
  const answers = await Promise.all([
    ...["", "/records", "/turns", "/events", "/trace", "/export"].map((route) => other.get(dialogue.path + route)),
    other.patch(dialogue.path, { title: "Theirs" }),
    other.post(`${dialogue.path}/turns`, { text: "Hello" }),
    other.post(`${dialogue.path}/turns`, { id: "mine", text: "Private" }),
    other.post(`${dialogue.path}/turns`, { replaces: "mine" }),
    other.post(`${dialogue.path}/answers`, { requestId: last.requests[0].id, action: "accept" }),
    other.post(`${dialogue.path}/stop`),
    other.delete(dialogue.path),
  ]);
  expect(answers.map(({ status }) => status)).toEqual(Array(13).fill(404));
  expect((await other.get("/dialogues")).body.items).toEqual([]);
  expect([await dialogue.records(), await dialogue.status()]).toEqual([records, "waiting"]);
});
