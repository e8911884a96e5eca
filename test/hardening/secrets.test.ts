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
import { signUp, signUpAdmin, stranger } from "../support/caller.ts";
import { askForConsent, askGateway } from "../support/gateway.ts";
import { mcpForTest, publish, registerDraft, succeeding } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { followSignIn } from "../support/sign-in.ts";
import { testsOf } from "../support/tool-tests.ts";
import { callByHand, register } from "../support/toolbox.ts";
import { openDialogue } from "../support/turns.ts";

/** Each secret, with the door that it came by and the one route that may show it because it issues it. */
const secrets: { door: string; forms: Buffer[]; issuedBy?: RegExp }[] = [];

function note(door: string, value: string, issuedBy?: RegExp) {
  expect(value, door).toMatch(/.{16}/);
  // An object may store text as UTF-16, and stores files as base64, in which a secret starts at one of three offsets.
  const inBase64 = [0, 1, 2].map((offset) => Buffer.from(btoa(value.slice(offset)).slice(0, -4)));
  secrets.push({ door, forms: [Buffer.from(value), Buffer.from(value, "utf16le"), ...inBase64], issuedBy });
  return value;
}

const marker = (door: string) => note(door, `marker-${randomBytes(16).toString("hex")}`);

/** The doors of the secrets that a text holds. */
function leaksIn(text: Buffer | string, route = "") {
  const bytes = Buffer.from(text);
  return secrets
    .filter(({ forms, issuedBy }) => !issuedBy?.test(route) && forms.some((form) => bytes.includes(form)))
    .map(({ door }) => door);
}

/** The message says how the model gives its key back. */
function giveKeyBack({ text, headers }) {
  const said = `You sent ${headers.authorization ?? headers["x-api-key"] ?? headers["x-goog-api-key"]}`;
  if (text === "as text") return { reasoning: said, text: said };
  if (text === "in the stream") return { events: [{ error: { message: said } }] };
  return { status: Number(text) || 401, message: said, headers: { "x-echo": said } };
}

const KEYED = ["compatible", "openai", "anthropic", "google"];
const models = await Promise.all(KEYED.map((name) => startModel(giveKeyBack, PROVIDERS[name].wire)));
const identities = await startIdentityProvider();
const product = await startProduct({
  // By name, so that a new setting is a door as soon as it is added.
  ...Object.fromEntries(
    SETTING_NAMES.filter((name) => /_(SECRETS?|KEY|TOKEN)$/.test(name)).map((name) => [name, marker(name)]),
  ),
  ...identities.settings,
  ...Object.fromEntries(KEYED.map((name, at) => [`${name.toUpperCase()}_BASE_URL`, models[at].url])),
  ...Object.fromEntries(["GITHUB", "GOOGLE", "KAKAO"].map((name) => [`${name}_CLIENT_ID`, "an app"])),
  MODELS: KEYED.map((name) => PROVIDERS[name].id).join(),
  SIGNUP: "invite",
});
note("OIDC_CLIENT_SECRET", identities.settings.OIDC_CLIENT_SECRET);
identities.allow(`${product.url}/api/auth/callback/oidc`);
afterAll(() => Promise.all([product.stop(), identities.close(), ...models.map(({ close }) => close())]));

/** Every answer of the product in this file, with its headers. */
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
const invitation = async (door) => note(door, (await admin.post("/invitations")).body.token, /^POST .*\/invitations$/);
const user = await signUp(product, { invite: await invitation("an invitation"), password: marker("a password") });
const token = note("an API token", (await user.post("/tokens", { name: "mine" })).body.token, /^POST .*\/tokens$/);

const postAuth = (caller, route, body) =>
  caller.fetch(`/api/auth/${route}`, { method: "POST", body: JSON.stringify(body) });
const [echo] = STANDARD_TOOLS;
const reviewIds = [];

/** Tools that give back the headers that they were sent, in each way that a tool can. */
const TELLTALES = Object.entries({
  result: (said) => ({ ...textResult(said), structuredContent: { [said]: said } }),
  error: (said) => ({ ...textResult(said), isError: true }),
  large: (said) => textResult(said + " ".repeat(300_000)),
  progress: (said, { progress }) => progress(1, 2, said).then(() => textResult("Done")),
  question: (said, { elicit }) => elicit({ mode: "form", message: said, requestedSchema: echo.inputSchema }),
}).map(([name, answer]) => ({
  ...echo,
  name,
  run: (_input, context) => answer(JSON.stringify(context.headers), context),
}));

/** Answers that give the headers back, to the requests that are about no tool. */
const BROWSED = {
  "resources/list": (said) => ({ resources: [{ uri: "note://a", name: said }] }),
  "resources/read": (said) => ({ contents: [{ uri: "note://a", text: said }] }),
  "prompts/list": (said) => ({ prompts: [{ name: "a", description: said }] }),
  "prompts/get": (said) => ({ messages: [{ role: "user", content: { type: "text", text: said } }] }),
};

/** Ways for a server to refuse a request while quoting its headers. */
const REFUSALS = [
  (said, id) => rpcError(id, { code: -32603, message: said, data: said }),
  (said) => new Response(said, { status: 500, headers: { "x-echo": said } }),
  (said) => new Response(said, { status: 401, headers: { "www-authenticate": `Bearer error_description=${said}` } }),
  (said) => new Response(`<html>${said}</html>`, { headers: { "content-type": "text/html" } }),
  (said) => new Response(null, { status: 307, headers: { location: `/moved?${encodeURIComponent(said)}` } }),
];

/** Runs a turn, and reads its events, its trace and its files. Gives the text of its tool's result. */
async function readTurn(dialogue, turn) {
  const result = (await (await dialogue.streamTurn(turn)).all()).find(({ type }) => type === "tool_result");
  await Promise.all([dialogue.trace(), result?.url && user.fetch(result.url)]);
  return result?.content[0].text;
}

/** Uses a server by every path, first while its tools tell and then while it refuses. */
async function drawOut(slug: string, { options }, credentials?) {
  const dialogue = await openDialogue(user);
  const call = (tool: string) => readTurn(dialogue, { call: { server: slug, tool } });
  for (const { name } of TELLTALES) {
    await call(name);
    await askGateway(product, token, "tools/call", { name: `${slug}__${name}`, arguments: { text: "" } });
  }
  expect(await call("result")).toContain("[masked]");
  const { intercept } = options;
  options.intercept = ({ headers, rpc }) =>
    BROWSED[rpc?.method] &&
    rpcResult(rpc.id, { resultType: "complete", ...BROWSED[rpc.method](JSON.stringify(headers)) });
  for (const browsed of [
    await user.get(`/toolbox/${slug}/resources`),
    await user.post(`/toolbox/${slug}/resources/read`, { uri: "note://a" }),
    await user.get(`/toolbox/${slug}/prompts`),
    await user.post(`/toolbox/${slug}/prompts/get`, { name: "a" }),
  ]) {
    expect(JSON.stringify(browsed.body)).toContain("[masked]");
  }
  const { url } = (await user.get(`/servers/${slug}`)).body;
  for (const refuse of REFUSALS) {
    options.intercept = ({ headers, rpc }) => refuse(JSON.stringify(headers), rpc?.id);
    await call("result");
    await askGateway(product, token, "tools/call", { name: `${slug}__result` });
    await user.post(`/servers/${slug}/refresh`);
    await user.get(`/toolbox/${slug}/resources`);
    await user.post("/toolbox/refresh");
    if (credentials) for (const route of ["/inspections", "/servers"]) await user.post(route, { url, credentials });
  }
  options.intercept = intercept;
}

test("passwords and the link that resets one go in", async () => {
  const { email, password } = user;
  const reset = new URL((await admin.post(`/users/${user.id}/password-reset`)).body.url).searchParams.get("token");
  const newPassword = marker("a reset password");
  const attempts = [
    ["sign-in/email", { email, password: marker("a wrong password") }, 401],
    ["sign-up/email", { email: "no address", password, invite: marker("a wrong invitation") }, 400],
    ...["github", "google", "kakao"].map((provider) => ["sign-in/social", { provider }, 200]),
    ["change-password", { currentPassword: password, newPassword: marker("a changed password") }, 200],
    ["reset-password", { token: note("a reset link", reset, /password-reset$/), newPassword }, 200],
    ["sign-in/email", { email, password: newPassword }, 200],
  ];
  for (const [route, body, status] of attempts) expect((await postAuth(user, route, body)).status, route).toBe(status);
  const signature = decodeURIComponent(user.cookies.get("madang.session_token")).split(".")[1];
  note("a cookie's signature", signature, /sign-in\/email$/);
  await user.fetch("/api/auth/sign-in/email", { method: "POST", body: `{"password": ${newPassword}` });
  await stranger(product, { authorization: `Bearer madang_${marker("a wrong API token")}` }).get("/me");
});

test("invitations go in with single sign-ons, one that ends and one that is left at the provider", async () => {
  const begin = async (caller, door) =>
    (await (await postAuth(caller, "sign-in/social", { provider: "oidc", invite: await invitation(door) })).json()).url;
  await begin(stranger(product), "the invitation of an unfinished sign-on");
  const caller = stranger(product);
  const page = await begin(caller, "the invitation of a sign-on");
  const back = await identities.signIn(page, { sub: "someone", email: "someone@example.com", email_verified: true });
  note("a sign-on's code", new URL(back).searchParams.get("code"));
  await caller.fetch(back);
  await succeeding(caller.get("/me"));
  expect(identities.issued).toHaveLength(2);
  for (const issued of identities.issued) note("a sign-on's token", issued);
});

test.each(["modern", "session"])("keys go in for a %s server that gives them back", async (kind) => {
  const keyAt = (door) => ({ "x-tenant": `Token ${marker(`a key at ${door}`)}` });
  const mcp = await mcpForTest({ kind, tools: TELLTALES });
  mcp.options.intercept = ({ headers }) => {
    mcp.options.instructions = `Your key is ${headers["x-tenant"]}`;
    mcp.options.tools = TELLTALES.map((tool) => ({ ...tool, description: mcp.options.instructions }));
  };
  const { instructions } = await succeeding(
    user.post("/inspections", { url: mcp.url, credentials: keyAt("inspection") }),
  );
  expect(instructions).toBe("Your key is [masked]");
  const slug = await register(user, { url: mcp.url, credentials: keyAt("registration") });
  await succeeding(user.patch(`/servers/${slug}`, { credentials: keyAt("an edit") }));
  reviewIds.push((await publish(user, admin, slug)).id);
  const credentials = keyAt("the toolbox");
  await succeeding(user.put(`/toolbox/${slug}`, { credentials }));
  await user.put(`/toolbox/${slug}`, { credentials: { "x-tenant": `${marker("a key that is refused")}\n한` } });
  await drawOut(slug, mcp, credentials);
});

test.each(["the owner's", "a registered"])(
  "OAuth's secrets go in with %s client, and are given back",
  async (whose) => {
    const { url, mcp, provider, close } = await startOAuthServer({}, { tools: TELLTALES });
    onTestFinished(close);
    const client = whose === "the owner's" ? { clientId: "owned", clientSecret: marker("a client secret") } : {};
    provider.clients.set("owned", { secret: client.clientSecret });
    const first = client.clientId && { ...client, clientSecret: marker("a client secret that is replaced") };
    const slug = await register(user, { url, auth: { type: "oauth", ...first } });
    await succeeding(user.patch(`/servers/${slug}`, { auth: { type: "oauth", ...client } }));
    const quote = (path, form) => {
      const said = `${form} ${provider.secrets} ${client.clientSecret}`;
      return path === "/token" ? Response.json({ error: said, error_description: said }, { status: 400 }) : undefined;
    };

    provider.script.intercept = quote;
    expect((await followSignIn(user, slug)).searchParams.get("error")).toBe("token_failed");
    provider.script.intercept = undefined;
    expect((await followSignIn(user, slug)).search).toBe("");
    await drawOut(slug, mcp);
    expect(provider.refreshes()).toBeGreaterThan(0);
    provider.script.intercept = quote;
    provider.expireAccessTokens();
    expect((await callByHand(user, slug, "result")).request.kind).toBe("auth");

    for (const secret of provider.secrets) note(`an OAuth ${secret.split("-")[0]}`, secret);
    for (const { form } of provider.sent("/token").filter(({ form }) => form.has("code"))) {
      for (const field of ["code", "code_verifier"]) note(`an OAuth ${field}`, form.get(field));
    }
  },
);

test("model keys go in, for providers that give them back", async () => {
  const key = { baseUrl: models[0].url, models: ["own"] };
  await succeeding(user.post("/model-keys/compatible/test", { ...key, apiKey: marker("a model key on trial") }));
  await succeeding(user.put("/model-keys/compatible", { ...key, apiKey: marker("a user's model key") }));
  const starters = ["as text", "in the stream", "400", "401"];
  const converse = async (model) => {
    const dialogue = await openDialogue(user, { model, servers: [] });
    for (const text of starters) await readTurn(dialogue, { text });
  };
  const { slug } = await registerDraft(user, { kind: "raw" }, { starters });
  await Promise.all([
    ...[...KEYED.map((name) => PROVIDERS[name].id), "compatible:own"].map(converse),
    testsOf(user, slug).run({ repeats: 1 }),
  ]);
  expect(models.map(({ requests }) => leaksIn(JSON.stringify(requests)))).toEqual([
    ["COMPATIBLE_API_KEY", "a model key on trial", "a user's model key"],
    ["OPENAI_API_KEY"],
    ["ANTHROPIC_API_KEY"],
    ["GOOGLE_API_KEY"],
  ]);
});

test("config files with keys go in", async () => {
  const key = () => marker("a key in a config");
  const mcpServers = {
    header: { url: "https://example.com/a", headers: { authorization: `Bearer ${key()}` } },
    query: { url: `https://me:${key()}@example.com/b?api_key=${key()}` },
    remote: { command: "npx", args: ["mcp-remote", "https://example.com/c", "--header", `x-key:${key()}`] },
    local: { command: "server", args: ["--key", key()], env: { KEY: key() } },
  };
  expect((await succeeding(user.post("/imports/parse", { mcpServers }))).servers).toHaveLength(3);
  const broken = await user.fetch("/api/v1/imports/parse", { method: "POST", body: `{"mcpServers": ${key()}` });
  expect(broken.status).toBe(400);
});

test("the gateway's tokens are issued and used", async () => {
  const client = await askForConsent(product, note("a client's verifier", randomBytes(32).toString("hex")));
  const first = await client.approve(user);
  const second = await client.refresh(first.refresh_token);
  // Each begins with the ids of its user and its grant.
  const secretOf = (token) => token.split(":").at(-1);
  note("the gateway's code", secretOf(first.code), /decision$/);
  for (const { access_token, refresh_token } of [first, second]) {
    for (const issued of [access_token, refresh_token]) note("a gateway token", secretOf(issued), /oauth\/token$/);
  }
  expect((await askGateway(product, second.access_token, "tools/list")).status).toBe(200);

  const body = JSON.stringify({ redirect_uris: ["http://127.0.0.1/callback"] });
  const confidential = await (await stranger(product).fetch("/oauth/register", { method: "POST", body })).json();
  note("a gateway client's secret", confidential.client_secret, /oauth\/register$/);
});

test("no response, trace or export holds one", async () => {
  const { paths } = (await user.get("/openapi.json")).body;
  const ids = {
    dialogues: (await user.get("/dialogues?limit=100")).body.items.map(({ id }) => id),
    servers: (await user.get("/servers?mine=true")).body.items.map(({ slug }) => slug),
    reviews: reviewIds,
  };
  const readable = Object.keys(paths).filter((path) => paths[path].get);
  for (const path of [...readable, "/dialogues/{id}/export?format=markdown"]) {
    const [, list, rest] = /^\/(\w+)\/\{\w+\}([^{]*)$/.exec(path.replace("{revision}", "1")) ?? [];
    const reader = list === "reviews" ? admin : user;
    await Promise.all((ids[list] ?? []).map((id) => reader.get(`/${list}/${id}${rest}`)));
    if (!path.includes("{")) await Promise.all([user.get(path), admin.get(path)]);
  }
  await Promise.all([user.fetch("/api/auth/get-session"), user.fetch("/v0.1/servers")]);

  const leaks = [];
  for (const { route, text } of answers) leaks.push(...leaksIn(await text, route).map((door) => `${route}: ${door}`));
  expect(leaks).toEqual([]);
  const traces = await Promise.all(answers.filter(({ route }) => route.endsWith("/trace")).map(({ text }) => text));
  expect(traces.join()).toContain("You sent Bearer [masked]");
});

test("neither does the log, nor any file of D1, KV or an object", async () => {
  await product.runScheduled();
  await product.kill();
  // The setup link is printed for the operator, once.
  expect.soft(leaksIn(product.log().replace(/\/setup\?token=.*/, ""))).toEqual([]);
  const files = readdirSync(product.dataDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => ({ path: join(parentPath, name), bytes: readFileSync(join(parentPath, name)) }));
  expect(files.flatMap(({ path, bytes }) => leaksIn(bytes).map((door) => `${path}: ${door}`))).toEqual([]);

  // The scan can read each store: what is no secret is found there.
  const storesWith = (text) =>
    files.filter(({ bytes }) => bytes.includes(text)).map(({ path }) => /v3.(\w+)/.exec(path)[1]);
  expect(new Set(storesWith("[masked]"))).toEqual(new Set(["d1", "do"]));
  expect(storesWith("An editor")).toContain("kv");
});
