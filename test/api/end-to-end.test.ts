import { expect, test } from "vitest";
import { startEverything } from "../fixtures/everything.ts";
import { withToken } from "../support/caller.ts";
import { callThenReport, useTestbed } from "../support/testbed.ts";
import { openDialogue, shownText, storedText } from "../support/turns.ts";

const testbed = useTestbed();

test("a program registers the reference server with a token, and a model answers from two parallel calls", async () => {
  const program = await withToken(testbed.user);
  const { status, body: server } = await program.post("/servers", { url: await startEverything(), slug: "everything" });
  expect([status, server.status]).toEqual([201, "draft"]);
  expect(server.tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["echo", "get-sum"]));

  testbed.scriptModel(
    callThenReport(
      { name: "everything__get-sum", arguments: { a: 128, b: 7 } },
      { name: "everything__echo", arguments: { message: "안녕" } },
    ),
  );
  const dialogue = await openDialogue(program);
  const events = await (await dialogue.streamTurn({ text: "Add 128 and 7, and say hello" })).all();

  const aboutCalls = events.filter(({ callId }) => callId).map(({ type }) => type);
  expect(aboutCalls).toEqual(["tool_call", "tool_call", "progress", "progress", "tool_result", "tool_result"]);
  expect(shownText(events)).toContain("The sum of 128 and 7 is 135.");
  expect(shownText(events)).toContain("Echo: 안녕");
  expect(events.at(-1)).toMatchObject({ type: "complete", reason: "done" });

  await testbed.product.restart();
  expect(storedText(await dialogue.records())).toBe(shownText(events));
});
