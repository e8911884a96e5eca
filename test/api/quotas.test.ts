import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beforeAll, expect, test } from "vitest";
import { startMcpServer } from "../fixtures/mcp-server.ts";
import { type SignedInUser, signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { sendToGateway } from "../support/gateway.ts";
import { expectSuccess } from "../support/market.ts";
import { addTeam } from "../support/teams.ts";
import { addServer, callThenReport, forever, useTestbed } from "../support/testbed.ts";
import { openDialogue, storedText } from "../support/turns.ts";

const MB = 2 ** 20;
const testbed = useTestbed({
  RATE_LIMITS: "on",
  USER_SERVERS: "2",
  USER_STORAGE_MB: "2",
  USER_DAILY_CALLS: "3",
  USER_DAILY_ENTRIES: "20",
  SAMPLES: "false",
});
let admin: SignedInUser;
beforeAll(async () => {
  admin = await signUpAdmin(testbed.product);
});

const fileOf = (megabytes: number) => ({
  name: "a.txt",
  mimeType: "text/plain",
  data: "eHh4".repeat((megabytes * MB) / 4),
});
const quotaOf = (user, path = "/me/quota") => expectSuccess(user.get(path));
const refusalOf = ({ status, body }) => [status, body.error?.reason, body.error?.values?.cause?.reason];
const STORAGE_FULL = [409, "quota_exceeded", "storage_full"];

test("past the storage quota nothing more is stored, turns under way end, and deleting makes room", async () => {
  const { user } = testbed;
  const server = await addServer(user);
  await expectSuccess(user.put(`/toolbox/${server.slug}`, { approval: "always" }));
  const finish = Promise.withResolvers();
  const requests = testbed.scriptModel((request) => {
    if (request.text === "call") return callThenReport(server.toolCall("echo", { text: "kept" }))(request);
    return { slow: finish.promise, hang: forever }[request.text] ?? "Read";
  });
  const [paused, running, hanging, large] = await Promise.all([1, 2, 3, 4].map(() => openDialogue(user)));
  const [approval] = (await paused.turn({ text: "call" })).last.requests;
  const slow = await running.streamTurn({ id: "slow", text: "slow" });
  await hanging.streamTurn({ text: "hang" });
  await expect.poll(() => requests).toHaveLength(3);
  expect((await large.turn({ text: "Large", attachments: [fileOf(2)] })).last.reason).toBe("done");
  await expect.poll(async () => (await quotaOf(user)).bytes).toBeGreaterThan(2 * MB);

  const own = `/servers/${server.slug}`;
  const writes = [
    ["post", "/dialogues", {}],
    ["post", "/turns", { text: "Hi" }],
    ["post", `${large.path}/turns`, { text: "Hi" }],
    ["post", `${large.path}/turns`, { call: { server: server.slug, tool: "echo", arguments: { text: "" } } }],
    ["post", "/comparisons", { models: ["offline", "compatible:scripted"], text: "Hi" }],
    ["patch", large.path, { instructions: "Be brief." }],
    ["post", `${large.path}/shares`, { access: "public" }],
    ["post", "/servers", { url: server.url }],
    ["patch", own, { description: "Another description" }],
    ["post", `${own}/review`],
    ["post", `${own}/tests/cases`, { prompt: "Hi", expected: { type: "any" } }],
    ["post", `${own}/tests/runs`, {}],
    ["post", "/toolboxes", { slug: "more" }],
    ["put", `/toolbox/${server.slug}`, { tools: { another: "off" } }],
  ];
  for (const [method, path, body] of writes)
    expect(refusalOf(await user[method](path, body)), `${method} ${path}`).toEqual(STORAGE_FULL);
  expect((await user.get("/dialogues")).body.items).toHaveLength(4);
  expect((await user.post("/turns", { text: "Hi" })).body.error).toMatchObject({
    code: "conflict",
    message: "There is no room left for this in the storage quota of 2 MB.",
    hint: expect.stringContaining("Delete dialogues"),
  });

  const joined = await running.streamTurn({ id: "slow", text: "slow" });
  finish.resolve("At last");
  for (const events of [slow, joined]) expect((await events.all()).at(-1).reason).toBe("done");
  expect(storedText(await running.records())).toBe("At last");
  await paused.answer({ requestId: approval.id, action: "accept" });
  expect(storedText(await paused.records())).toContain("kept");
  expect((await expectSuccess(user.post(`${hanging.path}/stop`))).status).toBe("idle");
  await expectSuccess(user.patch(large.path, { title: "Renamed" }));
  await expectSuccess(user.put(`/toolbox/${server.slug}`, { enabled: false }));
  await expectSuccess(user.post(`${own}/refresh`));
  await expectSuccess(user.get("/me/export"));
  await expectSuccess(admin.post("/dialogues", {}));

  const use = await quotaOf(user);
  expect(use).toMatchObject({ limitBytes: 2 * MB, serverCount: 1, serverLimit: 2, servers: [{ slug: server.slug }] });
  expect(use.dialogues[0]).toMatchObject({ id: large.id, title: "Renamed" });
  expect(use.kinds[0]).toMatchObject({ kind: "dialogue", count: 4 });
  expect((await admin.get("/storage")).body.owners[0]).toMatchObject({
    user: { id: user.id, email: user.email },
    team: null,
  });

  await expectSuccess(user.delete(large.path));
  expect((await quotaOf(user)).bytes).toBeLessThan(MB / 2);
  expect((await running.turn({ text: "Again" })).last.reason).toBe("done");

  const before = (await quotaOf(user)).servers[0].bytes;
  const cases = [{ prompt: "x".repeat(4000), expected: { type: "any" } }];
  await expectSuccess(user.post(`${own}/tests/runs`, { cases, repeats: 1 }));
  expect((await quotaOf(user)).servers[0].bytes, "A test run counts with its server").toBeGreaterThan(before + 4000);
});

test("shares that are made at once never pass the quota", async () => {
  const user = await signUp(testbed.product);
  testbed.scriptModel(() => "Read");
  const [withText, withFile] = [await openDialogue(user), await openDialogue(user)];
  await withText.turn({ text: "x".repeat(100_000) });
  await withFile.turn({ text: "Hi", attachments: [fileOf(0.5)] });
  for (const { path } of [withFile, withText]) {
    const answers = await Promise.all(
      Array.from({ length: 12 }, () => user.post(`${path}/shares`, { access: "public" })),
    );
    expect(answers.map(refusalOf)).toContainEqual(STORAGE_FULL);
    expect((await quotaOf(user)).bytes).toBeLessThanOrEqual(2 * MB);
  }
  expect((await user.get("/shares")).body.items.length).toBeGreaterThan(0);
});

test("a user and a team each have their own number of servers, which neither a race nor a transfer passes", async () => {
  const [owner, mcp] = [await signUp(testbed.product), await startMcpServer()];
  await addTeam(admin, { owners: [owner] }, { slug: "crew" });
  const register = (slug: string, team?: string) => owner.post("/servers", { url: mcp.url, slug, team });
  const raced = await Promise.all(["aa", "bb", "cc", "dd", "ee"].map((slug) => register(slug)));
  const made = raced.flatMap(({ body }) => body.slug ?? []);
  expect(raced.filter(({ body }) => body.error).map(refusalOf)).toEqual(
    Array(3).fill([409, "quota_exceeded", "servers_full"]),
  );
  await expectSuccess(owner.post("/dialogues", {}));

  await expectSuccess(register("ours", "crew"));
  await expectSuccess(owner.post(`/servers/${made[0]}/transfer`, { team: "crew" }));
  for (const refused of [
    await register("more", "crew"),
    await owner.post(`/servers/${made[1]}/transfer`, { team: "crew" }),
  ]) {
    expect(refusalOf(refused)).toEqual([409, "quota_exceeded", "team_servers_full"]);
    expect(refused.body.error.message).toContain("crew");
  }
  expect([(await quotaOf(owner)).serverCount, (await quotaOf(owner, "/teams/crew/quota")).serverCount]).toEqual([1, 2]);
  await expectSuccess(register("again"));

  await expectSuccess(admin.delete(`/users/${owner.id}?transferTo=crew`));
  expect((await quotaOf(admin, "/teams/crew/quota")).serverCount, "Offboarding is never refused").toBe(4);
  await mcp.close();
});

const postToGateway = (token: string, message: object) =>
  fetch(`${testbed.product.url}/mcp`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, accept: "application/json, text/event-stream" },
    body: JSON.stringify(message),
  });

test("a token that sends too many requests is told to wait, also in batches, and its holder's others go on", async () => {
  const [busy, other] = [await withToken(admin), await withToken(admin)];
  const pings = Array.from({ length: 100 }, (_, id) => ({ jsonrpc: "2.0", id, method: "ping" }));
  let response: Response;
  let sent = 0;
  // The limiter's minute may end meanwhile, so up to two minutes' worth may pass.
  do {
    await response?.text();
    response = await postToGateway(busy.token, pings);
    sent += pings.length;
  } while (response.ok && sent <= 2100);
  expect([response.status, response.headers.get("retry-after")]).toEqual([429, "60"]);
  expect(sent).toBeGreaterThan(1000);
  expect((await response.json())[99]).toEqual({
    jsonrpc: "2.0",
    id: 99,
    error: {
      code: -32000,
      message: expect.stringContaining("Wait a minute"),
      data: { reason: "too_many_token_requests", retryAfterSeconds: 60 },
    },
  });
  const cancellation = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } };
  expect((await postToGateway(busy.token, cancellation)).status).toBe(202);
  expect((await sendToGateway(testbed.product, other.token, "ping")).status).toBe(200);
});

test("past the day's tool calls, refused ones included, a client reads why, and nothing is run or recorded", async () => {
  const user = await signUp(testbed.product);
  const [server, first, second] = [await addServer(user), await withToken(user), await withToken(user)];
  const echo = { name: `${server.slug}__echo`, arguments: { text: "Hi" } };
  for (const params of [echo, { name: `${server.slug}__unknown` }, echo])
    await sendToGateway(testbed.product, first.token, "tools/call", params);
  server.requests.length = 0;

  const client = new Client({ name: "agent", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${second.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", testbed.product.url), { requestInit }));
  expect((await client.listTools()).tools).not.toEqual([]);
  await expect(client.callTool(echo)).rejects.toThrow(/limit of 3 for one day\. The count starts again within 24 h/);
  await client.close();
  const refused = await postToGateway(first.token, { jsonrpc: "2.0", id: 1, method: "tools/call", params: echo });
  expect(refused.headers.get("retry-after") / 3600).toBeCloseTo(24, 0);
  expect(server.requests).toEqual([]);
  await expect.poll(async () => (await user.get("/audit?action=tool.called")).body.items).toHaveLength(3);
});

test("past the day's audit entries a user adds none by a write or a call, and still reads, deletes and answers", async () => {
  const [user, other] = [await signUp(testbed.product), await signUp(testbed.product)];
  const [server, program] = [await addServer(user), await withToken(user)];
  await expectSuccess(user.put(`/toolbox/${server.slug}`, { approval: "always" }));
  testbed.scriptModel(callThenReport(server.toolCall("echo", { text: "kept" })));
  const paused = await openDialogue(user);
  const [approval] = (await paused.turn({ text: "call" })).last.requests;
  for (let count = 0; count < 23; count++) await expectSuccess(user.post("/tokens", { name: `Token ${count}` }));
  await testbed.product.runScheduled();

  const readEntries = async () => (await user.get("/audit?limit=100")).body.items;
  const before = await readEntries();
  for (const caller of [user, program])
    for (const path of ["/tokens", "/turns", "/servers", `${paused.path}/apps/call/calls`])
      expect(refusalOf(await caller.post(path, {})), path).toEqual([429, "too_many_daily_entries", undefined]);
  const refused = await postToGateway(program.token, { jsonrpc: "2.0", id: 1, method: "tools/call", params: {} });
  expect([refused.status, (await refused.json()).error.message]).toEqual([429, expect.stringContaining("23 audit")]);
  expect(Number(refused.headers.get("retry-after"))).toBeLessThanOrEqual(86_400);
  expect(await readEntries()).toEqual(before);

  expect((await sendToGateway(testbed.product, program.token, "tools/list")).status).toBe(200);
  await expectSuccess(other.post("/tokens", { name: "Unaffected" }));
  await paused.answer({ requestId: approval.id, action: "accept" });
  expect(storedText(await paused.records())).toContain("kept");
  await expectSuccess(user.delete(`/servers/${server.slug}`));
  await expect
    .poll(async () => (await readEntries()).map(({ action }) => action))
    .toEqual(expect.arrayContaining(["tool.called", "server.deleted"]));
});
