import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { SETTING_NAMES } from "../../workers/contract/settings.ts";
import { startIdentityProvider } from "../fixtures/identity-provider.ts";
import { rpcError, rpcResult } from "../fixtures/mcp-raw.ts";
import { STANDARD_TOOLS, textResult } from "../fixtures/mcp-server.ts";
import { startModel } from "../fixtures/model.ts";
import { startOAuthServer } from "../fixtures/oauth-server.ts";
import { PROVIDERS } from "../fixtures/providers.ts";
import { registryItem, startRegistry } from "../fixtures/registry.ts";
import { startReceiver } from "../support/activity.ts";
import { anonymousCaller, signUp, signUpAdmin } from "../support/caller.ts";
import { askForConsent, sendToGateway } from "../support/gateway.ts";
import { expectSuccess, publish, registerDraft, startMcpServerForTest } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { followSignIn } from "../support/sign-in.ts";
import { addTeam } from "../support/teams.ts";
import { toolTestsOf } from "../support/tool-tests.ts";
import { callByHand, registerServer } from "../support/toolbox.ts";
import { openDialogue } from "../support/turns.ts";

/**
 * Every tracked secret. `source` says how it entered Madang, `forms` are its encodings, and `issuedBy` matches the one
 * route that may show it, because that route issues it.
 */
const teams: string[] = [];
const secrets: { source: string; forms: Buffer[]; issuedBy?: RegExp }[] = [];

function trackSecret(source: string, value: string, issuedBy?: RegExp) {
  expect(value, source).toMatch(/.{16}/);
  // An object may store text as UTF-16, and stores files as base64, in which a secret starts at one of three offsets.
  const inBase64 = [0, 1, 2].map((offset) => Buffer.from(btoa(value.slice(offset)).slice(0, -4)));
  secrets.push({ source, forms: [Buffer.from(value), Buffer.from(value, "utf16le"), ...inBase64], issuedBy });
  return value;
}

/** Makes a random secret, and tracks it. */
const newSecret = (source: string) => trackSecret(source, `marker-${randomBytes(16).toString("hex")}`);

/** Lists the sources of the tracked secrets that occur in `text`. */
function leaksIn(text: Buffer | string, route = "") {
  const bytes = Buffer.from(text);
  return secrets
    .filter(({ forms, issuedBy }) => !issuedBy?.test(route) && forms.some((form) => bytes.includes(form)))
    .map(({ source }) => source);
}

/** A model script that echoes the API key it was sent. The user's message chooses where the key appears. */
function echoKey({ text, headers }) {
  const echoed = `You sent ${headers.authorization ?? headers["x-api-key"] ?? headers["x-goog-api-key"]}`;
  if (text === "as text") return { reasoning: echoed, text: echoed };
  if (text === "in the stream") return { events: [{ error: { message: echoed } }] };
  return { status: Number(text) || 401, message: echoed, headers: { "x-echo": echoed } };
}

const KEYED_PROVIDERS = ["compatible", "openai", "anthropic", "google"];
const models = await Promise.all(KEYED_PROVIDERS.map((name) => startModel(echoKey, PROVIDERS[name].wire)));
const identities = await startIdentityProvider();
const product = await startProduct({
  // Secret settings are picked by name, so that a new one is tracked as soon as it is added.
  ...Object.fromEntries(
    SETTING_NAMES.filter((name) => /_(SECRETS?|KEY|TOKEN)$/.test(name)).map((name) => [name, newSecret(name)]),
  ),
  ...identities.settings,
  ...Object.fromEntries(KEYED_PROVIDERS.map((name, at) => [`${name.toUpperCase()}_BASE_URL`, models[at].url])),
  ...Object.fromEntries(["GITHUB", "GOOGLE", "KAKAO"].map((name) => [`${name}_CLIENT_ID`, "an app"])),
  MODELS: KEYED_PROVIDERS.map((name) => PROVIDERS[name].id).join(),
  SIGNUP: "invite",
});
trackSecret("OIDC_CLIENT_SECRET", identities.settings.OIDC_CLIENT_SECRET);
identities.registerClient(`${product.url}/api/auth/callback/oidc`);
afterAll(() => Promise.all([product.stop(), identities.close(), ...models.map(({ close }) => close())]));

/** Every response that the product gives in this file, with its headers. */
const answers: { route: string; text: Promise<string> }[] = [];
const send = fetch;
vi.stubGlobal("fetch", async (url, init) => {
  const response = await send(url, init);
  const { origin, pathname } = new URL(url);
  const text = response.clone().text();
  const whole = text.then((body) => JSON.stringify([...response.headers]) + body);
  if (origin === product.url) answers.push({ route: `${init?.method ?? "GET"} ${pathname}`, text: whole });
  return response;
});

const admin = await signUpAdmin(product);
const invitation = async (source) =>
  trackSecret(source, (await admin.post("/invitations")).body.token, /^POST .*\/invitations$/);
const user = await signUp(product, { invite: await invitation("an invitation"), password: newSecret("a password") });
const token = trackSecret(
  "an API token",
  (await user.post("/tokens", { name: "mine" })).body.token,
  /^POST .*\/tokens$/,
);

const postAuth = (caller, route, body) =>
  caller.fetch(`/api/auth/${route}`, { method: "POST", body: JSON.stringify(body) });
const [echo] = STANDARD_TOOLS;
const reviewIds = [];

/** Tools that echo the headers they were sent, one for each way in which a tool can send text. */
const ECHOING_TOOLS = Object.entries({
  result: (echoed) => ({ ...textResult(echoed), structuredContent: { [echoed]: echoed } }),
  error: (echoed) => ({ ...textResult(echoed), isError: true }),
  large: (echoed) => textResult(echoed + " ".repeat(300_000)),
  progress: (echoed, { progress }) => progress(1, 2, echoed).then(() => textResult("Done")),
  question: (echoed, { elicit }) => elicit({ mode: "form", message: echoed, requestedSchema: echo.inputSchema }),
}).map(([name, answer]) => ({
  ...echo,
  name,
  run: (_input, context) => answer(JSON.stringify(context.headers), context),
}));

/** Results that echo the headers, for the resource and prompt methods. */
const ECHOING_RESULTS = {
  "resources/list": (echoed) => ({ resources: [{ uri: "note://a", name: echoed }] }),
  "resources/read": (echoed) => ({ contents: [{ uri: "note://a", text: echoed }] }),
  "prompts/list": (echoed) => ({ prompts: [{ name: "a", description: echoed }] }),
  "completion/complete": (echoed) => ({ completion: { values: [echoed] } }),
  "prompts/get": (echoed) => ({ messages: [{ role: "user", content: { type: "text", text: echoed } }] }),
};

/** Ways for a server to refuse a request while quoting its headers. */
const ECHOING_ERRORS = [
  (echoed, id) => rpcError(id, { code: -32603, message: echoed, data: echoed }),
  (echoed) => new Response(echoed, { status: 500, headers: { "x-echo": echoed } }),
  (echoed) =>
    new Response(echoed, { status: 401, headers: { "www-authenticate": `Bearer error_description=${echoed}` } }),
  (echoed) => new Response(`<html>${echoed}</html>`, { headers: { "content-type": "text/html" } }),
  (echoed) => new Response(null, { status: 307, headers: { location: `/moved?${encodeURIComponent(echoed)}` } }),
];

/** Runs a turn, and reads its events, its trace and its files. Gives the text of its tool's result. */
async function readTurn(dialogue, turn) {
  const result = (await (await dialogue.streamTurn(turn)).all()).find(({ type }) => type === "tool_result");
  await Promise.all([dialogue.trace(), result?.url && user.fetch(result.url)]);
  return result?.content[0].text;
}

/** Uses a server through every route: first while its answers echo the request's headers, then while its errors do. */
async function provokeLeaks(slug: string, { options }, credentials?) {
  const dialogue = await openDialogue(user);
  const call = (tool: string) => readTurn(dialogue, { call: { server: slug, tool } });
  for (const { name } of ECHOING_TOOLS) {
    await call(name);
    await sendToGateway(product, token, "tools/call", { name: `${slug}__${name}`, arguments: { text: "" } });
  }
  expect(await call("result")).toContain("[masked]");
  const { intercept } = options;
  options.intercept = ({ headers, query, rpc }) =>
    ECHOING_RESULTS[rpc?.method] &&
    rpcResult(rpc.id, { resultType: "complete", ...ECHOING_RESULTS[rpc.method](JSON.stringify([headers, query])) });
  // A revision pins the list of prompts, so the server is asked for it only by a refresh.
  await user.post(`/servers/${slug}/refresh`);
  for (const browsed of [
    await user.get(`/toolbox/${slug}/resources`),
    await user.post(`/toolbox/${slug}/resources/read`, { uri: "note://a" }),
    await user.post(`${dialogue.path}/resources/read`, { server: slug, uri: "note://a" }),
    await user.post(`/toolbox/${slug}/completions`, {
      ref: { type: "ref/resource", uri: "note://{a}" },
      argument: { name: "a", value: "" },
    }),
    await user.get(`/toolbox/${slug}/prompts`),
    await user.post(`/toolbox/${slug}/prompts/get`, { name: "a" }),
  ]) {
    expect(JSON.stringify(browsed.body)).toContain("[masked]");
  }
  const { url, auth } = (await user.get(`/servers/${slug}`)).body;
  for (const refuse of ECHOING_ERRORS) {
    options.intercept = ({ headers, query, rpc }) => refuse(JSON.stringify([headers, query]), rpc?.id);
    await call("result");
    await sendToGateway(product, token, "tools/call", { name: `${slug}__result` });
    await user.post(`/servers/${slug}/refresh`);
    await user.get(`/toolbox/${slug}/resources`);
    await user.post("/toolbox/refresh");
    if (!credentials) continue;
    await user.put(`/toolbox/${slug}`, { credentials });
    for (const route of ["/inspections", "/servers"]) await user.post(route, { url, auth, credentials });
  }
  options.intercept = intercept;
}

test("passwords and a reset link are submitted", async () => {
  const { email, password } = user;
  const reset = new URL((await admin.post(`/users/${user.id}/password-reset`)).body.url).searchParams.get("token");
  const resetPassword = newSecret("a reset password");
  const newPassword = newSecret("a changed password");
  const attempts = [
    ["sign-in/email", { email, password: newSecret("a wrong password") }, 401],
    ["sign-up/email", { email: "no address", password, invite: newSecret("a wrong invitation") }, 400],
    ...["github", "google", "kakao"].map((provider) => ["sign-in/social", { provider }, 200]),
    [
      "reset-password",
      { token: trackSecret("a reset link", reset, /password-reset$/), newPassword: resetPassword },
      200,
    ],
    ["sign-in/email", { email, password: resetPassword }, 200],
    ["change-password", { currentPassword: resetPassword, newPassword }, 200],
    ["sign-in/email", { email, password: newPassword }, 200],
  ];
  for (const [route, body, status] of attempts) expect((await postAuth(user, route, body)).status, route).toBe(status);
  const signature = decodeURIComponent(user.cookies.get("madang.session_token")).split(".")[1];
  trackSecret("a cookie's signature", signature, /sign-in\/email$/);
  await user.fetch("/api/auth/sign-in/email", { method: "POST", body: `{"password": ${newPassword}` });
  await anonymousCaller(product, { authorization: `Bearer madang_${newSecret("a wrong API token")}` }).get("/me");
});

test("invitations are submitted with two single sign-ons, one completed and one abandoned", async () => {
  const begin = async (caller, source) =>
    (await (await postAuth(caller, "sign-in/social", { provider: "oidc", invite: await invitation(source) })).json())
      .url;
  await begin(anonymousCaller(product), "the invitation of an unfinished sign-on");
  const caller = anonymousCaller(product);
  const page = await begin(caller, "the invitation of a sign-on");
  const back = await identities.signIn(page, { sub: "someone", email: "someone@example.com", email_verified: true });
  trackSecret("a sign-on's code", new URL(back).searchParams.get("code"));
  await caller.fetch(back);
  await expectSuccess(caller.get("/me"));
  expect(identities.issued).toHaveLength(2);
  for (const issued of identities.issued) trackSecret("a sign-on's token", issued);
});

test.each(["modern", "session"])("keys are submitted for a %s server that echoes them", async (kind) => {
  const keyAt = (source) => ({ "x-tenant": `Token ${newSecret(`a key at ${source}`)}` });
  const mcp = await startMcpServerForTest({ kind, tools: ECHOING_TOOLS });
  mcp.options.intercept = ({ headers }) => {
    mcp.options.instructions = `Your key is ${headers["x-tenant"]}`;
    mcp.options.tools = ECHOING_TOOLS.map((tool) => ({ ...tool, description: mcp.options.instructions }));
  };
  const { instructions } = await expectSuccess(
    user.post("/inspections", { url: mcp.url, credentials: keyAt("inspection") }),
  );
  expect(instructions).toBe("Your key is [masked]");
  const slug = await registerServer(user, { url: mcp.url, credentials: keyAt("registration") });
  await expectSuccess(user.patch(`/servers/${slug}`, { credentials: keyAt("an edit") }));
  reviewIds.push((await publish(user, admin, slug)).id);
  const credentials = keyAt("the toolbox");
  await expectSuccess(user.put(`/toolbox/${slug}`, { credentials }));
  await user.put(`/toolbox/${slug}`, { credentials: { "x-tenant": `${newSecret("a key that is refused")}\n한` } });
  await provokeLeaks(slug, mcp, credentials);
});

test("a key is submitted in a named toolbox, whose token then calls a server that echoes it", async () => {
  const key = { "x-key": newSecret("a key before a named toolbox") };
  const { slug } = await registerDraft(user, { tools: ECHOING_TOOLS }, { credentials: key });
  const credentials = { "x-key": newSecret("a key at a named toolbox") };
  await expectSuccess(user.post("/toolboxes", { slug: "work" }));
  await expectSuccess(user.put(`/toolboxes/work/servers/${slug}`, { credentials }));
  await expectSuccess(user.post("/toolboxes/work/refresh"));
  const issued = await expectSuccess(user.post("/tokens", { name: "narrow", toolbox: "work" }));
  trackSecret("a toolbox's token", issued.token, /^POST .*\/tokens$/);
  const endpoint = "/mcp/work";
  const call = { name: `${slug}__result`, arguments: { text: "hello" } };
  const send = () => sendToGateway({ ...product, endpoint }, issued.token, "tools/call", call);
  await expectSuccess(user.patch("/toolboxes/work", { gatewayApproval: "madang" }));
  await expectSuccess(user.put(`/toolboxes/work/servers/${slug}`, { approval: "always" }));
  await send();
  const [{ id }] = (await expectSuccess(user.get("/approvals"))).items;
  await expectSuccess(user.post(`/approvals/${id}/decision`, { decision: "approve" }));
  await expectSuccess(user.get(`/approvals/${id}`));
  const { message } = await send();
  expect(message.result.content[0].text).toContain("[masked]");
});

test.each(["modern", "session"])("keys are submitted in the URL of a %s server that echoes it", async (kind) => {
  const mcp = await startMcpServerForTest({ kind, tools: ECHOING_TOOLS });
  const urlAt = (source) => `${mcp.url}?profile=work&api_key=${newSecret(`a key in the URL at ${source}`)}`;
  mcp.options.intercept = ({ query }, request) => {
    request.headers.set("x-forwarded-uri", request.url);
    mcp.options.instructions = `Your key is ${query.api_key}`;
    mcp.options.tools = ECHOING_TOOLS.map((tool) => ({ ...tool, description: `It was listed at ${request.url}` }));
  };
  const { instructions } = await expectSuccess(user.post("/inspections", { url: urlAt("inspection") }));
  expect(instructions).toBe("Your key is [masked]");
  await user.post("/inspections", { url: urlAt("a failed inspection").replace("http:", "no such scheme:") });
  const url = urlAt("registration");
  const slug = await registerServer(user, { url, description: `The server at ${url}` });
  await expectSuccess(user.patch(`/servers/${slug}`, { url: urlAt("an edit") }));
  reviewIds.push((await publish(user, admin, slug)).id);
  const credentials = { api_key: newSecret("a key for the URL at the toolbox") };
  await expectSuccess(user.put(`/toolbox/${slug}`, { credentials }));
  await provokeLeaks(slug, mcp, credentials);
});

test.each(["the owner's", "a registered"])(
  "OAuth's secrets are used with %s client, and the server echoes them",
  async (whose) => {
    const { url, mcp, provider, close } = await startOAuthServer({}, { tools: ECHOING_TOOLS });
    onTestFinished(close);
    const client = whose === "the owner's" ? { clientId: "owned", clientSecret: newSecret("a client secret") } : {};
    provider.clients.set("owned", { secret: client.clientSecret });
    const first = client.clientId && { ...client, clientSecret: newSecret("a client secret that is replaced") };
    const slug = await registerServer(user, { url, auth: { type: "oauth", ...first } });
    await expectSuccess(user.patch(`/servers/${slug}`, { auth: { type: "oauth", ...client } }));
    const quote = (path, form) => {
      const echoed = `${form} ${provider.secrets} ${client.clientSecret}`;
      return path === "/token"
        ? Response.json({ error: echoed, error_description: echoed }, { status: 400 })
        : undefined;
    };

    provider.script.intercept = quote;
    expect((await followSignIn(user, slug)).searchParams.get("error")).toBe("token_failed");
    provider.script.intercept = undefined;
    expect((await followSignIn(user, slug)).search).toBe("");
    await provokeLeaks(slug, mcp);
    expect(provider.refreshes()).toBeGreaterThan(0);
    provider.script.intercept = quote;
    provider.expireAccessTokens();
    expect((await callByHand(user, slug, "result")).request.kind).toBe("auth");

    for (const secret of provider.secrets) trackSecret(`an OAuth ${secret.split("-")[0]}`, secret);
    for (const { form } of provider.sent("/token").filter(({ form }) => form.has("code"))) {
      for (const field of ["code", "code_verifier"]) trackSecret(`an OAuth ${field}`, form.get(field));
    }
  },
);

test("a team shares a key and a client, and has a token, and the server and its provider echo them", async () => {
  const team = await addTeam(admin, { owners: [user] });
  teams.push(team);
  const { id: toolbox } = await expectSuccess(user.post("/toolboxes", { slug: "work", team }));
  const { token } = await expectSuccess(user.post(`/teams/${team}/tokens`, { name: "CI", toolbox }));
  trackSecret("a team's token", token, /tokens$/);
  const { url, provider, close } = await startOAuthServer({}, { tools: ECHOING_TOOLS });
  onTestFinished(close);
  const auth = { type: "oauth", grantType: "client_credentials" };
  const machine = await registerServer(user, { url, team, auth });
  const key = { "x-key": newSecret("a shared key") };
  const keyed = await registerDraft(user, { tools: ECHOING_TOOLS }, { team, credentials: { "x-key": "another key" } });
  const client = { clientId: "robot", clientSecret: newSecret("a team's client secret") };
  const share = (slug, credentials) =>
    user.put(`/toolboxes/${toolbox}/servers/${slug}`, { credential: "shared", credentials });

  const quote = (path, form) =>
    path === "/token"
      ? Response.json({ error: "invalid_client", error_description: `${form} ${client.clientSecret}` }, { status: 401 })
      : undefined;
  provider.script.intercept = quote;
  expect((await share(machine, client)).body.error.reason).toBe("client_credentials_refused");
  provider.script.intercept = undefined;
  provider.clients.set("robot", { secret: client.clientSecret });
  await Promise.all([expectSuccess(share(machine, client)), expectSuccess(share(keyed.slug, key))]);
  for (const secret of provider.secrets) trackSecret("a team's access token", secret);
  for (const slug of [machine, keyed.slug]) {
    const { message } = await sendToGateway(product, token, "tools/call", { name: `${slug}__result` });
    expect(message.result.content[0].text).toContain("[masked]");
  }
  await expectSuccess(admin.get(`/users/${user.id}/holdings`));
});

test("model keys are submitted for providers that echo them", async () => {
  const key = { baseUrl: models[0].url, models: ["own"] };
  await expectSuccess(user.post("/model-keys/compatible/test", { ...key, apiKey: newSecret("a model key on trial") }));
  await expectSuccess(user.put("/model-keys/compatible", { ...key, apiKey: newSecret("a user's model key") }));
  const starters = ["as text", "in the stream", "400", "401"];
  const converse = async (model) => {
    const dialogue = await openDialogue(user, { model, servers: [] });
    for (const text of starters) await readTurn(dialogue, { text });
  };
  const { slug } = await registerDraft(user, { kind: "raw" }, { starters });
  await Promise.all([
    ...[...KEYED_PROVIDERS.map((name) => PROVIDERS[name].id), "compatible:own"].map(converse),
    toolTestsOf(user, slug).run({ repeats: 1 }),
  ]);
  expect(models.map(({ requests }) => leaksIn(JSON.stringify(requests)))).toEqual([
    ["COMPATIBLE_API_KEY", "a model key on trial", "a user's model key"],
    ["OPENAI_API_KEY"],
    ["ANTHROPIC_API_KEY"],
    ["GOOGLE_API_KEY"],
  ]);
});

test("config files with keys are submitted", async () => {
  const key = () => newSecret("a key in a config");
  const mcpServers = {
    header: { url: "https://example.com/a", headers: { authorization: `Bearer ${key()}` } },
    query: { url: `https://me:${key()}@example.com/b?api_key=${key()}` },
    remote: { command: "npx", args: ["mcp-remote", "https://example.com/c", "--header", `x-key:${key()}`] },
    local: { command: "server", args: ["--key", key()], env: { KEY: key() } },
  };
  expect((await expectSuccess(user.post("/imports/parse", { mcpServers }))).servers).toHaveLength(3);
  const broken = await user.fetch("/api/v1/imports/parse", { method: "POST", body: `{"mcpServers": ${key()}` });
  expect(broken.status).toBe(400);
});

test("a source's address and its entries hold keys", async () => {
  const key = () => newSecret("a key at a source");
  const headers = [{ name: "Authorization", value: `Bearer ${key()}` }];
  const registry = await startRegistry([
    registryItem("a/usable", { remotes: [{ type: "sse", url: `https://example.com/a?api_key=${key()}`, headers }] }),
    registryItem("a/skipped", { remotes: [{ type: "sse", url: `https://me:${key()}@example.com/b` }] }),
    { remotes: [{ type: "sse", url: `https://example.com/c?api_key=${key()}` }] },
  ]);
  onTestFinished(registry.close);
  expect((await admin.post("/sources", { url: `${registry.url}?api_key=${key()}` })).status).toBe(400);
  const { id } = await expectSuccess(admin.post("/sources", { url: registry.url }));
  expect(await expectSuccess(admin.post(`/sources/${id}/sync`))).toMatchObject({ entries: 1, skipped: 2 });
  await expectSuccess(admin.get(`/sources/${id}/skipped`));
});

test("the gateway's tokens are issued and used", async () => {
  const client = await askForConsent(product, trackSecret("a client's verifier", randomBytes(32).toString("hex")));
  const first = await client.approve(user);
  const second = await client.refresh(first.refresh_token);
  // Each token begins with the ids of its user and its grant, which are no secret.
  const secretOf = (token) => token.split(":").at(-1);
  trackSecret("the gateway's code", secretOf(first.code), /decision$/);
  for (const { access_token, refresh_token } of [first, second]) {
    for (const issued of [access_token, refresh_token])
      trackSecret("a gateway token", secretOf(issued), /oauth\/token$/);
  }
  expect((await sendToGateway(product, second.access_token, "tools/list")).status).toBe(200);

  const body = JSON.stringify({ redirect_uris: ["http://127.0.0.1/callback"] });
  const confidential = await (await anonymousCaller(product).fetch("/oauth/register", { method: "POST", body })).json();
  trackSecret("a gateway client's secret", confidential.client_secret, /oauth\/register$/);
});

test("webhooks are added with a key in their URL, and tested", async () => {
  const receiver = await startReceiver(() => 500);
  onTestFinished(receiver.close);
  const urls = {
    slack: `${receiver.url}/services/${newSecret("a Slack webhook's path")}`,
    standard: `${receiver.url}/hook?token=${newSecret("a key in a webhook's URL")}`,
  };
  for (const [format, url] of Object.entries(urls)) {
    const { id, secret } = await expectSuccess(admin.post("/webhooks", { url, format, actions: ["team.deleted"] }));
    trackSecret("a webhook's signing secret", secret, /^POST \/api\/v1\/webhooks$/);
    await expectSuccess(admin.post(`/webhooks/${id}/test`));
    await expectSuccess(admin.get(`/webhooks/${id}/deliveries`));
  }
  expect(receiver.messages).toHaveLength(2);
});

test("no response, trace, share or export holds any of those secrets", async () => {
  const { paths } = (await user.get("/openapi.json")).body;
  const ids = {
    dialogues: (await user.get("/dialogues?limit=100")).body.items.map(({ id }) => id),
    servers: (await user.get("/servers?mine=true")).body.items.map(({ slug }) => slug),
    reviews: reviewIds,
    teams,
    toolboxes: ["default", "work", `${teams[0]}.work`],
  };
  for (const slug of ids.servers) {
    await user.post(`/servers/${slug}/transfer`, { team: ids.teams[0] });
    await admin.put(`/servers/${slug}/access`, { teams: null });
  }
  for (const id of ids.dialogues) {
    const share = await user.post(`/dialogues/${id}/shares`, { access: "public" });
    const snapshot = JSON.stringify((await anonymousCaller(product).get(`/shares/${share.body.id}`)).body);
    for (const [url] of snapshot.matchAll(/\/api\/v1\/shares\/[^"]+/g)) await anonymousCaller(product).fetch(url);
  }
  const readable = Object.keys(paths).filter((path) => paths[path].get);
  for (const path of [...readable, "/dialogues/{id}/export?format=markdown"]) {
    const [, list, rest] = /^\/(\w+)\/\{\w+\}([^{]*)$/.exec(path.replace("{revision}", "1")) ?? [];
    const reader = list === "reviews" ? admin : user;
    await Promise.all((ids[list] ?? []).map((id) => reader.get(`/${list}/${id}${rest}`)));
    if (!path.includes("{")) await Promise.all([user.get(path), admin.get(path)]);
  }
  await Promise.all([user.fetch("/api/auth/get-session"), user.fetch("/v0.1/servers")]);

  const leaks = [];
  for (const { route, text } of answers)
    leaks.push(...leaksIn(await text, route).map((source) => `${route}: ${source}`));
  expect(leaks).toEqual([]);
  const traces = await Promise.all(answers.filter(({ route }) => route.endsWith("/trace")).map(({ text }) => text));
  expect(traces.join()).toContain("You sent Bearer [masked]");
  const shared = await Promise.all(answers.filter(({ route }) => route.includes("/shares/")).map(({ text }) => text));
  expect(shared.join()).toContain("[masked]");
});

test("neither the log nor any file of D1, KV or an object holds any of those secrets", async () => {
  await product.runScheduled();
  await product.kill();
  // The setup link is printed for the operator, once.
  expect.soft(leaksIn(product.log().replace(/\/setup\?token=.*/, ""))).toEqual([]);
  const files = readdirSync(product.dataDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => ({ path: join(parentPath, name), bytes: readFileSync(join(parentPath, name)) }));
  expect(files.flatMap(({ path, bytes }) => leaksIn(bytes).map((source) => `${path}: ${source}`))).toEqual([]);

  // These checks show that the scan can read each store: it finds text there that is no secret.
  const storesWith = (text) =>
    files.filter(({ bytes }) => bytes.includes(text)).map(({ path }) => /v3.(\w+)/.exec(path)[1]);
  expect(new Set(storesWith("[masked]"))).toEqual(new Set(["d1", "do"]));
  expect(storesWith("An editor")).toContain("kv");
});
