// A real model chooses what to say and which arguments to send. The tests assert only what Madang does with that.
import { expect, onTestFinished, test } from "vitest";
import { callCard, sendMessage, visit } from "../../browser/visit.ts";
import { describeInBrowser, launchBrowser } from "../../support/browser.ts";
import { signUp } from "../../support/caller.ts";
import { expectSuccess } from "../../support/market.ts";
import { openDialogue, partsOf, shownText, storedText } from "../../support/turns.ts";
import { startLocalModel } from "./llama.ts";

const CONTEXT_TOKENS = 2048;
const { llama, product } = await startLocalModel(["--ctx-size", String(CONTEXT_TOKENS), "--predict", "100"]);
const user = await signUp(product);
await expectSuccess(user.put("/toolbox/calculator", {}));

const modelRequestsOf = async (dialogue) => (await dialogue.trace()).filter(({ kind }) => kind === "model");
const messagesOf = ({ request }) => JSON.parse(request.body).messages;

/** Runs a turn that must call the calculator, and gives the text of its first result. */
async function calculate(dialogue, text: string) {
  const events = await (await dialogue.streamTurn({ text })).all();
  expect(events.at(-1)).toMatchObject({ type: "complete", reason: "done" });
  const [call, result] = ["tool_call", "tool_result"].map((type) => events.find((event) => event.type === type));
  expect(call, shownText(events)).toMatchObject({ server: "calculator", tool: "calculate" });
  const resultText = result.content[0].text;
  expect(resultText).toMatch(new RegExp(`^${call.arguments.a} . ${call.arguments.b} = `));

  const requests = await modelRequestsOf(dialogue);
  for (const { response, usage } of requests) {
    expect(response.status).toBe(200);
    expect(Math.min(usage.inputTokens, usage.outputTokens)).toBeGreaterThan(0);
  }
  expect(messagesOf(requests[1]).at(-1)).toMatchObject({ role: "tool", content: resultText });
  expect(shownText(events)).not.toBe("");
  return resultText;
}

test("runs the README's turn, and a second one that is sent the first one's result", async () => {
  const dialogue = await openDialogue(user);
  const first = await calculate(dialogue, "128 times 7");
  await calculate(dialogue, "Now divide that result by 4");
  const [request] = await modelRequestsOf(dialogue);
  expect(messagesOf(request)).toContainEqual(expect.objectContaining({ role: "tool", content: first }));
  expect(partsOf(await dialogue.records(), "tool_result")).toHaveLength(2);
});

test("stops the model's work, keeps what it had written, and goes on", async () => {
  const dialogue = await openDialogue(user, { servers: [] });
  const offset = llama.log().length;
  const stream = await dialogue.streamTurn({ text: "Write a long story about a fox." });
  await stream.until(({ type }) => type === "delta");
  await expectSuccess(user.post(`${dialogue.path}/stop`));
  const events = await stream.all();

  expect(events.at(-1)).toMatchObject({ type: "complete", reason: "stopped" });
  expect(storedText(await dialogue.records())).toBe(shownText(events));
  await expect.poll(() => llama.log().slice(offset)).toContain("cancel task");
  expect((await dialogue.turn({ text: "Say hello." })).last).toMatchObject({ type: "complete" });
});

test("learns the context window from the server's refusal, and fits this turn and the next to it", async () => {
  const dialogue = await openDialogue(user, { servers: [] });
  const text = `${"The market opens early, and the yard fills with people. ".repeat(300)}Say hello.`;
  for (const statuses of [[400, 200], [200]]) {
    const events = await (await dialogue.streamTurn({ text })).all();
    expect(events.at(-1)).toMatchObject({ type: "complete" });
    expect(events).toContainEqual(expect.objectContaining({ stage: "history_fitted" }));
    const requests = await modelRequestsOf(dialogue);
    expect(requests.map(({ response }) => response.status)).toEqual(statuses);
    expect(requests.at(-1).usage.inputTokens).toBeLessThan(CONTEXT_TOKENS);
  }
});

describeInBrowser("in a browser", () => {
  test("shows the call, its result and the model's answer", async () => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const dialogue = await openDialogue(user);
    const page = await visit(browser, user, `/chat/${dialogue.id}`);
    await sendMessage(page, "128 times 7");
    await callCard(page, "calculate").getByText("Done").click({ timeout: 300_000 });
    await expect.poll(dialogue.status, { timeout: 300_000 }).toBe("idle");

    const records = await dialogue.records();
    await callCard(page, "calculate").getByText(partsOf(records, "tool_result")[0].content[0].text).waitFor();
    await page.getByText(storedText(records)).last().waitFor();
  });
});
