import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startMcpServer } from "../fixtures/mcp-server.ts";
import { startModel } from "../fixtures/model.ts";
import { signUp, withToken } from "../support/caller.ts";
import { type Command, ROOT, startCli } from "../support/command.ts";
import { startProduct } from "../support/product.ts";
import { scratchFolder } from "../support/scratch.ts";
import { openDialogue, partsOf, storedText } from "../support/turns.ts";

const CALCULATOR = [process.execPath, join(ROOT, "test/fixtures/stdio-calculator.js")];
const EVERYTHING = [process.execPath, join(ROOT, "node_modules/.bin/mcp-server-everything"), "stdio"];
const LINKED = /Linked with .*\/servers\/(\S+)\n/;

// The user's message is the JSON of the tool call that the model is to make.
const model = await startModel(({ text, results, body }) => {
  if (body.max_tokens) return "A sampled answer";
  return results.length > 0 ? `It is ${results[0]}` : { calls: [JSON.parse(text)] };
});
// Local servers are forbidden, as in a deployment, so Madang can reach this machine only through a link.
const product = await startProduct({
  MODELS: "compatible:scripted,offline",
  COMPATIBLE_BASE_URL: model.url,
  ALLOW_LOCAL_SERVERS: "false",
});
const [owner, other] = await Promise.all([signUp(product).then(withToken), signUp(product).then(withToken)]);
afterAll(() => Promise.all([product.stop(), model.close()]));

function run(args, user = owner, options = {}) {
  return startCli(["link", ...args], {
    ...options,
    env: { MADANG_URL: product.url, MADANG_TOKEN: user.token, ...options.env },
  });
}

async function link(args, user = owner) {
  const command = run(args, user);
  onTestFinished(command.stop);
  return { command, slug: (await command.waitFor(LINKED))[1] };
}

const resultText = ({ records }) => partsOf(records, "tool_result")[0].content[0].text;

async function call(server, tool, args = {}, user = owner) {
  return resultText(await (await openDialogue(user)).turn({ call: { server, tool, arguments: args } }));
}

async function chat(name, args) {
  const { records } = await (await openDialogue(owner)).turn({ text: JSON.stringify({ name, arguments: args }) });
  return storedText(records);
}

/** Starts a call that never ends, and returns its dialogue's path once the server has reported progress. */
async function hang(server) {
  const dialogue = await openDialogue(owner);
  const events = await dialogue.streamTurn({ call: { server, tool: "hang" } });
  expect((await events.until((event) => "progress" in event)).at(-1).type).toBe("progress");
  return dialogue.path;
}

async function answerForm(server, tool, content) {
  const dialogue = await openDialogue(owner);
  const { last } = await dialogue.turn({ call: { server, tool } });
  return resultText(await dialogue.answer({ requestId: last.requests[0].id, action: "accept", content }));
}

const isOnline = async (slug) => (await owner.get(`/servers/${slug}`)).body.health.online;

function isRunning(pid) {
  try {
    // An orphan stays a zombie where nothing reaps it, as in many containers.
    return !execFileSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}

describe("a stdio server", () => {
  const slug = "plain-calculator";
  let command: Command;
  beforeAll(async () => {
    command = run(["--", ...CALCULATOR]);
    await command.waitFor(LINKED);
  });
  afterAll(() => command.stop());

  test("answers in chat as its owner's private draft", async () => {
    expect((await owner.get(`/servers/${slug}`)).body).toMatchObject({ name: "Plain Calculator", status: "draft" });
    expect(await chat(`${slug}__multiply`, { a: 128, b: 7 })).toBe("It is 896");
  });

  test("answers at the gateway", async () => {
    const client = new Client({ name: "editor", version: "1" });
    const requestInit = { headers: { authorization: `Bearer ${owner.token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", product.url), { requestInit }));
    onTestFinished(() => client.close());
    const { content } = await client.callTool({ name: `${slug}__multiply`, arguments: { a: 3, b: 4 } });
    expect(content).toEqual([{ type: "text", text: "12" }]);
  });

  test("has its stderr shown, and its stray stdout pointed out", () => {
    expect(command.log()).toContain("Listening on stdin");
    expect(command.log()).toMatch(/not JSON-RPC.*Calculator starting up/);
  });

  test("does not get the API token", async () => {
    expect(await call(slug, "variable", { name: "MADANG_TOKEN" })).toBe("undefined");
  });

  test("serves two dialogues at once without mixing their answers", async () => {
    expect(await Promise.all(["one", "two"].map((name) => call(slug, "meet", { name })))).toEqual(["one", "two"]);
  });

  test("sends a result of many frames intact", async () => {
    expect(await call(slug, "repeat", { text: "마당😀", times: 15_000 })).toBe("마당😀".repeat(15_000));
  });

  test("is held to the limit on a result, and goes on", async () => {
    expect(await call(slug, "repeat", { text: "x", times: 9_000_000 })).toMatch(/limit|too large/);
    expect(await call(slug, "multiply", { a: 2, b: 3 })).toBe("6");
  });

  test("reports progress, and has its call cancelled by a stop", async () => {
    const cancelled = command.waitFor(/A call was cancelled/, command.log().length);
    expect((await owner.post(`${await hang(slug)}/stop`)).status).toBeLessThan(300);
    await cancelled;
  });

  test("can ask the user", async () => {
    expect(await answerForm(slug, "ask", { colour: "teal" })).toBe("teal");
  });

  test("is listed again when its tools change", async () => {
    await call(slug, "learn");
    await expect.poll(async () => (await owner.get(`/servers/${slug}`)).body.tools.at(-1).name).toBe("negate");
  });

  test("can be edited but not published", async () => {
    const { url } = (await owner.get(`/servers/${slug}`)).body;
    expect((await owner.patch(`/servers/${slug}`, { url, description: "Mine" })).body).toMatchObject({
      url,
      description: "Mine",
    });
    const { status, body } = await owner.post(`/servers/${slug}/review`);
    expect([status, body.error.message]).toEqual([409, expect.stringContaining("cannot be published")]);
  });

  test("is out of another user's reach, even by its URL or its name", async () => {
    const { url } = (await owner.get(`/servers/${slug}`)).body;
    expect((await other.get(`/servers/${slug}`)).status).toBe(404);
    expect((await other.put(`/links/${slug}`)).body.error.code).toBe("unreachable");
    const theirs = await link(["--", ...CALCULATOR], other);
    for (const typed of [url, ` ${url.replace("link", "LINK")}`]) {
      expect((await other.post("/inspections", { url: typed })).body.problem.code).toBe("invalid_url");
      expect((await other.post("/servers", { url: typed })).body.error.code).toBe("invalid_url");
      expect((await other.patch(`/servers/${theirs.slug}`, { url: typed })).body.error.code).toBe("invalid_url");
    }
    expect(await call(slug, "multiply", { a: 2, b: 2 })).toBe("4");
  });

  test("is linked again after Madang has crashed", async () => {
    const relinked = command.waitFor(LINKED, command.log().length);
    await product.kill();
    await product.restart();
    expect((await relinked)[1]).toBe(slug);
    expect(await call(slug, "multiply", { a: 6, b: 7 })).toBe("42");
  });

  test("ends with the command, its own children too, and shows as offline", async () => {
    const pid = await call(slug, "fork");
    expect(isRunning(pid)).toBe(true);
    expect(await command.stop()).toBe(0);
    await expect.poll(() => isRunning(pid)).toBe(false);
    await expect.poll(() => isOnline(slug)).toBe(false);
    expect(await call(slug, "multiply", { a: 1, b: 1 })).toContain("madang link");
  });
});

test("the reference server answers in chat over stdio, and can sample, log and run a task", async () => {
  const { slug } = await link(["--name", "everything", "--", ...EVERYTHING]);
  expect(await chat(`${slug}__echo`, { message: "안녕" })).toBe("It is Echo: 안녕");

  async function accept(tool, args, content?) {
    const dialogue = await openDialogue(owner);
    const { last } = await dialogue.turn({ call: { server: slug, tool, arguments: args } });
    return resultText(await dialogue.answer({ requestId: last.requests[0].id, action: "accept", content }));
  }
  expect(await accept("trigger-sampling-request", { prompt: "Rain" })).toContain("A sampled answer");
  expect(await call(slug, "get-roots-list")).toContain("no roots");
  const logged = await (await openDialogue(owner)).turn({ call: { server: slug, tool: "toggle-simulated-logging" } });
  expect(partsOf(logged.records, "tool_result")[0].logs[0].message).toMatch(/level.message/);
  const research = { topic: "python", ambiguous: true };
  expect(await accept("simulate-research-query", research, { interpretation: "snake" })).toContain("python (snake)");

  const { body } = await owner.post(`/toolbox/${slug}/completions`, {
    ref: { type: "ref/prompt", name: "completable-prompt" },
    argument: { name: "name", value: "" },
    context: { arguments: { department: "Sales" } },
  });
  expect(body.values).toEqual(["David", "Eve", "Frank"]);
  const { records } = await (await openDialogue(owner, { model: "offline" })).turn({
    prompt: { server: slug, name: "args-prompt", arguments: { city: "서울" } },
    attachments: [{ server: slug, uri: "demo://resource/dynamic/blob/7" }],
  });
  const [prompt, attachment] = records[0].content;
  expect(prompt.messages[0].content.text).toBe("What's weather in 서울?");
  expect(await (await owner.fetch(attachment.text.url)).text()).toContain("Resource 7");
});

test("a stdio server that refuses the handshake is spoken to without one", async () => {
  const { slug } = await link([
    "--name",
    "stateless",
    "--",
    process.execPath,
    join(ROOT, "test/fixtures/stdio-stateless.js"),
  ]);
  expect((await owner.get(`/servers/${slug}`)).body.protocolVersion).toBe("2026-07-28");
  expect(await call(slug, "greet")).toBe("Hello");
});

test.each(["modern", "session", "sse"])("a %s HTTP server is reached with the command's own headers", async (kind) => {
  const server = await startMcpServer({ kind, key: { "x-key": "local secret" } });
  onTestFinished(server.close);
  const cwd = scratchFolder();
  const entry = { type: kind === "sse" ? "sse" : "http", url: server.url, headers: { "X-Key": "$" + "{KEY}" } };
  writeFileSync(join(cwd, ".mcp.json"), JSON.stringify({ mcpServers: { [kind]: entry } }));
  const command = run(["--config", ".mcp.json"], owner, { cwd, env: { KEY: "local secret" } });
  onTestFinished(command.stop);
  const [, slug] = await command.waitFor(LINKED);

  expect(await call(slug, "add", { a: 1, b: 2 })).toBe("3");
  expect(await answerForm(slug, "ask_name", { name: "Kim", greeting: "Hi" })).toBe("Hi, Kim.");
});

test("a stop reaches an HTTP server as the end of its request", async () => {
  const signals = [];
  const server = await startMcpServer({
    intercept: ({ rpc }, { signal }) => void (rpc?.method === "tools/call" && signals.push(signal)),
  });
  onTestFinished(server.close);
  const dialogue = await hang((await link([server.url])).slug);
  expect(signals).toMatchObject([{ aborted: false }]);
  await owner.post(`${dialogue}/stop`);
  await expect.poll(() => signals[0].aborted).toBe(true);
});

test("a link waits for its server, and says what it lacks", async () => {
  const server = await startMcpServer({ key: { "x-key": "wanted" } });
  onTestFinished(server.close);
  const command = run([server.url.replace("http://", "")]);
  onTestFinished(command.stop);
  await command.waitFor(/Not linked yet.*wants credentials.*--header/);
  server.options.key = {};
  const [, slug] = await command.waitFor(LINKED);
  expect(await isOnline(slug)).toBe(true);
});

test("a second command takes over the draft, and deleting the draft ends it", async () => {
  const first = await link(["--name", "계산기", "--", ...CALCULATOR]);
  const second = await link(["--name", "계산기", "--", ...CALCULATOR]);
  expect(second.slug).toBe(first.slug);
  expect(await first.command.exited).toBe(1);
  expect(first.command.log()).toContain("has taken this name");
  expect((await owner.get(`/servers/${second.slug}`)).body).toMatchObject({ name: "계산기", health: { online: true } });

  await owner.delete(`/servers/${second.slug}`);
  expect(await second.command.exited).toBe(1);
  expect(second.command.log()).toContain("was deleted");
});

test("a link gets no request once its token is revoked, and the command ends", async () => {
  const account = await signUp(product);
  const { command, slug } = await link(["--", ...CALCULATOR], await withToken(account));
  const [{ id }] = (await account.get("/tokens")).body.items;
  await account.delete(`/tokens/${id}`);
  expect(await call(slug, "multiply", { a: 1, b: 2 }, account)).toContain("link is closed");
  expect(await command.exited).toBe(1);
  expect(command.log()).toContain("token has been revoked");
});

test("a server that crashes fails its call and ends the command", async () => {
  const { command, slug } = await link(["--name", "fragile", "--", ...CALCULATOR]);
  expect(await call(slug, "crash")).toMatch(/link/);
  expect(await command.exited).toBe(1);
  expect(command.log()).toContain("ended with exit code 3");
});

test.each([
  [["--", "no-such-program"], 1, /no-such-program could not be started/],
  [["--token", "wrong", "--", "node"], 2, /token is wrong/],
  [["server.js"], 2, /A command goes after --/],
  [[], 2, /Say what to link/],
])("link %j explains itself", async (args, code, message) => {
  const command = run(args);
  expect(await command.exited).toBe(code);
  expect(command.log()).toMatch(message);
});

test("a cookie cannot open a link", async () => {
  expect((await (await signUp(product)).get("/links/mine/socket")).status).toBe(403);
  expect((await owner.get("/links/mine/socket")).status).toBe(400);
  expect((await owner.put("/links/Not%2FLegal")).status).toBe(400);
});

test("a linked server's prompts and app are pinned, and a prompt that it announces joins them", async () => {
  const { slug } = await link(["--", process.execPath, join(ROOT, "test/fixtures/stdio-board.js")]);
  const prompts = async () => (await owner.get(`/servers/${slug}`)).body.prompts.map(({ name }) => name);
  expect(await prompts()).toEqual(["first"]);
  expect((await owner.get(`/apps/${slug}?uri=ui://board/view.html`)).body).toBe("<p>A board</p>");
  await call(slug, "learn");
  await expect.poll(prompts).toEqual(["first", "second"]);
});

test("server-everything's prompts and templates are pinned, and listing it again makes no revision", async () => {
  const path = `/servers/${(await link(["--name", "pinned", "--", ...EVERYTHING])).slug}`;
  const first = (await owner.post(`${path}/refresh`)).body;
  expect([first.prompts.length > 0, first.resourceTemplates.length > 0]).toEqual([true, true]);
  expect((await owner.post(`${path}/refresh`)).body.revision).toBe(first.revision);
});
