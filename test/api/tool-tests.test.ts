import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../workers/contract/limits.ts";
import { anonymousCaller, type Caller, signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { type EnvVars, startCli, tempFolder } from "../support/command.ts";
import { expectSuccess, publish, registerDraft } from "../support/market.ts";
import { addTeam } from "../support/teams.ts";
import { forever, useTestbed } from "../support/testbed.ts";
import { chooseByDescription, cityTool, toolTestsOf } from "../support/tool-tests.ts";
import { openDialogue } from "../support/turns.ts";

const testbed = useTestbed({ MODELS: "compatible:scripted,compatible:other,offline" });
let admin: Caller;
beforeAll(async () => {
  admin = await signUpAdmin(testbed.product);
});

const NOW = cityTool("now", "Gives the current temperature and rain.");
const VAGUE = cityTool("outlook", "Gives the data for a place.");
const CLEAR = cityTool("outlook", "Says whether it will rain tomorrow.");
const TOMORROW = "Will it rain tomorrow in Busan?";
const OUTLOOK = { type: "tool", tool: "outlook" };
const ANY = { type: "any" };
const LONG_POLL = { timeout: 60_000 };

async function openServer({ owner = testbed.user, tools = [NOW, VAGUE], instructions = undefined, ...fields } = {}) {
  const draft = await registerDraft(owner, { kind: "raw", tools, instructions }, fields);
  return {
    ...draft,
    tests: toolTestsOf(owner, draft.slug),
    call: (tool, input = {}) => ({ name: `${draft.slug}__${tool}`, arguments: input }),
    revise(next) {
      draft.mcp.options.tools = next;
      return expectSuccess(owner.post(`${draft.path}/refresh`));
    },
  };
}

describe("cases", () => {
  test("start as the starter prompts, follow the listing, and give way to a saved case", async () => {
    const { path, tests } = await openServer({ starters: ["One", "Two", "One"] });
    const seen = async () => (await tests.cases()).map(({ prompt, expected, starter }) => [prompt, expected, starter]);
    expect(await seen()).toEqual([
      ["One", ANY, true],
      ["Two", ANY, true],
    ]);
    const saved = await tests.add("Two", OUTLOOK);
    await testbed.user.patch(path, { starters: ["Two", "Three"] });
    expect(await seen()).toEqual([
      ["Three", ANY, true],
      ["Two", OUTLOOK, false],
    ]);

    const [starter] = await tests.cases();
    expect((await testbed.user.delete(`${tests.path}/cases/${starter.id}`)).status).toBe(409);
    await testbed.user.put(`${tests.path}/cases/${saved.id}`, { prompt: "Two", expected: { type: "none" } });
    expect((await seen())[1]).toEqual(["Two", { type: "none" }, false]);
    expect((await testbed.user.delete(`${tests.path}/cases/${saved.id}`)).status).toBe(204);
    expect(await seen()).toEqual([
      ["Two", ANY, true],
      ["Three", ANY, true],
    ]);
  });

  test("are refused with the cause, and flagged when their tool goes away", async () => {
    const { tests, revise } = await openServer();
    await tests.add(TOMORROW, OUTLOOK);
    for (const [prompt, expected, status, message] of [
      [TOMORROW, ANY, 409, /already has a case/],
      [" ", ANY, 400, /^prompt:/],
      ["Hi", { type: "tool", tool: "constructor" }, 400, /^expected\.tool:/],
      ["Hi", { type: "none", arguments: {} }, 400, /^expected:/],
      ["Hi", { ...OUTLOOK, arguments: { city: "x".repeat(4000) } }, 400, /^expected\.arguments:/],
    ]) {
      const answer = await testbed.user.post(`${tests.path}/cases`, { prompt, expected });
      expect([answer.status, answer.body.error.message]).toEqual([status, expect.stringMatching(message)]);
    }
    await revise([NOW]);
    expect(await tests.cases()).toMatchObject([{ prompt: TOMORROW, toolMissing: true }]);
  });

  test("and runs are bounded", async () => {
    const { tests } = await openServer();
    const refusal = async (options) => (await testbed.user.post(`${tests.path}/runs`, options)).body.error.message;
    expect(await refusal({})).toMatch(/no test cases/);
    const answers = await Promise.all(
      Array.from({ length: LIMITS.casesPerServer + 2 }, (_, n) =>
        testbed.user.post(`${tests.path}/cases`, { prompt: `Case ${n}`, expected: ANY }),
      ),
    );
    expect(answers.map(({ status }) => status).filter((status) => status !== 201)).toEqual([409, 409]);
    expect(await refusal({ repeats: 7 })).toMatch(/= 700, and a run takes at most 600/);
    expect(await refusal({ models: ["openai:gpt"] })).toMatch(/^models: .*compatible:scripted/);
    expect((await testbed.user.get(`${tests.path}/runs`)).body.items).toEqual([]);
  });
});

describe("a run", () => {
  test("sends what a dialogue sends, and contacts no server", async () => {
    const { slug, mcp, tests } = await openServer({ starters: [TOMORROW], instructions: "Cities are Korean." });
    const requests = testbed.scriptModel(chooseByDescription);
    mcp.requests.length = 0;
    expect(await tests.run({ repeats: 1 })).toMatchObject({
      status: "done",
      usage: { inputTokens: 10, outputTokens: 5 },
    });
    expect(mcp.requests).toEqual([]);
    await (await openDialogue(testbed.user, { servers: [slug] })).turn({ text: TOMORROW });
    expect(requests[0].system).toContain("Cities are Korean.");
    expect(requests[0].body).toEqual(requests[1].body);
  });

  test("counts each way to go wrong, and keeps a model's failures apart", async () => {
    const { slug, tests, call } = await openServer();
    await tests.add(TOMORROW, { ...OUTLOOK, arguments: { city: "Busan", span: { days: [1] } } });
    const right = { city: "Busan", span: { days: [1], more: true }, extra: 1 };
    const replies = [
      { calls: [call("outlook", right)] },
      { calls: [call("now", right), call("outlook", right)] },
      { calls: [call("outlook", { ...right, span: { days: [1, 2] } })] },
      { calls: [call("outlook", { city: 7 })] },
      { calls: [call("now", right)] },
      { calls: [call("now", right)] },
      { calls: [call("umbrella")] },
      "Look outside.",
      { status: 401 },
      { text: "Let me th", finish: "length" },
    ];
    testbed.scriptModel(({ body }) => (body.model === "other" ? { status: 401 } : replies.shift()));
    const report = await tests.run({ repeats: 10, models: ["compatible:scripted", "compatible:other"] });

    expect(report).toMatchObject({ status: "done", score: { passed: 2, answered: 8 }, modelFailures: 12 });
    const [scripted, other] = report.cases[0].results;
    expect(scripted).toMatchObject({ rightTool: 4, validArguments: 3, expectedArguments: 2, failures: { count: 2 } });
    expect(Object.fromEntries(scripted.misses.map((miss) => [miss.kind, miss]))).toMatchObject({
      wrong_tool: { count: 2, chosen: { server: slug, tool: "now" } },
      unknown_tool: { count: 1, chosen: { tool: "umbrella" } },
      no_tool: { count: 1, chosen: null, detail: "Look outside." },
      invalid_arguments: { count: 1, arguments: '{"city":7}', detail: expect.stringContaining("city") },
      other_arguments: { count: 1, arguments: expect.stringContaining("[1,2]") },
    });
    expect(other).toMatchObject({ answered: 0, misses: [], failures: { count: 10, error: { code: "model_auth" } } });
    expect(report.confusions).toEqual([
      { meant: { server: slug, tool: "outlook" }, chosen: { server: slug, tool: "now" }, count: 2 },
    ]);
  });

  test("is compared with the last revision, however many runs came since", async () => {
    const { tests, revise } = await openServer();
    await tests.add(TOMORROW, OUTLOOK);
    await tests.add("Tell me a joke", { type: "none" });
    testbed.scriptModel(chooseByDescription);
    const scores = ({ cases }) => cases.map(({ results: [{ passed, before }] }) => [passed, before]);
    expect(scores(await tests.run({ repeats: 2 }))).toEqual([
      [0, null],
      [2, null],
    ]);

    await revise([NOW, CLEAR]);
    for (let count = 0; count < 21; count++)
      await testbed.user.post(`${tests.path}/runs/${(await tests.start({ repeats: 1 })).id}/stop`);
    await tests.add("Is there rain in Seoul?", { type: "none" });
    expect(scores(await tests.run({ repeats: 1 }))).toEqual([
      [1, { revision: 1, passed: 0, answered: 2 }],
      [1, { revision: 1, passed: 2, answered: 2 }],
      [0, null],
    ]);
    const kept = (await testbed.user.get(`${tests.path}/runs`)).body.items.map(({ number }) => number);
    expect(kept).toEqual([...Array.from({ length: 20 }, (_, n) => 23 - n), 1]);
  });

  test("with similar servers shows which tools are confused, on their approved revisions", async () => {
    const other = await signUp(testbed.product);
    const surf = cityTool("surf", "Gives the tide table with wave height.");
    const rival = await openServer({
      owner: other,
      tools: [surf],
      description: "Tide tables and waves for every harbour.",
      starters: ["When is the harbour ferry in Mokpo?"],
    });
    await publish(other, admin, rival.slug);
    await rival.revise([cityTool("unreviewed", "Gives the tide table.")]);
    const draft = await openServer({ owner: other, tools: [surf], description: "Tide tables." });

    const { slug, tests } = await openServer({
      tools: [cityTool("tide", "Gives the tide at a harbour.")],
      description: "Tide tables.",
    });
    await tests.add("Show the tide table in Busan", { type: "tool", tool: "tide" });
    await tests.add("Wave height in Busan", { type: "none" });
    const requests = testbed.scriptModel(chooseByDescription);
    const report = await tests.run({ similar: true, repeats: 1 });

    expect(report.similar).toContainEqual({ slug: rival.slug, name: "fixture", revision: 1 });
    expect(requests[0].tools.join()).not.toMatch(new RegExp(`unreviewed|${draft.slug}`));
    expect(report.score).toEqual({ passed: 1, answered: 2 });
    expect(report.confusions).toEqual(
      expect.arrayContaining([
        { meant: { server: slug, tool: "tide" }, chosen: { server: rival.slug, tool: "surf" }, count: 1 },
        { meant: { server: rival.slug, tool: null }, chosen: { server: slug, tool: "tide" }, count: 1 },
      ]),
    );
  });

  test("lets a model search when there are more tools than it takes, and says so", async () => {
    const many = Array.from({ length: 200 }, (_, n) => cityTool(`filler_${n}`, `Does chore number ${n}.`));
    const { tests, call } = await openServer({ tools: [...many, CLEAR] });
    await tests.add(TOMORROW, OUTLOOK);
    const search = { name: "madang__search_tools", arguments: { query: "rain tomorrow" } };
    const requests = testbed.scriptModel(({ results }) => ({
      calls: [results.length > 0 ? call("outlook", { city: "Busan" }) : search],
    }));
    expect(await tests.run({ repeats: 1 })).toMatchObject({
      score: { passed: 1, answered: 1 },
      notices: [{ model: "compatible:scripted", stage: "tool_search", message: expect.stringContaining("201 tools") }],
    });
    expect(requests[0].tools).toEqual([search.name]);

    testbed.scriptModel(() => ({ calls: [search] }));
    expect(await tests.run({ repeats: 1 })).toMatchObject({
      score: { passed: 0, answered: 1 },
      usage: { inputTokens: 40 },
    });
  });

  test("lets a model search when long descriptions do not fit its context, as a dialogue does", async () => {
    const tools = Array.from({ length: 80 }, (_, n) => cityTool(`tool_${n}`, "날씨를알려줍니다".repeat(150)));
    const { tests } = await openServer({ tools, starters: [TOMORROW] });
    const requests = testbed.scriptModel(() => "Maybe.");
    expect((await tests.run({ repeats: 1 })).notices).toMatchObject([{ stage: "tool_search" }]);
    expect(requests[0].tools).toEqual(["madang__search_tools"]);
  });

  test("names the tools that a model could not be sent", async () => {
    const { slug, tests } = await openServer({ starters: [TOMORROW] });
    testbed.scriptModel(({ tools }) =>
      tools.length > 0 ? { status: 400, message: "It does not support tools" } : "Maybe.",
    );
    const message = `Left out ${slug}/now, ${slug}/outlook. This model cannot call tools.`;
    expect((await tests.run()).notices).toMatchObject([
      { model: "compatible:scripted", stage: "tool_left_out", message },
    ]);
  });

  test.each([
    ["is deactivated", ({ id }) => admin.patch(`/users/${id}`, { active: false })],
    ["leaves the team", ({ id }, team) => admin.delete(`/teams/${team}/members/${id}`)],
  ])("stops after its present slice when its starter %s", async (_, seeOff) => {
    const owner = await signUp(testbed.product);
    const team = await addTeam(admin, { owners: [owner, testbed.user] });
    const { slug, tests } = await openServer({ owner, team, starters: ["One", "Two", "Three"] });
    testbed.scriptModel(async (_request, index) => {
      if (index === 0) await expectSuccess(seeOff(owner, team));
      return "No tool";
    });
    const { id } = await tests.start({ repeats: 10 });
    await expect
      .poll(() => toolTestsOf(testbed.user, slug).read(id), LONG_POLL)
      .toMatchObject({ status: "stopped", progress: { done: 24, total: 30 } });
  });

  test("runs four trials at a time, shows progress, blocks a second run, and can be stopped", async () => {
    const { tests } = await openServer({ starters: [TOMORROW] });
    const requests = testbed.scriptModel((request, index) =>
      index < 2 ? chooseByDescription(request, index) : forever,
    );
    const { id } = await tests.start({ repeats: 10 });
    await expect.poll(() => requests.length, LONG_POLL).toBe(6);
    expect(await tests.read(id)).toMatchObject({ status: "running", progress: { done: 2, total: 10 } });
    expect((await testbed.user.post(`${tests.path}/runs`, {})).body.error).toMatchObject({
      code: "conflict",
      details: { id },
    });

    const stopped = (await testbed.user.post(`${tests.path}/runs/${id}/stop`)).body;
    expect(stopped).toMatchObject({ status: "stopped", score: { passed: 2, answered: 2 }, modelFailures: 0 });
    await Promise.all(requests.slice(2).map(({ aborted }) => aborted));
    expect(requests).toHaveLength(6);

    testbed.scriptModel(chooseByDescription);
    expect((await tests.run()).progress).toEqual({ done: 3, total: 3 });
    expect(await tests.read(id)).toEqual(stopped);
  });
});

describe("access", () => {
  test("is the owner's, and a reviewer reads the latest report while a review is pending", async () => {
    const { slug, path, tests, revise } = await openServer({ description: "Weather for Korean cities." });
    const saved = await tests.add(TOMORROW, OUTLOOK);
    testbed.scriptModel(chooseByDescription);
    const { id } = await tests.run({ repeats: 1 });
    const latest = (caller) => caller.get(`${tests.path}/report`);
    expect((await latest(admin)).status).toBe(404);

    const review = await expectSuccess(testbed.user.post(`${path}/review`));
    await revise([NOW, CLEAR]);
    await tests.run({ repeats: 1 });
    expect((await latest(testbed.user)).body.report).toMatchObject({ server: slug, revision: 2 });
    expect((await latest(admin)).body.report).toMatchObject({ id, revision: 1 });
    const other = await signUp(testbed.product);
    expect([(await latest(other)).status, (await latest(anonymousCaller(testbed.product))).status]).toEqual([404, 401]);

    for (const caller of [admin, other]) {
      const answers = await Promise.all([
        caller.get(`${tests.path}/cases`),
        caller.post(`${tests.path}/cases`, saved),
        caller.put(`${tests.path}/cases/${saved.id}`, saved),
        caller.delete(`${tests.path}/cases/${saved.id}`),
        caller.get(`${tests.path}/runs`),
        caller.post(`${tests.path}/runs`, {}),
        caller.get(`${tests.path}/runs/${id}`),
        caller.post(`${tests.path}/runs/${id}/stop`),
      ]);
      expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([404]));
    }
    const theirs = await openServer({ owner: other });
    expect((await other.delete(`${theirs.tests.path}/cases/${saved.id}`)).status).toBe(404);
    expect((await other.get(`${theirs.tests.path}/runs/${id}`)).status).toBe(404);

    await expectSuccess(admin.post(`/reviews/${review.id}/decision`, { decision: "approve" }));
    expect([(await latest(admin)).status, (await latest(other)).status]).toEqual([404, 404]);
  });

  test.each(["server", "account"])("cases are exported, and deleting the %s stops its run", async (what) => {
    const owner = await signUp(testbed.product);
    const { slug, path, tests } = await openServer({ owner });
    await tests.add(TOMORROW, OUTLOOK);
    expect((await owner.get("/me/export")).body.testCases).toEqual([
      { server: slug, prompt: TOMORROW, expected: OUTLOOK },
    ]);
    const requests = testbed.scriptModel(() => forever);
    await tests.start({ repeats: 1 });
    await expect.poll(() => requests.length, LONG_POLL).toBe(1);

    await expectSuccess(owner.delete(what === "server" ? path : "/me"));
    await requests[0].aborted;
    const slugReuser = await openServer({ slug });
    expect([await slugReuser.tests.cases(), (await testbed.user.get(`${tests.path}/runs`)).body.items]).toEqual([
      [],
      [],
    ]);
  });
});

describe("madang test", () => {
  let env: EnvVars;
  beforeAll(async () => {
    env = { MADANG_URL: testbed.product.url, MADANG_TOKEN: (await withToken(testbed.user)).token };
  });
  async function command(...args) {
    const started = startCli(["test", ...args], { env });
    return { code: await started.exited, log: started.log(), stdout: started.stdout() };
  }

  test("runs the cases of a file in place of the saved ones, and saves none", async () => {
    const { slug, tests } = await openServer({ starters: ["Any rain in Jeju?"] });
    const folder = tempFolder();
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, "cases.yaml");
    function run(text: string) {
      writeFileSync(file, text);
      return command(slug, "--cases", file, "--repeats", "1");
    }
    const expecting = (tool) => `- prompt: ${TOMORROW}\n  expected:\n    type: tool\n    tool: ${tool}\n`;
    testbed.scriptModel(chooseByDescription);
    const exported = (await testbed.user.get(`${tests.path}/export`)).body;
    expect(await run(exported + expecting("now"))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("2 of 2"),
    });
    expect(await run(expecting("outlook"))).toMatchObject({ code: 1, stdout: expect.stringContaining("0 of 1") });
    expect(await run(expecting("gone"))).toMatchObject({ code: 2, log: expect.stringContaining("cases.yaml, line 4") });
    expect(await tests.cases()).toHaveLength(1);
  });

  test("fails with the reason, and passes after --refresh finds the fix", async () => {
    const { slug, mcp, tests } = await openServer();
    await tests.add(TOMORROW, OUTLOOK);
    testbed.scriptModel(chooseByDescription);
    expect(await command(slug)).toMatchObject({ code: 1, stdout: expect.stringContaining(`3× chose ${slug}/now`) });
    mcp.options.tools = [NOW, CLEAR];
    const { code, stdout } = await command(slug, "--refresh", "--json", "--repeats", "2");
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { revision: 2, score: { passed: 2, answered: 2 } }]);
  });

  test("takes a threshold, and has no verdict without answers", async () => {
    const { slug } = await openServer({ starters: [TOMORROW] });
    testbed.scriptModel((request, index) => (index % 2 ? "No." : chooseByDescription(request, index)));
    expect((await command(slug, "--repeats", "2", "--threshold", "0.5")).code).toBe(0);
    expect(await command(slug, "--threshold", "80")).toMatchObject({ code: 2, log: expect.stringContaining("0 to 1") });
    testbed.scriptModel(() => ({ status: 401 }));
    expect(await command(slug)).toMatchObject({ code: 2, log: expect.stringContaining("no verdict") });
  });

  test("says that the offline stand-in is no language model", async () => {
    const { slug } = await openServer({ starters: [TOMORROW] });
    expect((await command(slug, "--model", "offline", "--repeats", "1")).stdout).toContain("not a language model");
  });

  test("stops the run when it is cancelled", async () => {
    const { slug, tests } = await openServer({ starters: [TOMORROW] });
    testbed.scriptModel(() => forever);
    const started = startCli(["test", slug], { env });
    await started.waitFor(/3 trials/);
    expect(await started.stop()).toBe(2);
    expect((await testbed.user.get(`${tests.path}/report`)).body.report.status).toBe("stopped");
  });
});

describe("across restarts", () => {
  test("a run goes on after SIGKILL, and repeats only the trials that were under way", async () => {
    const { tests } = await openServer({
      starters: ["Busan", "Seoul", "Jeju", "Ulsan"].map((city) => `Any rain in ${city}?`),
    });
    const before = testbed.scriptModel((request, index) => (index < 5 ? chooseByDescription(request, index) : forever));
    const { id } = await tests.start({ repeats: 10 });
    await expect.poll(() => before.length, LONG_POLL).toBe(9);
    await testbed.product.kill();

    const after = testbed.scriptModel(chooseByDescription);
    await testbed.product.restart();
    // Nobody looks at the run until it has asked for all that was left.
    await expect.poll(() => after.length, LONG_POLL).toBe(35);
    const report = await tests.waitForEnd(id);
    expect(report).toMatchObject({ status: "done", progress: { done: 40 }, score: { passed: 40, answered: 40 } });
    expect([after.length, report.cases.map(({ results }) => results[0].answered)]).toEqual([35, [10, 10, 10, 10]]);
  });

  test("a run counts against the quota, and ends when that is spent", async () => {
    await testbed.product.restart({ RATE_LIMITS: "on", USER_DAILY_TOKENS: "10000" });
    const owner = await signUp(testbed.product);
    const { tests, call } = await openServer({ owner, starters: [TOMORROW] });
    const usage = { inputTokens: 2500, outputTokens: 0 };
    const requests = testbed.scriptModel(() => ({ calls: [call("now", { city: "Busan" })], usage }));
    const report = await tests.run({ repeats: 10 });
    expect(report).toMatchObject({ status: "failed", error: { code: "quota_exceeded" }, modelFailures: 0 });
    expect(report.score).toEqual({ passed: requests.length, answered: requests.length });
    await expect.poll(async () => (await owner.get("/usage")).body.today.used).toBe(2500 * requests.length);
  });
});
