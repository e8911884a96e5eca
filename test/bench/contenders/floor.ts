import { CALLED_TOOL, type Era, type Upstreams } from "../upstreams.ts";
import type { Contender } from "./contender.ts";
import { forEachEvent } from "./events.ts";

const CLIENT = { name: "floor", version: "1" };

/**
 * Starts the "floor", the baseline that no host can beat: it sends a turn's model and tool requests directly. Its
 * session with the 2025 server is opened here, before anything is timed.
 */
export async function startFloor({ model, servers }: Upstreams): Promise<Contender> {
  const tools = servers[2026]
    .flatMap(({ options }) => options.tools)
    .map(({ name, description, inputSchema: parameters }) => ({
      type: "function",
      function: { name, description, parameters },
    }));
  const callers = {
    2026: statelessCaller(servers[2026][CALLED_TOOL.server].url),
    2025: await sessionCaller(servers[2025][CALLED_TOOL.server].url),
  };

  async function askModel(messages: object[], onDelta: (text: string) => void) {
    const reply = { role: "assistant", content: "", tool_calls: undefined };
    const response = await post(`${model.url}/chat/completions`, { model: "scripted", messages, tools, stream: true });
    await forEachEvent(response, ({ choices: [choice] }) => {
      const { content, tool_calls: [call] = [] } = choice?.delta ?? {};
      if (content) onDelta(content);
      reply.content += content ?? "";
      if (call?.id) reply.tool_calls = [call];
      else if (call) reply.tool_calls[0].function.arguments += call.function.arguments;
    });
    messages.push(reply);
    return reply.tool_calls?.[0];
  }

  async function open(era: Era) {
    const messages = [];
    return {
      async send(content: string, onDelta: (text: string) => void) {
        messages.push({ role: "user", content });
        const call = await askModel(messages, onDelta);
        if (!call) return;
        const params = { name: call.function.name, arguments: JSON.parse(call.function.arguments) };
        const result = await resultOf(await callers[era](params));
        messages.push({ role: "tool", tool_call_id: call.id, content: result.content[0].text });
        await askModel(messages, onDelta);
      },
      stored: async () => messages.at(-1).content,
    };
  }
  return { name: "floor", open };
}

function statelessCaller(url: string) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return (params: { name: string }) =>
    post(url, rpc("tools/call", { ...params, _meta }), {
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": params.name,
    });
}

async function sessionCaller(url: string) {
  const protocolVersion = "2025-11-25";
  const opened = await post(url, rpc("initialize", { protocolVersion, capabilities: {}, clientInfo: CLIENT }));
  await resultOf(opened);
  const headers = {
    "mcp-protocol-version": protocolVersion,
    "mcp-session-id": String(opened.headers.get("mcp-session-id")),
  };
  await post(url, { jsonrpc: "2.0", method: "notifications/initialized" }, headers);
  return (params: object) => post(url, rpc("tools/call", params), headers);
}

function rpc(method: string, params: object) {
  return { jsonrpc: "2.0", id: crypto.randomUUID(), method, params };
}

async function resultOf(response: Response) {
  if (response.headers.get("content-type")?.includes("json")) return (await response.json()).result;
  const results = [];
  await forEachEvent(response, ({ result }) => results.push(result));
  return results.at(-1);
}

function post(url: string, body: object, headers: Record<string, string> = {}): Promise<Response> {
  return fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
    body: JSON.stringify(body),
  });
}
