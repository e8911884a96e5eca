import { expect, test } from "vitest";
import { LIMITS } from "../../workers/contract/limits.ts";
import { callThenReport, useTestbed } from "../support/testbed.ts";
import { openDialogue, partsOf } from "../support/turns.ts";

const testbed = useTestbed();

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const IMAGE = { mimeType: "image/png", data: PIXEL };
const CHART = "R0lGODlhAQABAAAAACw=";
const LONG_TEXT = `${"x".repeat(LIMITS.inlineResultBytes)} and the very end`;

const REPORT = {
  name: "report",
  description: "Answers at length, with a chart.",
  inputSchema: { type: "object", properties: {} },
  annotations: { readOnlyHint: true },
  run: () => ({
    content: [
      { type: "text", text: LONG_TEXT },
      { type: "image", mimeType: "image/gif", data: CHART },
    ],
  }),
};

const statusOf = async (url: string) => (await testbed.user.fetch(url)).status;

test("an export holds its images and whole results, and is named after its title", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer({ tools: [REPORT] });
  testbed.scriptModel(({ results }) => (results.length > 0 ? "Done" : { calls: [server.toolCall("report")] }));
  await dialogue.turn({ text: '서울 날씨: "내일"/모레 (주말)?', images: [IMAGE] });
  await expect.poll(async () => (await testbed.user.get(dialogue.path)).body.title).toBeTruthy();

  const markdown = await testbed.user.get(`${dialogue.path}/export?format=markdown`);
  const [, name] = /filename\*=UTF-8''([\w%.-]+)$/.exec(markdown.headers.get("content-disposition")) ?? [];
  expect(decodeURIComponent(name)).toBe("서울 날씨 내일 모레 (주말).md");
  for (const piece of [`![Image](data:image/png;base64,${PIXEL})`, `(data:image/gif;base64,${CHART})`, LONG_TEXT]) {
    expect(markdown.body.includes(piece), piece.slice(0, 40)).toBe(true);
  }
  expect(markdown.body.includes("/files/")).toBe(false);

  const { records, files } = (await testbed.user.get(`${dialogue.path}/export?format=json`)).body;
  expect(records).toEqual(await dialogue.records());
  const [[image], [result]] = [partsOf(records, "image"), partsOf(records, "tool_result")];
  expect(files).toEqual([
    { url: image.url, ...IMAGE },
    { url: result.url, mimeType: "application/json", text: expect.stringContaining("the very end") },
    { url: result.content[1].uri, mimeType: "image/gif", data: CHART },
  ]);
  expect(JSON.stringify((await testbed.user.get("/me/export")).body).includes("the very end")).toBe(true);
});

test("an edit keeps the images that it does not replace, and removes the others", async () => {
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  testbed.scriptModel(() => "Seen");
  const [{ url }] = partsOf((await dialogue.turn({ id: "1", text: "Look", images: [IMAGE] })).records, "image");
  await dialogue.turn({ id: "2", replaces: "1", text: "Look again" });
  expect(await statusOf(url)).toBe(200);
  await dialogue.turn({ id: "3", replaces: "2", images: [] });
  expect(await statusOf(url)).toBe(404);
});

test("a notice stays with its turn after later turns", async () => {
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  testbed.scriptModel(() => "Seen");
  await dialogue.turn({ id: "first", images: [{ ...IMAGE, data: "AAAA" }] });
  await dialogue.turn({ text: "More" });
  const notice = { stage: "images_left_out", reason: "image_format_left_out" };
  expect((await testbed.user.get(`${dialogue.path}/turns`)).body.items[0].notices).toMatchObject([notice]);
  expect(await (await dialogue.streamTurn({ id: "first", text: "Joined" })).all()).toContainEqual(
    expect.objectContaining(notice),
  );
});

test("the trace has the finish reason that the provider gave", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer();
  testbed.scriptModel(callThenReport(server.toolCall("add", { a: 1, b: 2 })));
  await dialogue.turn({ text: "Add" });
  const steps = (await dialogue.trace()).filter(({ kind }) => kind === "model");
  expect(steps.map(({ response }) => JSON.parse(response.body).finishReason)).toEqual(["tool_calls", "stop"]);
  expect(steps.map(({ finishReason }) => finishReason)).toEqual(["tool_calls", "stop"]);
});

test("the stored list changes with every pause, also when the status stays the same", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer();
  testbed.scriptModel(callThenReport(...["a", "b"].map((text) => server.toolCall("ask_name", { text }))));
  await testbed.user.put(`/toolbox/${server.slug}`, { approval: "always" });
  const newest = async () => (await testbed.user.get("/dialogues?live=false&limit=1")).body.items[0];
  const { last } = await dialogue.turn({ text: "Ask" });
  await expect.poll(newest).toMatchObject({ id: dialogue.id, status: "waiting" });
  const { updatedAt } = await newest();
  await dialogue.answer({ requestId: last.requests[0].id, action: "accept" });
  await expect.poll(async () => (await newest()).updatedAt, { timeout: 5000 }).not.toBe(updatedAt);
});

test("a call to a server whose key is missing is known not to have been sent, and one that it refuses is not", async () => {
  const { server, dialogue } = await testbed.openDialogueWithServer({ key: { "X-Key": "right" } });
  async function declineConnecting() {
    const { last } = await dialogue.turn({ call: { server: server.slug, tool: "echo", arguments: { text: "a" } } });
    expect(last.requests).toMatchObject([{ kind: "auth", reason: expect.stringMatching(/^key_/) }]);
    return partsOf(
      (await dialogue.answer({ requestId: last.requests[0].id, action: "decline" })).records,
      "tool_result",
    );
  }
  await testbed.user.put(`/toolbox/${server.slug}`, { credentials: { "X-Key": "wrong" } });
  expect(await declineConnecting()).toMatchObject([{ sent: true, reason: "connecting_declined_after_sending" }]);
  await testbed.user.delete(`/toolbox/${server.slug}/credentials`);
  expect(await declineConnecting()).toMatchObject([{ sent: false, reason: "connecting_declined" }]);
});
