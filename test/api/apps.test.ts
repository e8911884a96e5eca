import { expect, test } from "vitest";
import { APP_URI, serverWithApp } from "../fixtures/mcp-app.ts";
import { STANDARD_TOOLS, textResult } from "../fixtures/mcp-server.ts";
import { expectSuccess } from "../support/market.ts";
import { addServer, callThenReport, useTestbed } from "../support/testbed.ts";
import { partsOf } from "../support/turns.ts";

const testbed = useTestbed();

/** Calls `show` by hand, and gives the routes of its app. */
async function openApp({ kind = "modern", tools = [] } = {}) {
  const { user } = testbed;
  const { server, dialogue } = await testbed.openDialogueWithServer({ ...serverWithApp({ tools }), kind });
  const { records } = await dialogue.turn({ id: "shown", call: { server: server.slug, tool: "show" } });
  const [{ callId }] = partsOf(records, "tool_call");
  const path = `${dialogue.path}/apps/${callId}`;
  return {
    server,
    dialogue,
    path,
    call: (tool, fields = {}) => user.post(`${path}/calls`, { tool, ...fields }),
    tell: (text) => user.put(`${path}/context`, { content: text ? [{ type: "text", text }] : [] }),
    traced: async () => (await dialogue.trace("turn=shown&limit=100")).filter(({ app }) => app === APP_URI),
  };
}

const refusal = ({ status, body }) => [status, body.error?.reason];

test("a model's call names its app, and the model gets neither the app's tools nor its _meta", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer(serverWithApp());
  const requests = testbed.scriptModel(callThenReport(server.toolCall("show"), server.toolCall("poll")));
  const events = await (await dialogue.streamTurn({ text: "Show it" })).all();
  const records = await dialogue.records();

  const [shown, polled] = partsOf(records, "tool_call");
  expect([shown.app.uri, polled.app]).toEqual([APP_URI, undefined]);
  expect(events.find(({ type }) => type === "tool_call").app).toEqual(shown.app);
  expect(await (await testbed.user.fetch(shown.app.url)).text()).toContain("<title>Board</title>");
  expect(partsOf(records, "tool_result")).toMatchObject([
    { callId: polled.callId, reason: "call_tool_not_offered" },
    { callId: shown.callId, _meta: { view: "for the app alone" } },
  ]);
  expect(server.calls().map(({ name }) => name)).toEqual(["show"]);
  expect(requests[0].tools.map((name) => name.split("__")[1]).sort()).toEqual(["erase", "save", "show", "think"]);
  expect(requests[1].bodyText).not.toContain("for the app alone");
});

test.each(["modern", "session", "sse"])("an app calls and reads its %s server, and the trace has it", async (kind) => {
  const { call, path, traced } = await openApp({ kind });
  expect((await call("show")).body).toEqual({
    isError: false,
    content: [{ type: "text", text: "The board" }],
    structuredContent: { cells: "x" },
    _meta: { view: "for the app alone" },
  });
  const read = async (body) => (await testbed.user.post(`${path}/reads`, body)).body;
  expect((await read({ method: "resources/list" })).resources).toMatchObject([{ uri: "note://welcome" }]);
  expect((await read({ method: "resources/read", uri: "note://a" })).contents[0].text).toBe("The text of note://a");
  const labels = (await traced()).map(({ label }) => label);
  expect(labels).toEqual(expect.arrayContaining(["tools/call", "resources/list", "resources/read"]));
});

test("an app's calls obey visibility, rules and approval, and a refused one reaches only the trace", async () => {
  const { server, dialogue, call, traced } = await openApp();
  const other = await addServer(testbed.user);
  await testbed.user.put(`/toolbox/${server.slug}`, { tools: { erase: "off" } });
  server.requests.length = 0;

  for (const tool of ["think", "erase", "echo", `${other.slug}__echo`]) {
    expect(refusal(await call(tool, { approved: true }))).toEqual([404, "app_tool_not_found"]);
  }
  expect((await call("echo", { server: other.slug })).body.error.message).toContain("server");
  const asked = await call("save", { always: true });
  expect([asked.status, asked.body.error.code]).toEqual([409, "approval_required"]);
  expect([...server.calls(), ...other.calls()]).toEqual([]);
  expect((await traced()).map(({ outcome, reason }) => outcome ?? reason)).toEqual([
    ...Array(4).fill("app_tool_not_found"),
    "asked",
  ]);

  const statuses = [];
  for (const fields of [{ approved: true }, {}, { approved: true, always: true }, {}]) {
    statuses.push((await call("save", fields)).status);
  }
  expect([statuses, (await call("poll")).status]).toEqual([[200, 409, 200, 200], 200]);

  const { records } = await dialogue.turn({ call: { server: server.slug, tool: "think" } });
  for (const callId of [partsOf(records, "tool_call")[0].callId, "made-up"]) {
    const answer = await testbed.user.post(`${dialogue.path}/apps/${callId}/calls`, { tool: "poll" });
    expect(refusal(answer)).toEqual([404, "app_call_not_found"]);
  }
});

test("an app calls a tool while a turn's call is open in the same session, and both get their own result", async () => {
  const released = Promise.withResolvers();
  const held = { name: "held", run: () => released.promise };
  const { server, dialogue, call } = await openApp({ kind: "session", tools: [held] });
  const turn = dialogue.turn({ call: { server: server.slug, tool: "held" } });
  await expect.poll(() => server.calls()).toHaveLength(2);
  expect((await call("show")).body.content[0].text).toBe("The board");
  released.resolve(textResult("Released"));
  expect(partsOf((await turn).records, "tool_result")[0].content[0].text).toBe("Released");
  expect(server.methods().filter((method) => method === "initialize")).toHaveLength(1);
});

test("a tool that asks a question ends an app's call with an error that says where to call it", async () => {
  const { call } = await openApp({ tools: STANDARD_TOOLS.filter(({ name }) => name === "ask_name") });
  expect((await call("ask_name", { approved: true })).body).toMatchObject({
    isError: true,
    reason: "app_call_needs_input",
  });
});

test("an app's newest context goes with the next message, once, and again with a retry", async () => {
  const { server, dialogue, tell } = await openApp();
  const requests = testbed.scriptModel(() => "Noted.");
  const contextsOf = async (turn) => partsOf((await dialogue.turn(turn)).records, "app_context");
  await tell("Row 1 is chosen");
  await tell("Row 2 is chosen");
  expect(refusal(await tell("x".repeat(16_001)))).toEqual([413, "app_context_too_large"]);

  const told = [{ server: server.slug, text: "Row 2 is chosen" }];
  expect(await contextsOf({ id: "first", text: "Which row?" })).toMatchObject(told);
  expect(requests[0].bodyText.match(/Row \d/g)).toEqual(["Row 2"]);
  expect(await contextsOf({ replaces: "first" })).toMatchObject(told);
  await tell("Row 2 is chosen");
  expect(await contextsOf({ text: "And after a reload?" })).toEqual([]);
  await tell("Row 3 is chosen");
  await tell("");
  expect(await contextsOf({ text: "And when it is withdrawn?" })).toEqual([]);
  expect(await (await testbed.user.fetch(`/api/v1${dialogue.path}/export?format=markdown`)).text()).toContain("Row 2");
});

test("an app's ninth call at once is refused, and is not sent", async () => {
  const released = Promise.withResolvers();
  const { server, call } = await openApp({ tools: [{ name: "held", run: () => released.promise }] });
  const held = Array.from({ length: 8 }, () => call("held", { approved: true }));
  await expect.poll(() => server.calls()).toHaveLength(9);
  expect(refusal(await call("poll"))).toEqual([429, "too_many_app_requests"]);
  released.resolve(textResult("Released"));
  await Promise.all(held);
  expect((await call("poll")).status).toBe(200);
});

test("an app obeys the rules of its dialogue's toolbox, and Always allow changes that toolbox alone", async () => {
  const { user } = testbed;
  const { server, dialogue, call } = await openApp();
  await expectSuccess(user.post("/toolboxes", { slug: "work" }));
  await expectSuccess(user.put(`/toolboxes/work/servers/${server.slug}`, { tools: { poll: "off" } }));
  await expectSuccess(user.patch(dialogue.path, { toolbox: "work" }));
  expect(refusal(await call("poll"))).toEqual([404, "app_tool_not_found"]);
  await expectSuccess(call("save", { approved: true, always: true }));
  await expectSuccess(user.patch(dialogue.path, { toolbox: "default" }));
  expect([(await call("poll")).status, (await call("save")).status]).toEqual([200, 409]);
});
