import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { anonymousCaller, signUp } from "../../support/caller.ts";
import { ROOT, tempFolder } from "../../support/command.ts";
import { sendToGateway } from "../../support/gateway.ts";
import { expectSuccess, publish } from "../../support/market.ts";
import { startSignIn } from "../../support/sign-in.ts";
import { callByHand } from "../../support/toolbox.ts";
import { partsOf, readEvents, storedText } from "../../support/turns.ts";
import { readRecorded, recordedReleases } from "../recordings.ts";
import { PORT_WAIT_MS } from "../world/addresses.ts";
import { KEY_HEADER, keyOf, urlOf } from "../world/servers.ts";
import { PIXEL } from "../world/tools.ts";
import { startWorld, type World } from "../world/world.ts";
import { unpack } from "./archive.ts";
import { bringForward } from "./clock.ts";
import { differencesIn } from "./differences.ts";
import { agreeAs, byCookie, byToken, postJson, requestGatewayTokens } from "./people.ts";

// The tests of a release share one Madang. The first compares its answers, so it must run before they are changed.
describe.each(recordedReleases())("the data folder of release %i, opened by today's code", (release) => {
  const { recordedAt, held, provider } = readRecorded(release, "release.json");
  const { people, dialogues, gatewayClient } = held;
  const [owner, member, newcomer] = [people.owner, people.member, people.newcomer].map(byCookie);
  const move = bringForward(Date.parse(recordedAt));
  let folder: string;
  let world: World;

  beforeAll(async () => {
    folder = tempFolder();
    unpack(readRecorded(release, "data.json.gz"), join(folder, "data"), move);
    world = await startWorld(ROOT, join(folder, "data"), provider);
  }, PORT_WAIT_MS + 120_000);
  afterAll(async () => {
    await world?.stop();
    rmSync(folder, { recursive: true, force: true });
  });
  beforeEach(() => {
    world.servers.runs.length = 0;
    world.provider.refreshes.length = 0;
  });

  const whoami = async (user, server: string) => (await callByHand(user, server, "whoami", {})).text;
  const signIn = ({ email, password }) =>
    postJson(anonymousCaller(world), "/api/auth/sign-in/email", { email, password });

  test("gives every answer that the release gave", async () => {
    expect(await differencesIn(move(readRecorded(release, "answers.json.gz")), people)).toEqual([]);
  }, 180_000);

  test("counts each dialogue and server towards its owner's quota, with what its object holds", async () => {
    for (const user of [owner, member]) {
      const use = await expectSuccess(user.get("/me/quota"));
      const { items } = await expectSuccess(user.get("/dialogues"));
      expect(use.dialogues.map(({ id }) => id).sort()).toEqual(items.map(({ id }) => id).sort());
      for (const { id, bytes } of use.dialogues) {
        const { records, files } = await expectSuccess(user.get(`/dialogues/${id}/export?format=json`));
        expect(bytes).toBeGreaterThan(JSON.stringify([records, files]).length);
      }
      expect(use.servers.filter(({ bytes }) => bytes > 2000)).toHaveLength(use.serverCount);
    }
    expect((await owner.get("/me/quota")).body.serverCount).toBeGreaterThan(0);
  });

  describe("accounts", () => {
    test.each(["admin", "reviewer", "member"])("%s gets in by password, cookie and API token", async (name) => {
      const person = people[name];
      const user = { email: person.email, role: name === "member" ? "user" : name };
      expect((await signIn(person)).status).toBe(200);
      expect(await expectSuccess(byCookie(person).get("/me"))).toMatchObject(user);
      expect(await expectSuccess(byToken(person).get("/me"))).toMatchObject(user);
    });

    test("the open invitation admits one person", async () => {
      await signUp(world, { invite: held.invitation });
      await expect(signUp(world, { invite: held.invitation })).rejects.toThrow("403");
    });

    test("the password reset link works", async () => {
      const reset = { token: held.resetToken, newPassword: "a new password" };
      expect((await postJson(anonymousCaller(world), "/api/auth/reset-password", reset)).status).toBe(200);
      expect((await signIn({ ...people.absent, password: reset.newPassword })).status).toBe(200);
    });

    test("a user's own model key is sent to their model", async () => {
      const { records } = await expectSuccess(member.post(`${dialogues.onOwnKey}/turns`, { text: "Hello" }));
      expect(storedText(records)).toBe("No tool is needed.");
      expect(world.model.requests.at(-1).headers.authorization).toBe(`Bearer ${keyOf("model", "member")}`);
    });
  });

  describe("credentials", () => {
    test.each(["keyed", "calendar"])("each user calls %s with their own, as it was stored", async (server) => {
      expect([await whoami(owner, server), await whoami(member, server)]).toEqual([
        "You are owner.",
        "You are member.",
      ]);
      expect(world.provider.refreshes).toEqual([]);
    });

    test("the key of a disabled item is still there when the item is enabled", async () => {
      expect(await expectSuccess(member.put("/toolbox/vault", { enabled: true }))).toMatchObject({ auth: "ready" });
      expect(await whoami(member, "vault")).toBe("You are member.");
    });

    test("the key that was given while the toolbox was full is there when its server is added", async () => {
      const admin = byCookie(people.admin);
      expect(await expectSuccess(admin.put("/toolbox/overflow", {}))).toMatchObject({ enabled: true, auth: "ready" });
      expect(await whoami(admin, "overflow")).toBe("You are admin.");
    });

    test("a key in a published URL works for the owner, and for a user who had added the server", async () => {
      expect([await whoami(owner, "maps"), await whoami(member, "maps")]).toEqual(["You are owner.", "You are owner."]);
    });

    test("that key is shown to nobody but its owner, by any route", async () => {
      const key = keyOf("maps", "owner");
      expect((await expectSuccess(owner.get("/servers/maps"))).url).toBe(`${urlOf("maps")}?api_key=${key}`);
      const { dialogue } = await callByHand(member, "maps", "whoami", {});
      const recorded = Object.keys(readRecorded(release, "answers.json.gz")).map((question) => question.split(" ")[1]);
      const reviews = (await expectSuccess(byCookie(people.reviewer).get("/reviews?status=approved"))).items;
      const values = {
        slug: "maps",
        revision: "1",
        reviews: reviews.find(({ server }) => server === "maps").id,
        dialogues: dialogue.split("/").at(-1),
      };
      const { paths } = await expectSuccess(member.get("/openapi.json"));
      const routes = Object.keys(paths).filter((route) => paths[route].get);
      const filled = routes.map((route) =>
        route.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? values[route.split("/")[1]] ?? "none"),
      );
      const asked = [
        ...[...filled, "/servers?q=maps", "/servers?sort=newest"].map((path) => `/api/v1${path}`),
        ...["", "/localhost%2Fmaps/versions", "/localhost%2Fmaps/versions/latest"].map((end) => `/v0.1/servers${end}`),
        // These are the traces that the release stored.
        ...recorded.filter((path) => path.startsWith(`/api/v1${dialogues.finished}/trace`)),
      ];
      const others = { stranger: anonymousCaller(world), member, token: byToken(people.member) };
      for (const name of ["reviewer", "admin"]) others[name] = byCookie(people[name]);

      const [leaks, masked] = [[], new Set()];
      for (const [who, caller] of Object.entries(others)) {
        for (const path of asked) {
          const response = await caller.fetch(path);
          const text = JSON.stringify([...response.headers]) + (await response.text());
          if (text.includes(key)) leaks.push(`${who} ${path}`);
          if (text.includes("api_key=[masked]")) masked.add(`${who} ${path}`);
        }
      }
      expect(leaks).toEqual([]);
      expect(masked).toContain("stranger /api/v1/servers/maps/revisions/1/diff");
      expect(masked).toContain(`admin /api/v1/reviews/${values.reviews}`);
      expect(masked).toContain(`member /api/v1${dialogue}/trace`);
    });

    test.each([
      ["calendar", "that Madang registered"],
      ["mail", "whose secret the owner gave"],
    ])("the token for %s is refreshed twice over, with the client %s", async (server) => {
      for (const refreshes of [["member"], ["member", "member"]]) {
        world.provider.expireAccessTokens(urlOf(server));
        expect(await whoami(member, server)).toBe("You are member.");
        expect(world.provider.refreshes).toEqual(refreshes);
      }
    });
  });

  describe("the gateway", () => {
    async function callAtGateway(token: string, name: string) {
      const { message } = await sendToGateway(world, token, "tools/call", { name });
      return message.result?.content[0].text ?? message;
    }

    test("takes an API token, and keeps to the toolbox's rules", async () => {
      expect(await callAtGateway(people.member.token, "keyed__whoami")).toBe("You are member.");
      expect(await callAtGateway(people.member.token, "notes__erase_notes")).toMatchObject({ error: { code: -32602 } });
    });

    test("takes the authorized client's access token, and outlives a session that the server forgot", async () => {
      expect(await callAtGateway(gatewayClient.accessToken, "legacy__whoami")).toBe("You are anyone.");
      expect(world.servers.runs).toEqual(["legacy__whoami"]);
    });

    test("refreshes that client's token, until the user revokes the client", async () => {
      const { clientId: client_id, refreshToken: refresh_token } = gatewayClient;
      const { access_token } = await requestGatewayTokens({ grant_type: "refresh_token", client_id, refresh_token });
      expect(await callAtGateway(access_token, "keyed__whoami")).toBe("You are member.");
      const [client] = (await expectSuccess(member.get("/gateway/clients"))).items;
      await expectSuccess(member.delete(`/gateway/clients/${client.id}`));
      expect((await sendToGateway(world, access_token, "tools/list")).status).toBe(401);
    });
  });

  describe("dialogues", () => {
    const eventsOf = async (user, path: string) => readEvents(await user.fetch(`/api/v1${path}/events`)).all();

    /** Accepts what the turn waits for, and gives the text of its last result once it has ended. */
    async function resume(user, path: string, content?: object) {
      const [request] = (await eventsOf(user, path)).at(-1).requests;
      const { last } = await expectSuccess(
        user.post(`${path}/answers`, { requestId: request.id, action: "accept", content }),
      );
      expect(last).toMatchObject({ type: "complete", reason: "done" });
      const { items } = await expectSuccess(user.get(`${path}/records`));
      expect(partsOf(items, "tool_result")).toHaveLength(partsOf(items, "tool_call").length);
      return partsOf(items, "tool_result").at(-1).content[0].text;
    }

    test("a finished one goes on, and the model is given its history with the image", async () => {
      await expectSuccess(member.post(`${dialogues.finished}/turns`, { text: "And now?" }));
      const { images, body } = world.model.requests.at(-1);
      expect(images).toContain(PIXEL);
      expect(JSON.stringify(body.messages)).toMatch(
        /What is in this picture\?.*긴 내보내기.*You are member\..*And now\?/,
      );
    });

    test.each([
      ["approval", "notes__save_note", "Saved: 마당"],
      ["approvalInSession", "legacy__save_note", "Saved: 마당"],
      ["form", "notes__greet", "Hello, Mina.", { name: "Mina" }],
      ["formByHand", "notes__greet", "Hi, Mina.", { name: "Mina", greeting: "Hi" }],
      ["page", "notes__pay", "Paid."],
      ["pageInSession", "legacy__pay", "Paid."],
    ])("the turn paused as %s runs %s once, and nothing else", async (name, tool, result, content) => {
      world.servers.pageWasOpened = true;
      expect(await resume(member, dialogues[name], content)).toBe(result);
      expect(world.servers.runs).toEqual([tool]);
    });

    test("the turn paused for a key goes on once the key is entered", async () => {
      await expectSuccess(
        newcomer.put("/toolbox/keyed", { credentials: { [KEY_HEADER]: keyOf("keyed", "newcomer") } }),
      );
      expect(await resume(newcomer, dialogues.key)).toBe("You are newcomer.");
      expect(world.servers.runs).toEqual(["keyed__whoami"]);
    });

    test("the turn paused for a sign-in goes on, by the sign-in that the release began", async () => {
      expect((await agreeAs("newcomer", newcomer, held.providerPage)).searchParams.get("error")).toBeNull();
      expect(await resume(newcomer, dialogues.signIn)).toBe("You are newcomer.");
      expect(world.servers.runs).toEqual(["calendar__whoami"]);
    });

    test("the turn that an open server paused goes on, by a sign-in with the scope that it asked for", async () => {
      const providerPage = await startSignIn(newcomer, "wiki");
      expect(providerPage.searchParams.get("scope")).toBe("wiki:read");
      await agreeAs("newcomer", newcomer, providerPage);
      expect(await resume(newcomer, dialogues.signInAtCall)).toBe("You are newcomer.");
      expect(world.servers.runs).toEqual(["wiki__whoami"]);
    });

    test("the call that was running when the release stopped is not sent again", async () => {
      const events = await eventsOf(byToken(people.absent), dialogues.interrupted);
      expect(events.filter(({ type }) => type === "tool_result")).toMatchObject([{ cause: "outcome_unknown" }]);
      expect([events.at(-1).type, world.servers.runs]).toEqual(["complete", []]);
    });
  });

  describe("servers", () => {
    test("the weather sample has gained its app", async () => {
      await expectSuccess(member.put("/toolbox/weather", { credentials: { "X-API-Key": "madang-demo" } }));
      const { dialogue } = await callByHand(member, "weather", "get_weather", { date: "2027-03-01" });
      const [{ app }] = partsOf((await member.get(`${dialogue}/records`)).body.items, "tool_call");
      expect(await (await member.fetch(app.url)).text()).toContain("<title>Weather</title>");
    });

    const revisionsOf = async (slug: string) => (await expectSuccess(owner.get(`/servers/${slug}/revisions`))).items;

    test.each(["notes", "legacy", "rejected", "keyed", "vault", "maps", "calendar", "mail"])(
      "refreshing %s, which is unchanged, makes no revision",
      async (slug) => {
        const before = await revisionsOf(slug);
        await expectSuccess(owner.post(`/servers/${slug}/refresh`));
        expect(await revisionsOf(slug)).toEqual(before);
      },
    );

    test("linking again finds the same draft, and makes no revision", async () => {
      const before = await revisionsOf(held.linkedSlug);
      const link = await world.link(people.owner.token);
      onTestFinished(link.stop);
      expect([link.slug, await revisionsOf(link.slug)]).toEqual([held.linkedSlug, before]);
      expect(await whoami(owner, link.slug)).toBe("You are anyone.");
    });

    test("the health check finds no drift, and erases no credential", async () => {
      await world.runScheduled();
      for (const slug of ["notes", "legacy", "maps"]) {
        expect((await expectSuccess(member.get(`/servers/${slug}`))).health).toMatchObject({
          online: true,
          drifted: false,
        });
      }
      expect(await whoami(member, "keyed")).toBe("You are member.");
    });

    test("the pending review can be approved", async () => {
      const { review } = await expectSuccess(owner.get("/servers/notes"));
      await expectSuccess(byCookie(people.reviewer).post(`/reviews/${review.id}/decision`, { decision: "approve" }));
      expect((await expectSuccess(member.get("/servers/notes"))).revision).toBe(review.revision);
    });

    test("the owner can replace the key in a URL, and other users need their own once that is approved", async () => {
      const url = `${urlOf("maps")}?api_key=${keyOf("maps", "the-new-owner")}`;
      const changed = await expectSuccess(owner.patch("/servers/maps", { url }));
      expect(changed).toMatchObject({ url: urlOf("maps"), auth: { type: "query", parameters: [{ name: "api_key" }] } });
      expect([await whoami(owner, "maps"), await whoami(member, "maps")]).toEqual([
        "You are the-new-owner.",
        "You are owner.",
      ]);
      await publish(owner, byCookie(people.reviewer), "maps");
      expect((await callByHand(member, "maps", "whoami", {})).request.kind).toBe("auth");
      const diff = await expectSuccess(member.get("/servers/maps/revisions/2/diff"));
      expect(JSON.stringify(diff)).not.toContain(keyOf("maps", ""));
    });

    test("the slug of a deleted server stays its owner's", async () => {
      expect((await member.post("/servers", { slug: "deleted", url: urlOf("deleted") })).status).toBe(409);
    });

    test("the stored test cases run again, to the same score", async () => {
      const latest = async () => (await expectSuccess(owner.get("/servers/notes/tests/runs"))).items[0];
      const { number, score, repeats } = await latest();
      await expectSuccess(owner.post("/servers/notes/tests/runs", { repeats }));
      await expect.poll(latest).toMatchObject({ number: number + 1, status: "done", score });
    });
  });
});
