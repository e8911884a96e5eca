import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { PNG } from "../support/model-requests.ts";
import { useTestbed } from "../support/testbed.ts";
import { openDialogue } from "../support/turns.ts";
import { startFaultyProduct } from "./faulty-product.ts";

const testbed = useTestbed({ SAMPLES: "false" }, startFaultyProduct);

const CHARACTERS = 100_000;

/** Runs a turn, and gives the characters that its object read and wrote, by the kind of value. */
async function countTurn(dialogue, turn) {
  await testbed.product.setFaultPlan(dialogue.id, {});
  expect((await dialogue.turn(turn)).last.reason).toBe("done");
  return testbed.product.operationCounts(dialogue.id);
}

test.each([
  ["images", { images: [{ mimeType: "image/png", data: PNG.replace(/=+$/, "").padEnd(CHARACTERS, "A") }] }],
  [
    "files",
    { attachments: [{ name: "notes.txt", mimeType: "text/plain", data: btoa("note ".repeat(CHARACTERS / 5)) }] },
  ],
])("a turn reads no more of 90 old %s than of 30", async (_kind, fields) => {
  testbed.scriptModel(() => "Seen");
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  async function readAfterMore(turns: number) {
    for (let count = 0; count < turns; count++) await dialogue.turn({ text: "Look", ...fields });
    return (await countTurn(dialogue, { text: "And now?" }))["file read"];
  }
  const [ofFew, ofMany] = [await readAfterMore(30), await readAfterMore(60)];
  expect(ofFew).toBeGreaterThan(CHARACTERS);
  expect(ofMany).toBe(ofFew);
});

test("the trace of a turn of 12 steps does not store its prompt at each", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer();
  const calls = [server.toolCall("echo", { text: "Again" })];
  const requests = testbed.scriptModel(({ results }) => (results.length < 11 ? { calls } : "Done"));
  const counts = await countTurn(dialogue, { text: randomBytes(CHARACTERS / 4).toString("hex") });
  const sent = requests.map(({ bodyText }) => bodyText.length);
  expect([sent.length, Math.min(...sent) > CHARACTERS / 2]).toEqual([12, true]);
  expect(counts["trace written"]).toBeGreaterThan(CHARACTERS / 2);
  expect(counts["trace written"]).toBeLessThan(3 * sent.at(-1));
});
