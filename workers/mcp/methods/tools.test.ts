import { describe, expect, test } from "vitest";
import { connectToNewServer, textOf } from "../../../test/fixtures/mcp-client.ts";
import { rpcError, rpcResult } from "../../../test/fixtures/mcp-raw.ts";
import { LIMITS } from "../../contract/limits.ts";
import { inspect } from "../inspection/inspect.ts";
import { listPrompts, listResources } from "./prompts-and-resources.ts";

const inputSchema = { type: "object" };
const many = (length, rest = {}) => Array.from({ length }, (_, index) => ({ name: `t${index}`, inputSchema, ...rest }));
const nested = (depth) => JSON.parse(`${'{"not":'.repeat(depth)}true${"}".repeat(depth)}`);
const answering =
  (method, answer) =>
  ({ rpc }) =>
    rpc?.method === method ? answer(rpc) : undefined;
const listOf = async (options) => inspect((await connectToNewServer({ kind: "raw", ...options })).endpoint);

describe("a tool list", () => {
  test("is read to its last page", async () => {
    expect((await listOf({ tools: many(101), pageSize: 50 })).tools).toEqual(many(101));
  });

  test.each([null, ""])("ends at a cursor of %j", async (nextCursor) => {
    const intercept = answering("tools/list", ({ id }) => rpcResult(id, { tools: many(1), nextCursor, _meta: null }));
    expect((await listOf({ intercept })).tools).toEqual(many(1));
  });

  test("loses null and ill-typed protocol fields, and keeps nulls in schemas", async () => {
    const schema = { type: "object", properties: { a: { default: null, enum: ["x", null] } } };
    const tools = [
      { name: "a", description: null, annotations: null, _meta: null, outputSchema: null, inputSchema: schema },
      {
        name: "b",
        title: 7,
        annotations: { readOnlyHint: "true", destructiveHint: false, title: null },
        extra: [null],
      },
    ];
    expect(await listOf({ tools })).toEqual(
      expect.objectContaining({
        findings: [],
        tools: [
          { name: "a", inputSchema: schema },
          { name: "b", inputSchema, annotations: { destructiveHint: false }, extra: [null] },
        ],
      }),
    );
  });

  test("keeps odd schemas and names as they are", async () => {
    const tools = [
      { name: "no.properties", inputSchema: {} },
      { name: "x".repeat(200), inputSchema: { type: "object", properties: { list: { type: "array" } } } },
      { name: "__proto__", inputSchema: JSON.parse('{"properties":{"__proto__":{"$ref":"#"}}}') },
      { name: "날씨", inputSchema: { anyOf: [inputSchema] }, outputSchema: { type: "nonsense" } },
    ];
    expect(JSON.stringify((await listOf({ tools })).tools)).toBe(JSON.stringify(tools));
  });

  test("survives entries that are not tools, and says so", async () => {
    const { tools, findings } = await listOf({
      tools: [null, { title: "No name" }, { name: "a", outputSchema: "text" }],
    });
    expect(tools).toEqual([{ name: "a", inputSchema }]);
    expect(findings.map(({ rule }) => rule)).toEqual(["tool-left-out", "tool-left-out", "output-schema-ignored"]);
  });

  test("is empty for a server that has no tools", async () => {
    const intercept = ({ rpc }) =>
      rpc.method === "initialize"
        ? rpcResult(rpc.id, { protocolVersion: "2025-03-26", capabilities: { prompts: {} } })
        : rpcError(rpc.id, { code: -32601, message: "Method not found" });
    expect(await listOf({ intercept })).toMatchObject({ ok: true, tools: [], serverInfo: null });
  });

  const sized = (bytes) => many(10, { description: "x".repeat(bytes / 10) });
  test.each([
    ["500 tools", { tools: many(500) }, { tools: many(501), pageSize: 100 }],
    ["64 pages", { tools: many(64), pageSize: 1 }, { tools: many(65), pageSize: 1 }],
    ["1.5 MB", { tools: sized(LIMITS.toolListBytes - 1000) }, { tools: sized(LIMITS.toolListBytes + 5000) }],
    ["1.5 MB", { tools: sized(1_570_000), pageSize: 2 }, { tools: sized(1_580_000), pageSize: 2 }],
    ["64 levels", { tools: many(1, { inputSchema: nested(60) }) }, { tools: many(1, { inputSchema: nested(61) }) }],
  ])("works up to %s, and is refused past that", async (limit, under, over) => {
    expect((await listOf(under)).tools).toHaveLength(under.tools.length);
    const { problem, stages, tools } = await listOf(over);
    expect([problem.code, stages.at(-1).name, tools]).toEqual(["response_too_large", "tools", []]);
    expect(problem.message).toContain(limit);
  });

  const [a, b] = many(2);
  test.each([
    ["the same cursor", () => ({ tools: [a, b], nextCursor: "more" }), 2],
    [
      "a circle of cursors",
      (cursor) => (cursor === "b" ? { tools: [b], nextCursor: "a" } : { tools: [a], nextCursor: "b" }),
      3,
    ],
    ["ever new cursors", (cursor = 0) => ({ tools: cursor ? [b, a] : [a, b], nextCursor: cursor + 1 }), 4],
    ["no cursor the second time", (cursor) => ({ tools: [a, b], nextCursor: cursor ? null : "more" }), 2],
  ])("that repeats a page with %s gives each tool once, and a finding", async (_name, pageAt, requests) => {
    const intercept = answering("tools/list", ({ id, params }) => rpcResult(id, pageAt(params?.cursor)));
    const { endpoint, server } = await connectToNewServer({ kind: "raw", intercept });
    expect(await inspect(endpoint)).toMatchObject({ ok: true, tools: [a, b], findings: [{ rule: "repeated-page" }] });
    expect(server.methods().filter((method) => method === "tools/list")).toHaveLength(requests);
  });
});

describe("arguments that a 2026 server wants in headers", () => {
  const header = (name, type = "string") => ({ type, "x-mcp-header": name });
  const tool = (name, properties) => ({ name, inputSchema: { type: "object", properties } });

  test("are sent there, encoded where a header could not carry them", async () => {
    const place = { type: "object", properties: { city: header("City") } };
    const routed = tool("찾기", {
      region: header("Region"),
      n: header("N", "integer"),
      no: header("No"),
      note: header("Note"),
      place,
    });
    const { call, server } = await connectToNewServer({ tools: [routed] });
    const args = { region: "kr", n: 3, no: null, note: "a\r\nb: c", place: { city: "서울" } };
    expect(textOf(await call(routed, args))).toContain("찾기");
    const sent = Object.entries(server.requests.at(-1).headers).filter(([name]) => /^mcp-(param|name)/.test(name));
    expect(Object.fromEntries(sent)).toEqual({
      "mcp-name": "=?base64?7LC+6riw?=",
      "mcp-param-region": "kr",
      "mcp-param-n": "3",
      "mcp-param-note": "=?base64?YQ0KYjogYw==?=",
      "mcp-param-city": "=?base64?7ISc7Jq4?=",
    });
  });

  test("leave their tool out of the list when they are declared wrongly", async () => {
    const good = tool("good", { "x-mcp-header": { type: "object", default: { "x-mcp-header": 1 } } });
    const bad = [
      tool("name", { a: header("Two words") }),
      tool("type", { a: header("A", "number") }),
      tool("twice", { a: header("A"), b: header("a") }),
      tool("hidden", { a: { type: "array", items: header("A") } }),
    ];
    const { tools, findings } = await listOf({ kind: "modern", tools: [good, ...bad] });
    expect(tools).toEqual([good]);
    expect(findings.map((finding) => finding.tool)).toEqual(bad.map(({ name }) => name));
    expect((await listOf({ tools: bad })).tools).toEqual(bad);
  });
});

describe("lists of resources and prompts", () => {
  test("are empty for a server without them", async () => {
    const { request } = await connectToNewServer({ kind: "raw" });
    expect(await listResources(request)).toEqual({
      resources: [],
      templates: [],
      truncated: false,
    });
    expect(await listPrompts(request)).toEqual({ prompts: [], truncated: false });
  });

  test("skip what is broken, and are cut at the limit", async () => {
    const prompts = [
      { name: "a", description: null, arguments: [{ name: "x", required: null }, {}] },
      {},
      ...many(600),
    ];
    const intercept = answering("prompts/list", ({ id }) => rpcResult(id, { prompts }));
    const { request } = await connectToNewServer({ kind: "raw", intercept });
    const result = await listPrompts(request);
    expect([result.prompts[0], result.prompts.length, result.truncated]).toEqual([
      { name: "a", arguments: [{ name: "x" }] },
      499,
      true,
    ]);
  });
});
