import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { anonymousCaller, type Caller, signUp, signUpAdmin, withToken } from "../../support/caller.ts";
import { sendToGateway } from "../../support/gateway.ts";
import { expectSuccess, publish } from "../../support/market.ts";
import { redirectOf, startSignIn } from "../../support/sign-in.ts";
import { openDialogue } from "../../support/turns.ts";
import { OWNERS_CLIENT } from "../world/provider.ts";
import { KEY_HEADER, keyOf, urlOf } from "../world/servers.ts";
import { PIXEL } from "../world/tools.ts";
import { MODEL_URL, type World } from "../world/world.ts";
import { agreeAs, type Person, postJson, requestGatewayTokens } from "./people.ts";

const TOOLBOX_LIMIT = 50;

/**
 * Fills an empty Madang through its API with one of everything that it can store. Returns what people and programs
 * hold outside it, such as cookies, tokens and the ids of dialogues.
 *
 * `owner` publishes the servers and `member` uses them. `newcomer` has no credential yet, and `absent` is the one whose
 * call is running when Madang stops.
 */
export async function fill(world: World, setupToken: string) {
  const { users, invitation, resetToken } = await addAccounts(world, setupToken);
  const people: Record<string, Person> = {};
  for (const [name, user] of Object.entries(users)) {
    const { email, password, cookies } = user;
    people[name] = { email, password, cookies: Object.fromEntries(cookies), token: (await withToken(user)).token };
  }
  await addServers(users);
  const link = await world.link(people.owner.token);
  await link.stop();
  await fillToolbox(users.member);
  await keepKeyOutsideToolbox(users.admin);
  await addModelKey(users.member);
  await runToolTests(users.owner);
  const gatewayClient = await authorizeGatewayClient(world, users.member);
  const dialogues = { ...(await finishDialogues(users.member)), ...(await pauseDialogues(users)) };
  const providerPage = String(await startSignIn(users.newcomer, "calendar"));
  await world.runScheduled();
  return { people, invitation, resetToken, linkedSlug: link.slug, gatewayClient, dialogues, providerPage };
}

/** Starts a call that its server never answers, and gives the dialogue's path once the tool is running. */
export async function startEndlessCall(world: World, user: Caller) {
  const dialogue = await openDialogue(user, { servers: ["notes"] });
  const events = await dialogue.streamTurn({ call: { server: "notes", tool: "hang" } });
  await until(() => world.servers.runs.includes("notes__hang"));
  await events.drop();
  return dialogue.path;
}

async function addAccounts(world: World, setupToken: string) {
  const admin = await signUpAdmin({ url: world.url, setupToken });
  const invite = async (note: string) => (await expectSuccess(admin.post("/invitations", { note }))).token;
  const users = { admin };
  for (const name of ["reviewer", "owner", "member", "newcomer", "absent"]) {
    users[name] = await signUp(world, { name, email: `${name}@example.com`, invite: await invite(`For ${name}`) });
  }
  await expectSuccess(admin.patch(`/users/${users.reviewer.id}`, { role: "reviewer" }));
  await expectSuccess(admin.patch(`/users/${users.member.id}`, { dailyTokens: 500_000 }));
  const reset = await expectSuccess(admin.post(`/users/${users.absent.id}/password-reset`));
  return { users, invitation: await invite("Still open"), resetToken: new URL(reset.url).searchParams.get("token") };
}

async function addServers({ owner, reviewer, member }) {
  const register = (slug: string, fields = {}) =>
    expectSuccess(
      owner.post("/servers", { slug, url: urlOf(slug), description: `The recorded server ${slug}.`, ...fields }),
    );
  const askForReview = async (slug: string) => (await expectSuccess(owner.post(`/servers/${slug}/review`))).id;

  await register("notes", {
    name: "Notes 메모",
    category: "Recorded",
    tags: ["notebook", "메모"],
    starters: ["Use notes__whoami"],
    iconUrl: "https://notes.example/icon.png",
  });
  for (const slug of ["legacy", "wiki", "suspended", "deleted", "rejected"]) await register(slug);
  for (const slug of ["keyed", "vault"]) {
    const auth = { type: "header", headers: [{ name: KEY_HEADER, description: "From your account's page" }] };
    await register(slug, { auth, credentials: { [KEY_HEADER]: keyOf(slug, "owner") } });
  }
  await register("maps", { url: `${urlOf("maps")}?api_key=${keyOf("maps", "owner")}` });
  await register("calendar", { auth: { type: "oauth" } });
  await register("mail", { auth: { type: "oauth", ...OWNERS_CLIENT, scopes: ["mail:read"] } });
  for (const slug of ["calendar", "mail"]) {
    await agreeAs("owner", owner, await startSignIn(owner, slug));
    await expectSuccess(owner.post(`/servers/${slug}/refresh`));
  }
  const published = ["notes", "legacy", "wiki", "suspended", "deleted", "keyed", "vault", "maps", "calendar", "mail"];
  for (const slug of published) await publish(owner, reviewer, slug);

  await expectSuccess(owner.patch("/servers/notes", { description: "The second revision, which is approved." }));
  await publish(owner, reviewer, "notes");
  await expectSuccess(owner.patch("/servers/notes", { description: "The third revision, which waits for review." }));
  await expectSuccess(reviewer.put(`/reviews/${await askForReview("notes")}/trial`));

  await askForReview("rejected");
  await expectSuccess(owner.delete("/servers/rejected/review"));
  const rejection = { decision: "reject", note: "Say what it is for." };
  await expectSuccess(reviewer.post(`/reviews/${await askForReview("rejected")}/decision`, rejection));

  for (const slug of ["suspended", "deleted"]) await expectSuccess(member.put(`/toolbox/${slug}`, {}));
  await expectSuccess(reviewer.post("/servers/suspended/suspend", { note: "It misled its users." }));
  await expectSuccess(owner.delete("/servers/deleted"));
}

async function fillToolbox(member: Caller) {
  const credentialsFor = (slug: string) => ({ [KEY_HEADER]: keyOf(slug, "member") });
  const items = {
    notes: { tools: { erase_notes: "off" } },
    legacy: { approval: "always", tools: { whoami: "allow", pay: "allow" } },
    keyed: { approval: "never", tools: { greet: "ask" }, credentials: credentialsFor("keyed") },
    vault: { enabled: false, credentials: credentialsFor("vault") },
    maps: {},
    calculator: {},
  };
  for (const [slug, item] of Object.entries(items)) await expectSuccess(member.put(`/toolbox/${slug}`, item));
  for (const slug of ["calendar", "mail"]) await agreeAs("member", member, await startSignIn(member, slug));
}

/** A key that comes with a new server is kept even when the toolbox is too full to take the server. */
async function keepKeyOutsideToolbox(user: Caller) {
  const fillers = Array.from({ length: TOOLBOX_LIMIT }, (_, index) => `filler-${index}`);
  for (const slug of fillers) await expectSuccess(user.post("/servers", { slug, url: urlOf("filler") }));
  const credentials = { [KEY_HEADER]: keyOf("keyed", "admin") };
  await expectSuccess(user.post("/servers", { slug: "overflow", url: urlOf("keyed"), credentials }));
  for (const slug of fillers) await expectSuccess(user.delete(`/servers/${slug}`));
  assert.deepEqual((await expectSuccess(user.get("/toolbox"))).items, []);
}

async function addModelKey(member: Caller) {
  await expectSuccess(
    member.put("/model-keys/compatible", { baseUrl: MODEL_URL, apiKey: keyOf("model", "member"), models: ["own"] }),
  );
}

async function runToolTests(owner: Caller) {
  const cases = {
    "Save it with notes__save_note": { type: "tool", tool: "save_note", arguments: { text: "마당" } },
    "Miss it with notes__greet": { type: "tool", tool: "pay" },
    "Only talk": { type: "none" },
  };
  for (const [prompt, expected] of Object.entries(cases)) {
    await expectSuccess(owner.post("/servers/notes/tests/cases", { prompt, expected }));
  }
  const { id } = await expectSuccess(owner.post("/servers/notes/tests/runs", { repeats: 2 }));
  await until(async () => (await expectSuccess(owner.get(`/servers/notes/tests/runs/${id}`))).status === "done");
}

async function authorizeGatewayClient(world: World, user: Caller) {
  const [redirect_uri, code_verifier] = ["http://127.0.0.1/callback", "v".repeat(43)];
  const editor = anonymousCaller(world, {});
  const metadata = { client_name: "An editor", redirect_uris: [redirect_uri], token_endpoint_auth_method: "none" };
  const { client_id } = await (await postJson(editor, "/oauth/register", metadata)).json();
  const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
  const query = { client_id, redirect_uri, response_type: "code", code_challenge, code_challenge_method: "S256" };
  const consentPage = await redirectOf(await editor.fetch(`/oauth/authorize?${new URLSearchParams(query)}`));
  const request = consentPage.searchParams.get("request");
  const { url } = await expectSuccess(user.post(`/gateway/requests/${request}/decision`, { decision: "approve" }));
  const code = new URL(url).searchParams.get("code");
  const grant = { grant_type: "authorization_code", client_id, redirect_uri, code, code_verifier };
  const { access_token, refresh_token } = await requestGatewayTokens(grant);
  // The gateway stores the session that it opens for this call.
  const { message } = await sendToGateway(world, access_token, "tools/call", { name: "legacy__whoami" });
  assert.equal(message.result.content[0].text, "You are anyone.");
  return { clientId: client_id, accessToken: access_token, refreshToken: refresh_token };
}

async function finishDialogues(member: Caller) {
  const finished = await openDialogue(member, { title: "The long one 긴 대화" });
  const ownModel = (await expectSuccess(member.get("/models"))).items.find(({ ownKey }) => ownKey).id;
  const onOwnKey = await openDialogue(member, { model: ownModel, servers: ["keyed"] });
  for (const [dialogue, turn] of [
    [finished, { text: "What is in this picture?", images: [{ mimeType: "image/png", data: PIXEL }] }],
    [finished, { text: "Use notes__export_notes" }],
    [finished, { call: { server: "maps", tool: "whoami" } }],
    [finished, { id: "last", text: "Use legacy__whoami, keyed__whoami, calendar__whoami and mail__whoami" }],
    [onOwnKey, { text: "Use keyed__whoami" }],
  ]) {
    assert.equal((await dialogue.turn(turn)).last?.reason, "done");
  }
  return { finished: finished.path, onOwnKey: onOwnKey.path, empty: (await openDialogue(member)).path };
}

async function pauseDialogues({ member, newcomer }) {
  async function pause(user: Caller, kind: string, turn: object) {
    const dialogue = await openDialogue(user);
    const { last } = await dialogue.turn(turn);
    assert.equal(last?.requests?.[0].kind, kind, JSON.stringify(last));
    return dialogue.path;
  }
  for (const slug of ["keyed", "calendar", "wiki"]) await expectSuccess(newcomer.put(`/toolbox/${slug}`, {}));
  return {
    approval: await pause(member, "approval", { text: "Use notes__whoami and notes__save_note" }),
    approvalInSession: await pause(member, "approval", { text: "Use legacy__whoami and legacy__save_note" }),
    form: await pause(member, "form", { text: "Use notes__greet" }),
    formByHand: await pause(member, "form", { call: { server: "notes", tool: "greet" } }),
    page: await pause(member, "url", { text: "Use notes__pay" }),
    pageInSession: await pause(member, "url", { text: "Use legacy__pay" }),
    key: await pause(newcomer, "auth", { text: "Use keyed__whoami" }),
    signIn: await pause(newcomer, "auth", { text: "Use calendar__whoami" }),
    signInAtCall: await pause(newcomer, "auth", { text: "Use wiki__whoami" }),
  };
}

async function until(holds: () => boolean | Promise<boolean>) {
  const deadline = Date.now() + 60_000;
  while (!(await holds())) {
    assert(Date.now() < deadline, `This did not come true within a minute: ${holds}`);
    await sleep(50);
  }
}
