import { beforeAll, describe, expect, test } from "vitest";
import { startFaultyProduct } from "../faults/faulty-product.ts";
import { rpcResult } from "../fixtures/mcp-raw.ts";
import { type SignedInUser, signUp, signUpAdmin } from "../support/caller.ts";
import { expectSuccess, publish, registerDraft } from "../support/market.ts";
import { callThenReport, useTestbed } from "../support/testbed.ts";
import { toolboxItemOf } from "../support/toolbox.ts";
import { openDialogue } from "../support/turns.ts";

const testbed = useTestbed({}, startFaultyProduct);

let admin: SignedInUser;
let owner: SignedInUser;
beforeAll(async () => {
  admin = await signUpAdmin(testbed.product);
  owner = testbed.user;
});

async function publishServer(fields = {}, options = {}) {
  const draft = await registerDraft(owner, options, fields);
  await publish(owner, admin, draft.slug);
  return draft;
}

const ask = (path) => expectSuccess(owner.post(`${path}/review`));
const reject = (by, { id }, note) => expectSuccess(by.post(`/reviews/${id}/decision`, { decision: "reject", note }));

describe("a suspension", () => {
  test("is named to those who have the server in their toolbox, and to nobody else", async () => {
    const { slug, path } = await publishServer();
    const [member, stranger] = [await signUp(testbed.product), await signUp(testbed.product)];
    await expectSuccess(member.put(`/toolbox/${slug}`, {}));
    await expectSuccess(admin.post(`${path}/suspend`, { note: "Only for the owner" }));
    async function refusalsOf(user) {
      const dialogue = await openDialogue(user, { servers: [] });
      const answers = [
        await user.get(path),
        await user.get(`/toolbox/${slug}/prompts`),
        await user.post("/dialogues", { servers: [slug] }),
        await user.post(`${dialogue.path}/turns`, { call: { server: slug, tool: "echo", arguments: {} } }),
      ];
      expect(JSON.stringify(answers)).not.toContain("Only for the owner");
      return answers.map(({ status, body }) => [status, /suspended/.test(body.error.message)]);
    }
    expect(await refusalsOf(member)).toEqual(Array(4).fill([404, true]));
    expect(await refusalsOf(stranger)).toEqual(Array(4).fill([404, false]));
  });

  test("takes its note along when it is lifted, also from the review that it closed", async () => {
    const { slug, path } = await publishServer();
    await expectSuccess(owner.patch(path, { description: "Changed." }));
    await ask(path);
    await expectSuccess(admin.post(`${path}/suspend`, { note: "It leaks" }));
    expect((await owner.get(path)).body).toMatchObject({ suspensionNote: "It leaks", review: { status: "rejected" } });
    await expectSuccess(admin.post(`${path}/reinstate`));
    const listed = (await owner.get("/servers?mine=true")).body.items.find((server) => server.slug === slug);
    expect(JSON.stringify([listed, (await owner.get(path)).body])).not.toContain("It leaks");
  });

  test("leaves a reviewer's own rejection as it was", async () => {
    const { path } = await publishServer();
    await expectSuccess(owner.patch(path, { description: "Changed." }));
    await reject(admin, await ask(path), "Too vague");
    await expectSuccess(admin.post(`${path}/suspend`, { note: "It leaks" }));
    await expectSuccess(admin.post(`${path}/reinstate`));
    expect((await owner.get(path)).body.review).toMatchObject({ status: "rejected", note: "Too vague" });
  });
});

test('"Always allow" beside a full toolbox is refused aloud, and the call can still be allowed once', async () => {
  const { slug, mcp } = await publishServer();
  const user = await signUp(testbed.product);
  await expectSuccess(user.put("/toolbox/calculator", {}));
  await testbed.product.query(
    `with recursive n(i) as (select 1 union all select i + 1 from n where i < 49)
      insert into toolbox_items (toolbox_id, server_id, slug, enabled, approval, rules)
      select ?, i, 'filler-' || i, 0, 'writes', '{}' from n`,
    user.id,
  );
  testbed.scriptModel(callThenReport({ name: `${slug}__save_note`, arguments: { text: "a note" } }));
  const dialogue = await openDialogue(user, { servers: [slug] });
  const answer = { requestId: (await dialogue.turn({ text: "Save" })).last.requests[0].id, action: "accept" };

  const { error } = await dialogue.answer({ ...answer, always: true });
  expect([error, mcp.calls()]).toMatchObject([{ code: "conflict", reason: "no_room_for_rule" }, []]);
  expect((await dialogue.answer(answer)).last.type).toBe("complete");
  expect([mcp.calls().length, await toolboxItemOf(user, slug)]).toEqual([1, undefined]);
});

describe("categories", () => {
  const slugsIn = async (category, more = {}) =>
    (await expectSuccess(owner.get(`/servers?${new URLSearchParams({ category, ...more })}`))).items
      .map(({ slug }) => slug)
      .sort();
  const countOf = async (pattern) =>
    (await expectSuccess(owner.get("/categories"))).items.filter(({ name }) => pattern.test(name));

  test.each([
    [/garden/i, ["Home Gardening", "home  gardening", "ＨＯＭＥ\u00a0Gardening"]],
    [/생활/, ["생활 정보", "생활정보", "생활 정보".normalize("NFD")]],
  ])("that differ only in case, form or spacing are one: %s", async (pattern, spellings) => {
    const slugs = [];
    for (const category of spellings) slugs.push((await publishServer({ category, description: "Tulips" })).slug);
    expect(await countOf(pattern)).toEqual([{ name: spellings[0], servers: 3 }]);
    for (const more of [{}, { q: "tulips" }, { mine: "true" }, { mine: "true", q: "tulips" }]) {
      for (const spelling of spellings) expect(await slugsIn(spelling, more)).toEqual(slugs.toSorted());
    }
    expect((await owner.get(`/servers/${slugs[1]}`)).body.category).toBe(spellings[1]);
    await expectSuccess(owner.delete(`/servers/${slugs[0]}`));
    await expectSuccess(owner.post(`/servers/${slugs[1]}/unpublish`));
    expect(await countOf(pattern)).toEqual([{ name: spellings[0], servers: 1 }]);
  });

  test("follow the spelling of their only server", async () => {
    const { slug, path } = await publishServer({ category: "pottery" });
    await expectSuccess(owner.patch(path, { category: "Pottery" }));
    await publish(owner, admin, slug);
    expect(await countOf(/pottery/i)).toEqual([{ name: "Pottery", servers: 1 }]);
  });
});

test("a reviewer reads the earlier rounds, and learns which notes are their own", async () => {
  const other = await signUp(testbed.product, { name: "Other" });
  await expectSuccess(admin.patch(`/users/${other.id}`, { role: "reviewer" }));
  const { path } = await registerDraft(owner);
  const first = await ask(path);
  await reject(admin, first, "Say what it is for");
  await expectSuccess(owner.patch(path, { description: "It is for tests." }));
  await reject(other, await ask(path), "Still unclear");
  expect((await admin.get(`/reviews/${(await ask(path)).id}`)).body.earlier).toMatchObject([
    { action: "rejected", actor: "Other", revision: 2, note: "Still unclear", mine: false },
    { action: "rejected", actor: "Admin", revision: 1, note: "Say what it is for", mine: true },
  ]);
  expect((await admin.get(`/reviews/${first.id}`)).body.earlier).toEqual([]);
});

describe("a server without tools", () => {
  const EMPTY = { rule: "empty-server", severity: "error" };
  const LISTS = {
    "prompts/list": "prompts",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
  };
  /** Makes a server that declares prompts and resources, and has only those that `method` lists. */
  const listingOnly = (method) => ({
    tools: [],
    kind: "session",
    intercept: ({ rpc }) =>
      LISTS[rpc?.method] && rpc.method !== method ? rpcResult(rpc.id, { [LISTS[rpc.method]]: [] }) : undefined,
  });
  const auth = { type: "header", headers: [{ name: "x-key", description: "" }] };

  test.each([
    ["declares nothing else", { kind: "raw", tools: [] }, {}, true],
    ["lists only once its owner has connected", { key: { "x-key": "a key" } }, { auth }, true],
    ["declares prompts and resources, and has none", listingOnly(), {}, false],
  ])("cannot be submitted if it %s", async (_name, options, fields, isKnownAhead) => {
    const { server, slug, path } = await registerDraft(owner, options, fields);
    const listed = (await owner.get("/servers?mine=true")).body.items.find((own) => own.slug === slug);
    for (const { findings } of [server, listed]) expect(findings[0].rule === EMPTY.rule).toBe(isKnownAhead);
    const { status, body } = await owner.post(`${path}/review`);
    expect([status, body.error]).toMatchObject([409, { code: "checks_failed", details: [EMPTY] }]);
  });

  test.each(Object.keys(LISTS))("is published if %s has an item", async (method) => {
    const { path } = await publishServer({}, listingOnly(method));
    expect((await admin.get(path)).body.findings).toMatchObject([{ rule: "no-tools", severity: "warning" }]);
  });

  test("stays published if it already is, but its pending review is not approved", async () => {
    const { path, slug } = await publishServer({}, { kind: "raw" });
    await expectSuccess(owner.patch(path, { description: "Changed." }));
    const { id } = await ask(path);
    const emptied = "update revisions set tools = '[]', tool_count = 0";
    await testbed.product.query(`${emptied} where server_id = (select id from servers where slug = ?)`, slug);
    const { body } = await admin.post(`/reviews/${id}/decision`, { decision: "approve" });
    expect(body.error).toMatchObject({ code: "checks_failed", details: [EMPTY] });
    await expectSuccess(admin.post(`${path}/suspend`, { note: "A mistake" }));
    await expectSuccess(admin.post(`${path}/reinstate`));
    expect((await admin.get(path)).body).toMatchObject({ status: "published", revision: 1 });
  });
});
