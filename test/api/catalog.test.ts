import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { registryItem, startRegistry } from "../fixtures/registry.ts";
import { signUp, signUpAdmin } from "../support/caller.ts";
import { allPages, expectSuccess, publish, registerDraft, startMcpServerForTest } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { addTeam } from "../support/teams.ts";

const [product, other] = await Promise.all([1, 2].map(() => startProduct({ SAMPLES: "false" })));
afterAll(() => Promise.all([product.stop(), other.stop()]));
const [admin, user] = [await signUpAdmin(product), await signUp(product)];

const search = (q = "", limit = 100) => allPages(user, `/catalog?limit=${limit}&q=${encodeURIComponent(q)}`);
const namesOf = async (...query) => (await search(...query)).map(({ name }) => name);

async function addSource(url: string) {
  const { id } = await expectSuccess(admin.post("/sources", { url }));
  onTestFinished(() => admin.delete(`/sources/${id}`));
  return { id, sync: (options?) => expectSuccess(admin.post(`/sources/${id}/sync`, options)) };
}

async function addRegistry(items: unknown[]) {
  const registry = await startRegistry(items);
  onTestFinished(registry.close);
  return { ...registry, ...(await addSource(registry.url)) };
}

test("another Madang is followed through publishing, unpublishing, limiting and deleting", async () => {
  const [reviewer, author] = [await signUpAdmin(other), await signUp(other)];
  const credentials = { "x-key": "the author's key" };
  for (const slug of ["kept", "unpublished", "limited", "deleted", "draft"]) {
    await registerDraft(author, {}, { slug, name: `The ${slug} one`, description: "Some tools", credentials });
    if (slug !== "draft") await publish(author, reviewer, slug);
  }
  const source = await addSource(`${other.url}/v0.1/servers/`);
  const slugs = async () => (await source.sync().then(() => namesOf())).map((name) => name.split("/")[1]);
  expect(await slugs()).toEqual(["deleted", "kept", "limited", "unpublished"]);

  await expectSuccess(author.post("/servers/unpublished/unpublish"));
  expect(await slugs()).toEqual(["deleted", "kept", "limited"]);
  await expectSuccess(author.delete("/servers/deleted"));
  await publish(author, reviewer, "draft");
  expect(await slugs()).toEqual(["draft", "kept", "limited"]);
  await expectSuccess(
    author.put("/servers/limited/access", { teams: [await addTeam(reviewer, { owners: [author] })] }),
  );
  expect(await slugs()).toEqual(["draft", "kept"]);

  const [entry] = await search("kept");
  const server = await expectSuccess(user.post("/servers", { catalogId: entry.id, credentials }));
  expect(server).toMatchObject({ status: "draft", name: "The kept one", url: entry.url, auth: entry.auth });
  expect(server.auth.headers[0].name).toBe("x-key");
  expect(server.toolCount).toBeGreaterThan(0);
  expect((await admin.get("/servers")).body.items).toEqual([]);
  await expectSuccess(admin.delete(`/sources/${source.id}`));
  expect([await namesOf(), (await user.get(`/servers/${server.slug}`)).status]).toEqual([[], 200]);
});

describe("a sync", () => {
  test("runs on the schedule, in pages, and then asks only for changes", async () => {
    const old = { updatedAt: "2026-01-01T00:00:00.000Z" };
    const items = Array.from({ length: 250 }, (_, index) => registryItem(`com.example/s${index}`, {}, old));
    const { state, queries, sync } = await addRegistry(items);
    await product.runScheduled();
    const [first] = await search("s0");
    expect(await namesOf()).toHaveLength(250);

    state.items[0] = registryItem("com.example/s0", { version: "2.0.0" });
    state.items[1] = registryItem("com.example/s1", {}, { status: "deleted" });
    state.items[2] = registryItem("com.example/s2", { remotes: undefined });
    state.items[3] = registryItem("com.example/s3", {}, { status: "deleted", isLatest: false });
    state.items.push(registryItem("com.example/s0", {}, { status: "deleted", isLatest: false }));
    state.items.splice(4, 1);
    expect(await sync()).toMatchObject({ entries: 247, skipped: 0, syncing: false, error: null });
    expect(queries.at(-1).get("updated_since")).toBe(old.updatedAt);
    expect(await search("s0")).toEqual([{ ...first, version: "2.0.0" }]);
    expect(await sync({ full: true })).toMatchObject({ entries: 246 });
  });

  test("skips and counts bad entries, once each", async () => {
    const bad = registryItem("com.example/bad", { remotes: [{ type: "sse", url: "ftp://example.com" }] });
    const { id, state, sync } = await addRegistry([null, bad, registryItem("com.example/good")]);
    await sync();
    expect(await sync()).toMatchObject({ entries: 1, skipped: 2 });
    expect((await admin.get(`/sources/${id}/skipped`)).body.items).toMatchObject([
      { explanation: { reason: "entry_has_no_name" } },
      { name: "com.example/bad", explanation: { reason: "entry_url_invalid" } },
    ]);
    state.items[1] = registryItem("com.example/bad");
    expect(await sync()).toMatchObject({ entries: 2, skipped: 1 });
  });

  test("is not stopped by an entry that nests very deep", async () => {
    const _meta = JSON.parse(`${'{"a]":['.repeat(500)}1.0${"]}".repeat(500)}`);
    const { sync } = await addRegistry([registryItem("a/deep", { _meta }), _meta, registryItem("b/plain")]);
    expect(await sync()).toMatchObject({ entries: 2, skipped: 1, error: null });
    expect(await namesOf()).toEqual(["a/deep", "b/plain"]);
  });

  test("that fails keeps the last copy, and after an outage goes on at its page", async () => {
    const { state, queries, sync, close } = await addRegistry(
      Array.from({ length: 150 }, (_, index) => registryItem(`com.example/s${index}`)),
    );
    await sync();
    for (const [answer, reason] of [
      [() => new Response("<html>"), "source_not_registry"],
      [() => Response.json({}), "source_not_registry"],
      [() => new Response(null, { status: 401 }), "source_needs_sign_in"],
      [() => Response.json({ servers: [], metadata: { nextCursor: "again" } }), "source_repeats_page"],
      [(query) => query.has("cursor") && new Response(null, { status: 503 }), "source_unavailable"],
    ]) {
      state.intercept = answer;
      expect(await sync({ full: true })).toMatchObject({ entries: 150, syncing: false, error: { reason } });
    }
    state.intercept = undefined;
    queries.length = 0;
    expect(await sync()).toMatchObject({ entries: 150, error: null });
    expect(queries.map((query) => query.get("cursor"))).toEqual(["100"]);
    await close();
    expect(await sync()).toMatchObject({ entries: 150, error: { reason: "connection_failed" } });
  });
});

test("a source is refused if it is there already, or is no plain URL", async () => {
  const { url } = await addRegistry([]);
  const reasonFor = async (typed) => (await admin.post("/sources", { url: typed })).body.error.reason;
  expect(await reasonFor(` ${url}/v0.1 `)).toBe("source_exists");
  expect(await reasonFor(`${url}/other?key=1`)).toBe("source_url_has_query");
  expect(await reasonFor("registry")).toBe("url_invalid");
});

test("a search needs every word, ranks titles first, and pages", async () => {
  const { sync } = await addRegistry([
    registryItem("a/notes", { description: "Notes on the Weather, 100%" }),
    registryItem("b/sky", { title: "Weather", description: "오늘의 날씨를 알려 줍니다" }),
    registryItem("c/weather"),
  ]);
  await sync();
  expect(await namesOf("WEATHER", 1)).toEqual(["b/sky", "c/weather", "a/notes"]);
  expect(await namesOf("", 1)).toEqual(["a/notes", "b/sky", "c/weather"]);
  expect([await namesOf("날씨 weather"), await namesOf("%")]).toEqual([["b/sky"], ["a/notes"]]);
});

test("a registration fills in an entry's variables, and names one that is missing", async () => {
  const mcp = await startMcpServerForTest();
  const { port } = new URL(mcp.url);
  const remotes = [{ type: "streamable-http", url: mcp.url.replace(port, "{port}") }];
  await (await addRegistry([registryItem("com.example/own", { remotes })])).sync();
  const [{ id: catalogId }] = await search();
  const reasonFor = async (body) => (await user.post("/servers", body)).body.error.reason;
  expect(await reasonFor({})).toBe("field_required");
  expect(await reasonFor({ catalogId: "gone" })).toBe("catalog_entry_not_found");
  expect(await reasonFor({ catalogId })).toBe("url_variable_missing");
  expect(await reasonFor({ catalogId, variables: { prot: port } })).toBe("url_variable_unknown");
  const server = await expectSuccess(user.post("/servers", { catalogId, variables: { port }, name: "Mine" }));
  expect(server).toMatchObject({ url: mcp.url, name: "Mine", description: "A server", status: "draft" });
});

test("an admin reads how full the database is", async () => {
  const { bytes, limitBytes, tables, dialogueDays } = await expectSuccess(admin.get("/storage"));
  expect([limitBytes, dialogueDays]).toEqual([10 * 2 ** 30, null]);
  expect(tables.find(({ name }) => name === "users")).toMatchObject({ rows: 2, estimated: false });
  expect(tables[0].bytes).toBeGreaterThan(tables.at(-1).bytes);
  expect(bytes).toBeGreaterThan(tables.reduce((sum, table) => sum + table.bytes, 0));
});
