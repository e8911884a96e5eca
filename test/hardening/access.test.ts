import { request } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SIGN_IN_ROUTES } from "../../workers/contract/routes/accounts/sign-in.ts";
import { API_ROUTES } from "../../workers/contract/routes/index.ts";
import { DIRECTORY_ROUTES } from "../../workers/contract/routes/market/directory.ts";
import { STANDARD_TOOLS, startMcpServer } from "../fixtures/mcp-server.ts";
import { registryItem, startRegistry } from "../fixtures/registry.ts";
import { approvalIdIn } from "../support/approvals.ts";
import { anonymousCaller, signUp, signUpAdmin, withExpiredToken, withToken } from "../support/caller.ts";
import { askForConsent, sendToGateway } from "../support/gateway.ts";
import { expectSuccess, publish } from "../support/market.ts";
import { PNG } from "../support/model-requests.ts";
import { startProduct } from "../support/product.ts";
import { addTeam } from "../support/teams.ts";
import { openDialogue, partsOf } from "../support/turns.ts";

const TEAM = "crew";
const TEAM_TOOLBOX = `${TEAM}.work`;

const CALLERS = ["the owner's revoked token", "a stranger", "another user", "a reviewer", "the owner"];

// Each list has the statuses that the last four of `CALLERS` get. The revoked token gets 401 everywhere.
const anyone = [200, 200, 200, 200];
const signedIn = (status = 200) => [401, status, status, status];
const owner = (status = 200) => [401, 404, 404, status];
const ownerAndReviewers = [401, 404, 200, 200];
const reviewers = (status = 200) => [401, 403, status, 403];
const admins = [401, 403, 403, 403];
const draft = [404, 404, 404, 200];

/** The tokens that no route of the API takes, with the status that each gets. */
const REFUSED_TOKENS = {
  "an mcp token": 403,
  "another toolbox's token": 403,
  "an expired token": 401,
  "a deactivated owner's token": 401,
  "the team's token": 403,
};

const COMPLETION = { ref: { type: "ref/prompt", name: "greet" }, argument: { name: "who", value: "" } };

/** The routes of the team's toolbox, whose one item is shared, with the statuses of a member and an owner, and a body. */
const IN_TEAM_TOOLBOX = [
  ["GET /toolboxes/{toolbox}", 200, 200],
  ["PATCH /toolboxes/{toolbox}", 403, 200, { name: "Renamed" }],
  ["GET /toolboxes/{toolbox}/servers", 200, 200],
  ["POST /toolboxes/{toolbox}/refresh", 200, 200],
  ["PUT /toolboxes/{toolbox}/servers/{slug}", 403, 200, { approval: "never" }],
  ["GET /toolboxes/{toolbox}/servers/{slug}/authorize", 403, 409],
  ["GET /toolboxes/{toolbox}/servers/{slug}/resources", 200, 200],
  ["POST /toolboxes/{toolbox}/servers/{slug}/resources/read", 200, 200, { uri: "test://any" }],
  ["GET /toolboxes/{toolbox}/servers/{slug}/prompts", 200, 200],
  ["POST /toolboxes/{toolbox}/servers/{slug}/prompts/get", 200, 200, { name: "greet" }],
  ["POST /toolboxes/{toolbox}/servers/{slug}/completions", 200, 200, COMPLETION],
  ["POST /tokens", 201, 201, { name: "narrow", toolbox: TEAM_TOOLBOX }],
  ["POST /dialogues", 201, 201, { toolbox: TEAM_TOOLBOX }],
  ["DELETE /teams/{team}/credentials/{slug}", 403, 204],
  ["DELETE /toolboxes/{toolbox}/servers/{slug}/credentials", 403, 204],
  ["DELETE /toolboxes/{toolbox}/servers/{slug}", 403, 204],
  ["DELETE /toolboxes/{toolbox}", 403, 204],
];

/** A member of the team that owns `published` gets what another user gets, except from these rules. */
const AS_MEMBER = {
  "GET /teams/{team}": 200,
  "PATCH /teams/{team}": 403,
  "DELETE /teams/{team}": 403,
  "GET /teams/{team}/servers": 200,
  "GET /teams/{team}/quota": 200,
  "GET /teams/{team}/candidate": 403,
  "POST /teams/{team}/members": 403,
  "GET /teams/{team}/members": 403,
  "DELETE /teams/{team}/members/{userId}": 403,
  "POST /teams/{team}/tokens": 403,
  "GET /teams/{team}/tokens": 403,
  "DELETE /teams/{team}/tokens/{id} team": 403,
  "POST /toolboxes team": 403,
  ...Object.fromEntries(IN_TEAM_TOOLBOX.map(([route, asMember]) => [`${route} team`, asMember])),
  "GET /servers/{slug}/revisions/{revision} published": 200,
  "GET /servers/{slug}/revisions/{revision}/diff published": 200,
};

/** This word is in the text of everything that the owner has not published, so a leak shows in a response. */
const PRIVATE = "private";

const caseOf = (prompt: string) => ({ prompt, expected: { type: "any" } });

/**
 * Every route, with the expected statuses and the body to send. `{slug}` is the owner's private draft, unless the path
 * is followed by `submitted` or `published`, their other two servers. They own `published` through their team. After
 * `team`, the toolbox and the token are the team's. The rules run in order, so destructive ones are last.
 */
const RULES = [
  ["GET /health", anyone],
  ["GET /openapi.json", anyone],
  ["GET /instance", anyone],
  ["POST /backup/challenges", [201, 201, 201, 201]],
  // Only MADANG_SECRET opens a step. No role does.
  ["POST /backup/steps", [403, 403, 403, 403]],
  ["GET /me", signedIn()],
  ["GET /me/export", signedIn()],
  ["GET /me/quota", signedIn()],
  ["POST /setup", signedIn(403), { token: "a guess" }],
  ["GET /users", admins],
  ["PATCH /users/{id}", admins, { role: "admin" }],
  ["POST /users/{id}/password-reset", admins],
  ["DELETE /users/{id}", admins],
  ["GET /users/{id}/holdings", admins],
  ["POST /invitations", admins],
  ["GET /invitations", admins],
  ["DELETE /invitations/{id}", admins],
  ["POST /tokens", signedIn(201), { name: "another" }],
  ["GET /tokens", signedIn()],
  ["DELETE /tokens/{id}", owner(204)],

  ["POST /teams", admins, { slug: "another", name: "Another" }],
  ["GET /teams", signedIn()],
  ["GET /teams/{team}", owner()],
  ["PATCH /teams/{team}", owner(), { name: "Renamed" }],
  ["GET /teams/{team}/servers", owner()],
  ["GET /teams/{team}/quota", owner()],
  ["GET /teams/{team}/candidate", owner()],
  ["POST /teams/{team}/members", owner(201), () => ({ userId: ids.userId })],
  ["GET /teams/{team}/members", owner()],
  ["DELETE /teams/{team}/members/{userId}", owner(204)],
  ["POST /teams/{team}/tokens", owner(201), { name: "CI", toolbox: TEAM_TOOLBOX }],
  ["GET /teams/{team}/tokens", owner()],
  ["DELETE /teams/{team}/tokens/{id} team", owner(204)],
  ["GET /servers/{slug}/access", admins],
  ["PUT /servers/{slug}/access published", owner(), { teams: null }],

  ["GET /audit", signedIn()],
  ["GET /audit/export", signedIn()],
  ["GET /notifications", signedIn()],
  ["POST /notifications/read", signedIn(204)],
  ["POST /webhooks", admins, () => ({ url: mcp.origin })],
  ["GET /webhooks", admins],
  ["GET /webhooks/{id}/deliveries", admins],
  ["POST /webhooks/{id}/test", admins],
  ["DELETE /webhooks/{id}", admins],

  ["GET /models", signedIn()],
  ["GET /model-keys", signedIn()],
  ["POST /model-keys/{provider}/test", [401, 400, 400, 200]],
  ["PUT /model-keys/{provider}", [401, 400, 400, 200], { models: ["another"] }],
  ["DELETE /model-keys/{provider}", owner(204)],
  ["GET /usage", signedIn()],
  ["GET /usage/deployment", admins],
  ["GET /storage", admins],

  ["POST /sources", admins, () => ({ url: mcp.origin })],
  ["GET /sources", admins],
  ["POST /sources/{id}/sync", admins],
  ["GET /sources/{id}/skipped", admins],
  ["DELETE /sources/{id}", admins],
  ["GET /catalog", signedIn()],
  ["GET /catalog/{id}", signedIn()],

  ["POST /inspections", signedIn(), () => ({ url: mcp.url })],
  ["POST /imports/parse", signedIn(), { mcpServers: {} }],
  ["GET /servers", anyone],
  ["GET /categories", anyone],
  ["GET /servers/{slug}", draft],
  ["GET /servers/{slug} submitted", [404, 404, 200, 200]],
  ["GET /servers/{slug} published", anyone],
  ["GET /servers/{slug}/revisions", draft],
  ["GET /servers/{slug}/revisions published", anyone],
  ["GET /servers/{slug}/revisions/{revision}", draft],
  ["GET /servers/{slug}/revisions/{revision} submitted", [404, 404, 200, 200]],
  // Revision 2 is the owner's edit since the approval.
  ["GET /servers/{slug}/revisions/{revision} published", draft],
  ["GET /servers/{slug}/revisions/{revision}/diff", draft],
  ["GET /servers/{slug}/revisions/{revision}/diff published", draft],
  ["GET /apps/{slug}", owner()],
  ["GET /apps/{slug} submitted", ownerAndReviewers],
  ["GET /apps/{slug} published", signedIn()],
  ["GET /servers/{slug}/health", draft],
  ["GET /servers/{slug}/health published", anyone],
  ["GET /servers/{slug}/usage published", owner()],
  ["GET /servers/{slug}/log", owner()],
  ["GET /servers/{slug}/log published", ownerAndReviewers],
  ["PATCH /servers/{slug} published", owner(), { name: "Renamed" }],
  ["POST /servers/{slug}/refresh published", owner()],
  ["POST /servers", signedIn(201), () => ({ url: mcp.url })],
  ["GET /links/{name}/socket", signedIn(403)],
  // A name is looked up among the caller's own links, and none is open.
  ["PUT /links/{name}", signedIn(422)],

  ["GET /servers/{slug}/tests/cases published", owner()],
  ["POST /servers/{slug}/tests/cases published", owner(201), caseOf("Another")],
  ["PUT /servers/{slug}/tests/cases/{id} published", owner(), caseOf("Edited")],
  ["GET /servers/{slug}/tests/export published", owner()],
  ["GET /servers/{slug}/tests/runs published", owner()],
  ["GET /servers/{slug}/tests/runs/{id} published", owner()],
  ["POST /servers/{slug}/tests/runs/{id}/stop published", owner()],
  ["GET /servers/{slug}/tests/report published", owner()],
  ["GET /servers/{slug}/tests/report submitted", ownerAndReviewers],
  ["POST /servers/{slug}/tests/runs published", owner(201), { models: ["offline"] }],
  ["DELETE /servers/{slug}/tests/cases/{id} published", owner(204)],

  ["GET /toolbox", signedIn()],
  ["POST /toolbox/refresh", signedIn()],
  ["PUT /toolbox/{slug}", owner()],
  ["PUT /toolbox/{slug} submitted", ownerAndReviewers],
  ["GET /toolbox/{slug}/authorize", owner(409)],
  ["GET /toolbox/{slug}/resources", owner()],
  ["POST /toolbox/{slug}/resources/read", owner(), { uri: "test://any" }],
  ["GET /toolbox/{slug}/prompts", owner()],
  // The owner's key is never used for anyone else.
  ["GET /toolbox/{slug}/prompts published", [401, 422, 422, 200]],
  ["POST /toolbox/{slug}/prompts/get", owner(), { name: "greet" }],
  ["POST /toolbox/{slug}/completions", owner(), COMPLETION],
  ["POST /toolboxes", signedIn(201), { slug: "another" }],
  ["GET /toolboxes", signedIn()],
  ["GET /toolboxes/{toolbox}", owner()],
  ["PATCH /toolboxes/{toolbox}", owner(), { name: "Renamed" }],
  ["PUT /toolboxes/{toolbox}/servers/{slug} published", owner()],
  ["GET /toolboxes/{toolbox}/servers", owner()],
  ["POST /toolboxes/{toolbox}/refresh", owner()],
  ["GET /toolboxes/{toolbox}/servers/{slug}/authorize published", owner(409)],
  ["GET /toolboxes/{toolbox}/servers/{slug}/resources published", owner()],
  ["POST /toolboxes/{toolbox}/servers/{slug}/resources/read published", owner(), { uri: "test://any" }],
  ["GET /toolboxes/{toolbox}/servers/{slug}/prompts published", owner()],
  ["POST /toolboxes/{toolbox}/servers/{slug}/prompts/get published", owner(), { name: "greet" }],
  ["POST /toolboxes/{toolbox}/servers/{slug}/completions published", owner(), COMPLETION],
  ["POST /tokens", owner(201), { name: "narrow", toolbox: "private-box" }],
  ["POST /dialogues", owner(201), { toolbox: "private-box" }],
  ["DELETE /toolboxes/{toolbox}/servers/{slug}/credentials published", owner(204)],
  ["DELETE /toolboxes/{toolbox}/servers/{slug} published", owner(204)],
  ["DELETE /toolboxes/{toolbox}", owner(204)],
  ["DELETE /toolbox/{slug}/credentials published", owner(204)],
  ["DELETE /toolbox/{slug} published", owner(204)],

  ["POST /dialogues", signedIn(201)],
  ["POST /dialogues", owner(201), { servers: ["private-draft"] }],
  ["POST /turns", signedIn(), { model: "offline", servers: [], text: "Hello" }],
  ["POST /turns", owner(), { model: "offline", servers: ["private-draft"], text: "Hello" }],
  ["POST /turns/prepare", signedIn(204), { id: "next" }],
  ["POST /dialogues/{id}/prepare", owner(204)],
  ["GET /dialogues", signedIn()],
  ["GET /dialogues/{id}", owner()],
  ["PATCH /dialogues/{id}", owner(), { title: "Renamed" }],
  ["GET /dialogues/{id}/records", owner()],
  ["GET /dialogues/{id}/turns", owner()],
  ["GET /dialogues/{id}/events", owner()],
  ["GET /dialogues/{id}/trace", owner()],
  ["GET /dialogues/{id}/export", owner()],
  ["GET /dialogues/{id}/files/{fileId}", owner()],
  ["POST /dialogues/{id}/resources/read", owner(), { server: "submitted", uri: "test://any" }],
  ["POST /dialogues/{id}/answers", owner(), () => ({ requestId: ids.request, action: "decline" })],
  ["POST /dialogues/{id}/turns", owner(), { id: "first", text: "The same id joins its turn" }],
  ["POST /dialogues/{id}/apps/{callId}/calls", owner(), { tool: "get_weather" }],
  ["POST /dialogues/{id}/apps/{callId}/reads", owner(), { method: "resources/list" }],
  ["PUT /dialogues/{id}/apps/{callId}/context", owner()],
  ["POST /dialogues/{id}/apps/{callId}/events", owner(204), { method: "ui/message", params: {} }],
  ["POST /dialogues/{id}/stop", owner()],
  ["POST /comparisons", signedIn(201), { models: ["offline", "offline"], servers: [], text: "Hello" }],
  ["GET /comparisons/{id}", owner()],
  ["POST /dialogues/{id}/shares", owner(201), { access: "members" }],
  ["GET /shares", signedIn()],
  // This share is for members, and is of another dialogue.
  ["GET /shares/{id}", signedIn()],
  ["GET /shares/{id}/files/{fileId}", signedIn()],
  ["DELETE /shares/{id}", owner(204)],
  ["DELETE /dialogues/{id}", owner(204)],

  // A client's request belongs to whoever opens its link.
  ["GET /gateway/requests/{id}", signedIn()],
  ["POST /gateway/requests/{id}/decision", signedIn(), { decision: "deny" }],
  ["GET /gateway/clients", signedIn()],
  ["DELETE /gateway/clients/{id}", owner(204)],
  ["GET /approvals", signedIn()],
  ["GET /approvals/count", signedIn()],
  ["GET /approvals/{id}", owner()],
  ["POST /approvals/{id}/decision", owner(), { decision: "deny" }],

  ["GET /reviews", reviewers()],
  ["GET /review-log", reviewers()],
  ["GET /suspensions", reviewers()],
  ["GET /reviews/{id}", ownerAndReviewers],
  ["PUT /reviews/{id}/trial", reviewers()],
  ["DELETE /reviews/{id}/trial", reviewers(204)],
  ["POST /reviews/{id}/decision", reviewers(), { decision: "reject", note: "Not yet" }],
  ["POST /servers/{slug}/review published", owner(201)],
  ["DELETE /servers/{slug}/review published", owner(204)],
  ["POST /servers/{slug}/suspend", reviewers(404), { note: "A draft" }],
  ["POST /servers/{slug}/suspend published", reviewers(204), { note: "For a moment" }],
  // A reviewer can still read it, without the owner's later edit, and cannot use it.
  ["GET /servers/{slug} published", [404, 404, 200, 200]],
  ["PUT /toolbox/{slug} published", owner()],
  ["POST /servers/{slug}/reinstate published", reviewers(204)],
  ["DELETE /servers/{slug} published", [401, 404, 404]],
  ["POST /servers/{slug}/unpublish published", owner(204)],
  ["POST /servers/{slug}/transfer", owner(), () => ({ team: ids.team })],
  ["DELETE /servers/{slug}", owner(204)],
  ["POST /toolboxes team", owner(201), { slug: "another", team: TEAM }],
  ...IN_TEAM_TOOLBOX.map(([route, , asOwner, body]) => [`${route} team`, owner(asOwner), body]),
  ["DELETE /teams/{team}", owner(409)],
  ["DELETE /me", signedIn(204)],
];

const KEY = { "x-key": "the key of the owner" };

/** The query of each route that cannot do without one. */
const QUERIES = {
  "/backup/steps": "?challenge=guessed&number=1&name=describe",
  "/apps/{slug}": "?uri=ui://view",
  "/teams/{team}/candidate": "?email=other@example.com",
};

const mcp = await startMcpServer({
  tools: STANDARD_TOOLS.map((tool) => ({ ...tool, _meta: { ui: { resourceUri: "ui://view" } } })),
  apps: { "ui://view": { text: "<p>A view</p>" } },
});
const product = await startProduct();
const callers = [];
/** The people who are or were in the owner's team, by what each is. The last two were its owners too. */
const teammates = {};
/** The owner's narrow tokens and OAuth clients, as callers, by what each is. */
const bearers = {};
/** The ids of the owner's resources, keyed by the path segment or the parameter that names each. */
let ids: Record<string, string | number>;
/** What takes their place in a rule that ends in `team`. */
let teamIds: typeof ids;

/** Makes the owner's team, with a server that is limited to it. Those who then leave have that server in their toolboxes. */
async function addTeamAndLimit(admin, user, reviewer) {
  const [member, removed, deactivated] = await Promise.all([1, 2, 3].map(() => signUp(product)));
  const team = await addTeam(admin, { owners: [user, removed, deactivated], members: [member] }, { slug: TEAM });
  await expectSuccess(
    user.post("/servers", { url: mcp.url, slug: "limited", description: "Some tools", team, credentials: KEY }),
  );
  await expectSuccess(user.put("/servers/limited/access", { teams: [team] }));
  await publish(user, reviewer, "limited");
  await addTeamToolboxes(deactivated);
  Object.assign(teammates, { "a member": member, "a removed owner": removed, "a deactivated owner": deactivated });
  for (const [who, caller] of Object.entries(teammates)) {
    await expectSuccess(caller.put("/toolbox/limited", { credentials: KEY }));
    bearers[`${who}'s token`] = await withToken(caller);
  }
  bearers["a deactivated owner's client"] = {
    token: (await (await askForConsent(product)).approve(deactivated)).access_token,
  };
  await expectSuccess(user.delete(`/teams/${team}/members/${removed.id}`));
  await expectSuccess(admin.patch(`/users/${deactivated.id}`, { active: false }));
  return team;
}

/** Makes the toolbox that the rules end by deleting, and one that stays, whose token is tried on every route. */
async function addTeamToolboxes(maker) {
  const issued = [];
  for (const slug of ["work", "stays"]) {
    const { id: toolbox } = await expectSuccess(maker.post("/toolboxes", { slug, team: TEAM }));
    await expectSuccess(maker.put(`/toolboxes/${toolbox}/servers/limited`, { credential: "shared", credentials: KEY }));
    issued.push(await expectSuccess(maker.post(`/teams/${TEAM}/tokens`, { name: "CI", toolbox })));
  }
  const [{ id }, { token }] = issued;
  teamIds = { slug: "limited", toolbox: TEAM_TOOLBOX, tokens: id };
  bearers["the team's token"] = { ...anonymousCaller(product, { authorization: `Bearer ${token}` }), token };
}

async function addServers(user, reviewer, team) {
  for (const slug of [`${PRIVATE}-draft`, "submitted", "published"]) {
    await expectSuccess(user.post("/servers", { url: mcp.url, slug, description: "Some tools", credentials: KEY }));
    if (slug === "published") {
      await publish(user, reviewer, slug);
      await expectSuccess(user.post("/servers/published/transfer", { team }));
    }
    await expectSuccess(user.patch(`/servers/${slug}`, { description: `A ${PRIVATE} edit` }));
  }
  return { revision: 2, reviews: (await expectSuccess(user.post("/servers/submitted/review"))).id };
}

async function addToolboxes(user) {
  const toolbox = `${PRIVATE}-box`;
  for (const slug of [toolbox, "other"]) await expectSuccess(user.post("/toolboxes", { slug }));
  await expectSuccess(user.put(`/toolboxes/${toolbox}/servers/submitted`));
  const clientOf = async (endpoint) => ({
    token: (await (await askForConsent({ ...product, endpoint })).approve(user)).access_token,
  });
  Object.assign(bearers, {
    "an api token": await withToken(user),
    "an mcp token": await withToken(user, { scope: "mcp" }),
    "the toolbox's token": await withToken(user, { toolbox }),
    "another toolbox's token": await withToken(user, { toolbox: "other" }),
    "the toolbox's client": await clientOf(`/mcp/${toolbox}`),
    "the default toolbox's client": await clientOf("/mcp"),
  });
  return { toolbox };
}

async function addApproval(user) {
  await expectSuccess(user.post("/toolboxes", { slug: "held", gatewayApproval: "madang" }));
  await expectSuccess(user.put("/toolboxes/held/servers/calculator", { approval: "always" }));
  const { token } = await withToken(user, { toolbox: "held" });
  const call = { name: "calculator__calculate", arguments: { a: PRIVATE } };
  return approvalIdIn(await sendToGateway(product, token, "tools/call", call));
}

async function addCatalog(admin) {
  const registry = await startRegistry([registryItem("com.example/notes")]);
  const { id } = await expectSuccess(admin.post("/sources", { url: registry.url }));
  await expectSuccess(admin.post(`/sources/${id}/sync`)).finally(registry.close);
  return { sources: id, catalog: (await admin.get("/catalog")).body.items[0].id };
}

async function addDialogue(user) {
  const dialogue = await openDialogue(user, { title: `A ${PRIVATE} talk`, model: "offline" });
  const { records } = await dialogue.turn({ id: "first", images: [{ mimeType: "image/png", data: PNG }] });
  await expectSuccess(user.put("/toolbox/weather", { credentials: { "X-API-Key": "madang-demo" } }));
  const shown = await dialogue.turn({ call: { server: "weather", tool: "get_weather" } });
  const { last } = await dialogue.turn({ call: { server: `${PRIVATE}-draft`, tool: "ask_name" } });
  const fileId = partsOf(records, "image")[0].url.split("/").at(-1);
  const [{ callId }] = partsOf(shown.records, "tool_call");
  return { dialogues: dialogue.id, fileId, callId, request: last.requests[0].id };
}

async function addComparisonAndShare(user) {
  const message = { images: [{ mimeType: "image/png", data: PNG }], servers: [] };
  const { id, dialogues } = await expectSuccess(
    user.post("/comparisons", { models: ["offline", "offline"], ...message }),
  );
  const share = await expectSuccess(user.post(`/dialogues/${dialogues[0].id}/shares`, { access: "members" }));
  return { comparisons: id, shares: share.id };
}

beforeAll(async () => {
  const [admin, user, other, reviewer] = await Promise.all([
    signUpAdmin(product),
    signUp(product),
    signUp(product, { email: "other@example.com" }),
    signUp(product),
  ]);
  await expectSuccess(admin.patch(`/users/${reviewer.id}`, { role: "reviewer" }));
  const revoked = await withToken(user);
  await expectSuccess(user.delete(`/tokens/${(await user.get("/tokens")).body.items[0].id}`));
  const expiring = withExpiredToken(user);
  callers.push(revoked, anonymousCaller(product), other, reviewer, user);

  await expectSuccess(user.put("/model-keys/compatible", { baseUrl: `${mcp.origin}/v1`, models: [PRIVATE] }));
  await (await askForConsent(product)).approve(user);
  const team = await addTeamAndLimit(admin, user, reviewer);
  ids = {
    ...(await addServers(user, reviewer, team)),
    ...(await addToolboxes(user)),
    ...(await addDialogue(user)),
    ...(await addComparisonAndShare(user)),
    ...(await addCatalog(admin)),
    cases: (await expectSuccess(user.post("/servers/published/tests/cases", caseOf(PRIVATE)))).id,
    runs: (await expectSuccess(user.post("/servers/published/tests/runs", { models: ["offline"] }))).id,
    approvals: await addApproval(user),
    users: user.id,
    team,
    userId: admin.id,
    webhooks: (await expectSuccess(admin.post("/webhooks", { url: mcp.origin, actions: ["server.drifted"] }))).id,
    invitations: (await expectSuccess(admin.post("/invitations"))).id,
    tokens: (await expectSuccess(user.post("/tokens", { name: PRIVATE }))).id,
    provider: "compatible",
    name: "laptop",
    requests: (await askForConsent(product)).id,
    clients: (await user.get("/gateway/clients")).body.items[0].id,
  };
  bearers["an expired token"] = await expiring;
  bearers["a revoked token"] = revoked;
  bearers["another user's token"] = await withToken(other);
  bearers["an admin's token"] = await withToken(admin);
});
afterAll(() => Promise.all([product.stop(), mcp.close()]));

/** The OpenAPI document lists the routes under /api/v1 that have a handler. */
async function documentedRoutes() {
  const { paths } = (await anonymousCaller(product).get("/openapi.json")).body;
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
}

test("every route declared under /api/v1 has a handler", async () => {
  expect((await documentedRoutes()).sort()).toEqual(Object.keys(API_ROUTES).sort());
});

test.for([
  ["/api/auth", SIGN_IN_ROUTES],
  ["/v0.1", DIRECTORY_ROUTES],
])("every route declared under %s has a handler", async ([base, table]) => {
  const isServed = async (route) => {
    const [method, path] = route.split(" ");
    const response = await anonymousCaller(product).fetch(base + path.replace(/[{}]/g, ""), { method });
    return !(await response.text()).includes("There is no route");
  };
  expect(await isServed("GET /undeclared")).toBe(false);
  for (const route of Object.keys(table)) expect(await isServed(route), route).toBe(true);
});

test("every route of the OpenAPI document has a rule, and every rule a route", async () => {
  const routes = await documentedRoutes();
  expect(new Set(RULES.map(([rule]) => rule.split(" ", 2).join(" ")))).toEqual(new Set(routes));
});

test("every route for a server of the default toolbox is there for any toolbox", () => {
  const routes = Object.keys(API_ROUTES);
  const twins = routes.map((route) => route.replace(" /toolbox/{slug}", " /toolboxes/{toolbox}/servers/{slug}"));
  expect(twins.filter((twin) => !routes.includes(twin))).toEqual([]);
});

const ENDPOINTS = ["/mcp", "/mcp/default", `/mcp/${PRIVATE}-box`, `/mcp/${PRIVATE}-box/submitted`, "/mcp/missing"];

test.for([
  ["an api token", [200, 200, 200, 200, 404]],
  ["an mcp token", [200, 200, 200, 200, 404]],
  ["the toolbox's token", [200, 403, 200, 200, 403]],
  ["another toolbox's token", [200, 403, 403, 403, 403]],
  ["the toolbox's client", [200, 403, 200, 200, 403]],
  ["the default toolbox's client", [200, 200, 403, 403, 403]],
  ["another user's token", [200, 200, 404, 404, 404]],
  ["an admin's token", [200, 200, 404, 404, 404]],
  ["an expired token", [401, 401, 401, 401, 401]],
  ["a revoked token", [401, 401, 401, 401, 401]],
  ["a member's token", [200, 200, 404, 404, 404]],
  ["the team's token", [200, 403, 403, 403, 403]],
  ["a deactivated owner's token", [401, 401, 401, 401, 401]],
  ["a deactivated owner's client", [401, 401, 401, 401, 401]],
])("the gateway's endpoints answer %s with %j", async ([bearer, statuses]) => {
  const answers = ENDPOINTS.map((endpoint) =>
    sendToGateway({ ...product, endpoint }, bearers[bearer].token, "tools/list"),
  );
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual(statuses);
});

test.for([
  ["an api token", "heard"],
  ["a member's token", "heard"],
  ["the team's token", "heard"],
  ["another user's token", 404],
  ["an admin's token", 404],
  ["a removed owner's token", 404],
  ["a deactivated owner's token", 401],
  ["another toolbox's token", 403],
])("the endpoints of a team's toolbox answer %s with %s", async ([bearer, expected]) => {
  for (const [endpoint, name] of [
    [`/mcp/${TEAM}.stays`, "limited__echo"],
    [`/mcp/${TEAM}.stays/limited`, "echo"],
  ]) {
    const call = { name, arguments: { text: "heard" } };
    const { status, message } = await sendToGateway(
      { ...product, endpoint },
      bearers[bearer].token,
      "tools/call",
      call,
    );
    expect(message.result?.content[0].text ?? status, endpoint).toBe(expected);
  }
});

test.each([
  ["/mcp/default", "rebound.example", 403],
  ["/mcp/default/submitted", "localhost.rebound.example:8787", 403],
  ["/mcp/default", "localhost:1", 200],
  ["/mcp/default", "[::1]:8787", 200],
  ["/mcp", "rebound.example", 200],
])("on a local start, %s under the host name %s answers %i", async (path, host, status) => {
  const { token } = bearers["an mcp token"];
  const headers = { host, origin: "https://any.example", authorization: `Bearer ${token}`, accept: "application/json" };
  const response = await new Promise((resolve, reject) => {
    const ping = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });
    request(product.url + path, { method: "POST", headers }, resolve)
      .on("error", reject)
      .end(ping);
  });
  expect(response.resume().statusCode).toBe(status);
});

test.for([
  ["an api token", true],
  ["a member's token", true],
  ["a removed owner's token", false],
  ["another user's token", false],
  ["an admin's token", false],
])("at the gateway, a limited server answers %s: %s", async ([bearer, isServed]) => {
  for (const [endpoint, name] of [
    ["/mcp", "limited__echo"],
    ["/mcp/default/limited", "echo"],
  ]) {
    const send = (...request) => sendToGateway({ ...product, endpoint }, bearers[bearer].token, ...request);
    const [list, call] = [await send("tools/list"), await send("tools/call", { name, arguments: { text: "heard" } })];
    expect(list.message.result?.tools.some((tool) => tool.name === name) ?? false, endpoint).toBe(isServed);
    expect(call.message.result?.content[0].text === "heard", endpoint).toBe(isServed);
  }
});

function fillPath(template: string, values: typeof ids) {
  return template.replace(/([\w-]+)\/\{(\w+)\}/g, (_, segment, name) => {
    const value = values[name === "id" ? segment : name];
    expect(value, `The owner needs a resource for ${segment}/{${name}}`).toBeDefined();
    return `${segment}/${value}`;
  });
}

const SERVER_ROUTES = new Map(
  RULES.filter(([rule]) => rule.includes("{slug}")).map(([rule, , body]) => [rule.split(" ", 2).join(" "), body]),
);

test.for([...SERVER_ROUTES])(
  "to those outside its team, %s of a limited server is that of a missing one",
  async ([route, body]) => {
    const [method, template] = route.split(" ");
    async function answerTo(caller, slug) {
      const path = fillPath(template, { ...ids, slug, toolbox: "default", revision: 1 }) + (QUERIES[template] ?? "");
      const answer = await caller[method.toLowerCase()](path, typeof body === "function" ? body() : body);
      return `${answer.status} ${JSON.stringify(answer.body).replaceAll(slug, "")}`;
    }
    const [, stranger, outsider] = callers;
    // Someone who has left can still erase their own item and key.
    const outsiders = route.startsWith("DELETE /toolbox")
      ? [stranger, outsider]
      : [stranger, outsider, teammates["a removed owner"]];
    for (const caller of outsiders) expect(await answerTo(caller, "limited")).toBe(await answerTo(caller, "missing"));
  },
);

test.for(RULES)("%s answers %j", async ([rule, statuses, body]) => {
  const [method, template, slug = `${PRIVATE}-draft`] = rule.split(" ");
  const fileId = template.startsWith("/shares") ? "1-0" : ids.fileId;
  const path = fillPath(template, { ...ids, slug, fileId, ...(slug === "team" && teamIds) });
  const [asStranger, asAnotherUser] = statuses;
  const ofTeammates = {
    "a member": AS_MEMBER[rule] ?? asAnotherUser,
    "a removed owner": asAnotherUser,
    "a deactivated owner": asStranger,
  };
  for (const [who, expected] of Object.entries(ofTeammates)) {
    const answer = await teammates[who][method.toLowerCase()](
      path + (QUERIES[template] ?? ""),
      typeof body === "function" ? body() : body,
    );
    const text = JSON.stringify(answer.body);
    expect(answer.status, `${who} got ${text}`).toBe(expected);
    if (answer.status < 300 && !AS_MEMBER[rule] && path !== "/openapi.json") expect(text).not.toContain(PRIVATE);
  }
  for (const [bearer, expected] of Object.entries(REFUSED_TOKENS)) {
    const answer = await bearers[bearer][method.toLowerCase()](path, typeof body === "function" ? body() : body);
    expect(answer.status, `${bearer} got ${JSON.stringify(answer.body)}`).toBe(expected);
  }
  for (const [index, expected] of [401, ...statuses].entries()) {
    const answer = await callers[index][method.toLowerCase()](
      path + (QUERIES[template] ?? ""),
      typeof body === "function" ? body() : body,
    );
    const text = JSON.stringify(answer.body);
    expect(answer.status, `${CALLERS[index]} got ${text}`).toBe(expected);
    const isUnderReview = slug === "submitted" || path.startsWith("/reviews/");
    const mayRead = CALLERS[index] === "the owner" || (CALLERS[index] === "a reviewer" && isUnderReview);
    if (answer.status < 300 && !mayRead && path !== "/openapi.json") expect(text).not.toContain(PRIVATE);
  }
});
