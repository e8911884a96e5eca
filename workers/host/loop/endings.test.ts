import { describe, expect, test } from "vitest";
import { connectionTo, openMemoryDialogue, scriptedModel } from "../../../test/support/memory-dialogue.ts";
import { LIMITS } from "../../contract/limits.ts";
import { failedResult } from "../../contract/protocol/mcp.ts";
import { listEndings } from "../store/journal.ts";

const FORM = { mode: "form", message: "Sure?", schema: { type: "object", properties: {} } };
const LARGE = { type: "text", text: "x".repeat(LIMITS.inlineResultBytes) };
const IMAGE = { type: "image", mimeType: "image/png", data: "iVBOR" };
const resultOf = (fields) => ({ kind: "result", result: { isError: false, ...fields } });

/** Opens a dialogue whose model answers each message with one call of `tool`, and then says "Done". */
function openWithTool(tool, fields = {}, definition = {}) {
  const model = scriptedModel(({ messages }) =>
    messages.at(-1).role === "user" ? { calls: [{ tool: "work", arguments: { text: "milk" } }] } : "Done",
  );
  const connections = [connectionTo("lab", [{ name: "work", ...definition }], fields)];
  return openMemoryDialogue({ model, connections, tools: { work: tool } });
}

const endingsOf = (dialogue) => listEndings(dialogue.store, dialogue.runner.journal);
const filesOf = (dialogue) => [...dialogue.disk.keys()].filter((key) => key.includes("file:"));

describe("a call that the user does not let go on", () => {
  const end = {
    decline: (dialogue, request) => dialogue.answer(request, "decline"),
    stop: (dialogue) => dialogue.stop(),
  };
  const signIn = { kind: "auth", message: "Sign in" };

  test.each([
    ["an approval", "decline", { asks: ["work"] }, undefined, false],
    ["an approval", "stop", { asks: ["work"] }, undefined, false],
    ["a sign-in before anything was sent", "decline", {}, { ...signIn, unsent: true }, false],
    ["a sign-in before anything was sent", "stop", {}, { ...signIn, unsent: true }, false],
    ["a sign-in that its server asked for", "decline", {}, signIn, true],
    ["a sign-in that its server asked for", "stop", {}, signIn, true],
    ["a form", "stop", {}, { kind: "input", elicitations: { sure: FORM } }, true],
  ])("at %s, by a %s, is said not to have run only if it was never sent", async (_, how, fields, outcome, sent) => {
    const dialogue = openWithTool(() => outcome, fields);
    await end[how](dialogue, (await dialogue.turn()).requests[0]);
    const [result] = dialogue.results();
    expect(result.content[0].text).toMatch(sent ? /the tool may have run\.$/ : /The tool did not run\.$/);
    expect(result).toMatchObject({ sent, inputRequest: "declined", reason: expect.any(String) });
  });

  test("may have run if it is stopped just before its second round is sent", async () => {
    const dialogue = openWithTool(({ continuation }) =>
      continuation
        ? { kind: "result", result: failedResult("Stopped before the tool ran.", "not_run"), unsent: true }
        : { kind: "input", elicitations: { sure: FORM } },
    );
    await dialogue.answer((await dialogue.turn()).requests[0], "accept");
    expect(dialogue.results()).toMatchObject([{ cause: "outcome_unknown", sent: true }]);
  });
});

test.each([
  { warning: "It does not fit.", reason: "output_missing", values: { path: "structuredContent" } },
  { isError: true, problem: "protocol_error" },
  { isError: true, cause: "too_many_rounds" },
])("a result over the inline limit keeps %j", async (fields) => {
  const dialogue = openWithTool(() => resultOf({ ...fields, content: [LARGE], structuredContent: LARGE }));
  await dialogue.turn();
  expect(dialogue.results()).toMatchObject([{ ...fields, truncated: true }]);
  expect(JSON.stringify(dialogue.results()).length).toBeLessThan(LIMITS.inlineResultBytes);
});

describe("replacing a turn", () => {
  test("notes its writes, and those of the turns that it had replaced", async () => {
    const dialogue = openWithTool(() => "Saved");
    await dialogue.turn("Go", { id: "first" });
    await dialogue.turn("Go", { id: "second", replaces: "first" });
    await dialogue.turn("Go", { id: "third", replaces: "second" });
    await dialogue.turn("More");
    const write = { server: "lab", tool: "work", argumentsText: '{"text":"milk"}', isError: false };
    expect(endingsOf(dialogue).map(({ replacedCalls }) => replacedCalls)).toMatchObject([
      undefined,
      [write],
      [write, write],
      undefined,
    ]);
  });

  test.each([
    ["only read", {}, { annotations: { readOnlyHint: true } }],
    ["was never allowed", { asks: ["work"] }, {}],
  ])("notes nothing of a call that %s", async (_, fields, definition) => {
    const dialogue = openWithTool(() => "Done", fields, definition);
    await dialogue.turn("Go", { id: "first" });
    await dialogue.stop();
    await dialogue.turn("Go", { replaces: "first" });
    expect(endingsOf(dialogue)[1].replacedCalls).toBeUndefined();
  });

  test("removes its files, and no earlier file that a server's result links to", async () => {
    let content = [LARGE, IMAGE];
    const dialogue = openWithTool(() => resultOf({ content }));
    await dialogue.turn();
    const earlier = filesOf(dialogue);
    await dialogue.turn("Go", { id: "large" });
    expect(filesOf(dialogue)).toHaveLength(2 * earlier.length);

    content = [{ type: "resource_link", name: "Earlier", uri: dialogue.results()[0].url }];
    await dialogue.turn("Go", { id: "linking", replaces: "large" });
    await dialogue.turn("Go", { replaces: "linking" });
    expect(filesOf(dialogue)).toEqual(earlier);
  });
});
