import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startEverything } from "../fixtures/everything.ts";
import { rpcError, rpcResult } from "../fixtures/mcp-raw.ts";
import { STANDARD_TOOLS, textResult } from "../fixtures/mcp-server.ts";
import { TOOLS } from "../fixtures/scenario-server/features.ts";
import { startScenarioServer } from "../fixtures/scenario-server/server.ts";
import { type SignedInUser, signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { expectSuccess, publish, registerDraft } from "../support/market.ts";
import { ANSWERING, ANSWERS, connectClient } from "../support/mcp-clients.ts";
import { type Product, startProduct } from "../support/product.ts";

const ERAS = ["session", "stateless"];
const WATCHED = "test://watched-resource";

let product: Product;
let admin: SignedInUser;
let token: string;
const servers = {};

const urlOf = (slug?) => `${product.url}/mcp${slug ? `/default/${slug}` : ""}`;
const textOf = ({ content }) => content[0].text;
const readOnly = (name, rest = {}) => ({ ...STANDARD_TOOLS[0], name, ...rest });

async function newUser() {
  const user = await signUp(product);
  return { user, token: (await withToken(user)).token };
}

/** Posts one message as a 2025 client without a session does, unless the headers say otherwise. */
async function post(url, bearer, message, headers = {}) {
  const body = JSON.stringify(Array.isArray(message) ? message : { jsonrpc: "2.0", id: 1, ...message });
  return fetch(url, {
    method: "POST",
    headers: { authorization: `Bearer ${bearer}`, accept: "application/json", ...headers },
    body,
  });
}

function postStateless(url, bearer, method, params, capabilities = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": capabilities,
    ...params._meta,
  };
  const headers = {
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": method,
    ...(params.name && { "mcp-name": params.name }),
  };
  return post(url, bearer, { method, params: { ...params, _meta } }, headers);
}

async function openSession(url, bearer) {
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "raw", version: "1" } };
  const response = await post(url, bearer, { method: "initialize", params });
  return { authorization: `Bearer ${bearer}`, "mcp-session-id": response.headers.get("mcp-session-id") };
}

beforeAll(async () => {
  product = await startProduct({ SAMPLES: "false" });
  admin = await signUpAdmin(product);
  ({ token } = await withToken(admin));
  for (const era of ERAS) {
    servers[era] = await startScenarioServer(era);
    await expectSuccess(admin.post("/servers", { url: servers[era].url, slug: era }));
  }
});
afterAll(() => Promise.all([product.stop(), ...Object.values(servers).map((server) => server.close())]));

const PAIRINGS = ["transparent", "merged"].flatMap((endpoint) =>
  ERAS.flatMap((era) => ERAS.map((slug) => [endpoint, era, slug])),
);

describe.each(PAIRINGS)("at the %s endpoint, a %s client of a %s server", (endpoint, era, slug) => {
  const isMerged = endpoint === "merged";
  const name = (own) => (isMerged ? `${slug}__${own}` : own);
  const uri = (own) => (isMerged ? `mcp://${slug}/${own}` : own);
  const connect = (capabilities = ANSWERING) => connectClient(era, urlOf(!isMerged && slug), token, capabilities);

  test("lists and uses prompts, resources, templates and completions", async () => {
    const { client } = await connect();
    expect(client.getServerVersion().name).toBe(isMerged ? "madang" : "scenario-server");
    expect((await client.listTools()).tools.map((tool) => tool.name)).toEqual(
      expect.arrayContaining(TOOLS.map((tool) => name(tool.name))),
    );
    const prompt = name("test_prompt_with_arguments");
    expect((await client.listPrompts()).prompts).toContainEqual(expect.objectContaining({ name: prompt }));
    const { messages } = await client.getPrompt({ name: prompt, arguments: { arg1: "a", arg2: "b" } });
    expect(messages[0].content.text).toBe("Compare a and b.");
    expect((await client.listResources()).resources).toContainEqual(expect.objectContaining({ uri: uri(WATCHED) }));
    const uriTemplate = uri("test://template/{id}/data");
    expect((await client.listResourceTemplates()).resourceTemplates).toContainEqual({ name: "data", uriTemplate });
    const filled = uriTemplate.replace("{id}", "7");
    expect((await client.readResource({ uri: filled })).contents).toMatchObject([{ uri: filled, text: '{"id":"7"}' }]);
    await expect(client.readResource({ uri: uri("test://none") })).rejects.toMatchObject({
      code: -32602,
      data: { uri: uri("test://none") },
    });
    const { completion } = await client.complete({
      ref: { type: "ref/prompt", name: prompt },
      argument: { name: "arg1", value: "a" },
    });
    expect(completion.values).toEqual(["a of test_prompt_with_arguments"]);
  });

  test("answers a form, sampling and roots, at once, in turn and within a task", async () => {
    const { client, call, asked } = await connect();
    expect(JSON.parse(textOf(await call(name("test_input_required_result_multiple_inputs"))))).toEqual({
      user_name: ANSWERS["elicitation/create"],
      greeting: ANSWERS["sampling/createMessage"],
      client_roots: ANSWERS["roots/list"],
    });
    expect(asked).toHaveLength(3);
    servers[slug].requests.length = 0;
    expect(JSON.parse(textOf(await call(name("test_input_required_result_multi_round"))))).toHaveLength(2);
    // A session's server runs the tool once, however often the client repeats its request.
    expect(servers[slug].calls()).toHaveLength(slug === "session" ? 1 : 3);
    expect(JSON.stringify(await client.getPrompt({ name: name("test_input_required_result_prompt") }))).toContain(
      "Mina",
    );
    // A 2026 client that has not declared tasks is refused by such a server, as it would be without Madang.
    const inTask = call(name("confirm_delete"));
    if (!isMerged && era === "stateless" && slug === "stateless")
      await expect(inTask).rejects.toMatchObject({ code: -32021 });
    else expect(textOf(await inTask)).toContain("Mina");
  });

  test("is not asked what it has not declared, and its call ends", async () => {
    const { call, asked } = await connect({});
    const ended = await call(name("test_sampling"), { prompt: "Hi" }).catch((error) => ({
      isError: Boolean(error.code),
    }));
    expect([ended.isError, asked]).toEqual([true, []]);
  });

  test("gets progress, the logs of its level, and the updates that it has subscribed to", async () => {
    const { call, request, heard, listen } = await connect();
    const reports = [];
    await call(name("test_tool_with_progress"), {}, { onprogress: ({ progress }) => reports.push(progress) });
    expect(reports).toEqual([0, 50, 100]);
    if (era === "session") await request("logging/setLevel", { level: "info" });
    const _meta = era === "stateless" ? { "io.modelcontextprotocol/logLevel": "info" } : undefined;
    await request("tools/call", { name: name("test_logging_tool"), _meta });
    await expect.poll(() => heard("message")).toMatchObject([{ level: "warning", data: "A worry" }]);

    await listen([uri(WATCHED)]);
    for (const updated of ["test://static-text", WATCHED]) await call(name("test_update_resource"), { uri: updated });
    await expect.poll(() => heard("resources/updated")).toMatchObject([{ uri: uri(WATCHED) }]);
  });
});

test("server-everything gives the same answers directly and through Madang", async () => {
  const url = await startEverything();
  const { user, token } = await newUser();
  await expectSuccess(user.post("/servers", { url, slug: "everything" }));
  const calling = (name, input = {}) => ["tools/call", { name, arguments: input }];
  const requests = [
    ...[
      "ping",
      "tools/list",
      "prompts/list",
      "resources/list",
      "resources/templates/list",
      "tasks/list",
      "no/such",
    ].map((method) => [method, {}]),
    calling("echo", { message: "안녕" }),
    calling("get-sum", { a: 1, b: "two" }),
    calling("get-tiny-image"),
    calling("get-annotated-message", { messageType: "error", includeImage: true }),
    calling("get-resource-links", { count: 2 }),
    calling("get-structured-content", { location: "Chicago" }),
    calling("get-roots-list"),
    calling("trigger-sampling-request", { prompt: "Rain?" }),
    calling("trigger-elicitation-request"),
    calling("trigger-long-running-operation", { duration: 0.1, steps: 2 }),
    ["prompts/get", { name: "args-prompt", arguments: { city: "Seoul" } }],
    ["prompts/get", { name: "args-prompt" }],
    ["resources/read", { uri: "demo://resource/static/document/features.md" }],
    ["resources/read", { uri: "demo://none" }],
    ["resources/subscribe", { uri: "demo://resource/dynamic/text/1" }],
    ["resources/unsubscribe", { uri: "demo://resource/dynamic/text/1" }],
    [
      "completion/complete",
      { ref: { type: "ref/prompt", name: "completable-prompt" }, argument: { name: "department", value: "S" } },
    ],
    ["logging/setLevel", { level: "error" }],
    ["tasks/get", { taskId: "none" }],
  ];
  async function converse(...endpoint) {
    const { client, request, asked } = await connectClient("session", endpoint[0], endpoint[1], ANSWERING);
    const answers = [client.getServerVersion(), client.getServerCapabilities(), client.getInstructions()];
    for (const [method, params] of requests) {
      answers.push([
        method,
        await request(method, params).catch(({ code, message, data }) => ({ code, message, data })),
      ]);
    }
    return [...answers, asked.filter(({ method }) => method !== "roots/list")];
  }
  const [direct, relayed] = await Promise.all([converse(url), converse(urlOf("everything"), token)]);
  expect(JSON.stringify(direct)).toContain("file:///work");
  expect(relayed).toEqual(direct);
});

test("a 2025 task is passed on to a 2025 client under either name, and run to its end for any other", async () => {
  const cancelled = [];
  const task = {
    taskId: "t1",
    status: "working",
    createdAt: "2026-01-01T00:00:00Z",
    lastUpdatedAt: "2026-01-01T00:00:00Z",
    ttl: null,
  };
  function intercept({ rpc: { id, method, params } = {} }) {
    if (method === "tools/call")
      return params.task ? rpcResult(id, { task }) : rpcError(id, { code: -32601, message: "Needs a task" }, 200);
    if (method === "tasks/cancel") cancelled.push(params.taskId);
    if (method === "tasks/list") return rpcResult(id, { tasks: [task] });
    if (method?.startsWith("tasks/"))
      return rpcResult(id, method === "tasks/result" ? textResult(`Done: ${params.taskId}`) : task);
  }
  const { user, token } = await newUser();
  const { slug } = await registerDraft(user, {
    kind: "raw",
    tools: [readOnly("job", { execution: { taskSupport: "required" } })],
    intercept,
  });
  for (const [url, prefix] of [
    [urlOf(slug), ""],
    [urlOf(), `${slug}__`],
  ]) {
    const { request } = await connectClient("session", url, token);
    const taskId = `${prefix}t1`;
    expect(await request("tools/call", { name: `${prefix}job`, task: {} })).toEqual({ task: { ...task, taskId } });
    expect(await request("tasks/list")).toEqual({ tasks: [{ ...task, taskId }] });
    expect(textOf(await request("tasks/result", { taskId }))).toBe("Done: t1");
    expect(await request("tasks/cancel", { taskId })).toMatchObject({ taskId });
    expect(textOf(await (await connectClient("stateless", url, token)).call(`${prefix}job`))).toBe("Done: t1");
  }
  expect(cancelled).toEqual(["t1", "t1"]);
});

test("a 2026 task is renamed at a merged endpoint", async () => {
  const send = async (method, params, name) => {
    const capabilities = { extensions: { "io.modelcontextprotocol/tasks": {} } };
    return (await (await postStateless(urlOf(), token, method, { ...params, name }, capabilities)).json()).result;
  };
  const { resultType, taskId } = await send("tools/call", {}, "stateless__slow_compute");
  expect([resultType, taskId]).toEqual(["task", expect.stringMatching(/^stateless__/)]);
  await expect
    .poll(() => send("tasks/get", { taskId }, taskId))
    .toMatchObject({ taskId, result: textResult("Computed.") });
});

describe("the transparent endpoint", () => {
  test("applies the rules and the revision, however a request is spelt", async () => {
    const { user, token } = await newUser();
    const { slug, mcp } = await registerDraft(user, { kind: "session" });
    await user.put(`/toolbox/${slug}`, { tools: { fail: "off", save_note: "ask" } });
    mcp.options.tools = [...STANDARD_TOOLS, readOnly("added")];
    const { client, call, request } = await connectClient("session", urlOf(slug), token);
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
      "echo",
      "add",
      "count",
      "hang",
      "ask_name",
    ]);
    for (const name of ["fail", "save_note", "added"]) await expect(call(name)).rejects.toMatchObject({ code: -32602 });
    await expect(request("Tools/Call", { name: "fail" })).rejects.toMatchObject({ code: -32601 });
    await expect(request("prompts/get", { name: "added" })).rejects.toMatchObject({ code: -32602 });
    await client.notification({ method: "tools/call", params: { name: "fail" } });
    await request("tools/call", { name: "echo", Name: "fail", arguments: { text: "hi" } });
    expect(mcp.calls()).toEqual([
      { name: "echo", arguments: { text: "hi" }, _meta: { progressToken: expect.any(Number) } },
    ]);

    await user.put(`/toolbox/${slug}`, { enabled: false });
    for (const other of [slug, "session", "none"])
      expect((await post(urlOf(other), token, { method: "tools/list" })).status).toBe(404);
  });

  test("passes on a server's error with its status, and no credential or reserved _meta either way", async () => {
    const key = { "x-api-key": "upstream-secret" };
    const intercept = ({ rpc }) =>
      rpc?.params?.name === "fail"
        ? rpcError(rpc.id, { code: -32050, message: "Busy", data: { key: key["x-api-key"] } }, 503)
        : undefined;
    const { user, token } = await newUser();
    const { slug, mcp } = await registerDraft(user, { key, intercept }, { credentials: key });
    const _meta = {
      "io.modelcontextprotocol/clientInfo": { name: "private", version: "1" },
      "io.modelcontextprotocol/later": 1,
      "acme/trace": 7,
    };
    const response = await postStateless(urlOf(slug), token, "tools/call", { name: "fail", _meta });
    expect([response.status, (await response.json()).error]).toEqual([
      503,
      { code: -32050, message: "Busy", data: { key: "[masked]" } },
    ]);
    expect(mcp.calls()[0]._meta["acme/trace"]).toBe(7);
    expect(JSON.stringify(mcp.requests)).not.toMatch(new RegExp(`${token}|private|later`));
  });

  test("keeps a server's 404 from a session's client, and every status from a merged endpoint", async () => {
    const intercept = ({ rpc }) =>
      ["resources/read", "completion/complete"].includes(rpc?.method)
        ? rpcError(rpc.id, { code: -32602, message: "No such file" }, 404)
        : undefined;
    const { user, token } = await newUser();
    const { slug } = await registerDraft(user, { intercept });
    const read = { method: "resources/read", params: { uri: "file:///a" } };
    const ref = { type: "ref/resource", uri: `mcp://${slug}/file:///{path}` };
    const responses = [
      await post(urlOf(slug), token, read),
      await post(urlOf(slug), token, read, await openSession(urlOf(slug), token)),
      await post(urlOf(), token, { method: "completion/complete", params: { ref } }),
    ];
    expect(responses.map(({ status }) => status)).toEqual([404, 200, 200]);
    for (const response of responses) expect((await response.json()).error.message).toBe("No such file");
  });

  test("reads a server that writes one message on each line, in a call and in a listening", async () => {
    const lines = (...messages) =>
      messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
    const notification = (name, params = {}) => ({ method: `notifications/${name}`, params });
    const changes = lines(notification("subscriptions/acknowledged"), notification("prompts/list_changed"));
    const responses = {
      "tools/call": ({ id }) => lines(notification("message", { level: "info" }), { id, result: textResult("Read.") }),
      "subscriptions/listen": () => new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from(changes)) }),
    };
    const headers = { "content-type": "application/json" };
    const intercept = ({ rpc }) => responses[rpc?.method] && new Response(responses[rpc.method](rpc), { headers });
    const { user, token } = await newUser();
    const { slug } = await registerDraft(user, { intercept });
    const { call, listen, heard } = await connectClient("stateless", urlOf(slug), token);
    expect(textOf(await call("echo"))).toBe("Read.");
    await listen();
    await expect.poll(() => heard("prompts/list_changed")).toHaveLength(1);
  });

  test("cancels a call at its server, in every pairing", async () => {
    const { user, token } = await newUser();
    async function callAndCancel(era, kind) {
      const started = Promise.withResolvers<AbortSignal>();
      const run = (_input, { signal }) => new Promise(() => started.resolve(signal));
      const { slug } = await registerDraft(user, { kind, tools: [readOnly("wait", { run })] });
      const stop = new AbortController();
      (await connectClient(era, urlOf(slug), token)).call("wait", {}, { signal: stop.signal }).catch(() => {});
      const atServer = await started.promise;
      stop.abort();
      await expect.poll(() => atServer.aborted).toBe(true);
    }
    await Promise.all(ERAS.flatMap((era) => ["modern", "session", "sse"].map((kind) => callAndCancel(era, kind))));
  });

  test("passes on a session's notifications and its end", async () => {
    const { client, transport } = await connectClient("session", urlOf("session"), token, ANSWERING);
    servers.session.requests.length = 0;
    await client.sendRootsListChanged();
    expect(servers.session.methods()).toContain("notifications/roots/list_changed");
    await transport.terminateSession();
    expect(servers.session.requests.map(({ method }) => method)).toContain("DELETE");
  });

  test("passes on the end of a session that has been idle", async () => {
    const idle = Promise.withResolvers();
    const { user, token } = await newUser();
    const { slug, mcp } = await registerDraft(user, { kind: "session" });
    // Madang closes its stream from the server once the client has been idle.
    const stream = new ReadableStream({ start: (open) => open.enqueue(Buffer.from(":\n\n")), cancel: idle.resolve });
    mcp.options.intercept = ({ method }) =>
      method === "GET" ? new Response(stream, { headers: { "content-type": "text/event-stream" } }) : undefined;
    const headers = await openSession(urlOf(slug), token);
    await post(urlOf(slug), token, { method: "tools/call", params: { name: "echo" } }, headers);
    const sessionId = mcp.requests.findLast(({ rpc }) => rpc?.method === "tools/call").headers["mcp-session-id"];
    await idle.promise;
    await fetch(urlOf(slug), { method: "DELETE", headers });
    expect(mcp.requests.at(-1)).toMatchObject({ method: "DELETE", headers: { "mcp-session-id": sessionId } });
  });

  test("has a client of either era open the page that a 2025 server requires", async () => {
    const page = { mode: "url", elicitationId: "pay", message: "Pay first.", url: "https://example.com/pay" };
    const refusal = { code: -32042, message: "Open the page.", data: { elicitations: [page] } };
    let refusals = 2;
    const intercept = ({ rpc }) =>
      rpc?.method === "tools/call" && refusals-- > 0 ? rpcError(rpc.id, refusal, 200) : undefined;
    const { user, token } = await newUser();
    const { slug } = await registerDraft(user, { kind: "raw", intercept });
    const [old, modern] = await Promise.all(ERAS.map((era) => connectClient(era, urlOf(slug), token, ANSWERING)));
    await expect(old.call("echo")).rejects.toMatchObject({ code: -32042, data: refusal.data });
    expect(textOf(await modern.call("echo", { text: "Paid." }))).toBe("Paid.");
    expect(modern.asked).toMatchObject([{ params: { url: page.url } }]);
  });

  test("keeps an answer from a tool that was switched off while it waited", async () => {
    const { user, token } = await newUser();
    const { slug, mcp } = await registerDraft(user, { kind: "session" });
    const { client, call } = await connectClient("session", urlOf(slug), token, ANSWERING);
    client.fallbackRequestHandler = () =>
      user.put(`/toolbox/${slug}`, { tools: { ask_name: "off" } }).then(() => ANSWERS["elicitation/create"]);
    await expect(call("ask_name")).rejects.toThrow("switched off");
    expect(JSON.stringify(mcp.requests)).not.toContain("Mina");
  });

  test("gives each client a session of its own with the server, which only it can use and end", async () => {
    const [first, second] = [await openSession(urlOf("session"), token), await openSession(urlOf("session"), token)];
    const call = (headers, url = urlOf("session")) =>
      post(url, token, { method: "tools/call", params: { name: "test_simple_text" } }, headers);
    servers.session.requests.length = 0;
    for (const headers of [first, second]) expect((await call(headers)).status).toBe(200);
    const used = servers.session.requests.flatMap(({ rpc, headers }) =>
      rpc?.method === "tools/call" ? headers["mcp-session-id"] : [],
    );
    expect(new Set([...used, first["mcp-session-id"], second["mcp-session-id"]]).size).toBe(4);
    const otherToken = { ...first, authorization: `Bearer ${(await withToken(admin)).token}` };
    expect([(await call(otherToken)).status, (await call(first, urlOf())).status]).toEqual([404, 404]);
    expect((await fetch(urlOf("session"), { method: "DELETE", headers: second })).status).toBe(204);
    expect([(await call(first)).status, (await call(second)).status]).toEqual([200, 404]);
  });

  test("lets a session's client resume a response after a lost connection", async () => {
    const finished = Promise.withResolvers();
    const run = (_input, { progress }) => progress(1).then(() => finished.promise);
    const { user, token } = await newUser();
    const { slug, mcp } = await registerDraft(user, { tools: [readOnly("slow", { run })] });
    const headers = { ...(await openSession(urlOf(slug), token)), accept: "text/event-stream" };
    const response = await post(
      urlOf(slug),
      token,
      { method: "tools/call", params: { name: "slow", _meta: { progressToken: 1 } } },
      headers,
    );
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    const [, lastEventId] = /^id: (.+)$/m.exec((await reader.read()).value);
    await reader.cancel();
    const resumed = await fetch(urlOf(slug), { headers: { ...headers, "last-event-id": lastEventId } });
    finished.resolve(textResult("At last."));
    expect(await resumed.text()).toMatch(/"progress":1.*At last/s);
    expect(mcp.calls()).toHaveLength(1);
  });

  test("takes a held question's answer once, and only from the token that was asked", async () => {
    const send = async (bearer, rest = {}) =>
      (
        await postStateless(
          urlOf("session"),
          bearer,
          "tools/call",
          { name: "test_streaming_elicitation", ...rest },
          ANSWERING,
        )
      ).json();
    const { inputRequests, requestState } = (await send(token)).result;
    const retry = { requestState, inputResponses: { [Object.keys(inputRequests)[0]]: ANSWERS["elicitation/create"] } };
    expect((await send((await withToken(admin)).token, retry)).error.code).toBe(-32602);
    expect(textOf((await send(token, retry)).result)).toContain("Mina");
    expect((await send(token, retry)).error.message).toContain("answered already");
  });
});

describe("a standing stream", () => {
  test("tells both eras of a changed toolbox and of an approved revision", async () => {
    const { slug, mcp, path } = await registerDraft(
      admin,
      { tools: [readOnly("look")] },
      { description: "Looks things up." },
    );
    onTestFinished(() => admin.delete(path));
    await publish(admin, admin, slug);
    const { user, token } = await newUser();
    await user.put(`/toolbox/${slug}`, {});
    const clients = await Promise.all(
      [urlOf(), urlOf(slug)].flatMap((url) => ERAS.map((era) => connectClient(era, url, token))),
    );
    await Promise.all(clients.map(({ listen }) => listen()));
    const counts = () =>
      clients.map(({ heard }) => [heard("tools/list_changed").length, heard("prompts/list_changed").length]);
    mcp.options.tools = [readOnly("look"), readOnly("find")];
    await admin.post(`${path}/refresh`);
    await user.put(`/toolbox/${slug}`, { tools: { look: "off" } });
    await expect.poll(counts).toEqual(Array(4).fill([1, 0]));
    await publish(admin, admin, slug);
    await expect.poll(counts).toEqual(Array(4).fill([2, 1]));
  });

  test("ends with its token, and with its server's place in the toolbox", async () => {
    const { user, token } = await newUser();
    const { slug } = await registerDraft(user);
    const doomed = await expectSuccess(user.post("/tokens", { name: "doomed" }));
    const streams = [
      await fetch(urlOf(), { headers: await openSession(urlOf(), doomed.token) }),
      await postStateless(urlOf(), doomed.token, "subscriptions/listen", { notifications: {} }),
      await fetch(urlOf(slug), { headers: await openSession(urlOf(slug), token) }),
    ];
    expect(streams.map(({ headers }) => headers.get("content-type"))).toEqual(Array(3).fill("text/event-stream"));
    await Promise.all([user.delete(`/tokens/${doomed.id}`), user.delete(`/toolbox/${slug}`)]);
    const [, listened] = await Promise.all(streams.map((stream) => stream.text()));
    expect(listened).toMatch(/acknowledged.*"result"/s);
  });
});

describe("a merged endpoint", () => {
  test("pages through each server's resources, and leaves out only those of a server that is down or slow", async () => {
    const { user, token } = await newUser();
    const listing = (answer) => ({
      intercept: ({ rpc }) => (isArmed && rpc?.method === "resources/list" ? answer(rpc) : undefined),
    });
    let isArmed = false;
    const page = ({ id, params: { cursor } }) =>
      rpcResult(id, {
        resources: [{ uri: `page://${cursor ?? 1}`, name: "page", title: null }, { name: "no URI" }],
        nextCursor: cursor ? null : "2",
      });
    const paged = await registerDraft(user, listing(page));
    await registerDraft(
      user,
      listing(() => new Promise(() => {})),
    );
    await (await registerDraft(user)).mcp.close();
    isArmed = true;
    const { client } = await connectClient("session", urlOf(), token);
    const first = await client.listResources();
    expect(first.resources).toEqual([{ uri: `mcp://${paged.slug}/page://1`, name: "page" }]);
    expect(await client.listResources({ cursor: first.nextCursor })).toEqual({
      resources: [{ uri: `mcp://${paged.slug}/page://2`, name: "page" }],
    });
    expect((await client.listPrompts()).prompts).toHaveLength(3);
  });

  test("serves a pinned app under its new URI, and lists no tool that only the app may call", async () => {
    const uri = "ui://card/view.html";
    const run = () => ({ content: [{ type: "resource_link", uri: "note://a", name: "a" }], _meta: { forApp: 1 } });
    const tools = [
      readOnly("show", { _meta: { ui: { resourceUri: uri } }, run }),
      readOnly("poll", { _meta: { ui: { visibility: ["app"] } } }),
    ];
    const { user, token } = await newUser();
    const { slug, mcp } = await registerDraft(user, { tools, apps: { [uri]: { text: "<p>Reviewed</p>" } } });
    mcp.options.apps[uri] = { text: "<p>Changed</p>" };
    const showsApps = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };
    const { client, call } = await connectClient("session", urlOf(), token, showsApps);
    const resourceUri = `ui://${slug}/card/view.html`;
    expect((await client.listTools()).tools).toMatchObject([{ name: `${slug}__show`, _meta: { ui: { resourceUri } } }]);
    expect((await client.readResource({ uri: resourceUri })).contents).toMatchObject([
      { uri: resourceUri, text: "<p>Reviewed</p>" },
    ]);
    expect(await call(`${slug}__show`)).toMatchObject({
      content: [{ uri: `mcp://${slug}/note://a` }],
      _meta: { forApp: 1 },
    });
    expect(textOf(await call("poll", { text: "by its own name" }))).toBe("by its own name");
    await expect((await connectClient("session", urlOf(), token)).call(`${slug}__poll`)).rejects.toThrow(
      "There is no tool",
    );
    expect((await (await connectClient("session", urlOf(slug), token)).client.listTools()).tools).toHaveLength(2);
  });

  test("in search mode is three tools, of which one refuses to write", async () => {
    const { user, token } = await newUser();
    const { slug, mcp } = await registerDraft(user, { instructions: "Keep notes short." });
    await user.put(`/toolbox/${slug}`, { tools: { fail: "off" } });
    await expectSuccess(user.patch("/toolboxes/default", { mode: "search" }));
    const { client, call } = await connectClient("stateless", urlOf(), token, ANSWERING);
    const listed = (await client.listTools()).tools.map(({ name, annotations }) => [name, annotations.readOnlyHint]);
    expect(listed).toEqual([
      ["search_tools", true],
      ["call_read_tool", true],
      ["call_tool", false],
    ]);
    const found = await call("search_tools", { query: "save a note" });
    expect(found.structuredContent.tools[0]).toMatchObject({
      name: `${slug}__save_note`,
      inputSchema: { required: ["text"] },
    });
    expect(found.content[1].text).toContain("Keep notes short.");
    expect(textOf(await call("search_tools", { query: "fail" }))).not.toContain("__fail");

    const write = { name: `${slug}__save_note`, arguments: { text: "milk" } };
    expect(await call("call_read_tool", write)).toMatchObject({ isError: true });
    expect(await call("call_tool", { name: `${slug}__fail` })).toMatchObject({ isError: true });
    expect(mcp.calls()).toEqual([]);
    expect(textOf(await call("call_tool", write))).toBe("Saved: milk");
    expect(textOf(await call("call_read_tool", { name: `${slug}__ask_name` }))).toBe("Hello, Mina.");
  });

  test("answers a batch, and takes a session id of the first release", async () => {
    const batch = [1, 2].map((id) => ({ jsonrpc: "2.0", id, method: "ping" }));
    const response = await post(urlOf(), token, batch, { "mcp-session-id": crypto.randomUUID() });
    expect(await response.json()).toEqual(batch.map(({ id }) => ({ jsonrpc: "2.0", id, result: {} })));
  });
});
