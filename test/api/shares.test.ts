import { expect, test } from "vitest";
import { startFaultyProduct } from "../faults/faulty-product.ts";
import { textResult } from "../fixtures/mcp-server.ts";
import { anonymousCaller, signUp } from "../support/caller.ts";
import { expectSuccess } from "../support/market.ts";
import { PNG } from "../support/model-requests.ts";
import { addServer, callThenReport, useTestbed } from "../support/testbed.ts";
import { openDialogue, partsOf } from "../support/turns.ts";

const testbed = useTestbed({}, startFaultyProduct);

const IMAGE = { mimeType: "image/png", data: PNG };
const fileOf = (text: string) => ({ name: "notes.txt", mimeType: "text/plain", data: btoa(text) });

const stranger = () => anonymousCaller(testbed.product);
const share = (dialogue, fields = {}) =>
  expectSuccess(testbed.user.post(`${dialogue.path}/shares`, { access: "public", ...fields }));
const read = ({ id }) => expectSuccess(stranger().get(`/shares/${id}`));
const load = async (url: string) => (await stranger().fetch(url)).text();
const storedFiles = async ({ id }) =>
  (await testbed.product.callObject(id, "contents")).keys.filter((key) => key.startsWith("file:"));

test("a share keeps its records and files through an edit and later turns, and opens no other file", async () => {
  testbed.scriptModel((_request, index) => `Answer ${index}`);
  const dialogue = await openDialogue(testbed.user, { servers: [], instructions: "Private instructions" });
  await dialogue.turn({ text: "First", images: [IMAGE] });
  await dialogue.turn({ id: "second", text: "Second", attachments: [fileOf("As shared")] });
  const made = await share(dialogue);
  expect(made.url).toBe(`${testbed.product.url}/shares/${made.id}`);
  const snapshot = await read(made);

  await dialogue.turn({ replaces: "second", text: "Edited", attachments: [fileOf("Edited")] });
  await dialogue.turn({ text: "Later", attachments: [fileOf("Later")] });
  await testbed.user.patch(dialogue.path, { title: "Renamed" });
  expect(await read(made)).toEqual(snapshot);
  expect(snapshot.title).toBe("First");
  expect(partsOf(snapshot.records, "text").map(({ text }) => text)).toEqual([
    "First",
    "Answer 0",
    "Second",
    "Answer 1",
  ]);
  expect(JSON.stringify(snapshot)).not.toMatch(new RegExp(`Private|${dialogue.id}`));

  const image = await stranger().fetch(partsOf(snapshot.records, "image")[0].url);
  expect(Buffer.from(await image.bytes()).toString("base64")).toBe(PNG);
  expect(image.headers.get("content-security-policy")).toBe("sandbox");
  expect(await load(partsOf(snapshot.records, "attachment")[0].text.url)).toBe("As shared");
  const laterId = partsOf(await dialogue.records(), "attachment")
    .at(-1)
    .url.split("/")
    .at(-1);
  for (const name of ["1-1", "2-0", "5-0", "7-0", laterId]) {
    expect((await stranger().get(`/shares/${made.id}/files/${name}`)).status, name).toBe(404);
  }

  expect(await storedFiles(dialogue)).toHaveLength(4);
  await testbed.user.delete(`/shares/${made.id}`);
  expect(await storedFiles(dialogue)).toHaveLength(3);
  expect((await stranger().fetch(image.url.replace(testbed.product.url, ""))).status).toBe(404);
});

test("a share has nothing of an app and no _meta, also in a whole result", async () => {
  const _meta = { "example/key": "for the app alone" };
  function run({ size }) {
    return {
      _meta,
      content: [
        { type: "text", text: "x".repeat(size), _meta },
        { type: "image", ...IMAGE },
      ],
    };
  }
  const tools = [{ name: "show", run, _meta: { ui: { resourceUri: "ui://view" } } }];
  const { server, dialogue } = await testbed.openDialogueWithServer({ tools, apps: { "ui://view": { text: "<p>" } } });
  const call = (size: number) => dialogue.turn({ call: { server: server.slug, tool: "show", arguments: { size } } });
  await call(300_000);
  const [{ callId }] = partsOf((await call(1)).records, "tool_call");
  const context = { content: [{ type: "text", text: "from the app" }] };
  await expectSuccess(testbed.user.put(`${dialogue.path}/apps/${callId}/context`, context));
  testbed.scriptModel(() => "Seen");
  await dialogue.turn({ text: "Look" });
  const hidden = ['"app":', '"_meta":', "for the app alone", "from the app"];
  const stored = JSON.stringify(await dialogue.records());
  expect(hidden.filter((text) => !stored.includes(text))).toEqual([]);

  const { records } = await read(await share(dialogue));
  const [large] = partsOf(records, "tool_result");
  const whole = await load(large.url);
  expect(JSON.parse(whole).content[0].text).toHaveLength(300_000);
  expect((await stranger().fetch(large.content[1].uri)).headers.get("content-type")).toBe("image/png");
  expect(hidden.filter((text) => (JSON.stringify(records) + whole).includes(text))).toEqual([]);
});

test("a share has a prompt's messages, and none of its arguments", async () => {
  testbed.scriptModel(() => "Hello");
  const { server, dialogue } = await testbed.openDialogueWithServer({
    prompts: [{ name: "greet", arguments: [{ name: "who" }, { name: "api_key" }] }],
  });
  await dialogue.turn({ prompt: { server: server.slug, name: "greet", arguments: { who: "Mina", api_key: "k-123" } } });
  const [prompt] = partsOf((await read(await share(dialogue))).records, "prompt");
  expect(prompt.messages[0].content.text).toContain("Mina");
  expect(JSON.stringify(prompt)).not.toContain("k-123");
});

test("a share of a turn that waits for a key holds the call, and nothing of the request", async () => {
  const server = await addServer(testbed.user, { key: { "x-key": "the key" } });
  await expectSuccess(testbed.user.delete(`/toolbox/${server.slug}/credentials`));
  testbed.scriptModel(callThenReport(server.toolCall("echo", { text: "Hi" })));
  const dialogue = await openDialogue(testbed.user, { servers: [server.slug] });
  const [request] = (await dialogue.turn({ text: "Go" })).last.requests;
  expect(request.kind).toBe("auth");
  const { records } = await read(await share(dialogue));
  expect(records.flatMap(({ content }) => content.map(({ type }) => type))).toEqual(["text", "tool_call"]);
  expect(JSON.stringify(records)).not.toContain(request.message);
});

test("a long dialogue is shared whole, with its digits, and only its last turn is copied", async () => {
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  await testbed.product.query(
    `with recursive n(i) as (select 1 union all select i + 1 from n where i < 2500)
    insert into records (dialogue_id, position, id, turn_id, role, created_at, folded_text, content)
    select ?, i, i, (i + 1) / 2, iif(i % 2, 'user', 'assistant'), '2026-01-01T00:00:00.000Z', '',
      '[{"type":"tool_call","arguments":{"n":9007199254740993,"pad":"' || hex(zeroblob(iif(i < 30, 100000, 1))) || '"}}]' from n`,
    dialogue.id,
  );
  const { id } = await share(dialogue);
  const text = await load(`/api/v1/shares/${id}`);
  expect(JSON.parse(text).records.map((record) => Number(record.id))).toEqual(
    Array.from({ length: 2500 }, (_, at) => at + 1),
  );
  expect(text.includes("9007199254740993")).toBe(true);
  expect(await testbed.product.query("select count(*) n from share_records where share_id = ?", id)).toEqual([
    { n: 2 },
  ]);
});

test("a share is for whom it says, is not indexed, and is listed and exported for its owner", async () => {
  const user = await signUp(testbed.product);
  const { slug } = await addServer(user, { tools: [{ name: "say", run: () => textResult("Said") }] });
  const { path, turn } = await openDialogue(user);
  const make = (body) => user.post(`${path}/shares`, body);
  expect((await make({ access: "public" })).body.error.reason).toBe("nothing_to_share");
  const [first, last] = (await turn({ call: { server: slug, tool: "say" } })).records;
  expect((await make({ access: "public", lastRecordId: first.id })).body.error.reason).toBe("changed_before_sharing");
  expect([(await make({})).status, (await make({ access: "public", expires: 1 })).status]).toEqual([400, 400]);

  const members = (await make({ access: "members", lastRecordId: last.id })).body;
  const statusFor = async (caller) => (await caller.get(`/shares/${members.id}`)).status;
  expect([await statusFor(stranger()), await statusFor(testbed.user)]).toEqual([401, 200]);
  for (const url of [`/shares/${members.id}`, `/api/v1/shares/${members.id}`]) {
    expect((await user.fetch(url)).headers.get("x-robots-tag")).toContain("noindex");
  }
  expect((await user.get("/shares")).body.items).toEqual([members]);
  expect((await user.get("/me/export")).body.shares).toEqual([members]);

  await testbed.product.query(
    `with recursive n(i) as (select 1 union all select i + 1 from n where i < 499)
    insert into shares select i, user_id, dialogue_id, title, access, copied_from, created_at from n, shares where id = ?`,
    members.id,
  );
  expect((await make({ access: "public" })).body.error.reason).toBe("too_many_shares");
});
