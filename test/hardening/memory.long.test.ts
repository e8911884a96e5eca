import { rmSync } from "node:fs";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { textResult } from "../fixtures/mcp-server.ts";
import { startReceiver } from "../support/activity.ts";
import { runWithSecret, SECRET, signIn } from "../support/backup.ts";
import { anonymousCaller, type SignedInUser, signUpAdmin } from "../support/caller.ts";
import { tempFolder } from "../support/command.ts";
import { expectSuccess } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { addServer, useTestbed } from "../support/testbed.ts";
import { openDialogue, partsOf } from "../support/turns.ts";

// V8 ends the whole process when a heap passes its cap, so any request after that fails.
const SETTINGS = {
  MINIFLARE_WORKERD_V8_FLAGS: "--max-old-space-size=128 --max-semi-space-size=1",
  MADANG_SECRET: SECRET,
  SAMPLES: "false",
};
const testbed = useTestbed(SETTINGS);

const folder = tempFolder();
let admin: SignedInUser;
beforeAll(async () => {
  admin = await signUpAdmin(testbed.product);
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const DIALOGUES_AT_ONCE = 3;
const END = "the very end";

const countEnds = (text: string) => text.split(END).length - 1;

async function download(path: string, reader = testbed.user) {
  const response = await reader.fetch(path.startsWith("/api/") ? path : `/api/v1${path}`);
  expect(response.status, path).toBe(200);
  return response.text();
}

async function readAllPages(path: string, reader = testbed.user) {
  const items = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = JSON.parse(await download(`${path}?limit=100${cursor && `&cursor=${cursor}`}`, reader));
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return items;
}

describe.each([
  { results: 10, bytes: 7_900_000, callsPerStep: 5 },
  { results: 180, bytes: 250_000, callsPerStep: 10 },
])("in 128 MB, dialogues with $results results of $bytes bytes in a turn", ({ results, bytes, callsPerStep }) => {
  // One Hangul character makes V8 keep the whole text at two bytes a character.
  const text = `한${"x".repeat(bytes)}${END}`;
  const tool = { name: "large", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };
  let dialogues = [];
  let shares = [];
  const inEach = (check) => Promise.all(dialogues.map(check));

  async function expectWholeResults(records, reader = testbed.user) {
    const parts = partsOf(records, "tool_result");
    expect(parts).toHaveLength(results);
    expect(JSON.parse(await download(parts.at(-1).url, reader)).content[0].text === text).toBe(true);
  }

  async function expectWholeShare({ id }, product = testbed.product) {
    const stranger = anonymousCaller(product);
    await expectWholeResults(JSON.parse(await download(`/shares/${id}`, stranger)).records, stranger);
  }

  test("run at once", { timeout: 300_000 }, async () => {
    const server = await addServer(testbed.user, { kind: "raw", tools: [{ ...tool, run: () => textResult(text) }] });
    const steps = new Map<string, number>();
    testbed.scriptModel(({ bodyText }) => {
      const [name] = /Dialogue \d/.exec(bodyText);
      steps.set(name, (steps.get(name) ?? 0) + 1);
      if (steps.get(name) > results / callsPerStep) return "Done";
      return { calls: Array.from({ length: callsPerStep }, () => server.toolCall("large")) };
    });
    const open = () => openDialogue(testbed.user, { servers: [server.slug] });
    dialogues = await Promise.all(Array.from({ length: DIALOGUES_AT_ONCE }, open));
    await inEach(async (dialogue, number) => {
      const { last, records } = await dialogue.turn({ text: `Dialogue ${number}` });
      expect(last, testbed.product.log()).toMatchObject({ type: "complete", reason: "done" });
      expect(partsOf(records, "tool_result").map(({ isError }) => isError)).toEqual(Array(results).fill(false));
    });
  });

  test("are read at once", { timeout: 300_000 }, async () => {
    await inEach(async (dialogue) => {
      await expectWholeResults(await readAllPages(`${dialogue.path}/records`));
      const events = await (await dialogue.events()).all();
      expect(events.filter(({ type }) => type === "tool_result")).toHaveLength(results);
      const trace = await readAllPages(`${dialogue.path}/trace`);
      expect(trace.filter(({ label }) => label === "tools/call")).toHaveLength(results);
    });
  });

  test.each(["json", "markdown"])("are exported at once as %s", { timeout: 300_000 }, async (format) => {
    await inEach(async ({ path }) =>
      expect(countEnds(await download(`${path}/export?format=${format}`))).toBe(results),
    );
  });

  test("are shared at once", { timeout: 300_000 }, async () => {
    shares = await inEach(({ path }) => expectSuccess(testbed.user.post(`${path}/shares`, { access: "public" })));
    await Promise.all(shares.map((share) => expectWholeShare(share)));
  });

  test("are backed up and restored, with their shares and a webhook", async () => {
    const receiver = await startReceiver();
    onTestFinished(receiver.close);
    const actions = ["share.created", "share.revoked"];
    const { id, secret } = await expectSuccess(admin.post("/webhooks", { url: receiver.url, actions }));
    const file = join(folder, `${results}.backup`);
    const backup = await runWithSecret(["backup", "--madang", testbed.product.url, file]);
    expect(backup.code, backup.log).toBe(0);
    await expectSuccess(admin.delete(`/webhooks/${id}`));

    const copy = await startProduct(SETTINGS);
    onTestFinished(copy.stop);
    const restore = await runWithSecret(["restore", "--madang", copy.url, file]);
    expect(restore.code, restore.log + copy.log()).toBe(0);
    const owner = await signIn(copy, testbed.user);
    await inEach(async ({ path }) =>
      expect(countEnds(await download(`${path}/export?format=json`, owner))).toBe(results),
    );
    await Promise.all(shares.map((share) => expectWholeShare(share, copy)));

    // The restored webhook signs with its old secret, and sends nothing of what happened before the restore.
    await expectSuccess(owner.delete(`/shares/${shares[0].id}`));
    expect((await anonymousCaller(copy).get(`/shares/${shares[0].id}`)).status).toBe(404);
    await expect.poll(() => receiver.messages, { timeout: 120_000 }).not.toEqual([]);
    const sent = receiver.messages.map(({ body, headers }) => new Webhook(secret).verify(body, headers));
    expect(sent).toMatchObject([{ type: "share.revoked", data: { actor: { id: testbed.user.id } } }]);
  });

  test("are exported with their account, and deleted", { timeout: 300_000 }, async () => {
    expect(countEnds(await download("/me/export"))).toBe(DIALOGUES_AT_ONCE * results);
    await inEach(async ({ path }) => expect((await testbed.user.delete(path)).status).toBe(204));
  });
});
