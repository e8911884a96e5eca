import { randomUUID } from "node:crypto";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { SERVERS_URL } from "./addresses.ts";
import type { Provider } from "./provider.ts";
import { INSTRUCTIONS, TOOLS } from "./tools.ts";

/** How each server knows its users. A server that is not named here is open to anyone. */
const AUTH = { keyed: "header", vault: "header", maps: "query", calendar: "oauth", mail: "oauth", wiki: "oauth" };
/** This server lists its tools to anyone. It asks for a sign-in, with a scope, only when one is called. */
const ASKS_AT_CALL = "wiki";
/** This server speaks MCP 2025-11-25 with sessions. All others speak 2026-07-28. */
const WITH_SESSIONS = "legacy";
const REQUEST_STATE = "what the server had done before it asked";
const DEFINITIONS = TOOLS.map(({ definition }) => definition);

export const KEY_HEADER = "X-Api-Key";

export const urlOf = (server: string) => `${SERVERS_URL}/${server}/mcp`;

/** A key works on one server and names its account, so that a key which reaches the wrong place is noticed. */
export const keyOf = (server: string, account: string) => `secret-of-${server}-for-${account}`;

/** An MCP server with the same tools at each `/<server>/mcp`. */
export function openServers(provider: Provider) {
  /** Each time that a tool has run, as `<server>__<tool>`. A call that was refused or put off is not a run. */
  const runs: string[] = [];
  const sessions = new Set<string>();

  function accountOf(server: string, request: Request) {
    if (!AUTH[server]) return "anyone";
    if (AUTH[server] === "oauth") return provider.accountOf(request);
    const key =
      AUTH[server] === "header" ? request.headers.get(KEY_HEADER) : new URL(request.url).searchParams.get("api_key");
    return key?.startsWith(keyOf(server, "")) ? key.slice(keyOf(server, "").length) : undefined;
  }

  function run({ server, account }, params, answer?) {
    runs.push(`${server}__${params.name}`);
    return toolOf(params).run({ ...params.arguments, account, answer });
  }

  function answerStateless(caller, request: Request, { params }) {
    const { fetch } = createMcpHandler(() => {
      const mcp = new Server(infoOf(caller), { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
      mcp.setRequestHandler("tools/list", () => ({ tools: DEFINITIONS }));
      mcp.setRequestHandler("tools/call", () => {
        const { question } = toolOf(params);
        const answer = params.requestState === REQUEST_STATE ? params.inputResponses?.question : undefined;
        if (!question || answer?.action === "accept") return run(caller, params, answer);
        const inputRequests = { question: { method: "elicitation/create", params: question } };
        return { resultType: "input_required", inputRequests, requestState: REQUEST_STATE };
      });
      return mcp;
    });
    return fetch(request);
  }

  async function answerInSession(caller, request: Request, { id, method, params }) {
    const reply = (fields: object, init?: ResponseInit) => Response.json({ jsonrpc: "2.0", id, ...fields }, init);
    if (method === "initialize") {
      const session = randomUUID();
      sessions.add(session);
      const result = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: infoOf(caller) };
      return reply({ result }, { headers: { "mcp-session-id": session } });
    }
    const session = request.headers.get("mcp-session-id");
    if (!session) return reply({ error: { code: -32000, message: "No session" } }, { status: 400 });
    if (!sessions.has(session)) return reply({ error: { code: -32001, message: "Unknown session" } }, { status: 404 });
    if (id === undefined) return new Response(null, { status: 202 });
    if (method === "tools/list") return reply({ result: { tools: DEFINITIONS } });
    if (method !== "tools/call") return reply({ error: { code: -32601, message: "Method not found" } });
    const { question } = toolOf(params);
    if (question?.mode !== "url" || servers.pageWasOpened) return reply({ result: await run(caller, params) });
    return reply({ error: { code: -32042, message: "Open the page first", data: { elicitations: [question] } } });
  }

  const servers = {
    runs,
    /** The 2025 server is not sent the user's answer. It knows by itself whether its page has been opened. */
    pageWasOpened: false,
    async handle(request: Request) {
      const [, server] = /^\/(\w+)\/mcp$/.exec(new URL(request.url).pathname) ?? [];
      if (!server) return new Response("Not found", { status: 404 });
      const account = accountOf(server, request);
      const body = await request.text();
      if (!account && (server !== ASKS_AT_CALL || body.includes('"tools/call"'))) return refusalOf(server);
      if (request.method !== "POST") return new Response(null, { status: 405 });
      const copy = new Request(request.url, { method: "POST", headers: request.headers, body });
      return (server === WITH_SESSIONS ? answerInSession : answerStateless)(
        { server, account },
        copy,
        JSON.parse(body),
      );
    },
  };
  return servers;
}

function refusalOf(server: string) {
  const metadata = `resource_metadata="${SERVERS_URL}/.well-known/oauth-protected-resource/${server}/mcp"`;
  const challenge = server === ASKS_AT_CALL ? `Bearer ${metadata}, scope="wiki:read"` : `Bearer ${metadata}`;
  const headers = AUTH[server] === "oauth" ? { "www-authenticate": challenge } : {};
  return Response.json({ error: "A valid credential is required" }, { status: 401, headers });
}

const toolOf = ({ name }) => TOOLS.find(({ definition }) => definition.name === name);

const infoOf = ({ server }) => ({ name: server, version: "1.0.0" });
