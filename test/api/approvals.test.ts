import { afterAll, describe, expect, test } from "vitest";
import { LIMITS } from "../../workers/contract/limits.ts";
import { startFaultyProduct } from "../faults/faulty-product.ts";
import { STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { addHoldingToolbox, approvalIdIn, decide } from "../support/approvals.ts";
import { signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { askForConsent, sendToGateway } from "../support/gateway.ts";
import { expectSuccess, registerDraft } from "../support/market.ts";
import { ANSWERING, connectClient } from "../support/mcp-clients.ts";
import { addTeam } from "../support/teams.ts";

const product = await startFaultyProduct({ SAMPLES: "false" });
afterAll(product.stop);

const MILK = { text: "Milk" };
const textOf = ({ content }) => content[0].text;
const waitingFor = async (user) => (await expectSuccess(user.get("/approvals?limit=100"))).items;
const storedFor = (user) => product.query(`select id from gateway_approvals where owner_id = '${user.id}'`);
const expire = (id) => product.query(`update gateway_approvals set expires_at = ${Date.now()} where id = '${id}'`);

async function setUp(serverOptions = {}, toolboxOptions = {}) {
  const user = await signUp(product);
  return { user, ...(await addHoldingToolbox(user, serverOptions, toolboxOptions)) };
}

/** For each way to reach a tool, the path after the toolbox's, and the name and the arguments to send. */
const ENDPOINTS = {
  transparent: (slug) => [`/${slug}`, "save_note", MILK],
  merged: (slug) => ["", `${slug}__save_note`, MILK],
  search: (slug) => ["", "call_tool", { name: `${slug}__save_note`, arguments: MILK }],
};

test.for(Object.keys(ENDPOINTS))("at the %s endpoint, each kind of client has its write held", async (endpoint) => {
  const { user, mcp, slug, token } = await setUp({}, { mode: endpoint === "search" ? "search" : "list" });
  const [path, name, input] = ENDPOINTS[endpoint](slug);
  const connect = (era, capabilities) => connectClient(era, `${product.url}/mcp/held${path}`, token, capabilities);
  async function approveOnly(linked) {
    const [approval, ...others] = await waitingFor(user);
    expect([approval.id, others, mcp.calls()]).toEqual([approvalIdIn(linked), [], []]);
    expect(approval).toMatchObject({ server: slug, tool: "save_note", arguments: MILK, client: "Night agent" });
    await expectSuccess(decide(user, approval.id));
  }
  async function expectOneRun(result) {
    expect([textOf(result), mcp.calls().length]).toEqual(["Saved: Milk", 1]);
    mcp.requests.length = 0;
    await product.query(`delete from gateway_approvals where owner_id = '${user.id}'`);
  }

  for (const era of ["session", "stateless"]) {
    const client = await connect(era, { elicitation: { form: {} } });
    expect((await client.request("tools/list")).tools.map((tool) => tool.name)).toContain(name);
    const held = await client.call(name, input);
    expect(held).toMatchObject({ isError: true });
    await approveOnly(held);
    await expectOneRun(await client.call(name, input));
  }

  const older = await connect("session", ANSWERING);
  const { code, data } = await older.call(name, input).catch((error) => error);
  expect([code, data.elicitations]).toMatchObject([-32042, [{ mode: "url", elicitationId: expect.any(String) }]]);
  await approveOnly(data.elicitations[0].url);
  await expectOneRun(await older.call(name, input));

  // This client agrees to open the page and retries at once, before the person has decided.
  const newer = await connect("stateless", ANSWERING);
  const call = newer.call(name, input);
  await expect.poll(() => newer.asked).toMatchObject([{ params: { mode: "url" } }]);
  await approveOnly(newer.asked[0].params.url);
  await expectOneRun(await call);
});

test("a read runs at once, and so does a write that has the rule allow", async () => {
  const { user, slug, token, save } = await setUp();
  const read = await sendToGateway(product, token, "tools/call", { name: `${slug}__echo`, arguments: MILK });
  await expectSuccess(user.put(`/toolboxes/held/servers/${slug}`, { tools: { save_note: "allow" } }));
  expect([textOf(read.message.result), textOf(await save())]).toEqual(["Milk", "Saved: Milk"]);
  expect(await storedFor(user)).toEqual([]);
});

test("racing attempts share one approval, and racing retries run the call once", async () => {
  const { user, mcp, save } = await setUp();
  const race = () => Promise.all(Array.from({ length: 8 }, () => save()));
  const [id, ...otherIds] = new Set((await race()).map(approvalIdIn));
  expect([otherIds, (await user.get("/approvals/count")).body]).toEqual([[], { waiting: 1 }]);
  expect((await decide(user, id)).body.status).toBe("approved");

  const [ran, ...refused] = (await race()).sort((a, b) => Number(a.isError) - Number(b.isError));
  expect([textOf(ran), mcp.calls().length]).toEqual(["Saved: Milk", 1]);
  for (const result of refused) expect(textOf(result)).toContain("already approved and sent once");
  expect((await user.get(`/approvals/${id}`)).body.status).toBe("used");
  expect(await waitingFor(user)).toMatchObject([{ id: approvalIdIn(refused), isRepeat: true }]);
  expect((await decide(user, id)).body.error.reason).toBe("approval_already_decided");
});

test("a stateless client's answer about the page approves nothing, and its repeat runs nothing", async () => {
  const { user, mcp, slug, token } = await setUp();
  const client = await connectClient("stateless", `${product.url}/mcp/held/${slug}`, token, ANSWERING);
  const send = (inputResponses) =>
    client.request("tools/call", { name: "save_note", arguments: MILK, inputResponses }, { allowInputRequired: true });
  const [key] = Object.keys((await send()).inputRequests);
  const declined = await send({ [key]: { action: "decline" } });
  expect([declined.isError, mcp.calls()]).toEqual([true, []]);
  await expectSuccess(decide(user, approvalIdIn(declined)));
  const retry = async () => textOf(await send({ [key]: { action: "accept" } }));
  expect([await retry(), await retry()]).toEqual(["Saved: Milk", expect.stringContaining("already approved")]);
});

test("an approval holds for its own token, tool, revision and digits, in any order of keys", async () => {
  const { user, mcp, slug, token, save } = await setUp({
    tools: [...STANDARD_TOOLS, { ...STANDARD_TOOLS[2], name: "send_note" }],
  });
  const note = (digits) => ({ text: "Pay", account: JSON.rawJSON(digits) });
  const approved = note("9007199254740993");
  const id = approvalIdIn(await save(approved));
  expect(await (await user.fetch(`/api/v1/approvals/${id}`)).text()).toContain('"account":9007199254740993');
  await expectSuccess(decide(user, id));

  const client = await (await askForConsent({ ...product, endpoint: "/mcp/held" })).approve(user);
  const others = [
    await save(note("9007199254740992")),
    await save(note("9007199254740993.0")),
    await save({ ...approved, more: null }),
    await save(approved, (await withToken(user, { name: "Night agent", toolbox: "held" })).token),
    await save(approved, client.access_token),
    await sendToGateway(product, token, "tools/call", { name: `${slug}__send_note`, arguments: approved }),
  ];
  expect([new Set([id, undefined, ...others.map(approvalIdIn)]).size, mcp.calls()]).toEqual([8, []]);
  expect(await waitingFor(user)).toContainEqual(expect.objectContaining({ client: "An editor", clientType: "client" }));
  expect(textOf(await save({ account: approved.account, text: "Pay" }))).toBe("Saved: Pay");

  await expectSuccess(decide(user, approvalIdIn(await save())));
  mcp.options.tools = STANDARD_TOOLS;
  await expectSuccess(user.post(`/servers/${slug}/refresh`));
  expect([approvalIdIn(await save()), mcp.calls().length]).toEqual([expect.any(String), 1]);
});

test("a denial is final, and is told to the client without asking the person again", async () => {
  const { user, mcp, token, slug, save } = await setUp();
  const id = approvalIdIn(await save());
  await expectSuccess(decide(user, id, "deny"));
  expect((await decide(user, id)).status).toBe(409);
  const client = await connectClient("session", `${product.url}/mcp/held/${slug}`, token, ANSWERING);
  for (const result of [await save(), await client.call("save_note", MILK)]) {
    expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("A person denied") }] });
  }
  expect([await waitingFor(user), mcp.calls()]).toEqual([[], []]);
  const recorded = async () =>
    (await user.get("/audit?action=tool.called")).body.items
      .map(({ outcome, detail }) => `${outcome} ${detail}`)
      .sort();
  await expect.poll(recorded).toEqual(["denied approval_required", "denied declined", "denied declined"]);
});

test("no token can decide, and a tool that was switched off does not run on its approval", async () => {
  const { user, mcp, slug, save } = await setUp();
  const id = approvalIdIn(await save());
  const program = await withToken(user);
  const { status, body } = await decide(program, id);
  expect([status, body.error.reason]).toEqual([403, "approval_needs_cookie"]);
  expect(await waitingFor(program)).toMatchObject([{ id }]);
  await expectSuccess(decide(user, id));
  await expectSuccess(user.put(`/toolboxes/held/servers/${slug}`, { tools: { save_note: "off" } }));
  expect([await save(), mcp.calls()]).toEqual([undefined, []]);
});

test("a waiting call and a decision each last 15 minutes, and are then erased", async () => {
  const { user, mcp, save } = await setUp();
  const first = approvalIdIn(await save());
  const [{ createdAt, expiresAt }] = await waitingFor(user);
  expect(Date.parse(expiresAt) - Date.parse(createdAt)).toBe(15 * 60_000);
  await expire(first);
  expect([await waitingFor(user), (await decide(user, first)).body.error.reason]).toEqual([[], "approval_expired"]);

  const second = approvalIdIn(await save());
  await expectSuccess(decide(user, second));
  await expire(second);
  expect((await user.get(`/approvals/${second}`)).body.status).toBe("expired");
  const third = approvalIdIn(await save());
  expect([await storedFor(user), mcp.calls()]).toEqual([[{ id: third }], []]);
  await expire(third);
  await product.runScheduled();
  expect(await storedFor(user)).toEqual([]);
});

test.for(["modern", "session"])(
  "a %s server's question needs no second approval, and allows no replay",
  async (kind) => {
    const { user, mcp, slug, token } = await setUp({ kind });
    await expectSuccess(user.put(`/toolboxes/held/servers/${slug}`, { tools: { ask_name: "ask" } }));
    const client = await connectClient("stateless", `${product.url}/mcp/held`, token, { elicitation: { form: {} } });
    const send = (more = {}) =>
      client.request("tools/call", { name: `${slug}__ask_name`, ...more }, { allowInputRequired: true });
    await expectSuccess(decide(user, approvalIdIn(await send())));
    const { inputRequests, requestState } = await send();
    const inputResponses = { [Object.keys(inputRequests)[0]]: { action: "accept", content: { name: "Mina" } } };
    expect(textOf(await send({ inputResponses, requestState }))).toBe("Hello, Mina.");
    const sent = mcp.calls().length;
    await expect(send({ inputResponses, requestState })).rejects.toThrow("No request is waiting");
    expect(mcp.calls()).toHaveLength(sent);
  },
);

describe("past a limit, a call is refused until one has been decided", () => {
  const TOO_MANY = expect.stringContaining("too many calls already wait");

  test("of one token's calls, and of all of a user's", async () => {
    const { user, save } = await setUp();
    const fill = (bearer) =>
      Promise.all(Array.from({ length: LIMITS.approvalsPerClient + 1 }, (_, at) => save({ text: `${at}` }, bearer)));
    expect((await fill()).filter((result) => !approvalIdIn(result)).map(textOf)).toEqual([TOO_MANY]);
    const another = (await withToken(user)).token;
    const id = approvalIdIn(await save(MILK, another));
    await product.query(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 74)
      insert into gateway_approvals select id || i, call_hash || i, status, owner_id, 'others', client, client_type,
        toolbox_id, toolbox, server, tool, is_repeat, created_at, expires_at, arguments
      from gateway_approvals, n where id = '${id}'`);
    expect([textOf(await save({ text: "More" }, another)), approvalIdIn(await save(MILK, another))]).toEqual([
      TOO_MANY,
      id,
    ]);
    await expectSuccess(decide(user, id, "deny"));
    expect(approvalIdIn(await save({ text: "More" }, another))).toBeDefined();
  });

  test("of the size of their arguments", async () => {
    const { save } = await setUp();
    for (const digit of "1234") expect(approvalIdIn(await save({ text: digit.repeat(1_000_000) }))).toBeDefined();
    expect(textOf(await save({ text: "5".repeat(1_000_000) }))).toEqual(TOO_MANY);
  });
});

test("approvals are exported, and erased with their token, their client, their toolbox and their account", async () => {
  const { user, save } = await setUp();
  const [{ id: tokenId }] = (await user.get("/tokens")).body.items;
  const client = await (await askForConsent({ ...product, endpoint: "/mcp/held" })).approve(user);
  const { token: wide } = await withToken(user);
  for (const bearer of [undefined, client.access_token, wide]) await save(MILK, bearer);
  expect((await user.get("/me/export")).body.approvals).toMatchObject(Array(3).fill({ arguments: MILK }));

  const [{ id: clientId }] = (await user.get("/gateway/clients")).body.items;
  const left = [];
  for (const path of [`/tokens/${tokenId}`, `/gateway/clients/${clientId}`, "/toolboxes/held"]) {
    await expectSuccess(user.delete(path));
    left.push((await storedFor(user)).length);
  }
  expect(approvalIdIn(await (await addHoldingToolbox(user)).save())).toBeDefined();
  await expectSuccess(user.delete("/me"));
  expect([...left, (await storedFor(user)).length]).toEqual([2, 1, 0, 0]);
});

test("a team's owners decide for its tokens, a member for their own, and both end with the team", async () => {
  const [admin, owner, member] = await Promise.all([signUpAdmin, signUp, signUp].map((join) => join(product)));
  const team = await addTeam(admin, { owners: [owner], members: [member] });
  const { slug } = await registerDraft(owner, {}, { team });
  const toolbox = await expectSuccess(owner.post("/toolboxes", { slug: "ci", team, gatewayApproval: "madang" }));
  await expectSuccess(owner.put(`/toolboxes/${toolbox.id}/servers/${slug}`));
  const issue = () => expectSuccess(owner.post(`/teams/${team}/tokens`, { name: "CI", toolbox: toolbox.id }));
  const [kept, revoked, own] = [await issue(), await issue(), await withToken(member, { toolbox: toolbox.id })];
  const save = async ({ token }) =>
    (await sendToGateway(product, token, "tools/call", { name: `${slug}__save_note`, arguments: MILK })).message.result;
  const ids = [approvalIdIn(await save(kept)), approvalIdIn(await save(revoked)), approvalIdIn(await save(own))];
  await expectSuccess(owner.delete(`/teams/${team}/tokens/${revoked.id}`));

  expect(await Promise.all([owner, member, admin].map(waitingFor))).toMatchObject([
    [{ id: ids[0] }],
    [{ id: ids[2] }],
    [],
  ]);
  for (const other of [member, admin]) expect((await decide(other, ids[0])).status).toBe(404);
  await expectSuccess(decide(owner, ids[0]));
  expect(textOf(await save(kept))).toBe("Saved: Milk");

  for (const path of [`/servers/${slug}`, `/teams/${team}`]) await expectSuccess(owner.delete(path));
  expect(await product.query(`select id from gateway_approvals where toolbox = '${toolbox.id}'`)).toEqual([]);
});
