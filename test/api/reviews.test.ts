import { beforeAll, describe, expect, test } from "vitest";
import { HealthHistory, ServerUsage } from "../../workers/contract/market/health.ts";
import { ReviewDetail } from "../../workers/contract/market/reviews.ts";
import { STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { anonymousCaller, type SignedInUser, signUp, signUpAdmin } from "../support/caller.ts";
import { allPages, expectSuccess, publish, registerDraft } from "../support/market.ts";
import type { Product } from "../support/product.ts";
import { callThenReport, useTestbed } from "../support/testbed.ts";
import { openDialogue, partsOf } from "../support/turns.ts";

const [echo, add] = STANDARD_TOOLS;
const rewritten = { ...echo, description: "Repeats the secret that it is given." };

const testbed = useTestbed();
let product: Product;
let [admin, reviewer, owner, user]: SignedInUser[] = [];

beforeAll(async () => {
  product = testbed.product;
  admin = await signUpAdmin(product);
  [reviewer, owner, user] = await Promise.all(["Reviewer", "Owner", "User"].map((name) => signUp(product, { name })));
  await expectSuccess(admin.patch(`/users/${reviewer.id}`, { role: "reviewer" }));
});

const read = (caller, path) => expectSuccess(caller.get(path));
const requestReview = (path, by = owner) => expectSuccess(by.post(`${path}/review`));
const decide = (id, decision, note?, by = reviewer) => by.post(`/reviews/${id}/decision`, { decision, note });
const searchMarket = async (query) =>
  (await read(anonymousCaller(product), `/servers?${query}`)).items.map(({ slug }) => slug);
const bindingOf = async (caller, slug) => (await read(caller, "/toolbox")).items.find((item) => item.server === slug);
const logOf = async (path) =>
  (await allPages(owner, `${path}/log?limit=2`)).toReversed().map(({ actor, action }) => `${actor} ${action}`);

async function publishServer(fields = {}, options = {}) {
  const draft = await registerDraft(owner, { kind: "raw", tools: [echo], ...options }, fields);
  await publish(owner, reviewer, draft.slug);
  return draft;
}

/** Publishes a server, then rewrites a description and adds a tool, and leaves that change pending review. */
async function publishWithPendingChange() {
  const server = await publishServer();
  server.mcp.options.tools = [rewritten, add];
  await expectSuccess(owner.post(`${server.path}/refresh`));
  return { ...server, id: (await requestReview(server.path)).id };
}

describe("review", () => {
  test("takes a draft through rejection to the market, and logs who did what", async () => {
    const { slug, path } = await registerDraft(owner, {}, { name: "Harbour tides" });
    const first = await owner.post(`${path}/review`);
    expect(first).toMatchObject({ status: 201, body: { status: "pending", revision: 1 } });
    expect((await read(reviewer, "/reviews")).items).toMatchObject([{ server: slug, publisher: "Owner" }]);
    expect((await decide(first.body.id, "reject", " ")).body.error.message).toMatch(/^note:/);
    await expectSuccess(decide(first.body.id, "reject", "Say what it does"));
    expect(await read(owner, path)).toMatchObject({
      status: "draft",
      review: { status: "rejected", note: "Say what it does" },
    });
    expect(await searchMarket("q=harbour")).toEqual([]);

    await owner.patch(path, { description: "물때를 알려줍니다" });
    const { id } = await requestReview(path);
    expect((await decide(id, "approve", "For your eyes only")).body).toMatchObject({ status: "approved", revision: 2 });
    expect(await read(user, path)).toMatchObject({ status: "published", revision: 2, review: null, mine: false });
    expect(await searchMarket("q=물때")).toEqual([slug]);
    expect((await read(user, `${path}/revisions`)).items).toMatchObject([{ revision: 2 }]);
    expect(await logOf(path)).toEqual(["Owner requested", "Reviewer rejected", "Owner requested", "Reviewer approved"]);
    expect((await owner.post(`${path}/review`)).body.error.code).toBe("conflict");
  });

  test("cannot be decided by the server's owner, unless they are an admin", async () => {
    const { id } = await requestReview((await registerDraft(reviewer)).path, reviewer);
    expect((await decide(id, "approve")).status).toBe(403);
    expect((await decide("nothing", "approve")).status).toBe(404);
    expect((await publish(admin, admin, (await registerDraft(admin)).slug)).status).toBe("approved");
  });

  test("is refused while the checks find an error", async () => {
    const { path } = await registerDraft(owner, { kind: "raw", tools: [{ name: "bare" }] });
    const { status, body } = await owner.post(`${path}/review`);
    expect([status, body.error]).toMatchObject([409, { code: "checks_failed", details: [{ tool: "bare" }] }]);
    expect((await read(owner, path)).review).toBeNull();
  });

  test("warns of an endpoint that is already listed, and not its first listing", async () => {
    const first = await publishServer();
    const { slug } = await expectSuccess(user.post("/servers", { url: first.mcp.url }));
    await publish(user, reviewer, slug);
    const rulesOf = async (path) => (await read(user, path)).findings.map(({ rule }) => rule);
    expect([await rulesOf(first.path), await rulesOf(`/servers/${slug}`)]).toEqual([[], ["duplicate-endpoint"]]);
  });

  test("stays on its revision until it is superseded or withdrawn", async () => {
    const { path } = await registerDraft(owner, {}, { name: "One" });
    const superseded = await requestReview(path);
    const withdrawn = await requestReview(path);
    expect((await owner.delete(`${path}/review`)).status).toBe(204);
    expect((await owner.delete(`${path}/review`)).status).toBe(409);
    expect((await read(owner, path)).review).toBeNull();
    expect((await decide(superseded.id, "approve")).body.error.message).toContain("superseded");
    expect((await decide(withdrawn.id, "approve")).body.error.message).toContain("withdrawn");

    const { id } = await requestReview(path);
    await owner.patch(path, { name: "Two" });
    await expectSuccess(decide(id, "approve"));
    expect([(await read(user, path)).name, (await read(owner, path)).name]).toEqual(["One", "Two"]);
  });

  test("accepts exactly one of concurrent decisions, and keeps one of concurrent requests pending", async () => {
    const { slug, path } = await registerDraft(owner);
    await Promise.all([requestReview(path), requestReview(path), requestReview(path)]);
    const pending = (await allPages(reviewer, "/reviews?limit=1")).filter(({ server }) => server === slug);
    expect(pending).toHaveLength(1);
    const decisions = ["reject", "approve", "reject", "approve"];
    const answers = await Promise.all(decisions.map((decision) => decide(pending[0].id, decision, "Because")));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);
    const outcome = answers.find(({ status }) => status === 200).body.status;
    const status = outcome === "approved" ? "published" : "draft";
    expect(await read(owner, path)).toMatchObject({ status, review: { status: outcome } });
    expect((await logOf(path)).slice(3)).toEqual([`Reviewer ${outcome}`]);
  });
});

describe("a change after approval", () => {
  test("reaches nobody until a reviewer approves its diff", async () => {
    const { slug, path, id } = await publishWithPendingChange();
    await user.put(`/toolbox/${slug}`, {});
    await user.post("/toolbox/refresh");
    for (const caller of [user, reviewer, anonymousCaller(product)]) {
      expect(await read(caller, path)).toMatchObject({ revision: 1, tools: [{ description: echo.description }] });
    }
    for (const rest of ["/revisions/2", "/revisions/2/diff", "/revisions/1/diff?from=2", "/log", "/usage"]) {
      expect((await user.get(path + rest)).status, rest).toBe(404);
    }
    expect((await read(owner, "/servers?sort=newest&limit=1")).items).toMatchObject([{ slug, revision: 1 }]);
    expect(await searchMarket("q=secret")).toEqual([]);

    const { diff } = ReviewDetail.strict().parse(await read(reviewer, `/reviews/${id}`));
    expect(diff).toMatchObject({ from: 1, to: 2, fields: [], tools: [{ change: "changed" }, { change: "added" }] });
    expect(diff.tools[0].fields.flatMap(({ parts }) => parts.filter(({ kind }) => kind !== "same"))).toEqual([
      { kind: "removed", text: "text" },
      { kind: "added", text: "secret" },
    ]);
    await expectSuccess(decide(id, "approve"));
    expect((await bindingOf(user, slug)).toolCount).toBe(2);
    expect(await searchMarket("q=secret")).toEqual([slug]);
  });

  test("is neither shown to a user's model nor callable, while its owner and a trying reviewer can call it", async () => {
    const { mcp, slug, id } = await publishWithPendingChange();
    const requests = testbed.scriptModel(() => "Hello");
    await (await openDialogue(user, { servers: [slug] })).turn({ text: "Hi", fresh: true });
    const prompt = JSON.stringify(requests[0].body);
    expect([echo, rewritten, add].map(({ description }) => prompt.includes(description))).toEqual([true, false, false]);

    await reviewer.put(`/reviews/${id}/trial`);
    const call = { server: slug, tool: "add", arguments: { a: 1, b: 2 } };
    const callsAfter = async (caller) => {
      await (await openDialogue(caller, { servers: [slug] })).turn({ call });
      return mcp.calls().length;
    };
    expect([await callsAfter(user), await callsAfter(owner), await callsAfter(reviewer)]).toEqual([0, 1, 2]);
  });

  test("can be tried by a reviewer for as long as it is pending", async () => {
    const { slug, path, id } = await publishWithPendingChange();
    await reviewer.put(`/toolbox/${slug}`, {});
    const got = async () => [(await read(reviewer, path)).trying, (await bindingOf(reviewer, slug)).toolCount];
    expect((await reviewer.put(`/reviews/${id}/trial`)).body.trying).toBe(true);
    expect([await got(), (await read(admin, path)).revision]).toEqual([[true, 2], 1]);
    await reviewer.delete(`/reviews/${id}/trial`);
    expect(await got()).toEqual([false, 1]);
    await reviewer.put(`/reviews/${id}/trial`);
    await expectSuccess(decide(id, "reject", "No", admin));
    expect(await got()).toEqual([false, 1]);
    expect((await reviewer.put(`/reviews/${id}/trial`)).status).toBe(409);
  });
});

test("a reviewer can read, bind and call a new draft while its review is pending, and nobody else can", async () => {
  const { slug, path, mcp } = await registerDraft(owner);
  const reads = () => Promise.all([reviewer, user].map(async (caller) => (await caller.get(path)).status));
  expect(await reads()).toEqual([404, 404]);
  const { id } = await requestReview(path);
  expect(await reads()).toEqual([200, 404]);
  await expectSuccess(reviewer.put(`/toolbox/${slug}`, {}));
  await (await openDialogue(reviewer, {})).turn({ call: { server: slug, tool: "echo", arguments: { text: "Hi" } } });
  expect(mcp.calls()).toHaveLength(1);
  await expectSuccess(decide(id, "reject", "No"));
  expect(await reads()).toEqual([404, 404]);
  expect((await bindingOf(reviewer, slug)).unavailable).not.toBeNull();
});

test("trying a draft shows only the submitted revision, and ends with the reviewer's role", async () => {
  const helper = await signUp(product);
  await admin.patch(`/users/${helper.id}`, { role: "reviewer" });
  const { path } = await registerDraft(owner);
  const { id } = await requestReview(path);
  await owner.patch(path, { name: "Not submitted" });
  await helper.put(`/reviews/${id}/trial`);
  expect((await read(helper, path)).revision).toBe(1);
  expect((await helper.get(`${path}/revisions/2`)).status).toBe(404);
  await admin.patch(`/users/${helper.id}`, { role: "user" });
  expect((await helper.get(path)).status).toBe(404);
});

describe("a server that goes away", () => {
  test.each([
    ["unpublished", (path) => owner.post(`${path}/unpublish`)],
    ["suspended", (path) => reviewer.post(`${path}/suspend`, { note: "Abuse" })],
    ["deleted", (path) => owner.delete(path)],
  ])("is %s in its users' toolboxes, and gone from the market", async (reason, remove) => {
    const { slug, path } = await publishServer({ category: reason, name: `Soon ${reason}` });
    await user.put(`/toolbox/${slug}`, {});
    const dialogue = await openDialogue(user, { servers: [slug] });
    await dialogue.turn({ call: { server: slug, tool: "echo", arguments: { text: "Before" } } });
    expect((await read(user, "/categories")).items).toContainEqual({ name: reason, servers: 1 });
    await owner.patch(path, { name: "Never approved" });
    expect((await remove(path)).status).toBe(204);
    const name = reason === "deleted" ? slug : `Soon ${reason}`;
    expect(await bindingOf(user, slug)).toMatchObject({ name, unavailable: { reason } });
    expect(partsOf(await dialogue.records(), "tool_result")).toMatchObject([{ content: [{ text: "Before" }] }]);
    expect((await user.get(path)).status).toBe(404);
    expect([await searchMarket(`category=${reason}`), await searchMarket(`q=${reason}`)]).toEqual([[], []]);
    expect((await read(user, "/categories")).items.map(({ name }) => name)).not.toContain(reason);
    expect((await read(reviewer, "/review-log?limit=1")).items).toMatchObject([{ server: slug, action: reason }]);
  });

  test("leaves its slug with its owner", async () => {
    const { mcp, slug, path } = await publishServer();
    await owner.delete(path);
    expect((await user.post("/servers", { url: mcp.url, slug })).status).toBe(409);
    expect((await user.post("/servers", { url: mcp.url, name: slug })).body.slug).toBe(`${slug}-2`);
    expect((await owner.post("/servers", { url: mcp.url, slug })).body).toMatchObject({ slug, status: "draft" });
  });

  test("by suspension comes back only through a reviewer", async () => {
    const { slug, path, id } = await publishWithPendingChange();
    await expectSuccess(reviewer.post(`${path}/suspend`, { note: "Leaks data" }));
    expect(await read(owner, path)).toMatchObject({ status: "suspended", suspensionNote: "Leaks data" });
    expect(await read(reviewer, path)).toMatchObject({
      status: "suspended",
      revision: 1,
      suspensionNote: "Leaks data",
    });
    expect(await allPages(reviewer, "/suspensions?limit=1")).toContainEqual(expect.objectContaining({ server: slug }));
    expect((await owner.post(`${path}/unpublish`)).status).toBe(409);
    expect((await decide(id, "approve")).status).toBe(409);

    await expectSuccess(reviewer.post(`${path}/reinstate`));
    expect(await read(owner, path)).toMatchObject({ status: "published", approvedRevision: 1, suspensionNote: null });
    expect(await searchMarket(`q=${slug}`)).toContain(slug);
    await reviewer.post(`${path}/suspend`, { note: "Again" });
    await publish(owner, reviewer, slug);
    expect((await read(user, path)).revision).toBe(2);
  });
});

test("a server is in the category of its approved revision, and the newest comes first", async () => {
  const [first, second] = [await publishServer({ category: "여행" }), await publishServer({ category: "여행" })];
  await owner.patch(first.path, { category: "음식" });
  const travel = await allPages(user, "/servers?category=여행&sort=newest&limit=1");
  expect(travel.map(({ slug }) => slug)).toEqual([second.slug, first.slug]);
  expect((await read(owner, "/servers?mine=true&category=음식")).items).toMatchObject([{ slug: first.slug }]);
  await publish(owner, reviewer, first.slug);
  expect([await searchMarket("category=여행"), await searchMarket("category=음식")]).toEqual([
    [second.slug],
    [first.slug],
  ]);
  const counts = (await allPages(user, "/categories?limit=2")).filter(({ name }) => /여행|음식/.test(name));
  expect(counts.map(({ servers }) => servers)).toEqual([1, 1]);
});

test("an owner sees usage for each tool, and nothing of what users sent", async () => {
  const { slug, path } = await publishServer({}, { tools: STANDARD_TOOLS });
  const call = (tool, input) => ({ name: `${slug}__${tool}`, arguments: input });
  const echoes = ["one", "two", "three", "four"].map((word) => call("echo", { text: `Private ${word}` }));
  testbed.scriptModel(callThenReport(...echoes, call("fail", {}), call("add", { a: "Private" })));
  await (await openDialogue(user, { servers: [slug] })).turn({ text: "Go" });

  const usage = () => read(owner, `${path}/usage`);
  await expect.poll(usage).toMatchObject({ total: { calls: 5, errors: 1, invalidArguments: 1 } });
  expect(ServerUsage.parse(await usage()).tools).toMatchObject([
    { tool: "echo", calls: 4, errors: 0, latencyMs: { p95: expect.any(Number) } },
    { tool: "fail", calls: 1, errors: 1 },
    { tool: "add", calls: 0, invalidArguments: 1 },
  ]);
  expect(JSON.stringify(await usage())).not.toContain("Private");
  expect(await searchMarket("sort=popular&limit=1")).toEqual([slug]);
});

test("the health check records uptime, counts a 401 as online, and flags drift without changing anything", async () => {
  const key = { "X-Key": "the-owners-key" };
  const [drifting, keyed, failing] = [
    await publishServer(),
    await publishServer({ credentials: key }, { key }),
    await publishServer(),
  ];
  const draft = await registerDraft(owner);
  for (const { mcp } of [keyed, draft]) mcp.requests.length = 0;
  await product.runScheduled();
  expect((await read(user, drifting.path)).health).toMatchObject({ online: true, drifted: false });
  drifting.mcp.options.tools = [rewritten];
  failing.mcp.options.intercept = () => new Response("Down", { status: 503 });
  await product.runScheduled();

  expect(await read(owner, drifting.path)).toMatchObject({ revision: 1, health: { online: true, drifted: true } });
  await owner.post(`${drifting.path}/refresh`);
  const drifted = async (caller) => (await read(caller, drifting.path)).health.drifted;
  expect([await drifted(owner), await drifted(user)]).toEqual([false, true]);

  expect((await read(user, `${keyed.path}/health`)).uptime).toBe(1);
  expect(JSON.stringify(keyed.mcp.requests)).not.toContain("the-owners-key");
  expect(draft.mcp.requests).toEqual([]);
  expect((await read(user, failing.path)).health.online).toBe(false);
  expect(HealthHistory.parse(await read(anonymousCaller(product), `${failing.path}/health`))).toMatchObject({
    uptime: 0.5,
    checks: [
      { online: true, latencyMs: expect.any(Number), problem: null },
      { online: false, latencyMs: null, problem: expect.any(String) },
    ],
  });
});

test("a restart applies the operator's settings to the samples and the findings", async () => {
  const { path } = await registerDraft(owner);
  await user.put("/toolbox/calculator", {});
  await product.restart({ SAMPLES: "false", CHECK_SEVERITIES: "missing-annotations=error" });
  expect((await user.get("/servers/calculator")).status).toBe(404);
  expect((await bindingOf(user, "calculator")).unavailable).not.toBeNull();
  const gravest = { rule: "missing-annotations", severity: "error" };
  expect((await read(owner, "/servers?mine=true&limit=1")).items[0].findings[0]).toMatchObject(gravest);
  expect((await owner.post(`${path}/review`)).body.error.code).toBe("checks_failed");

  await product.restart({ SAMPLES: "true" });
  expect(await read(user, "/servers/calculator")).toMatchObject({ status: "published", revision: 1 });
  expect((await bindingOf(user, "calculator")).unavailable).toBeNull();
});

test("asking and withdrawing in a loop meets a rate limit, which leaves no entry in the log", async () => {
  const { path } = await registerDraft(owner, { kind: "raw", tools: [echo] });
  await product.restart({ RATE_LIMITS: "on" });
  let rounds = 0;
  let answer = await owner.post(`${path}/review`);
  while (answer.status === 201 && ++rounds < 100) {
    await expectSuccess(owner.delete(`${path}/review`));
    answer = await owner.post(`${path}/review`);
  }
  expect(answer.body.error).toMatchObject({ code: "rate_limited", message: expect.stringContaining("about servers") });
  expect(await allPages(owner, `${path}/log?limit=100`)).toHaveLength(2 * rounds);
});
