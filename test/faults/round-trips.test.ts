import { describe, expect, test } from "vitest";
import { signUp, withToken } from "../support/caller.ts";
import { askForConsent, sendToGateway } from "../support/gateway.ts";
import { addServer, useTestbed } from "../support/testbed.ts";
import { openDialogue } from "../support/turns.ts";
import { startFaultyProduct } from "./faulty-product.ts";

// On loopback D1 has no latency to measure, so these tests count round trips: past a limit, D1 stops answering.

const FIVE_HUNDRED_TURNS = `with recursive n(i) as (select 1 union all select i + 1 from n where i < 1000)
  insert into records (dialogue_id, position, id, turn_id, role, created_at, folded_text, content)
  select ?, i, i, (i + 1) / 2, iif(i % 2, 'user', 'assistant'), '2026-01-01T00:00:00.000Z', '',
    '[{"type":"text","text":"Earlier"}]' from n`;

const RECORDED_CALLS = `select (select count(*) from audit_entries where action = 'tool.called') as entries,
  (select sum(calls) from tool_days) as counted`;

describe.each(["on", "off"])("with RATE_LIMITS %s", (RATE_LIMITS) => {
  const testbed = useTestbed({ RATE_LIMITS }, startFaultyProduct);

  /**
   * Runs a turn that must reach the model within `trips` round trips to D1, and returns the model's request. It waits
   * until the turn is stored in D1, so that those writes cannot be counted for the next turn.
   */
  async function turnWithin(
    trips: number,
    dialogue,
    { body = { text: "Hi" }, meanwhile = async (_requests) => {} } = {},
  ) {
    const requests = testbed.scriptModel(() => "Hello");
    await testbed.product.limitTrips(trips);
    const turn = dialogue.turn(body);
    await meanwhile(requests);
    await expect.poll(() => requests).toHaveLength(1);
    await testbed.product.limitTrips(null);
    const { id } = (await turn).records.at(-1);
    await expect
      .poll(() =>
        testbed.product.query(
          "select status from dialogues, records where dialogues.id = dialogue_id and records.id = ?",
          id,
        ),
      )
      .toEqual([{ status: "idle" }]);
    return requests[0];
  }

  test.each(["cookie", "token"])("by %s, the model is asked after two trips to D1 and none to a server", async (by) => {
    const user = await signUp(testbed.product);
    const caller = by === "token" ? await withToken(user) : user;
    const servers = [await addServer(user), await addServer(user, { kind: "session" })];
    const open = () => openDialogue(caller, { servers: servers.map(({ slug }) => slug) });
    const [fresh, long] = [await open(), await open()];
    await testbed.product.query(FIVE_HUNDRED_TURNS, long.id);

    const first = await turnWithin(2, fresh);
    expect(first.tools).toEqual(expect.arrayContaining(servers.map(({ slug }) => `${slug}__echo`)));
    expect((await turnWithin(2, long)).body.messages, "with the history in D1").toHaveLength(1002);
    expect((await turnWithin(2, long)).body.messages, "with the history in the object").toHaveLength(1004);
    expect(servers.flatMap(({ requests }) => requests)).toEqual([]);
  });

  test.each([
    ["a retry", {}, "Earlier"],
    ["an edit", { text: "Edited" }, "Edited"],
  ])("%s of a turn that only D1 has also takes two trips", async (_name, edit, sent) => {
    const dialogue = await openDialogue(testbed.user, { servers: [] });
    await testbed.product.query(FIVE_HUNDRED_TURNS, dialogue.id);
    const { body, text } = await turnWithin(2, dialogue, { body: { replaces: "500", ...edit } });
    expect([body.messages.length, text]).toEqual([1000, sent]);
  });

  test("a first turn that makes its dialogue also takes two trips", async () => {
    const user = await signUp(testbed.product);
    await user.post("/toolboxes", { slug: "work" });
    const { slug } = await addServer(user, { kind: "session" });
    const dialogue = { turn: async (body) => (await user.post("/turns", body)).body };
    const body = { text: "Hi", toolbox: "work", servers: [slug] };
    expect((await turnWithin(2, dialogue, { body })).tools).toContain(`${slug}__echo`);
  });

  test("a dialogue on the toolbox and the operator's model is made in two trips", async () => {
    await testbed.product.limitTrips(2);
    expect((await testbed.user.post("/dialogues", {})).body.model).toBe("compatible:scripted");
    await testbed.product.limitTrips(null);
  });

  test("a gateway call with a key takes two trips by token and by OAuth, and a revocation holds from the next", async () => {
    const { product } = testbed;
    const user = await signUp(product);
    const { slug } = await addServer(user, { key: { "x-key": "secret" } });
    await user.post("/toolboxes", { slug: "work" });
    await user.put(`/toolboxes/work/servers/${slug}`, {});
    const issue = async (limits) => (await user.post("/tokens", { name: "agent", ...limits })).body.token;
    const granted = await (await askForConsent({ url: product.url, endpoint: "/mcp/work" })).approve(user);
    const callers = [
      [await issue({}), "/mcp", `${slug}__echo`],
      [await issue({ toolbox: "work" }), `/mcp/work/${slug}`, "echo"],
      [granted.access_token, "/mcp", `${slug}__echo`],
    ];
    const call = ([token, endpoint, name]) =>
      sendToGateway({ url: product.url, endpoint }, token, "tools/call", { name, arguments: { text: "Hi" } });
    // A token that was used a moment ago is not written to again.
    await product.query("update api_tokens set last_used_at = ?", Date.now());

    for (const [index, caller] of callers.entries()) {
      await product.limitTrips(2);
      expect((await call(caller)).message.result.content[0].text).toBe("Hi");
      await product.limitTrips(null);
      // The call's audit entry and usage count are written after its answer, and must not be counted for the next call.
      await expect.poll(() => product.query(RECORDED_CALLS)).toEqual([{ entries: index + 1, counted: index + 1 }]);
    }
    for (const path of ["/tokens", "/gateway/clients"])
      for (const { id } of (await user.get(path)).body.items) await user.delete(`${path}/${id}`);
    for (const caller of callers) expect((await call(caller)).status).toBe(401);
  });

  test("the limit works: with only one trip allowed, the turn waits", async () => {
    async function meanwhile(requests) {
      await expect.poll(testbed.product.heldRequests).toBe(1);
      expect(requests).toEqual([]);
      await testbed.product.limitTrips(null);
    }
    await turnWithin(1, await openDialogue(testbed.user), { meanwhile });
  });
});
