// Each test sends seeded JSON round one path, and compares text: a parsed number would hide what is looked for.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { button, callCard, sendMessage, visit } from "../browser/visit.ts";
import { FORM, resultFor, SCHEMA } from "../fixtures/digits-server.js";
import { rpcResult } from "../fixtures/mcp-raw.ts";
import { describeInBrowser, launchBrowser, openPage } from "../support/browser.ts";
import { signUp, withToken } from "../support/caller.ts";
import { ROOT, startCli } from "../support/command.ts";
import { parseExactly, sampleJson } from "../support/digits.ts";
import { expectSuccess, startMcpServerForTest } from "../support/market.ts";
import { scratchFolder } from "../support/scratch.ts";
import { addServer, callThenReport, useTestbed } from "../support/testbed.ts";
import { toolTestsOf } from "../support/tool-tests.ts";
import { openDialogue, partsOf } from "../support/turns.ts";

const testbed = useTestbed();
const json = JSON.stringify;
const raw = JSON.rawJSON;
const inString = (value) => json(json(value)).slice(1, -1);

/** The options of a fixture that answers as the digits server does. `received` gets each tool call's params. */
function digitsServer(kind = "modern", answer = resultFor) {
  const received = [];
  async function intercept({ rpc }, request) {
    if (!rpc?.method?.startsWith("tools/")) return undefined;
    const message = parseExactly(await request.text());
    if (message.method === "tools/call") received.push(message.params);
    return rpcResult(message.id, answer(message));
  }
  return { kind, intercept, received };
}

async function textOf(path, body?, { accept = "application/json", user = testbed.user } = {}) {
  const init = { method: body ? "POST" : "GET", headers: { accept }, body: json(body) };
  const response = await user.fetch(path.startsWith("/api/") ? path : `/api/v1${path}`, init);
  const text = await response.text();
  expect(response.status, text.slice(0, 500)).toBeLessThan(300);
  return text;
}
const exactly = async (...request) => parseExactly(await textOf(...request));

function expectMirrored({ isError, content, structuredContent }, sent) {
  expect(isError, json(content)).toBe(false);
  expect(json([structuredContent, content[0]._meta.sent])).toBe(json([sent, sent]));
}

async function callByHand(server, sent, tool = "mirror") {
  const { path } = await openDialogue(testbed.user);
  const { records } = await exactly(`${path}/turns`, { call: { server, tool, arguments: sent } });
  return partsOf(records, "tool_result")[0];
}

async function cliEnv() {
  return { MADANG_URL: testbed.product.url, MADANG_TOKEN: (await withToken(testbed.user)).token };
}

describe("a dialogue", () => {
  test.each(["modern", "raw"])(
    "keeps a call by hand to a %s server in events, records, traces and exports",
    async (kind) => {
      const { server, dialogue } = await testbed.openDialogueWithServer(digitsServer(kind));
      const sent = sampleJson(kind.length);
      const turn = { id: "first", call: { server: server.slug, tool: "mirror", arguments: sent } };
      const expectEvents = (stream) => {
        const events = [...stream.matchAll(/^data: (.*)$/gm)].map(([, data]) => parseExactly(data));
        expect(json(events.find(({ type }) => type === "tool_call").arguments)).toBe(json(sent));
        expectMirrored(
          events.find(({ type }) => type === "tool_result"),
          sent,
        );
      };
      expectEvents(await textOf(`${dialogue.path}/turns`, turn, { accept: "text/event-stream" }));
      expect(json(server.options.received[0].arguments)).toBe(json(sent));
      const [{ request, response }] = (await dialogue.trace()).filter(({ label }) => label === "tools/call");
      for (const { body } of [request, response]) expect(body).toContain(json(sent));

      // The title is set as the records reach D1, from where they are then read.
      await expect.poll(async () => (await testbed.user.get(dialogue.path)).body.title).not.toBeNull();
      expectMirrored(partsOf((await exactly(`${dialogue.path}/records`)).items, "tool_result")[0], sent);
      expect(await textOf(`${dialogue.path}/export`)).toContain(`"arguments":${json(sent)}`);
      expect(await textOf(`${dialogue.path}/export?format=markdown`)).toContain(json(sent, null, 2));
      expect(await textOf("/me/export")).toContain(`"structuredContent":${json(sent)}`);

      const retried = await exactly(`${dialogue.path}/turns`, { id: "again", replaces: "first" });
      expectMirrored(partsOf(retried.records, "tool_result")[0], sent);
      await dialogue.turn({ call: { server: server.slug, tool: "mirror" } });
      expectEvents(await textOf(`${dialogue.path}/turns`, { ...turn, id: "again" }, { accept: "text/event-stream" }));
    },
  );

  test("keeps a result that is too large for its record, and one that is masked and repaired", async () => {
    const key = "12345678901234567890123456";
    const answer = (message) => resultFor(parseExactly(json(message).replace('"KEY"', key).replace("HALF", "\\ud83d")));
    const server = await addServer(testbed.user, { ...digitsServer("raw", answer), key: { "x-key": key } });
    const large = { ...sampleJson(7), padding: "x".repeat(200_000) };
    expectMirrored(await exactly((await callByHand(server.slug, large)).url), large);
    const sent = sampleJson(8);
    const result = await callByHand(server.slug, { ...sent, key: "KEY", half: "HALF" });
    expectMirrored(result, { ...sent, key: "[masked]", half: "\ufffd" });
  });

  test("keeps a model's call, an edited approval and a form's answer, while their turns pause over a restart", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer(digitsServer());
    const [asked, edited, ofForm] = [sampleJson(10), sampleJson(11), sampleJson(12)];
    const calls = [server.toolCall("store", asked), server.toolCall("store", asked), server.toolCall("ask", ofForm)];
    const requests = testbed.scriptModel(callThenReport(...calls));
    const paused = await exactly(`${dialogue.path}/turns`, { text: "Go" });
    const [first, second, form] = paused.last.requests;
    expect(json(form.schema)).toBe(json(FORM));
    await textOf(`${dialogue.path}/answers`, { requestId: second.id, action: "accept", arguments: edited });

    await testbed.product.restart();
    expect(await textOf(`${dialogue.path}/turns`)).toContain(json(FORM));
    await textOf(`${dialogue.path}/answers`, { requestId: first.id, action: "accept" });
    const tooLarge = await dialogue.answer({ requestId: form.id, action: "accept", content: { id: raw("1e19") } });
    expect(tooLarge.error.message).toContain("at most 9223372036854775807");
    const content = { id: raw("9223372036854775807") };
    const { records } = await exactly(`${dialogue.path}/answers`, { requestId: form.id, action: "accept", content });

    const results = partsOf(records, "tool_result");
    const answered = { input: ofForm, answer: { ...content, price: raw("1.10") } };
    for (const [at, sent] of [edited, asked, answered].entries()) expectMirrored(results[at], sent);
    expect(json(results[0].editedArguments)).toBe(json(edited));
    for (const sent of [asked, edited, answered]) expect(requests.at(-1).bodyText).toContain(inString(sent));
  });

  test("keeps the form, the request id and the progress of a 2025 server that holds its call open", async () => {
    const reply = Promise.withResolvers();
    const asking = { id: raw("9007199254740993"), method: "elicitation/create", params: { requestedSchema: FORM } };
    const listing = digitsServer("raw");
    async function intercept(received, request) {
      const { rpc } = received;
      if (rpc?.result) reply.resolve(parseExactly(await request.text()));
      if (rpc?.result) return new Response(null, { status: 202 });
      if (rpc?.method !== "tools/call") return listing.intercept(received, request);
      const id = raw(`${rpc.id}.0`);
      const frame = (message) => new TextEncoder().encode(`data: ${json({ jsonrpc: "2.0", ...message })}\n\n`);
      async function* frames() {
        const params = { progressToken: id, progress: raw("1.0"), total: raw("2.0") };
        yield frame({ method: "notifications/progress", params });
        yield frame(asking);
        yield frame({ id, result: { content: [], structuredContent: await reply.promise } });
      }
      return new Response(ReadableStream.from(frames()), { headers: { "content-type": "text/event-stream" } });
    }
    const { server, dialogue } = await testbed.openDialogueWithServer({ kind: "raw", intercept });
    const events = await (await dialogue.streamTurn({ call: { server: server.slug, tool: "ask" } })).all();
    expect(events).toContainEqual(expect.objectContaining({ progress: 1, total: 2 }));
    const content = { price: raw("0.1234567890123456789") };
    const answer = { requestId: events.at(-1).requests[0].id, action: "accept", content };
    const [{ structuredContent }] = partsOf((await exactly(`${dialogue.path}/answers`, answer)).records, "tool_result");
    expect(json([structuredContent.id, structuredContent.result.content])).toBe(
      '[9007199254740993,{"id":9007199254740995,"price":0.1234567890123456789}]',
    );
  });

  test("repeats 42.0 in its header, and never a rounded integer", async () => {
    const server = await addServer(testbed.user, digitsServer());
    for (const shard of ["42.0", "9007199254740993"]) {
      expectMirrored(await callByHand(server.slug, { shard: raw(shard) }), { shard: raw(shard) });
    }
    expect(server.requests.map(({ headers }) => headers["mcp-param-shard"])).toEqual(["42", undefined]);
  });

  test("checks a result's raw numbers against its outputSchema as numbers", async () => {
    const outputSchema = { type: "object", properties: { id: { type: "integer" }, price: { type: "number" } } };
    const answer = (message) =>
      message.method === "tools/list" ? { tools: [{ name: "mirror", outputSchema }] } : resultFor(message);
    const { slug } = await addServer(testbed.user, digitsServer("raw", answer));
    const warningFor = async (id) => (await callByHand(slug, { id: raw(id), price: raw("1.10") })).warning;
    expect([await warningFor("1.0"), await warningFor("1e400")]).toEqual([undefined, undefined]);
    expect(await warningFor("9007199254740993.5")).toContain("structuredContent.id is number, not integer");
  });

  test("takes no number for an object", async () => {
    const { path } = await openDialogue(testbed.user);
    for (const body of [
      raw("1.0"),
      { call: raw("1.0") },
      { call: { server: "s", tool: "t", arguments: raw("1.0") } },
    ]) {
      const { status, body: answer } = await testbed.user.post(`${path}/turns`, body);
      expect([status, answer.error.details]).toMatchObject([400, [{ reason: "wrong_type" }]]);
    }
  });
});

test("a schema keeps its digits in a listing and in madang check", async () => {
  const server = await addServer(testbed.user, digitsServer());
  const listing = await exactly(`/servers/${server.slug}`);
  expect(json(listing.tools[0].inputSchema)).toBe(json(SCHEMA));
  expect(listing.findings.filter(({ severity }) => severity === "error")).toEqual([]);
  const check = startCli(["check", server.url, "--json"], { env: await cliEnv() });
  expect(await check.exited).toBe(0);
  expect(json(parseExactly(check.stdout()).tools[0].inputSchema)).toBe(json(SCHEMA));
});

test("a tool test keeps its expected arguments, and compares them by their exact value", async () => {
  const server = await addServer(testbed.user, digitsServer());
  const tests = toolTestsOf(testbed.user, server.slug);
  const sent = sampleJson(20, 20);
  const cases = { same: sent, respelled: { price: 2 }, other: { id: 9007199254740992 } };
  for (const [prompt, expected] of Object.entries(cases)) {
    await tests.add(prompt, { type: "tool", tool: "mirror", arguments: expected });
  }
  expect(await textOf(`${tests.path}/cases`)).toContain(json(sent));
  testbed.scriptModel(() => ({ calls: [server.toolCall("mirror", { ...sent, price: raw("2.0") })] }));
  const report = await tests.run({ repeats: raw("1.0") });
  expect(report.cases.map(({ results }) => results[0].passed)).toEqual([1, 1, 0]);
  expect(report.cases[2].results[0].misses[0].arguments).toContain('"id":9007199254740993');

  const command = startCli(["test", server.slug, "--repeats", "1"], { env: await cliEnv() });
  await command.exited;
  expect(command.stdout()).toContain(`mirror {"id":9007199254740993,"odd":${json(sent.odd)}`);
});

describe("the gateway", () => {
  async function connect(version) {
    const user = await signUp(testbed.product);
    const server = await addServer(user, digitsServer());
    await expectSuccess(user.put(`/toolbox/${server.slug}`, {}));
    const { token } = await withToken(user);
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": version,
      "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } },
    };
    return async (method, { name: tool, ...rest } = {}) => {
      const name = tool && `${server.slug}__${tool}`;
      const params = { name, ...rest, ...(version === "2026-07-28" && { _meta }) };
      const response = await fetch(`${testbed.product.url}/mcp`, {
        method: "POST",
        headers: {
          ...{ authorization: `Bearer ${token}`, "content-type": "application/json", "mcp-protocol-version": version },
          ...{ accept: "application/json, text/event-stream", "mcp-method": method, ...(name && { "mcp-name": name }) },
        },
        body: json({ jsonrpc: "2.0", id: raw("1.0"), method, params }),
      });
      const { result, error } = parseExactly(/\{.*\}/.exec(await response.text())[0]);
      expect(error).toBeUndefined();
      return result;
    };
  }

  test.each([
    ["2025-11-25", '{"result":9007199254740993}'],
    ["2026-07-28", "9007199254740993"],
  ])("keeps schemas, arguments and results for a client of %s", async (version, bare) => {
    const send = await connect(version);
    expect(json((await send("tools/list")).tools[0].inputSchema)).toBe(json(SCHEMA));
    const sent = sampleJson(30);
    expectMirrored(await send("tools/call", { name: "mirror", arguments: sent }), sent);
    const { content, structuredContent } = await send("tools/call", { name: "bare", arguments: sent });
    expect([content, json(structuredContent)]).toEqual([[{ type: "text", text: "9007199254740993" }], bare]);
  });

  test("keeps a form and its answer", async () => {
    const send = await connect("2026-07-28");
    const call = { name: "ask", arguments: sampleJson(31) };
    const { inputRequests, requestState } = await send("tools/call", call);
    expect(json(inputRequests.form.params.requestedSchema)).toBe(json(FORM));
    const content = { id: raw("9007199254740993") };
    const inputResponses = { form: { action: "accept", content } };
    const answer = { ...content, price: raw("1.10") };
    expectMirrored(await send("tools/call", { ...call, requestState, inputResponses }), {
      input: call.arguments,
      answer,
    });
  });
});

test("madang link keeps the digits of a stdio server, of an HTTP server and of its config file", async () => {
  const http = await startMcpServerForTest(digitsServer());
  const stdio = { command: process.execPath, args: [join(ROOT, "test/fixtures/digits-server.js")] };
  const file = join(scratchFolder(), "mcp.json");
  const headers = { "x-team": raw("9007199254740993") };
  writeFileSync(file, json({ mcpServers: { piped: stdio, posted: { url: http.url, headers } } }));
  const link = startCli(["link", "--config", file], { env: await cliEnv() });
  onTestFinished(link.stop);
  const slugs = () => [...link.log().matchAll(/Linked with .*\/servers\/(\S+)\n/g)].map(([, slug]) => slug);
  await expect.poll(slugs).toHaveLength(2);
  for (const [at, slug] of slugs().entries()) {
    expect(await textOf(`/servers/${slug}`)).toContain(json(SCHEMA));
    expectMirrored(await callByHand(slug, sampleJson(40 + at)), sampleJson(40 + at));
  }
  expect(http.requests.at(-1).headers["x-team"]).toBe("9007199254740993");
});

describeInBrowser("the screen", () => {
  async function openBrowser() {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    return browser;
  }

  test("keeps the digits of a form, of JSON, of a model's call and of results", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer(digitsServer());
    const { received } = server.options;
    const page = await visit(await openBrowser(), testbed.user, `/servers/${server.slug}`);
    const id = page.getByRole("spinbutton", { name: /^id / });
    expect(await id.inputValue()).toBe("9007199254740995");

    // A refreshed schema replaces the cached one, whose number was raw too.
    const { intercept } = server.options;
    const changed = (message) => parseExactly(json(resultFor(message)).replaceAll("740995", "740997"));
    server.options.intercept = digitsServer("modern", changed).intercept;
    await button(page, "Refresh").click();
    await expect.poll(() => id.inputValue()).toBe("9007199254740997");
    server.options.intercept = intercept;

    await id.fill("9007199254740993.5");
    expect(await id.evaluate((input) => input.validationMessage)).toBe("Enter a whole number.");
    await id.fill("9223372036854775807");
    await page.getByRole("combobox", { name: /^row / }).selectOption("9007199254740993");
    await button(page, "Run").click();
    await expect
      .poll(() => json(received[0]?.arguments))
      .toBe('{"id":9223372036854775807,"price":1.10,"row":9007199254740993}');
    await callCard(page, "mirror").getByText("Structured content").click();
    await expect
      .poll(() => callCard(page, "mirror").locator("pre").allInnerTexts())
      .toContain(json(received[0].arguments, null, 2));

    const typed = sampleJson(50, 20);
    await button(page, "JSON").click();
    await page.getByLabel("Arguments as JSON").fill(json(typed));
    await button(page, "Run").click();
    await expect.poll(() => json(received[1]?.arguments)).toBe(json(typed));

    const asked = { ...sampleJson(51, 5), price: raw("1e400") };
    testbed.scriptModel(callThenReport(server.toolCall("store", asked)));
    await page.goto(`/chat/${dialogue.id}`);
    await sendMessage(page, "Store it");
    await expect.poll(() => callCard(page, "store").locator("pre").allInnerTexts()).toContain(json(asked, null, 2));
    await page.reload();
    await button(page, "Edit arguments").click();
    await id.fill("9007199254740999");
    await button(page, /^Allow/).click();
    await expect.poll(() => json(received[2]?.arguments)).toBe(json({ ...asked, id: raw("9007199254740999") }));
  });

  test("works in a browser without JSON.rawJSON, and refuses there a number that it would round", async () => {
    const server = await addServer(testbed.user, digitsServer());
    const page = await openPage(await openBrowser(), testbed.user);
    await page.addInitScript(() => {
      const { parse } = JSON;
      JSON.parse = (text, reviver) => parse(text, reviver && ((key, value) => reviver(key, value)));
      for (const name of ["rawJSON", "isRawJSON"]) delete JSON[name];
    });
    await page.goto(`/servers/${server.slug}`);
    const id = page.getByRole("spinbutton", { name: /^id / });
    await id.fill("9007199254740993");
    expect(await id.evaluate((input) => input.validationMessage)).toContain("would round");
    await id.fill("7.0");
    await button(page, "Run").click();
    await expect.poll(() => json(server.options.received[0]?.arguments)).toBe('{"id":7,"price":1.1}');
    await callCard(page, "mirror").getByText("Done.").waitFor();
  });
});
