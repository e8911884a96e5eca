import { beforeAll, describe, expect, test } from "vitest";
import { anonymousCaller, type SignedInUser, signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { askForConsent, sendToGateway } from "../support/gateway.ts";
import { allPages, expectSuccess, publish, registerDraft } from "../support/market.ts";
import { addTeam } from "../support/teams.ts";
import { useTestbed } from "../support/testbed.ts";
import { openDialogue, partsOf } from "../support/turns.ts";

const testbed = useTestbed({ SAMPLES: "false" });
let admin: SignedInUser;
let author: SignedInUser;
let member: SignedInUser;
let outsider: SignedInUser;

beforeAll(async () => {
  [admin, author, member, outsider] = await Promise.all(
    [signUpAdmin, signUp, signUp, signUp].map((join) => join(testbed.product)),
  );
});

const refusalOf = ({ status, body }) => `${status} ${body.error?.reason}`;
const slugsIn = async (caller, path) => (await expectSuccess(caller.get(path))).items.map(({ slug }) => slug);

async function addPublished(owner, fields = {}, options = {}) {
  const draft = await registerDraft(owner, options, fields);
  await publish(owner, admin, draft.slug);
  return draft;
}

async function echo(caller, slug) {
  const { records, error } = await (await openDialogue(caller)).turn({
    call: { server: slug, tool: "echo", arguments: { text: "heard" } },
  });
  return error?.reason ?? partsOf(records, "tool_result")[0].content[0].text;
}

/** Runs a turn that calls a server twice, with `between` in the middle, and returns what the model read and the server got. */
async function turnInterruptedBy(caller, { slug, mcp }, between) {
  const dialogue = await openDialogue(caller, { servers: [slug] });
  const finished = Promise.withResolvers();
  testbed.scriptModel(async ({ body }, step) => {
    if (step === 1) await between();
    if (step < 2) return { calls: [{ name: `${slug}__echo`, arguments: { text: `call ${step}` } }] };
    finished.resolve(body.messages.filter(({ role }) => role === "tool").map(({ content }) => content));
    return "Done";
  });
  mcp.requests.length = 0;
  await dialogue.turn({ text: "Go" });
  return { read: await finished.promise, sent: mcp.requests.filter(({ rpc }) => rpc?.method === "tools/call").length };
}

describe("a team", () => {
  test("is listed to its people and to admins, and takes members by an address as it was pasted", async () => {
    const team = await addTeam(admin, { owners: [author] }, { name: "플랫폼" });
    const members = `/teams/${team}/members`;
    const email = ` ${member.email.toUpperCase()} `;
    expect((await author.get(`/teams/${team}/candidate?${new URLSearchParams({ email })}`)).body).toMatchObject({
      userId: member.id,
      emailVerified: false,
    });
    expect(await author.post(members, { email })).toMatchObject({
      status: 201,
      body: { userId: member.id, email: member.email, role: "member", source: "hand" },
    });
    expect((await admin.post(members, { userId: author.id })).body.role, "adding again keeps the role").toBe("owner");
    expect(await allPages(author, `${members}?limit=1`)).toHaveLength(2);
    expect((await member.get("/teams")).body.items).toMatchObject([
      { slug: team, name: "플랫폼", role: "member", memberCount: 2, ownerCount: 1 },
    ]);
    expect([await slugsIn(outsider, "/teams"), await slugsIn(admin, "/teams")]).toEqual([[], [team]]);
    expect((await member.get("/me/export")).body.account.teams).toEqual([{ team, role: "member", source: "hand" }]);

    const refused = await Promise.all([
      author.post(members, { email: "nobody@example.com" }),
      author.post(members, { email: member.email, userId: member.id }),
      author.patch(`/teams/${team}`, { group: "everyone" }),
      admin.post("/teams", { slug: team, name: "Again" }),
      author.delete(`${members}/${outsider.id}`),
    ]);
    expect(refused.map(refusalOf)).toEqual([
      "404 account_not_found",
      "400 email_or_user_id",
      "403 team_group_needs_admin",
      "409 team_slug_taken",
      "404 not_in_team",
    ]);
  });

  test("owns a draft that its members use, and gets a new owner from an admin when its last one leaves", async () => {
    const team = await addTeam(admin, { owners: [author], members: [member] });
    const { server, slug, path } = await registerDraft(author, {}, { team });
    expect(server).toMatchObject({ team, teams: null, publisher: "A team", mine: true });
    expect(await slugsIn(member, `/teams/${team}/servers`)).toEqual([slug]);
    expect([await echo(member, slug), await echo(outsider, slug)]).toEqual(["heard", "call_server_not_found"]);
    expect(refusalOf(await member.post("/servers", { url: server.url, team }))).toBe("403 team_owner_required");

    await expectSuccess(author.delete(`/teams/${team}/members/${author.id}`));
    expect((await author.get(path)).status).toBe(404);
    expect((await admin.get(`/teams/${team}`)).body.ownerCount).toBe(0);
    await expectSuccess(admin.post(`/teams/${team}/members`, { userId: member.id, role: "owner" }));
    expect(await slugsIn(member, "/servers?mine=true")).toContain(slug);
    expect(refusalOf(await member.delete(`/teams/${team}`))).toBe("409 team_owns_servers");
    await expectSuccess(member.delete(path));
    await expectSuccess(member.delete(`/teams/${team}`));
  });

  test("has its servers judged by someone who is not one of its owners", async () => {
    const reviewer = await signUp(testbed.product);
    await expectSuccess(admin.patch(`/users/${reviewer.id}`, { role: "reviewer" }));
    const { path } = await registerDraft(author, {}, { team: await addTeam(admin, { owners: [author, reviewer] }) });
    const { id } = await expectSuccess(author.post(`${path}/review`));
    expect(refusalOf(await reviewer.post(`/reviews/${id}/decision`, { decision: "approve" }))).toBe(
      "403 own_server_judged",
    );
  });
});

describe("handing a server over", () => {
  const key = { "x-key": "a key that the server wants" };

  test("keeps its users' keys and rules, its tests, log and slug, also when its author is then deleted", async () => {
    const [leaver, lead] = await Promise.all([signUp(testbed.product), signUp(testbed.product)]);
    const team = await addTeam(admin, { owners: [leaver, lead] });
    const { slug, path, mcp } = await addPublished(leaver, { credentials: key }, { key });
    await expectSuccess(leaver.post(`${path}/tests/cases`, { prompt: "Say hello", expected: { type: "any" } }));
    const item = await expectSuccess(outsider.put(`/toolbox/${slug}`, { credentials: key, tools: { add: "off" } }));

    expect(refusalOf(await leaver.post(`${path}/transfer`, { email: lead.email }))).toBe(
      "403 transfer_to_person_needs_admin",
    );
    expect(refusalOf(await leaver.post(`${path}/transfer`, { team: await addTeam(admin) }))).toBe("404 team_not_found");
    expect((await leaver.post(`${path}/transfer`, { team })).body).toMatchObject({ team, mine: true });
    await expectSuccess(admin.delete(`/users/${leaver.id}`));

    expect((await outsider.get("/toolbox")).body.items).toContainEqual(item);
    expect(await echo(outsider, slug)).toBe("heard");
    expect((await lead.get(`${path}/tests/cases`)).body.items).toMatchObject([{ prompt: "Say hello" }]);
    expect((await lead.get(`${path}/log`)).body.items.map(({ action }) => action)).toEqual(["approved", "requested"]);
    await expectSuccess(lead.delete(path));
    const again = { url: mcp.url, slug, credentials: key };
    expect(refusalOf(await lead.post("/servers", again))).toBe("409 slug_taken");
    await expectSuccess(lead.post("/servers", { ...again, team }));
  });

  test("is needed to delete a user who has published one, and takes their drafts along", async () => {
    const leaver = await signUp(testbed.product);
    const [published, draft] = [await addPublished(leaver), await registerDraft(leaver)];
    const remove = (transferTo = "") => admin.delete(`/users/${leaver.id}?transferTo=${transferTo}`);
    const refused = await Promise.all(["", "no-such-team", "nobody@example.com", leaver.email].map(remove));
    expect(refused.map(refusalOf)).toEqual([
      "409 user_owns_published_servers",
      "404 team_not_found",
      "404 account_not_found",
      "400 new_owner_is_deleted_user",
    ]);
    expect((await leaver.get("/me")).status).toBe(200);

    expect([(await remove(member.email)).status, (await remove(member.email)).status]).toEqual([204, 404]);
    expect(await slugsIn(member, "/servers?mine=true")).toEqual(expect.arrayContaining([published.slug, draft.slug]));
    expect((await admin.post(`${draft.path}/transfer`, { email: author.email })).body.mine).toBe(false);
    expect((await author.get(draft.path)).body.mine).toBe(true);
  });
});

describe("a limited server", () => {
  test("exists only for its owner and its teams, in every list and path", async () => {
    const team = await addTeam(admin, { members: [member] });
    const listing = { name: "Payroll", description: "Reads payslips and salaries", category: "Wages" };
    const { slug, path, mcp } = await addPublished(author, { ...listing, starters: ["Show my payslip"] });
    const twin = await expectSuccess(outsider.post("/servers", { ...listing, url: mcp.url, starters: ["Hello"] }));
    const visitor = anonymousCaller(testbed.product);
    const tokens = new Map();
    for (const user of [member, outsider]) {
      await expectSuccess(user.put(`/toolbox/${slug}`, { tools: { add: "off" } }));
      tokens.set(user, (await withToken(user)).token);
    }

    async function placesFor(caller) {
      const inMarket = [
        "/servers?",
        "/servers?q=payslips",
        "/servers?q=payslips&sort=newest",
        "/servers?category=wages",
      ];
      const paths = [...inMarket, path, `${path}/revisions`, `${path}/revisions/1`, `${path}/health`, "/categories"];
      const inDirectory = [
        "",
        "?include_deleted=true",
        "?updated_since=2020-01-01T00:00:00Z",
        `/localhost%2F${slug}/versions`,
      ];
      const found = [];
      for (const url of [
        ...paths.map((each) => `/api/v1${each}`),
        ...inDirectory.map((each) => `/v0.1/servers${each}`),
      ]) {
        const response = await caller.fetch(url);
        const text = await response.text();
        if (response.ok && (url.includes(slug) || text.includes(slug) || text.includes("Wages"))) found.push(url);
      }
      if (!tokens.has(caller)) return found;
      const { message } = await sendToGateway(testbed.product, tokens.get(caller), "tools/list");
      testbed.scriptModel(({ tools }) => tools.join());
      const turn = await (await openDialogue(caller)).streamTurn({ text: "Hello" });
      const used = { gateway: message, toolbox: (await caller.get("/toolbox")).body, turn: await turn.all() };
      return [...found, ...Object.keys(used).filter((name) => JSON.stringify(used[name]).includes(slug))];
    }
    async function namesTwin() {
      const run = await expectSuccess(
        outsider.post(`/servers/${twin.slug}/tests/runs`, { models: ["offline"], similar: true }),
      );
      await outsider.post(`/servers/${twin.slug}/tests/runs/${run.id}/stop`);
      const { findings } = (await outsider.get(`/servers/${twin.slug}`)).body;
      return [run.similar, findings].map((found) => JSON.stringify(found).includes(slug));
    }

    const everywhere = await placesFor(outsider);
    expect([everywhere.length, await namesTwin()]).toEqual([16, [true, true]]);
    expect(refusalOf(await author.put(`${path}/access`, { teams: [team, "typo"] }))).toBe("400 unknown_teams");
    expect((await author.put(`${path}/access`, { teams: [team, team] })).body.teams).toEqual([team]);

    expect([await placesFor(outsider), await placesFor(visitor), await namesTwin()]).toEqual([[], [], [false, false]]);
    expect([await placesFor(member), await placesFor(author)]).toEqual([everywhere, everywhere.slice(0, 13)]);
    expect((await member.get("/categories")).body.items).toEqual([{ name: "Wages", servers: 1 }]);
    expect([await echo(outsider, slug), await echo(admin, slug)]).toEqual(Array(2).fill("call_server_not_found"));

    await expectSuccess(admin.delete(`/teams/${team}`));
    expect([(await admin.get(path)).body.teams, await placesFor(member)], "without its team").toEqual([[], []]);
    await expectSuccess(admin.put(`${path}/access`, { teams: null }));
    expect(await placesFor(outsider)).toEqual(everywhere);
    expect((await outsider.get("/toolbox")).body.items.find(({ server }) => server === slug).tools).toEqual({
      add: "off",
    });
  });

  test("refuses the next call of a running turn once its user has left the team, and an admin can ask why", async () => {
    const [owning, team] = [await addTeam(admin, { owners: [author] }), await addTeam(admin, { members: [member] })];
    const server = await registerDraft(author, {}, { team: owning });
    const why = async ({ id }) => (await admin.get(`${server.path}/access?user=${id}`)).body;
    await expectSuccess(author.put(`${server.path}/access`, { teams: [team] }));
    expect(await why(member)).toMatchObject({ allowed: false, reason: "no_access_draft" });
    await publish(author, admin, server.slug);
    expect(await why(author)).toMatchObject({
      allowed: true,
      reason: "access_as_team_owner",
      values: { team: owning },
    });
    expect(await why(member)).toMatchObject({ allowed: true, reason: "access_through_teams", values: { teams: team } });

    const leave = () => expectSuccess(admin.delete(`/teams/${team}/members/${member.id}`));
    expect(await turnInterruptedBy(member, server, leave)).toEqual({
      read: ["call 0", expect.stringContaining("You can no longer use")],
      sent: 1,
    });
    expect(await why(member)).toMatchObject({
      allowed: false,
      reason: "no_access_outside_teams",
      values: { teams: team },
    });
  });
});

test("revoking a token refuses the next call of a turn that it started, and of no other", async () => {
  const user = await signUp(testbed.product);
  const server = await registerDraft(user);
  const revoke = async () => user.delete(`/tokens/${(await user.get("/tokens")).body.items[0].id}`);
  expect(await turnInterruptedBy(await withToken(user), server, revoke)).toEqual({
    read: ["call 0", expect.stringContaining("You can no longer use")],
    sent: 1,
  });
  await withToken(user);
  expect((await turnInterruptedBy(user, server, revoke)).sent).toBe(2);
});

describe("deactivation", () => {
  test("refuses every way in, and a running turn's next call, until the person is activated again", async () => {
    const user = await signUp(testbed.product);
    const server = await addPublished(user);
    const byToken = await withToken(user);
    const { access_token } = await (await askForConsent(testbed.product)).approve(user);
    const auth = (caller, path, body) =>
      caller.fetch(`/api/auth/${path}`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
      });
    async function statuses() {
      const answers = await Promise.all([
        user.get("/me"),
        byToken.get("/me"),
        sendToGateway(testbed.product, byToken.token, "tools/list"),
        sendToGateway(testbed.product, access_token, "tools/list"),
        auth(anonymousCaller(testbed.product), "sign-in/email", user),
        auth(user, "change-password", {
          currentPassword: user.password,
          newPassword: user.password,
          revokeOtherSessions: false,
        }),
      ]);
      return answers.map(({ status }) => status);
    }
    const setActive = (active) => expectSuccess(admin.patch(`/users/${user.id}`, { active }));

    expect(await turnInterruptedBy(user, server, () => setActive(false))).toEqual({
      read: ["call 0", expect.stringContaining("You can no longer use")],
      sent: 1,
    });
    expect(await statuses()).toEqual(Array(6).fill(401));
    expect(await (await user.fetch("/api/auth/get-session")).json()).toBeNull();
    expect((await admin.get(`${server.path}/access?user=${user.id}`)).body.reason).toBe("no_access_deactivated");
    expect(await echo(outsider, server.slug), "their published server").toBe("heard");
    expect(refusalOf(await admin.post(`${server.path}/transfer`, { email: user.email }))).toBe(
      "409 new_owner_deactivated",
    );

    await setActive(true);
    expect(await statuses()).toEqual(Array(6).fill(200));
    expect((await user.get("/dialogues")).body.items).toHaveLength(1);
  });

  test("shows the webhooks that an admin added, which outlast their account", async () => {
    const leaver = await signUp(testbed.product);
    await expectSuccess(admin.patch(`/users/${leaver.id}`, { role: "admin" }));
    const add = (caller) =>
      expectSuccess(caller.post("/webhooks", { url: `${testbed.product.url}/hook`, actions: ["webhook.deleted"] }));
    const [theirs] = [await add(leaver), await add(admin)];
    await expectSuccess(admin.patch(`/users/${leaver.id}`, { active: false }));
    expect((await admin.get(`/users/${leaver.id}/holdings`)).body.webhooks).toMatchObject([{ id: theirs.id }]);
    await expectSuccess(admin.delete(`/users/${leaver.id}`));
    expect((await admin.get("/webhooks")).body.items).toHaveLength(2);
  });

  test("leaves one active admin, even when two deactivate each other at once", async () => {
    const second = await signUp(testbed.product);
    await expectSuccess(admin.patch(`/users/${second.id}`, { role: "admin" }));
    const pair = [admin, second];
    const answers = await Promise.all(
      pair.map((caller, at) => caller.patch(`/users/${pair[1 - at].id}`, { active: false })),
    );
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(1);

    const last = pair[answers.findIndex(({ status }) => status === 200)];
    const path = `/users/${last.id}`;
    const refused = [
      await last.patch(path, { active: false }),
      await last.patch(path, { role: "user" }),
      await last.delete(path),
      await last.delete("/me"),
    ];
    expect(refused.map(refusalOf)).toEqual(Array(4).fill("409 last_admin"));
  });
});
