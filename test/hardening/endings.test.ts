import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { startFaultyProduct } from "../faults/faulty-product.ts";
import { startModel } from "../fixtures/model.ts";
import { startOAuthServer } from "../fixtures/oauth-server.ts";
import { anonymousCaller, signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { ROOT } from "../support/command.ts";
import { askForConsent, sendToGateway } from "../support/gateway.ts";
import { expectSuccess, publish, registerDraft, startMcpServerForTest } from "../support/market.ts";
import { followRedirects, followSignIn, startSignIn } from "../support/sign-in.ts";
import { addTeam } from "../support/teams.ts";
import { forever } from "../support/testbed.ts";
import { registerServer, toolboxItemOf } from "../support/toolbox.ts";
import { openDialogue } from "../support/turns.ts";

const KEY = { "x-key": "the key of this test" };
const NEW_PASSWORD = "a password that is new";

// The model calls the tool that the user's message names, and never answers any other message.
const model = await startModel(({ text, results }) => {
  if (results.length > 0) return "Done.";
  return text.includes("__") ? { calls: [{ name: text, arguments: { text: "late" } }] } : forever;
});
const product = await startFaultyProduct({
  SIGNUP: "invite",
  MODELS: "compatible:scripted",
  COMPATIBLE_BASE_URL: model.url,
});
const admin = await signUpAdmin(product);
afterAll(() => Promise.all([product.stop(), model.close()]));

const invite = () => expectSuccess(admin.post("/invitations", {}));
const newUser = async () => signUp(product, { invite: (await invite()).token });

const succeeds = async (answer) => (await answer).status < 300;
const postAuth = (caller, path, body) =>
  caller.fetch(`/api/auth${path}`, { method: "POST", body: JSON.stringify(body) });

async function newAdmin() {
  const user = await newUser();
  await expectSuccess(admin.patch(`/users/${user.id}`, { role: "admin" }));
  return user;
}

async function resetTokenFor(user, by = admin) {
  return new URL((await expectSuccess(by.post(`/users/${user.id}/password-reset`))).url).searchParams.get("token");
}

const resetWith = (token) =>
  postAuth(anonymousCaller(product), "/reset-password", { token, newPassword: NEW_PASSWORD });

/** The audit record keeps the id of a deleted account, so a search for one leaves it out. */
const tablesWithId = async (userId) => (await rowsNaming(userId)).filter((table) => table !== "audit_entries");

async function rowsNaming(text) {
  const { query } = product;
  const tables = await query("select name from sqlite_master where type = 'table' and name not glob '_cf_*'");
  const found = [];
  for (const { name } of tables) {
    if (JSON.stringify(await query(`select * from "${name}"`)).includes(text)) found.push(name);
  }
  return found;
}

// Each function below makes one thing, and returns a function that says whether the thing still works.

async function otherSession({ user }) {
  const browser = anonymousCaller(product);
  await postAuth(browser, "/sign-in/email", { email: user.email, password: user.password });
  return () => succeeds(browser.get("/me"));
}

async function ownSession({ user }) {
  const cookie = [...user.cookies].map((pair) => pair.join("=")).join("; ");
  return () => succeeds(anonymousCaller(product, { cookie }).get("/me"));
}

/** Marks the check of something that can be tried only once, such as a reset link. */
const once = (works) => Object.assign(works, { usesItUp: true });

async function resetLink({ user }) {
  const token = await resetTokenFor(user);
  return once(() => succeeds(resetWith(token)));
}

async function resetLinkForAnother({ user }) {
  const token = await resetTokenFor(await newUser(), user);
  return once(() => succeeds(resetWith(token)));
}

async function apiToken(scene) {
  scene.token ??= await withToken(scene.user);
  const atGateway = () => succeeds(sendToGateway(product, scene.token.token, "tools/list"));
  return async () => (await succeeds(scene.token.get("/me"))) || atGateway();
}

async function link(scene) {
  scene.token ??= await withToken(scene.user);
  const socket = new WebSocket(`${product.url.replace("http", "ws")}/api/v1/links/local/socket`, {
    headers: { authorization: `Bearer ${scene.token.token}` },
  });
  onTestFinished(() => socket.close());
  await expect.poll(() => socket.readyState).toBe(WebSocket.OPEN);
  return () => socket.readyState === WebSocket.OPEN;
}

async function gatewayClient(scene) {
  scene.client = await askForConsent(product);
  let tokens = await scene.client.approve(scene.user);
  return async () => {
    const isAccepted = await succeeds(sendToGateway(product, tokens.access_token, "tools/list"));
    const renewed = await scene.client.refresh(tokens.refresh_token);
    if (renewed.access_token) tokens = renewed;
    return isAccepted || renewed.access_token !== undefined;
  };
}

/** Publishes another owner's server that takes a key, and puts it into the user's toolbox. */
async function addPublished(scene) {
  if (scene.slug) return;
  scene.owner = await newUser();
  Object.assign(scene, await registerDraft(scene.owner, { key: KEY }, { credentials: KEY }));
  await publish(scene.owner, admin, scene.slug);
  await expectSuccess(scene.user.put(`/toolbox/${scene.slug}`, { credentials: KEY, tools: { add: "off" } }));
}

async function storedKey(scene) {
  await addPublished(scene);
  return async () => (await product.kvKeys()).some((key) => key.startsWith(`credential:${scene.user.id}`));
}

async function toolRules(scene) {
  await addPublished(scene);
  return async () => (await toolboxItemOf(scene.user, scene.slug))?.tools.add === "off";
}

async function callAtGateway(scene) {
  await addPublished(scene);
  const { token } = await withToken(scene.user);
  const call = { name: `${scene.slug}__echo`, arguments: { text: "hello" } };
  return async () =>
    (await sendToGateway(product, token, "tools/call", call)).message.result?.content[0].text === "hello";
}

async function waitingCall(scene) {
  await addPublished(scene);
  const dialogue = await openDialogue(scene.user);
  const [request] = (await dialogue.turn({ text: `${scene.slug}__save_note` })).last.requests;
  return once(async () => {
    await dialogue.answer({ requestId: request.id, action: "accept" });
    return scene.mcp.calls().some(({ name }) => name === "save_note");
  });
}

async function marketListing(scene) {
  await addPublished(scene);
  const stranger = anonymousCaller(product);
  return async () =>
    (await succeeds(stranger.get(scene.path))) ||
    (await stranger.get(`/servers?q=${scene.slug}`)).body.items.some(({ slug }) => slug === scene.slug);
}

async function pendingReview(scene) {
  await addPublished(scene);
  await expectSuccess(scene.owner.patch(scene.path, { description: "A second revision." }));
  const { id } = await expectSuccess(scene.owner.post(`${scene.path}/review`));
  return async () => (await admin.get(`/reviews/${id}`)).body.status === "pending";
}

async function trialOfDraft({ user }) {
  const owner = await newUser();
  const { slug, path } = await registerDraft(owner);
  await expectSuccess(user.put(`/reviews/${(await expectSuccess(owner.post(`${path}/review`))).id}/trial`));
  return () => succeeds(user.get(`/toolbox/${slug}/prompts`));
}

async function addOAuthServer(scene) {
  if (scene.oauth) return;
  scene.oauth = await startOAuthServer();
  onTestFinished(scene.oauth.close);
  scene.slug = await registerServer(scene.user, { url: scene.oauth.url });
  await followSignIn(scene.user, scene.slug);
}

async function tokensAtProvider(scene) {
  await addOAuthServer(scene);
  return () => !scene.oauth.provider.requests.some(({ path }) => path === "/revoke");
}

async function signInUnderWay(scene) {
  await addOAuthServer(scene);
  const page = await startSignIn(scene.user, scene.slug);
  return once(async () => !(await followRedirects(scene.user, page)).searchParams.has("error"));
}

async function turnOnOwnKey({ user }) {
  const own = await startModel(() => "Hello");
  onTestFinished(own.close);
  await expectSuccess(user.put("/model-keys/compatible", { baseUrl: own.url, apiKey: "own-key", models: ["own"] }));
  const dialogue = await openDialogue(user, { model: "compatible:own", servers: [] });
  return async () => {
    const before = own.requests.length;
    await dialogue.turn({ text: "Hello" });
    return own.requests.length > before;
  };
}

async function runningTurn(scene) {
  const before = model.requests.length;
  scene.dialogue = await openDialogue(scene.user, { servers: [] });
  await scene.dialogue.streamTurn({ text: "Take your time" });
  await expect.poll(() => model.requests.length).toBe(before + 1);
  let isRunning = true;
  void model.requests[before].aborted.then(() => (isRunning = false));
  return () => isRunning;
}

async function runningGatewayCall({ user }) {
  let signal: AbortSignal;
  function run(_input, context) {
    ({ signal } = context);
    return forever;
  }
  const { slug } = await registerDraft(user, { tools: [{ name: "wait", run }] });
  sendToGateway(product, (await withToken(user)).token, "tools/call", { name: `${slug}__wait` }).catch(() => {});
  await expect.poll(() => signal).toBeDefined();
  return () => !signal.aborted;
}

async function storedDialogue(scene) {
  const { id } = scene.dialogue;
  return async () => (await rowsNaming(id)).length + (await product.callObject(id, "contents")).keys.length > 0;
}

async function share(scene) {
  if (!scene.dialogue) await runningTurn(scene);
  scene.share = await expectSuccess(scene.user.post(`${scene.dialogue.path}/shares`, { access: "public" }));
  return () => succeeds(anonymousCaller(product).get(`/shares/${scene.share.id}`));
}

async function anythingStored({ user }) {
  return async () =>
    (await tablesWithId(user.id)).length + (await rowsNaming(user.email)).length > 0 ||
    (await product.kvKeys()).some((key) => key.includes(user.id));
}

async function invitation(scene) {
  scene.invitation = await invite();
  return once(() => signUp(product, { invite: scene.invitation.token }).then(Boolean, () => false));
}

async function invitationForAnother({ user }) {
  const { token } = await expectSuccess(user.post("/invitations", {}));
  return once(() => signUp(product, { invite: token }).then(Boolean, () => false));
}

async function adminRoutes({ user }) {
  const token = await withToken(user);
  return async () => (await succeeds(user.get("/users"))) || succeeds(token.get("/users"));
}

/** Makes the toolbox `work`, and moves the scene's server there. */
async function addWorkToolbox(scene) {
  if (scene.work) return;
  await addPublished(scene);
  await expectSuccess(scene.user.post("/toolboxes", { slug: "work" }));
  await expectSuccess(scene.user.put(`/toolboxes/work/servers/${scene.slug}`));
  await expectSuccess(remove(scene));
  scene.work = { url: product.url, endpoint: "/mcp/work" };
}

async function toolboxToken(scene) {
  await addWorkToolbox(scene);
  const { token } = await withToken(scene.user, { toolbox: "work" });
  return async () => (await sendToGateway(scene.work, token, "tools/list")).status !== 401;
}

async function heldCall(scene) {
  await addWorkToolbox(scene);
  await expectSuccess(scene.user.patch("/toolboxes/work", { gatewayApproval: "madang" }));
  scene.token ??= await withToken(scene.user);
  await sendToGateway(scene.work, scene.token.token, "tools/call", { name: `${scene.slug}__save_note` });
  return async () => (await rowsNaming(scene.user.id)).includes("gateway_approvals");
}

async function toolboxClient(scene) {
  await addWorkToolbox(scene);
  const { access_token } = await (await askForConsent(scene.work)).approve(scene.user);
  return async () => (await sendToGateway(scene.work, access_token, "tools/list")).status !== 401;
}

/** Limits the scene's server to a team that the user is in. */
async function limitedListing(scene) {
  await addPublished(scene);
  scene.team = await addTeam(admin, { members: [scene.user] });
  await expectSuccess(scene.owner.put(`${scene.path}/access`, { teams: [scene.team] }));
  return async () =>
    (await scene.user.get(`/servers?q=${scene.slug}`)).body.items.some(({ slug }) => slug === scene.slug);
}

/** Has the user make a toolbox for a team, which shares the key of the weather sample. */
async function addTeamToolbox(scene) {
  if (scene.shared) return;
  scene.team ??= await addTeam(admin);
  const { user, team } = scene;
  await expectSuccess(admin.post(`/teams/${team}/members`, { userId: user.id, role: "owner" }));
  const { id: toolbox } = await expectSuccess(user.post("/toolboxes", { slug: "work", team }));
  const shared = { credential: "shared", credentials: { "X-API-Key": "madang-demo" } };
  await expectSuccess(user.put(`/toolboxes/${toolbox}/servers/weather`, shared));
  scene.shared = { toolbox, teamId: (await user.get(`/teams/${team}`)).body.id };
}

async function sharedKey(scene) {
  await addTeamToolbox(scene);
  return async () => (await product.kvKeys()).some((key) => key.startsWith(`credential:${scene.shared.teamId}:`));
}

async function teamToken(scene) {
  await addTeamToolbox(scene);
  const { user, team, shared } = scene;
  const { token } = await expectSuccess(user.post(`/teams/${team}/tokens`, { name: "CI", toolbox: shared.toolbox }));
  return () => succeeds(sendToGateway(product, token, "tools/list"));
}

async function membership({ user }) {
  const team = await addTeam(admin, { members: [user] });
  return async () => (await admin.get(`/teams/${team}/members`)).body.items.length > 0;
}

async function revokeClient({ user }) {
  const [{ id }] = (await user.get("/gateway/clients")).body.items;
  return user.delete(`/gateway/clients/${id}`);
}

const disconnect = ({ user, slug }) => user.delete(`/toolbox/${slug}/credentials`);
const remove = ({ user, slug }) => user.delete(`/toolbox/${slug}`);
const deleteAccount = ({ user }) => user.delete("/me");
const OTHERS_USE = [marketListing, callAtGateway, waitingCall, pendingReview];

/** The rows of "What ends what" in docs/security.md. The user of each scene is an admin. */
const ENDINGS = [
  {
    action: "Changing a password",
    act: ({ user }) =>
      postAuth(user, "/change-password", { currentPassword: user.password, newPassword: NEW_PASSWORD }),
    ends: [otherSession, resetLink],
    keeps: [apiToken, gatewayClient, link],
  },
  {
    action: "Resetting a password",
    act: async ({ user }) => resetWith(await resetTokenFor(user)),
    ends: [ownSession, otherSession, resetLink],
    keeps: [apiToken, gatewayClient],
  },
  {
    action: "Signing out",
    act: ({ user }) => postAuth(user, "/sign-out", {}),
    ends: [ownSession],
    keeps: [otherSession, apiToken],
  },
  {
    action: "Revoking an API token",
    act: async ({ user }) => user.delete(`/tokens/${(await user.get("/tokens")).body.items[0].id}`),
    ends: [apiToken, link, heldCall],
    keeps: [ownSession, gatewayClient],
  },
  { action: "Revoking a gateway client", act: revokeClient, ends: [gatewayClient], keeps: [apiToken] },
  {
    action: "Revoking a gateway client",
    when: "and approving the same consent page again",
    async act(scene) {
      await revokeClient(scene);
      return sendToGateway(product, (await scene.client.approve(scene.user)).access_token, "tools/list");
    },
    ends: [gatewayClient],
  },
  {
    action: "Lowering a role",
    act: ({ user }) => admin.patch(`/users/${user.id}`, { role: "user" }),
    ends: [adminRoutes, trialOfDraft, resetLinkForAnother],
    keeps: [ownSession, resetLink, invitationForAnother],
  },
  {
    action: "Deactivating a user",
    act: ({ user }) => admin.patch(`/users/${user.id}`, { active: false }),
    ends: [ownSession, otherSession, apiToken, link, gatewayClient, resetLinkForAnother, invitationForAnother, share],
    keeps: [storedKey, membership],
  },
  {
    action: "Leaving a team",
    act: ({ user, team }) => admin.delete(`/teams/${team}/members/${user.id}`),
    ends: [limitedListing, callAtGateway, waitingCall],
    keeps: [storedKey, sharedKey, teamToken],
  },
  {
    action: "Deleting a team",
    act: ({ team }) => admin.delete(`/teams/${team}`),
    ends: [limitedListing, callAtGateway, sharedKey, teamToken],
    keeps: [storedKey],
  },
  {
    action: "Withdrawing an invitation",
    act: (scene) => admin.delete(`/invitations/${scene.invitation.id}`),
    ends: [invitation],
  },
  { action: "Disconnecting", act: disconnect, ends: [storedKey, callAtGateway, waitingCall], keeps: [toolRules] },
  { action: "Disconnecting", when: "with OAuth", act: disconnect, ends: [tokensAtProvider, signInUnderWay] },
  { action: "Removing from a toolbox", act: remove, ends: [storedKey, toolRules, callAtGateway, waitingCall] },
  { action: "Removing from a toolbox", when: "with OAuth", act: remove, ends: [tokensAtProvider, signInUnderWay] },
  {
    action: "Deleting a toolbox",
    act: ({ user }) => user.delete("/toolboxes/work"),
    ends: [toolboxToken, toolboxClient, storedKey, heldCall],
    keeps: [apiToken, gatewayClient],
  },
  {
    action: "Unpublishing a server",
    act: ({ owner, path }) => owner.post(`${path}/unpublish`),
    ends: OTHERS_USE,
    keeps: [storedKey, toolRules],
  },
  {
    action: "Suspending a server",
    act: ({ path }) => admin.post(`${path}/suspend`, { note: "Spam" }),
    ends: OTHERS_USE,
    keeps: [storedKey, toolRules],
  },
  {
    action: "Limiting a server",
    act: ({ owner, path }) => owner.put(`${path}/access`, { teams: [] }),
    ends: [marketListing, callAtGateway, waitingCall],
    keeps: [storedKey, pendingReview],
  },
  { action: "Deleting a server", act: ({ owner, path }) => owner.delete(path), ends: [...OTHERS_USE, storedKey] },
  { action: "Deleting a model key", act: ({ user }) => user.delete("/model-keys/compatible"), ends: [turnOnOwnKey] },
  {
    action: "Revoking a share",
    act: (scene) => scene.user.delete(`/shares/${scene.share.id}`),
    ends: [share],
    keeps: [storedDialogue],
  },
  {
    action: "Deleting a dialogue",
    act: ({ user, dialogue }) => user.delete(dialogue.path),
    ends: [runningTurn, storedDialogue, share],
  },
  {
    action: "Deleting an account",
    act: deleteAccount,
    ends: [
      ...[anythingStored, ownSession, otherSession, resetLink, resetLinkForAnother, apiToken, link, gatewayClient],
      ...[storedKey, membership, runningTurn, storedDialogue, share, runningGatewayCall, toolboxToken, heldCall],
      invitationForAnother,
    ],
    keeps: [sharedKey, teamToken],
  },
  { action: "Deleting an account", when: "with OAuth", act: deleteAccount, ends: [tokensAtProvider, anythingStored] },
  {
    action: "Deleting an account",
    when: "that has a published server",
    act: ({ owner }) => owner.delete("/me"),
    ends: [...OTHERS_USE, storedKey],
  },
];

test("the manual lists the same actions", () => {
  const section = readFileSync(join(ROOT, "docs/security.md"), "utf8").split("## What ends what")[1]?.split("\n## ")[0];
  const listed = [...(section ?? "").matchAll(/^\| (\w+ing\b[^|]*) \|/gm)].map(([, action]) => action);
  expect(listed).toEqual([...new Set(ENDINGS.map(({ action }) => action))]);
});

for (const { action, when = "", act, ends, keeps = [] } of ENDINGS) {
  test(`${action} ${when}`.trim(), async () => {
    const scene = { user: await newAdmin() };
    const checks = new Map();
    for (const make of [...ends, ...keeps]) checks.set(make, await make(scene));
    for (const [{ name }, works] of checks) if (!works.usesItUp) expect(await works(), `${name} at first`).toBe(true);

    expect((await act(scene)).status).toBeLessThan(300);
    for (const [make, works] of checks) {
      const message = `${make.name} afterwards`;
      if (works.usesItUp) expect.soft(await works(), message).toBe(keeps.includes(make));
      else await expect.poll(works, { message, timeout: 5000 }).toBe(keeps.includes(make));
    }
  });
}

test.each([resetLink, resetLinkForAnother, invitation, waitingCall, signInUnderWay].map((make) => [make.name, make]))(
  "%s works when nothing has ended it",
  async (_name, make) => expect(await (await make({ user: await newAdmin() }))()).toBe(true),
);

describe("a write that is under way while its account is deleted leaves nothing:", () => {
  test.each([
    ["a server", async () => ["POST", "/servers", { url: (await startMcpServerForTest()).url, credentials: KEY }]],
    ["a toolbox item", async () => ["PUT", "/toolbox/calculator", {}]],
    ["a dialogue", async () => ["POST", "/dialogues", {}]],
    ["an API token", async () => ["POST", "/tokens", { name: "late" }]],
    ["a model key", async () => ["PUT", "/model-keys/openai", { apiKey: "late-key", models: ["late"] }]],
    [
      "a consent",
      async () => ["POST", `/gateway/requests/${(await askForConsent(product)).id}/decision`, { decision: "approve" }],
    ],
    [
      "a test case",
      async (user) => [
        "POST",
        `${(await registerDraft(user)).path}/tests/cases`,
        { prompt: "Late", expected: { type: "any" } },
      ],
      404,
    ],
  ])("%s", async (_name, prepare, status = 401) => {
    const user = await newUser();
    const [method, path, fields] = await prepare(user);
    const answer = user[method.toLowerCase()](path, fields, { "x-hold-body": "yes" });
    await expect.poll(product.isBodyHeld).toBe(true);
    await expectSuccess(user.delete("/me"));
    await product.releaseBody();
    expect([(await answer).status, await tablesWithId(user.id)]).toEqual([status, []]);
    expect((await product.kvKeys()).filter((key) => key.includes(user.id))).toEqual([]);
  });

  test("a sign-in at a server's provider", async () => {
    const scene = { user: await newUser() };
    await addOAuthServer(scene);
    const { user, slug, oauth } = scene;
    await publish(user, admin, slug);
    const leaver = await newUser();
    const { intercept } = oauth.mcp.options;
    oauth.mcp.options.intercept = async (...received) => {
      await leaver.delete("/me");
      return intercept(...received);
    };
    expect([(await leaver.get(`/toolbox/${slug}/authorize`)).status, await tablesWithId(leaver.id)]).toEqual([401, []]);
  });
});

test("a gateway client is granted only scopes that exist, and may go on asking for others", async () => {
  const user = await newUser();
  const metadata = await (await fetch(`${product.url}/.well-known/oauth-authorization-server`)).json();
  for (const [asked, granted] of [
    ["admin mcp offline_access openid", "mcp offline_access"],
    ["claudeai", ""],
  ]) {
    const client = await askForConsent(product, undefined, asked);
    const first = await client.approve(user);
    const renewed = await client.refresh(first.refresh_token, { scope: asked });
    expect([first.scope, renewed.scope]).toEqual([granted, granted]);
    expect((await sendToGateway(product, renewed.access_token, "tools/list")).status).toBe(200);
  }
  expect(metadata.scopes_supported).toEqual(["mcp", "offline_access"]);
});
