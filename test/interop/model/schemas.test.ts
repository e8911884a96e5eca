// llama.cpp compiles the schemas of a request's tools to a grammar, and one that it cannot compile spoils the whole
// request. The model is not shown them here, since reading thousands of tools would take it too long.
import { expect, test } from "vitest";
import { signUp } from "../../support/caller.ts";
import { CORPUS, readCorpus } from "../../support/corpus.ts";
import { registerDraft } from "../../support/market.ts";
import { openDialogue } from "../../support/turns.ts";
import { startLocalModel } from "./llama.ts";

const TOOLS_PER_TURN = 100;
/** Matches a line of the server's log about a schema. After some of these, it answers without any grammar. */
const COMPLAINT = /.*(grammar|schema).*/gi;

const { llama, product } = await startLocalModel(["--predict", "1", "--chat-template-kwargs", '{"hide_tools":true}'], {
  MODEL_CONTEXT_TOKENS: "1000000",
});
const user = await signUp(product);

/** Runs a turn with these tools, and asserts that the server took all of them in the first request. */
async function expectAccepted(tools: object[], label: string) {
  const { slug } = await registerDraft(user, { kind: "raw", tools });
  const dialogue = await openDialogue(user, { servers: [slug] });
  const offset = llama.log().length;
  // A server that hangs on a schema takes ever more memory, so it is not left to the test's own timeout.
  const watchdog = setTimeout(llama.kill, 60_000);
  const events = await (await dialogue.streamTurn({ text: "Hello" })).all();
  clearTimeout(watchdog);
  const outcome = {
    refusals: (await dialogue.trace()).flatMap(({ response }) => (response?.status === 200 ? [] : [response?.body])),
    notices: events.filter(({ stage }) => stage === "tool_left_out" || stage === "tool_search"),
    complaints: llama.log().slice(offset).match(COMPLAINT),
    end: events.at(-1).type,
  };
  expect.soft(outcome, label).toEqual({ refusals: [], notices: [], complaints: null, end: "complete" });
}

const INT64 = { min: JSON.rawJSON("-9223372036854775808"), max: JSON.rawJSON("9223372036854775807") };
const withValue = (value: object) => ({ type: "object", properties: { value } });

test("compiles each schema that it is sent, so the other tests can fail", async () => {
  const parameters = withValue({ type: "string", pattern: "^a\\/b$" });
  const tools = [{ type: "function", function: { name: "probe", description: "A probe.", parameters } }];
  const body = JSON.stringify({ messages: [{ role: "user", content: "Hello" }], tools });
  await fetch(`${llama.url}/v1/chat/completions`, { method: "POST", body });
  await expect.poll(llama.log).toMatch(COMPLAINT);
});

test.for([
  ["an unanchored pattern", { type: "string", pattern: "[a-z]+" }],
  ["a pattern with an escape", { type: "string", pattern: "^[a-z\\-]+$" }],
  ["a pattern with a literal brace", { type: "string", pattern: "^a}$" }],
  ["a large length bound", { type: "string", maxLength: 2000 }],
  ["a minimum length above the maximum", { type: "string", minLength: 5, maxLength: 2 }],
  ["the bounds of a 64-bit integer", { type: "integer", minimum: INT64.min, maximum: INT64.max }],
  ["the same bounds as doubles", { type: "integer", minimum: -(2 ** 63), maximum: 2 ** 63 }],
  ["a range from 1 to the largest 64-bit integer", { type: "integer", minimum: 1, maximum: INT64.max }],
  ["a reference to nothing", { $ref: "#/$defs/missing" }],
  ["a property named $ref", { type: "object", properties: { $ref: { type: "string" } } }],
  ["another language's type", { type: "int" }],
])("takes Madang's copy of %s", async ([label, value]) => {
  await expectAccepted([{ name: "probe", inputSchema: withValue(value) }], label);
});

test("takes every tool of the corpus", async ({ skip }) => {
  skip(!CORPUS, "TOOL_CORPUS names no file");
  const tools = readCorpus()
    .flatMap((server) => server.tools)
    .map((tool, index) => ({ ...tool, name: `${index}_${tool.name}` }));
  expect(tools).not.toHaveLength(0);
  for (let start = 0; start < tools.length; start += TOOLS_PER_TURN) {
    await expectAccepted(tools.slice(start, start + TOOLS_PER_TURN), `the tools from ${start} on`);
  }
});
