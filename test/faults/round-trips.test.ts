import { describe, expect, test } from "vitest";
import { signUp, withToken } from "../support/caller.ts";
import { addServer, useStage } from "../support/stage.ts";
import { openDialogue } from "../support/turns.ts";
import { startRig } from "./rig.ts";

// Loopback hides the distance to D1, so its round trips are counted: past a limit, D1 answers nothing.

const FIVE_HUNDRED_TURNS = `with recursive n(i) as (select 1 union all select i + 1 from n where i < 1000)
  insert into records (dialogue_id, position, id, turn_id, role, created_at, folded_text, content)
  select ?, i, i, (i + 1) / 2, iif(i % 2, 'user', 'assistant'), '2026-01-01T00:00:00.000Z', '',
    '[{"type":"text","text":"Earlier"}]' from n`;

describe.each(["on", "off"])("with RATE_LIMITS %s", (RATE_LIMITS) => {
  const stage = useStage({ RATE_LIMITS }, startRig);

  /** Resolves to the model's request, once the turn is in D1 and so cannot be mistaken for part of the next. */
  async function turnWithin(
    trips: number,
    dialogue,
    { body = { text: "Hi" }, meanwhile = async (_requests) => {} } = {},
  ) {
    const requests = stage.script(() => "Hello");
    await stage.product.limitTrips(trips);
    const turn = dialogue.turn(body);
    await meanwhile(requests);
    await expect.poll(() => requests).toHaveLength(1);
    await stage.product.limitTrips(null);
    const { id } = (await turn).records.at(-1);
    await expect
      .poll(() =>
        stage.product.query(
          "select status from dialogues, records where dialogues.id = dialogue_id and records.id = ?",
          id,
        ),
      )
      .toEqual([{ status: "idle" }]);
    return requests[0];
  }

  test.each(["cookie", "token"])("by %s, the model is asked after two trips to D1 and none to a server", async (by) => {
    const user = await signUp(stage.product);
    const caller = by === "token" ? await withToken(user) : user;
    const servers = [await addServer(user), await addServer(user, { kind: "session" })];
    const open = () => openDialogue(caller, { servers: servers.map(({ slug }) => slug) });
    const [fresh, long] = [await open(), await open()];
    await stage.product.query(FIVE_HUNDRED_TURNS, long.id);

    const first = await turnWithin(2, fresh);
    expect(first.tools).toEqual(expect.arrayContaining(servers.map(({ slug }) => `${slug}__echo`)));
    expect((await turnWithin(2, long)).body.messages, "with the history in D1").toHaveLength(1002);
    expect((await turnWithin(2, long)).body.messages, "with the history in the object").toHaveLength(1004);
    expect(servers.flatMap(({ requests }) => requests)).toEqual([]);
  });

  test.each([
    ["a retry", {}, "Earlier"],
    ["an edit", { text: "Edited" }, "Edited"],
  ])("%s of a turn that only D1 has takes no more", async (_name, edit, sent) => {
    const dialogue = await openDialogue(stage.user, { servers: [] });
    await stage.product.query(FIVE_HUNDRED_TURNS, dialogue.id);
    const { body, text } = await turnWithin(2, dialogue, { body: { replaces: "500", ...edit } });
    expect([body.messages.length, text]).toEqual([1000, sent]);
  });

  test("a dialogue on the toolbox and the operator's model is made in two trips", async () => {
    await stage.product.limitTrips(2);
    expect((await stage.user.post("/dialogues", {})).body.model).toBe("compatible:scripted");
    await stage.product.limitTrips(null);
  });

  test("the count is real: with one trip, the turn waits", async () => {
    async function meanwhile(requests) {
      await expect.poll(stage.product.heldRequests).toBe(1);
      expect(requests).toEqual([]);
      await stage.product.limitTrips(null);
    }
    await turnWithin(1, await openDialogue(stage.user), { meanwhile });
  });
});
