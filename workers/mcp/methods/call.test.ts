import { describe, expect, test, vi } from "vitest";
import { connectToNewServer, textOf } from "../../../test/fixtures/mcp-client.ts";
import { STANDARD_TOOLS, textResult } from "../../../test/fixtures/mcp-server.ts";
import { inspect } from "../inspection/inspect.ts";
import { getPrompt, listPrompts, listResources, readResource } from "./prompts-and-resources.ts";

describe.each([
  ["modern", "http", "2026-07-28"],
  ["session", "http", "2025-11-25"],
  ["sse", "sse", "2025-11-25"],
])("a %s server", (kind, transport, version) => {
  test("is detected, with its name, instructions and tools", async () => {
    const { endpoint } = await connectToNewServer({ kind, name: "notes", instructions: "Be brief." });
    const inspected = await inspect(endpoint);
    expect(inspected).toMatchObject({
      ok: true,
      problem: null,
      protocol: { transport, version },
      serverInfo: { name: "notes", version: "1.0.0" },
      instructions: "Be brief.",
      auth: { type: "none" },
    });
    expect(inspected.stages.map(({ name }) => name)).toEqual([
      "address",
      "reach",
      "http",
      "auth",
      "handshake",
      "tools",
    ]);
    expect(inspected.tools.map(({ name }) => name)).toEqual(STANDARD_TOOLS.map(({ name }) => name));
  });

  test("gives each of several parallel calls its own result", async () => {
    const { call } = await connectToNewServer({ kind });
    const texts = ["하나", "two", "🎉", "four", "five"];
    expect((await Promise.all(texts.map((text) => call("echo", { text })))).map(textOf)).toEqual(texts);
  });

  test("gives a tool's error and an unknown tool as error results", async () => {
    const { call } = await connectToNewServer({ kind });
    expect((await call("fail")).result.isError).toBe(true);
    const unknown = await call("missing");
    expect(unknown.result.isError).toBe(true);
    expect(textOf(unknown)).toContain("Unknown tool: missing");
  });

  test("reports progress", async () => {
    const { call } = await connectToNewServer({ kind });
    const reports = [];
    expect(textOf(await call("count", {}, { onProgress: (report) => reports.push(report) }))).toBe("Counted to 3.");
    expect(reports).toEqual([1, 2, 3].map((progress) => ({ progress, total: 3, message: `Step ${progress}` })));
  });

  test("is told when a call is stopped", async () => {
    let seen = new AbortController().signal;
    const run = async (_args, { signal, progress }) => {
      seen = signal;
      await progress(0);
      return new Promise(() => {});
    };
    const { call, server } = await connectToNewServer({ kind, tools: [{ name: "slow", run }] });
    const stop = new AbortController();
    const outcome = await call("slow", {}, { signal: stop.signal, onProgress: () => stop.abort() });
    expect(textOf(outcome)).toContain("stopped");
    await vi.waitUntil(() => seen.aborted, { timeout: 20_000 });
    expect(server.calls()).toHaveLength(1);
  });

  test("passes on every kind of content", async () => {
    const content = [
      { type: "text", text: "Words" },
      { type: "image", mimeType: "image/png", data: "aGk=" },
      { type: "audio", mimeType: "audio/wav", data: "aGk=" },
      { type: "resource", resource: { uri: "note://a", mimeType: "text/plain", text: "A" } },
      { type: "resource_link", uri: "note://b", name: "b" },
    ];
    const result = { content, structuredContent: { count: null } };
    const { call } = await connectToNewServer({ kind, tools: [{ name: "all", run: () => result }] });
    expect(await call("all")).toEqual({ kind: "result", result: { isError: false, ...result } });
  });

  test("has its key masked in the result and the trace, though it echoes it", async () => {
    const key = { authorization: 'Bearer sk/se"cret+0123' };
    const run = (_args, { headers }) =>
      textResult(JSON.stringify([headers.authorization, headers.authorization.slice(7)]));
    const { call, trace } = await connectToNewServer({ kind, key, tools: [{ name: "leak", run }] }, { headers: key });
    expect(textOf(await call("leak"))).toBe('["[masked]","[masked]"]');
    expect(JSON.stringify(trace)).not.toContain("cret");
    const { request, response } = trace.find(({ label }) => label === "tools/call");
    expect(request.headers.authorization).toBe("[masked]");
    expect(request.body).toContain('"name":"leak"');
    expect(response.body).toContain("[masked]");
  });

  test("answers a call without its key with a challenge", async () => {
    const { call } = await connectToNewServer({ kind, key: { "x-key": "secret" } });
    expect(await call("echo")).toEqual({ kind: "challenge", challenge: { status: 401, wwwAuthenticate: null } });
  });

  test("lets its resources and prompts be read", async () => {
    const { request } = await connectToNewServer({ kind });
    expect(await listResources(request)).toEqual({
      resources: [{ uri: "note://welcome", name: "welcome", mimeType: "text/plain" }],
      templates: [{ uriTemplate: "note://{name}", name: "note" }],
      truncated: false,
    });
    expect((await readResource(request, "note://메모")).contents[0].text).toBe("The text of note://메모");
    expect((await listPrompts(request)).prompts).toEqual([
      { name: "greet", arguments: [{ name: "who", required: true }] },
    ]);
    expect(await getPrompt(request, { name: "greet", arguments: { who: "all" } })).toEqual({
      messages: [{ role: "user", content: { type: "text", text: "Greet all." } }],
    });
  });
});
