import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startFaultyProduct } from "../faults/faulty-product.ts";
import { STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { startOAuthServer } from "../fixtures/oauth-server.ts";
import { readAudit, recordedCalls, startReceiver } from "../support/activity.ts";
import { addHoldingToolbox, approvalIdIn, decide } from "../support/approvals.ts";
import { anonymousCaller, signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { sendToGateway } from "../support/gateway.ts";
import { listen } from "../support/loopback.ts";
import { allPages, expectSuccess, publish, registerDraft } from "../support/market.ts";
import { ANSWERING, connectClient } from "../support/mcp-clients.ts";
import { followSignIn } from "../support/sign-in.ts";
import { addTeam } from "../support/teams.ts";
import { addServer, callThenReport, useTestbed } from "../support/testbed.ts";
import { callByHand, registerServer } from "../support/toolbox.ts";
import { openDialogue } from "../support/turns.ts";

const LISTING = { description: "Some tools" };
const testbed = useTestbed({ SAMPLES: "false", AUDIT_DAYS: "30" }, startFaultyProduct);
const newUser = () => signUp(testbed.product);

// The webhook is made first, so that the other tests pass the time until it is sent something.
const receiver = await startReceiver();
let admin: Awaited<ReturnType<typeof signUpAdmin>>;
let webhook: { id: string; secret: string };
beforeAll(async () => {
  admin = await signUpAdmin(testbed.product);
  webhook = await expectSuccess(admin.post("/webhooks", { url: receiver.url, actions: ["invitation.created"] }));
  await expectSuccess(admin.post("/invitations", {}));
});
afterAll(receiver.close);

const callAtGateway = (token, name, endpoint = "/mcp") =>
  sendToGateway({ ...testbed.product, endpoint }, token, "tools/call", { name, arguments: { text: "confidential" } });

describe("the entry of a tool call", () => {
  test("says who called by which way and how it ended, and holds no argument", async () => {
    const user = await newUser();
    const server = await addServer(user);
    const program = await withToken(user, { name: "laptop" });
    await expectSuccess(user.put(`/toolbox/${server.slug}`, { tools: { add: "off" } }));
    testbed.scriptModel(callThenReport(server.toolCall("save_note", { text: "confidential" })));
    const dialogue = await openDialogue(user);
    const { last } = await dialogue.turn({ text: "Save it" });
    await dialogue.answer({ requestId: last.requests[0].id, action: "decline" });
    await callByHand(program, server.slug, "echo", { text: "confidential" });
    expect((await user.post("/turns", { call: { server: server.slug, tool: "add" } })).status).toBe(404);
    for (const tool of ["fail", "add"]) await callAtGateway(program.token, `${server.slug}__${tool}`);

    const entries = await recordedCalls(user, server.slug, 5);
    expect(entries.map(({ tool, via, outcome, tokenName }) => [tool, via, outcome, tokenName])).toEqual([
      ["save_note", "web", "denied", undefined],
      ["echo", "api", "ok", "laptop"],
      ["add", "web", "denied", undefined],
      ["fail", "gateway", "error", "laptop"],
      ["add", "gateway", "denied", "laptop"],
    ]);
    expect(entries[1]).toMatchObject({
      actor: { id: user.id, email: user.email },
      token: (await user.get("/tokens")).body.items[0].id,
      toolbox: "default",
      credential: "own",
      durationMs: expect.any(Number),
    });
    expect(JSON.stringify(await readAudit(user))).not.toContain("confidential");
  });

  test("is one, though a 2026 client calls again to answer a question", async () => {
    const user = await newUser();
    const { slug } = await addServer(user);
    const url = `${testbed.product.url}/mcp/default/${slug}`;
    const client = await connectClient("stateless", url, (await withToken(user)).token, ANSWERING);
    await client.call("ask_name", {});
    await client.call("echo", { text: "last" });
    const entries = await recordedCalls(user, slug, 2);
    expect(entries).toMatchObject([{ tool: "ask_name", outcome: "ok" }, { tool: "echo" }]);
  });

  test("is denied while the gateway holds it and after a person's no, and ok after their yes", async () => {
    const user = await newUser();
    const { slug, save } = await addHoldingToolbox(user);
    for (const decision of ["deny", "approve"]) {
      await expectSuccess(decide(user, approvalIdIn(await save({ text: decision })), decision));
      await save({ text: decision });
    }
    expect((await recordedCalls(user, slug, 4)).map(({ outcome, detail }) => [outcome, detail])).toEqual([
      ["denied", "approval_required"],
      ["denied", "declined"],
      ["denied", "approval_required"],
      ["ok", undefined],
    ]);
    const decisions = await readAudit(user, { action: "approval.decided" });
    expect(decisions).toMatchObject([{ detail: "deny", server: slug, tool: "save_note" }, { detail: "approve" }]);
  });

  test("outlasts a failing D1 and the deletion of its dialogue", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer();
    await testbed.product.setFaultPlan(dialogue.id, { d1: { all: "before" } });
    await dialogue.turn({ call: { server: server.slug, tool: "echo", arguments: { text: "hello" } } });
    await expectSuccess(testbed.user.delete(dialogue.path));
    expect(await readAudit(admin, { action: "tool.called", server: server.slug })).toEqual([]);
    await testbed.product.setFaultPlan(dialogue.id, { d1: { 1: "after" } });
    for (const _ of [1, 2]) await testbed.product.callObject(dialogue.id, "alarmIn", 0);
    await recordedCalls(admin, server.slug, 1);
    expect(await testbed.product.callObject(dialogue.id, "contents")).toEqual({ keys: [], alarm: null });
  });

  test("in a team's toolbox names the team, the shared credential, and a token that is no person's", async () => {
    const [owner, member] = await Promise.all([newUser(), newUser()]);
    const team = await addTeam(admin, { owners: [owner], members: [member] });
    const key = { "x-key": "the team's key" };
    const { slug } = await registerDraft(owner, { key }, { team, credentials: key });
    await expectSuccess(owner.post("/toolboxes", { slug: "ci", team }));
    const shared = { credential: "shared", credentials: key };
    await expectSuccess(owner.put(`/toolboxes/${team}.ci/servers/${slug}`, shared));
    const issued = await expectSuccess(owner.post(`/teams/${team}/tokens`, { name: "ci", toolbox: "ci" }));
    await callAtGateway(issued.token, `${slug}__echo`);
    const dialogue = await openDialogue(member, { toolbox: `${team}.ci` });
    await dialogue.turn({ call: { server: slug, tool: "echo", arguments: { text: "hello" } } });

    const ofTeam = { team, toolbox: `${team}.ci`, credential: "shared", outcome: "ok" };
    expect(await recordedCalls(owner, slug, 2)).toMatchObject([
      { ...ofTeam, actor: null, token: issued.id, via: "gateway" },
      { ...ofTeam, actor: { id: member.id }, via: "web" },
    ]);
    expect(await readAudit(member, { team })).toMatchObject([{ actor: { id: member.id } }]);
    expect(await readAudit(owner, { team, action: "credential.saved" })).toMatchObject([{ credential: "shared" }]);
  });
});

describe("the audit record", () => {
  test("shows an admin all, an owner their teams' and their own, and anyone else their own", async () => {
    const [owner, other] = await Promise.all([newUser(), newUser()]);
    const teams = [await addTeam(admin, { owners: [owner] }), await addTeam(admin, { owners: [owner] })];
    for (const team of [...teams, ...teams]) await admin.patch(`/teams/${team}`, { name: "Renamed" });
    await expectSuccess(owner.post(`/teams/${teams[0]}/members`, { userId: other.id }));
    const all = await readAudit(admin);
    const expected = all.filter(({ actor, team }) => actor?.id === owner.id || teams.includes(team));
    expect(expected).toHaveLength(11);
    expect((await allPages(owner, "/audit?limit=2")).reverse()).toEqual(expected);
    expect(await readAudit(owner, { actor: admin.id })).toEqual(expected.filter(({ actor }) => actor.id === admin.id));
    expect((await readAudit(other)).map(({ action }) => action)).toEqual(["user.signed_up", "user.signed_in"]);
    for (const filter of [{ actor: owner.id }, { team: teams[0] }]) expect(await readAudit(other, filter)).toEqual([]);

    const { body, headers } = await owner.fetch("/api/v1/audit/export");
    expect(headers.get("content-disposition")).toContain("madang-audit.jsonl");
    const lines = (await new Response(body).text()).trimEnd().split("\n");
    expect(lines.map((line) => JSON.parse(line)).reverse()).toEqual(expected);
  });

  test("pages through calls and other entries in one order, for every reader", async () => {
    const owner = await newUser();
    const teams = [await addTeam(admin, { owners: [owner] }), await addTeam(admin, { owners: [owner] })];
    await testbed.product.query(
      `with recursive n(i) as (select 0 union all select i + 1 from n where i < 29)
        insert into audit_entries (id, at, action, actor, via, outcome, server, team)
        select 'mixed-' || i, ?1 + i / 2, iif(i % 7 < 4, 'tool.called', 'server.changed'), iif(i % 3 = 2, ?2, null),
          'web', 'ok', 'mixed', ?3 ->> (i % 3) from n`,
      Date.now(),
      owner.id,
      JSON.stringify(teams),
    );
    const newestFirst = Array.from({ length: 30 }, (_, index) => `mixed-${29 - index}`);
    for (const reader of [admin, owner]) {
      const entries = await allPages(reader, "/audit?server=mixed&limit=4");
      expect(entries.map(({ id }) => id)).toEqual(newestFirst);
    }
  });

  test("does not show a team's owners the entries of a deleted team that had its slug", async () => {
    const [owner, slug] = [await newUser(), await addTeam(admin)];
    await expectSuccess(admin.delete(`/teams/${slug}`));
    await addTeam(admin, { owners: [owner] }, { slug });
    const actions = (await readAudit(owner, { team: slug })).map(({ action }) => action);
    expect(actions).toEqual(["team.created", "team.member_added"]);
  });

  test("takes a date or a time with its zone, and names a filter that it cannot read", async () => {
    const all = await readAudit(admin);
    const { at } = all[3];
    expect(await readAudit(admin, { since: at })).toEqual(all.filter((entry) => entry.at >= at));
    expect(await readAudit(admin, { until: at })).toEqual(all.filter((entry) => entry.at < at));
    expect((await admin.get("/audit?since=2020-01-01&until=2020-01-02T09:00:00+09:00")).body.items).toEqual([]);
    for (const query of ["since=yesterday", "until=2026-12-01T09:00", "action=tool.call"]) {
      const { status, body } = await admin.get(`/audit?${query}`);
      expect([status, body.error.details[0].field]).toEqual([400, query.split("=")[0]]);
    }
  });

  test("has nothing of a change that was refused, and has a wrong password", async () => {
    const user = await newUser();
    const before = await readAudit(admin, { actor: admin.id });
    expect((await admin.patch(`/users/${admin.id}`, { role: "user" })).status).toBe(409);
    expect((await admin.delete("/invitations/none")).status).toBe(404);
    expect(await readAudit(admin, { actor: admin.id })).toEqual(before);
    const body = JSON.stringify({ email: user.email, password: "not the password" });
    await anonymousCaller(testbed.product).fetch("/api/auth/sign-in/email", { method: "POST", body });
    expect((await readAudit(admin, { action: "user.signed_in" })).at(-1)).toMatchObject({
      actor: null,
      subject: { email: user.email },
      outcome: "denied",
    });
  });

  test("has an OAuth sign-in to a server", async () => {
    const [user, server] = await Promise.all([newUser(), startOAuthServer()]);
    onTestFinished(server.close);
    const slug = await registerServer(user, { url: server.url });
    await followSignIn(user, slug);
    expect(await readAudit(user, { action: "credential.saved" })).toMatchObject([{ server: slug, detail: "oauth" }]);
  });

  test("keeps a deleted account's entries without its address", async () => {
    const user = await newUser();
    expect((await user.get("/me/export")).body.audit).toHaveLength(2);
    await expectSuccess(user.delete("/me"));
    const entries = await readAudit(admin, { actor: user.id });
    expect(entries.map(({ action }) => action)).toEqual(["user.signed_up", "user.signed_in", "user.deleted"]);
    expect(entries[0].actor).toEqual({ id: user.id, email: null });
  });

  test("loses what is older than AUDIT_DAYS, and nothing else", async () => {
    await testbed.product.query(
      `with recursive n(i) as (select 1 union all select i + 1 from n where i < 1201)
        insert into audit_entries (id, at, action, via, outcome, server)
        select 'old-' || i, ? - iif(i = 1, 29, 31) * 86400000, iif(i % 10, 'tool.called', 'server.offline'),
          'system', 'ok', 'old' from n`,
      Date.now(),
    );
    await testbed.product.runScheduled();
    expect(await readAudit(admin, { server: "old" })).toMatchObject([{ id: "old-1" }]);
  });
});

describe("notifications", () => {
  const told = async (user, slug) =>
    (await user.get("/notifications")).body.items
      .filter(({ server }) => server === slug)
      .map(({ action }) => action)
      .reverse();

  test("tell reviewers of a review, and a team's owners of its decision", async () => {
    const [author, coOwner, member, reviewer] = await Promise.all([1, 2, 3, 4].map(newUser));
    for (const { id } of [reviewer, coOwner]) await expectSuccess(admin.patch(`/users/${id}`, { role: "reviewer" }));
    const team = await addTeam(admin, { owners: [author, coOwner], members: [member] });
    const { slug } = await registerDraft(author, {}, { ...LISTING, team });
    await publish(author, reviewer, slug);
    expect(await Promise.all([admin, reviewer, author, coOwner, member].map((user) => told(user, slug)))).toEqual([
      ["review.requested"],
      ["review.requested"],
      ["review.decided"],
      ["review.decided"],
      [],
    ]);

    const { items, unread } = (await author.get("/notifications")).body;
    expect([items, unread]).toMatchObject([[{ detail: "approve", read: false }], 1]);
    await expectSuccess(coOwner.post("/notifications/read", { ids: [items[0].id] }));
    expect((await author.get("/notifications")).body.unread).toBe(1);
    await expectSuccess(author.post("/notifications/read"));
    expect((await author.get("/notifications")).body).toMatchObject({ items: [{ read: true }], unread: 0 });
  });

  test("tell an owner once of a server that flaps, and once that it has drifted", async () => {
    const [owner, tools] = [await newUser(), STANDARD_TOOLS.slice(0, 2)];
    let isDown = false;
    const intercept = () => (isDown ? new Response(null, { status: 404 }) : undefined);
    const { slug } = await registerDraft(owner, { tools, intercept }, LISTING);
    await publish(owner, admin, slug);
    tools.pop();
    for (isDown of [true, true, false, true, false]) {
      await testbed.product.runScheduled();
      await expectSuccess(owner.post("/notifications/read"));
    }
    expect(await told(owner, slug)).toEqual(["review.decided", "server.offline", "server.drifted"]);
    const actions = (await readAudit(admin, { server: slug })).filter(({ via }) => via === "system");
    expect(actions.map(({ action }) => action)).toEqual(["server.offline", "server.drifted", "server.offline"]);
  });
});

describe("a webhook", () => {
  test("is sent the chosen actions, which the standardwebhooks package verifies", async () => {
    await expect.poll(() => receiver.messages, { timeout: 30_000 }).toHaveLength(1);
    const [{ body, headers }] = receiver.messages;
    const [entry] = await readAudit(admin, { action: "invitation.created" });
    const expected = { type: "invitation.created", timestamp: entry.at, data: entry };
    expect(new Webhook(webhook.secret).verify(body, headers)).toEqual(expected);
    await expect
      .poll(async () => (await admin.get(`/webhooks/${webhook.id}/deliveries`)).body.items)
      .toMatchObject([{ id: headers["webhook-id"], status: "delivered", attempts: 1, responseStatus: 204 }]);
  });

  test("says why its test failed, and is gone once it is deleted", async () => {
    const refusing = await startReceiver(() => 403);
    onTestFinished(refusing.close);
    const { id, url } = await expectSuccess(admin.post("/webhooks", { url: `${refusing.url}/a/b`, format: "slack" }));
    expect(url).toBe(`${refusing.url}/[masked]`);
    const failed = { action: "webhook.test", status: "failed", nextAttemptAt: null };
    const sendTest = () => expectSuccess(admin.post(`/webhooks/${id}/test`));
    expect(await sendTest()).toMatchObject({ ...failed, responseStatus: 403, error: { reason: "webhook_refused" } });
    expect(JSON.parse(refusing.messages[0].body).text).toBe(`webhook.test · by ${admin.email}`);
    await refusing.close();
    expect(await sendTest()).toMatchObject({ ...failed, responseStatus: null });

    await expectSuccess(admin.delete(`/webhooks/${id}`));
    const answers = [admin.post(`/webhooks/${id}/test`), admin.get(`/webhooks/${id}/deliveries`)];
    expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([404, 404]);
  });

  test("has not delivered a message that was turned away to a sign-in page", async () => {
    const proxy = await listen(({ method }) =>
      method === "POST"
        ? new Response(null, { status: 303, headers: { location: "/login" } })
        : new Response("Sign in"),
    );
    onTestFinished(proxy.close);
    const { id } = await expectSuccess(admin.post("/webhooks", { url: proxy.url }));
    expect((await admin.post(`/webhooks/${id}/test`)).body).toMatchObject({ status: "failed", responseStatus: 303 });
    await expectSuccess(admin.delete(`/webhooks/${id}`));
  });

  test.each([
    ["url", { url: "not a URL" }],
    ["actions.0", { url: receiver.url, actions: ["tool.call"] }],
    ["actions", { url: receiver.url, actions: [] }],
    ["events", { url: receiver.url, events: ["tool.called"] }],
  ])("is refused for a bad %s", async (field, body) => {
    const { status, body: answer } = await admin.post("/webhooks", body);
    expect([status, answer.error.details[0].field]).toEqual([400, field]);
  });
});
