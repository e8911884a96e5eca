import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { textResult } from "../fixtures/mcp-server.ts";
import { runWithSecret, SECRET } from "../support/backup.ts";
import { tempFolder } from "../support/command.ts";
import { expectSuccess } from "../support/market.ts";
import { addServer, useTestbed } from "../support/testbed.ts";
import { openDialogue, partsOf } from "../support/turns.ts";

// V8 ends the whole process when a heap passes its cap, so any request after that fails.
const testbed = useTestbed({
  MINIFLARE_WORKERD_V8_FLAGS: "--max-old-space-size=128 --max-semi-space-size=1",
  MADANG_SECRET: SECRET,
  SAMPLES: "false",
});

const DIALOGUES_AT_ONCE = 3;
const END = "the very end";

const countEnds = (text: string) => text.split(END).length - 1;

async function download(path: string) {
  const response = await testbed.user.fetch(path.startsWith("/api/") ? path : `/api/v1${path}`);
  expect(response.status, path).toBe(200);
  return response.text();
}

async function readAllPages(path: string) {
  const items = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = JSON.parse(await download(`${path}?limit=100${cursor && `&cursor=${cursor}`}`));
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
  const inEach = (check) => Promise.all(dialogues.map(check));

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
      const parts = partsOf(await readAllPages(`${dialogue.path}/records`), "tool_result");
      expect(parts).toHaveLength(results);
      expect(JSON.parse(await download(parts.at(-1).url)).content[0].text === text).toBe(true);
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
    await inEach(async ({ path }) => {
      const { id } = await expectSuccess(testbed.user.post(`${path}/shares`, { access: "public" }));
      const parts = partsOf(JSON.parse(await download(`/shares/${id}`)).records, "tool_result");
      expect(parts).toHaveLength(results);
      expect(JSON.parse(await download(parts.at(-1).url)).content[0].text === text).toBe(true);
    });
  });

  test("are backed up", { timeout: 300_000 }, async () => {
    const folder = tempFolder();
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
    const { code, log } = await runWithSecret(["backup", "--madang", testbed.product.url, join(folder, "backup")]);
    expect(code, log).toBe(0);
  });

  test("are exported with their account, and deleted", { timeout: 300_000 }, async () => {
    expect(countEnds(await download("/me/export"))).toBe(DIALOGUES_AT_ONCE * results);
    await inEach(async ({ path }) => expect((await testbed.user.delete(path)).status).toBe(204));
  });
});
