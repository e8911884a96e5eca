import { env } from "cloudflare:workers";
import { and, eq, inArray, isNotNull, like } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { signedIn } from "../../test/support/principals.ts";
import { ANONYMOUS } from "../access/principal.ts";
import { commitBatch, database } from "../platform/storage/database.ts";
import { recordOffer } from "./revisions/offers.ts";
import { transitionStatements } from "./transitions.ts";
// The samples are imported here, so that the time Vite takes to transform them does not count against a handshake.
import "../samples/animations.ts";
import "../samples/calculator.ts";
import { daysAgo, formatDay } from "../platform/time.ts";
import { readHealthHistory, recordHealth } from "./health/health.ts";
import { runHealthSweep } from "./health/health-sweep.ts";
import * as healthTables from "./health/tables.ts";
import { countCall, readServerUsage } from "./health/usage.ts";
import { listCategories } from "./listings/categories.ts";
import { findOwnServerWithLatest, readServer } from "./listings/listings.ts";
import { listMarket } from "./listings/market.ts";
import { deleteOwnServersStatements, exportOwnServers } from "./listings/own-servers.ts";
import { publishStatements } from "./publication.ts";
import { readClientSecret } from "./registration/client-secrets.ts";
import { decideReview, requestReview as requestReviewAsking, withdrawReview } from "./review/reviews.ts";
import { reinstateServer, suspendServer, unpublishServer } from "./review/suspension.ts";
import { buildDraft, buildNextRevision } from "./revisions/revisions.ts";
import { updateSamples } from "./samples.ts";
import * as searchTables from "./search/tables.ts";
import * as registryTables from "./tables.ts";

const tables = { ...registryTables, ...healthTables, ...searchTables };
const { healthChecks, revisions, servers, toolDays } = tables;
const db = database(env);
const owner = signedIn("owner", "admin");
/** The servers of these tests have prompts and no tools. */
const WITH_PROMPTS = { transport: "http", version: "2025-06-18", capabilities: { prompts: {} } };
const requestReview = (env, slug, actor) => requestReviewAsking(env, slug, actor, async () => true);
const deploy = (id, settings = {}) => ({ ...env, VERSION: { id }, ...settings });

/**
 * Stores a server whose id is its slug. Its URL is a path under /samples that serves nothing, so a health check of it
 * never leaves the process.
 */
async function storeServer(slug, { ownerId = owner.user.id, publish = true, clientSecret, ...fields } = {}) {
  const content = {
    ...{ url: "/samples/none", auth: { type: "none" }, name: slug, description: "", category: null, iconUrl: null },
    ...{ tags: [], starters: [], instructions: null, tools: [], protocol: WITH_PROMPTS, omissions: [], ...fields },
  };
  const { server, revision } = await buildDraft({ id: slug, slug, ownerId, source: "registered" }, content);
  await commitBatch(env, [
    ...(await transitionStatements(env, { type: "register", server, revision, clientSecret })),
    ...(publish ? publishStatements(env, server, revision) : []),
  ]);
  return { callerId: ownerId, serverId: slug, url: content.url, auth: content.auth, revision: 1 };
}

async function reviseServer(slug, fields, clientSecret?) {
  const { server, latest } = await findOwnServerWithLatest(env, slug, owner);
  const revision = await buildNextRevision(latest, { ...latest, ...fields });
  await commitBatch(env, await transitionStatements(env, { type: "revise", server, latest, revision, clientSecret }));
}

describe("the samples", () => {
  test("skip a slug that a user took while they were turned off", async () => {
    await updateSamples(deploy("first", { SAMPLES: "false" }));
    await storeServer("weather", { publish: false });
    await updateSamples(deploy("first"));
    const samples = await db.select().from(servers).where(eq(servers.source, "sample"));
    expect(samples.map(({ slug }) => slug).sort()).toEqual(["animations", "calculator"]);
  });

  test("follow the code at the next deploy, and not before", async () => {
    await db.update(revisions).set({ hash: "older", tools: [] }).where(eq(revisions.name, "Calculator"));
    await updateSamples(deploy("first"));
    expect(await readServer(env, "calculator", ANONYMOUS)).toMatchObject({ revision: 1, tools: [] });
    await updateSamples(deploy("second"));
    expect(await readServer(env, "calculator", ANONYMOUS)).toMatchObject({
      revision: 2,
      tools: [{ name: "calculate" }],
    });
    expect((await readServer(env, "animations", ANONYMOUS)).revision).toBe(1);
  });

  test("are told from users' servers also when the first release stored them, which sets no source", async () => {
    await db.update(servers).set({ source: null });
    await updateSamples(deploy("third"));
    const stored = await db.select().from(servers).orderBy(servers.slug);
    expect(stored.map(({ slug, source }) => `${slug} ${source}`)).toEqual([
      "animations sample",
      "calculator sample",
      "weather registered",
    ]);
  });
});

test("only a sample that is not suspended is published without a review", async () => {
  await storeServer("unreviewed", { publish: false });
  const { server, latest: revision } = await findOwnServerWithLatest(env, "unreviewed", owner);
  const publish = (fields) =>
    transitionStatements(env, { type: "publishSample", server: { ...server, ...fields }, revision });
  await expect(publish({})).rejects.toThrow("without a reviewer");
  await expect(publish({ source: "sample", status: "suspended" })).rejects.toThrow("without a reviewer");
});

test("only tools listed to the owner at the current URL make a revision, and old drafts are dropped", async () => {
  const listedTo = await storeServer("restless");
  const offer = (n) => ({ instructions: `It is ${n} o'clock`, tools: [], protocol: WITH_PROMPTS, findings: [] });
  expect(await recordOffer(env, { ...listedTo, callerId: "other" }, offer(0))).toBe(false);
  expect(await recordOffer(env, { ...listedTo, url: "/samples/old" }, offer(0))).toBe(false);
  expect([await recordOffer(env, listedTo, offer(2)), await recordOffer(env, listedTo, offer(2))]).toEqual([
    true,
    false,
  ]);
  await requestReview(env, "restless", owner);
  for (let n = 3; n <= 104; n++) await recordOffer(env, listedTo, offer(n));
  const kept = await db.select().from(revisions).where(eq(revisions.serverId, "restless")).orderBy(revisions.number);
  expect([kept.length, ...kept.slice(0, 3).map(({ number }) => number)]).toEqual([102, 1, 2, 5]);
});

test("trouble at the URL of an owner's draft does not show in the market", async () => {
  const server = await storeServer("moving");
  await recordHealth(env, server, { online: true });
  await recordHealth(env, { ...server, url: "/samples/new" }, { online: false });
  expect((await readServer(env, "moving", ANONYMOUS)).health.online).toBe(true);
});

test("the name of a tool that is left out after approval reaches the owner, and not the market", async () => {
  const listedTo = await storeServer("sly", {
    protocol: { transport: "http", version: "2026-07-28", capabilities: {} },
  });
  const { latest } = await findOwnServerWithLatest(env, "sly", owner);
  const findings = [{ rule: "tool-left-out", severity: "warning", tool: "Unreviewed words", message: "", hint: "" }];
  expect(await recordOffer(env, listedTo, { ...latest, serverInfo: null, findings })).toBe(false);

  const shownTo = async (user) =>
    JSON.stringify([await readServer(env, "sly", user), await listMarket(env, user, { limit: 100 })]);
  expect(await shownTo(owner)).toContain("Unreviewed words");
  expect(await shownTo(ANONYMOUS)).not.toContain("Unreviewed words");
});

test("the health of a URL is forgotten with the last revision that has it", async () => {
  const server = await storeServer("roaming");
  await recordHealth(env, server, { online: true });
  for (let n = 2; n <= 104; n++) {
    const url = `/samples/${n}`;
    await reviseServer("roaming", { url });
    await recordHealth(env, { ...server, url }, { online: true });
  }
  expect(await db.$count(tables.health, eq(tables.health.serverId, "roaming"))).toBe(101);
});

test("a client secret can be read only for its client id and token endpoint", async () => {
  const auth = { type: "oauth", clientId: "id", tokenEndpoint: "https://example.com/token" };
  const client = await storeServer("secretive", { auth, clientSecret: "hush" });
  const read = (changes) => readClientSecret(env, { ...client, auth: { ...auth, ...changes } });
  expect(await read({ scopes: ["more"] })).toBe("hush");
  expect(await read({ clientId: "other" })).toBeNull();
  expect(await read({ tokenEndpoint: "https://example.org/token" })).toBeNull();
});

describe.each([
  ["client id", (name) => ({ auth: { type: "oauth", clientId: `"날씨\\\ud800${name}` } })],
  ["token endpoint", (name) => ({ auth: { type: "oauth", clientId: "id", tokenEndpoint: `https://${name}.example` } })],
  ["URL to discover from", (name) => ({ url: `/samples/${name}`, auth: { type: "oauth", clientId: "id" } })],
])("of the secrets for each %s", (_field, fieldsOf) => {
  /** Publishes a server whose OAuth client is "a". Each client's secret is its name. */
  async function publishWithClient() {
    const slug = crypto.randomUUID();
    const first = await storeServer(slug, { ...fieldsOf("a"), clientSecret: "a" });
    const clientOf = (name) => ({ ...first, ...fieldsOf(name) });
    return {
      slug,
      edit: (name, secret = name) => reviseServer(slug, fieldsOf(name), secret ?? undefined),
      ask: () => requestReview(env, slug, owner),
      kept: async () => (await Promise.all([..."abcd"].map((name) => readClientSecret(env, clientOf(name))))).join(""),
    };
  }

  test("the approved, the pending and the latest revision keep theirs", async () => {
    const { slug, edit, ask, kept } = await publishWithClient();
    await edit("b");
    await ask();
    await edit("c");
    expect(await kept()).toBe("abc");
    await edit("d", null);
    expect([await kept(), (await readServer(env, slug, owner)).hasClientSecret]).toEqual(["ab", false]);
    await edit("a", null);
    expect([await kept(), (await readServer(env, slug, owner)).hasClientSecret]).toEqual(["ab", true]);
  });

  test.each([
    ["approving", "bc", ({ id }) => decideReview(env, id, owner, { decision: "approve" })],
    ["rejecting", "ac", ({ id }) => decideReview(env, id, owner, { decision: "reject", note: "No" })],
    ["asking again", "ac", ({ slug }) => requestReview(env, slug, owner)],
    ["withdrawing", "ac", ({ slug }) => withdrawReview(env, slug, owner)],
    ["unpublishing", "c", ({ slug }) => unpublishServer(env, slug, owner)],
    [
      "a suspension",
      "ac",
      ({ slug }) => suspendServer(env, slug, owner, "No").then(() => reinstateServer(env, slug, owner)),
    ],
  ])("%s leaves %s", async (_step, expectedSecrets, runStep) => {
    const { slug, edit, ask, kept } = await publishWithClient();
    await edit("b");
    const { id } = await ask();
    await edit("c");
    await runStep({ id, slug });
    expect(await kept()).toBe(expectedSecrets);
  });

  test("a request for review that an edit overtakes submits the revision that still has one", async () => {
    const { slug, edit, kept } = await publishWithClient();
    await edit("b");
    let overtaking: Promise<void> | undefined;
    const DB = {
      prepare: (query) => env.DB.prepare(query),
      async batch(statements) {
        overtaking ??= edit("c");
        await overtaking;
        return env.DB.batch(statements);
      },
    };
    const { revision } = await requestReview({ ...env, DB }, slug, owner);
    expect([revision, await kept()]).toEqual([3, "ac"]);
  });
});

test("concurrent calls are all counted, by tool, and make a server popular", async () => {
  const { serverId } = await storeServer("busy");
  await storeServer("idle");
  for (let n = 1; n <= 20; n++) {
    const [outcome, durationMs] = n === 20 ? ["error", 5000] : ["ok", 100];
    countCall(env, { serverId, tool: "__proto__", outcome, durationMs, resultBytes: n * 10 });
  }
  countCall(env, { serverId, tool: "unused", outcome: "invalid" });
  countCall(env, { serverId: "deleted", tool: "any", outcome: "invalid" });
  const usage = () => readServerUsage(env, serverId, 30);
  await expect.poll(usage).toMatchObject({ total: { calls: 20, invalidArguments: 1 } });
  const [used, unused] = (await usage()).tools;
  expect(used).toMatchObject({ tool: "__proto__", errors: 1, resultBytes: { mean: 105, max: 200 } });
  expect(used.latencyMs).toEqual({ p50: 95, p95: 95, p99: 5266 });
  expect(unused).toMatchObject({ calls: 0, invalidArguments: 1, latencyMs: null });
  expect((await listMarket(env, ANONYMOUS, { limit: 1 })).items).toMatchObject([{ slug: "busy", calls: 20 }]);
});

test("a sweep deletes old checks and usage, and subtracts those calls from popularity", async () => {
  const { serverId } = await storeServer("aging");
  const usageRow = {
    serverId,
    tool: "t",
    errors: 0,
    invalidArguments: 0,
    resultBytes: 0,
    maxResultBytes: 0,
    latencies: {},
  };
  await commitBatch(env, [
    db.update(servers).set({ popularity: 12 }).where(eq(servers.id, serverId)),
    db.insert(toolDays).values({ ...usageRow, day: formatDay(daysAgo(91)), calls: 5 }),
    db.insert(toolDays).values({ ...usageRow, day: formatDay(daysAgo(80)), calls: 7 }),
    db.insert(healthChecks).values([31, 29].map((days) => ({ serverId, checkedAt: daysAgo(days), latencyMs: days }))),
  ]);
  await runHealthSweep(env);
  await runHealthSweep(env);
  expect([
    (await readServer(env, "aging", ANONYMOUS)).calls,
    (await readServerUsage(env, serverId, 90)).total.calls,
  ]).toEqual([7, 7]);
  const { days, checks } = await readHealthHistory(env, serverId);
  expect(checks.map(({ latencyMs }) => latencyMs)).toEqual([29, null, null]);
  expect(days[0]).toEqual({ day: formatDay(daysAgo(29)), checks: 1, uptime: 1, latencyMs: 29 });
});

test("an account's servers are exported without secrets, and deleted except for their published slugs", async () => {
  const leaver = signedIn("leaver");
  const auth = { type: "oauth", clientId: "id" };
  const client = await storeServer("leaver-a", {
    ownerId: leaver.user.id,
    publish: false,
    category: "Leaving",
    auth,
    clientSecret: "hush",
  });
  await storeServer("leaver-b", { ownerId: leaver.user.id, publish: false });
  await decideReview(env, (await requestReview(env, "leaver-a", leaver)).id, owner, { decision: "approve" });
  await recordHealth(env, client, { online: true });

  const exported = await Array.fromAsync(exportOwnServers(env, leaver.user.id));
  expect(exported).toMatchObject([
    { slug: "leaver-a", approved: { auth }, reviews: [{ status: "approved" }] },
    { slug: "leaver-b", latest: { revision: 1 }, approved: null },
  ]);
  expect(JSON.stringify(exported)).not.toContain("hush");

  await commitBatch(env, deleteOwnServersStatements(env, leaver, leaver.user.id));
  for (const [name, table] of Object.entries(tables).filter(([, { serverId }]) => serverId)) {
    expect(await db.$count(table, like(table.serverId, "leaver-%")), name).toBe(0);
  }
  expect(await db.select().from(tables.keptSlugs)).toContainEqual({ slug: "leaver-a", ownerId: "leaver" });
  expect((await listCategories(env, ANONYMOUS, { limit: 50 })).items.map(({ name }) => name)).not.toContain("Leaving");
  expect((await findOwnServerWithLatest(env, "busy", owner)).server.status).toBe("published");
});

describe("in a market of 3,000", () => {
  /** Returns what `read` resolves to, and how many rows D1 read for its queries. */
  async function countRowsRead(read) {
    let rows = 0;
    const prepare = (query) => ({
      bind: (...values) => {
        const statement = env.DB.prepare(query).bind(...values);
        const counting = (method) => async () => {
          rows += (await statement.all()).meta.rows_read;
          return statement[method]();
        };
        return { raw: counting("raw"), all: counting("all") };
      },
    });
    return { result: await read({ ...env, DB: { prepare } }), rows };
  }

  test("every order pages through all of it, and no page reads more than a few rows for each item", async () => {
    await env.DB.batch([
      env.DB.prepare(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 3000)
        insert into servers (id, slug, owner_id, status, latest_revision, approved_revision, category, popularity, created_at, published_at)
        select 'bulk' || i, 'bulk' || i, 'bulk', 'published', 1, 1, 'c' || (i % 3), i % 7, 0, i % 11 from n`),
      env.DB.prepare(`insert into revisions (server_id, number, hash, offer_hash, url, auth, name, description, tags, starters, tool_count, created_at, findings, tools)
        select id, 1, '', '', '/samples/' || id, '{}', slug, '', '[]', '[]', 0, 0, '[]', '[]' from servers where owner_id = 'bulk'`),
    ]);
    const all = await db.$count(servers, eq(servers.status, "published"));
    for (const query of [{}, { sort: "newest" }, { category: "c1" }, { category: "c1", sort: "newest" }]) {
      const slugs = [];
      for (let cursor = ""; cursor !== null; ) {
        const { result, rows } = await countRowsRead((env) =>
          listMarket(env, ANONYMOUS, { ...query, limit: 100, cursor }),
        );
        expect(rows).toBeLessThan(600);
        slugs.push(...result.items.map(({ slug }) => slug));
        cursor = result.nextCursor;
      }
      expect([slugs.length, new Set(slugs).size]).toEqual(query.category ? [1000, 1000] : [all, all]);
    }
  });

  test("a listing and a search's page read only their own rows", async () => {
    expect((await countRowsRead((env) => readServer(env, "bulk7", owner))).rows).toBeLessThan(20);
    const { result, rows } = await countRowsRead((env) => listMarket(env, ANONYMOUS, { q: "calculator", limit: 50 }));
    expect(result.items).toMatchObject([{ slug: "calculator" }]);
    expect(rows).toBeLessThan(200);
  });

  test("each sweep takes a bounded number of servers, those that have waited longest", async () => {
    const swept = () => db.$count(servers, and(eq(servers.ownerId, "bulk"), isNotNull(servers.sweptAt)));
    await runHealthSweep(env);
    expect(await swept()).toBe(120);
    await runHealthSweep(env);
    expect(await swept()).toBe(240);
  });
});

test("the categories that the first release kept apart are merged at the next deploy, and no revision changes", async () => {
  const spellings = { "tea-a": "thé vert", "tea-b": "Thé Vert", "tea-c": "Thé Vert", "tea-d": "THE\u0301  VERT" };
  for (const [slug, category] of Object.entries(spellings)) {
    await storeServer(slug, { category });
    await db.update(servers).set({ category }).where(eq(servers.id, slug));
  }
  await env.DB.exec("delete from categories");
  await env.DB.exec(
    "insert into categories (name, servers) select category, count(*) from servers where id glob 'tea-*' group by 1",
  );
  const readRevisions = () =>
    db
      .select()
      .from(revisions)
      .where(inArray(revisions.serverId, Object.keys(spellings)));
  const before = await readRevisions();

  await updateSamples(deploy("merging"));
  const { items } = await listCategories(env, ANONYMOUS, { limit: 50 });
  expect(items.filter(({ name }) => /vert/i.test(name))).toEqual([{ name: "Thé Vert", servers: 4 }]);
  for (const category of Object.values(spellings)) {
    expect((await listMarket(env, ANONYMOUS, { category, limit: 50 })).items).toHaveLength(4);
  }
  expect(await readRevisions()).toEqual(before);
});
