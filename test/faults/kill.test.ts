import { expect, test } from "vitest";
import { STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { addServer, forever, useTestbed } from "../support/testbed.ts";
import { openDialogue, partsOf, storedText } from "../support/turns.ts";
import { expectNothingLost, followTurnToEnd } from "./scenario.ts";

const testbed = useTestbed();

test("after SIGKILL in mid-text and in mid-call, both turns resume by themselves and lose nothing", async () => {
  const [echo] = STANDARD_TOOLS;
  const server = await addServer(testbed.user, { tools: [{ ...echo, run: () => forever }] });
  let killed = false;
  const requests = testbed.scriptModel(({ text, results }) => {
    if (text === "Talk") return killed ? "The whole answer" : { text: ["Half an", forever] };
    return results.length > 0 ? "Told" : { text: "Calling. ", calls: [server.toolCall("echo", { text: "once" })] };
  });
  const turns = [];
  for (const [text, type] of [
    ["Talk", "delta"],
    ["Call", "tool_call"],
  ]) {
    const dialogue = await openDialogue(testbed.user, { servers: [server.slug] });
    const seen = await (await dialogue.streamTurn({ id: text, text })).until((event) => event.type === type);
    turns.push({ text, dialogue, seen });
  }
  await expect.poll(() => server.calls()).toHaveLength(1);

  await testbed.product.kill();
  killed = true;
  await testbed.product.restart();
  // No request reaches either dialogue until the model has been asked again for both.
  await expect.poll(() => requests, { timeout: 60_000 }).toHaveLength(4);

  const stored = [];
  for (const { text, dialogue, seen } of turns) {
    const events = await followTurnToEnd(testbed.user, dialogue.path, { id: text, text }, seen);
    const records = await dialogue.records();
    expectNothingLost({ records, events, server, texts: [text] });
    stored.push(records);
  }
  expect(stored.map(storedText)).toEqual(["The whole answer", "Calling. Told"]);
  expect(partsOf(stored[1], "tool_result")[0].content[0].text).toContain("outcome is unknown");
}, 120_000);
