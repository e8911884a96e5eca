import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type FixtureTool, startMcpServer, textResult } from "../fixtures/mcp-server.ts";
import { type ReceivedModelRequest, type ScriptedReply, startModel } from "../fixtures/model.ts";

const DELAY_MS = 50;
const SERVERS = 5;
const TOOLS = 10;

/** The tool that the model calls, and the index of its server. */
export const CALLED_TOOL = { server: 2, tool: "find_2_0" };

/** The MCP revision of a server: 2026 is stateless, and 2025 needs a handshake and a session. */
export type Era = "2026" | "2025";
export type Upstreams = Awaited<ReturnType<typeof startUpstreams>>;

/** What the scripted model is to do in one turn. It is sent, as JSON, as the user's message. */
export interface TurnSpec {
  /** A unique value that the answer repeats, so that no other turn's answer can pass for this one's. */
  key: string;
  call: boolean;
  deltas: number;
  paceMs: number;
  delayMs: number;
  padding?: string;
}

export function newTurnSpec(fields: Partial<TurnSpec> = {}): TurnSpec {
  return { key: randomUUID(), call: false, deltas: 20, paceMs: 0, delayMs: DELAY_MS, ...fields };
}

/** Gives the exact text that a turn must end with. After a tool call, it begins with what the tool returned. */
export function expectedAnswer({ key, call, deltas }: TurnSpec): string {
  return wordsOf(call ? found(key) : key, deltas).join("");
}

/** Starts a scripted model, and five servers of ten tools for each era of MCP. Every request waits 50 ms. */
export async function startUpstreams() {
  const model = await startModel(script);
  const startEra = (era: Era, kind: "modern" | "session") =>
    Promise.all(
      Array.from({ length: SERVERS }, async (_, index) => ({
        ...(await startMcpServer({ kind, tools: toolsOf(index), intercept: () => sleep(DELAY_MS) })),
        slug: `s${era}-${index}`,
      })),
    );
  const servers = { 2026: await startEra("2026", "modern"), 2025: await startEra("2025", "session") };
  const all = [model, ...Object.values(servers).flat()];
  return {
    model,
    servers,
    /** Clears the requests that the fixtures have recorded. */
    clearRequests() {
      for (const { requests } of all) requests.length = 0;
    },
    close: () => Promise.all(all.map(({ close }) => close())),
  };
}

async function script({ text, tools, results }: ReceivedModelRequest): Promise<ScriptedReply> {
  const { key, call, deltas, paceMs, delayMs }: TurnSpec = JSON.parse(text);
  await sleep(delayMs);
  if (tools.length !== SERVERS * TOOLS) return { status: 400, message: `${tools.length} tools were offered.` };
  if (call && results.length === 0) {
    return {
      calls: [{ name: String(tools.find((name) => name.endsWith(CALLED_TOOL.tool))), arguments: { query: key } }],
    };
  }
  // Each host wraps a result in its own way.
  const words = wordsOf(call ? String(/found:[\w-]+/.exec(results[0])) : key, deltas);
  return { text: paceMs > 0 ? paced(words, paceMs) : words };
}

async function* paced(words: string[], paceMs: number) {
  for (const word of words) {
    yield word;
    await sleep(paceMs);
  }
}

function wordsOf(first: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => (index === 0 ? first : ` w${index}`));
}

function found(query: unknown): string {
  return `found:${query}`;
}

function toolsOf(server: number): FixtureTool[] {
  return Array.from({ length: TOOLS }, (_, index) => ({
    name: `find_${server}_${index}`,
    description: `Searches collection ${index} of archive ${server}, and returns the entries that match best.`,
    inputSchema: {
      type: "object",
      properties: {
        query: { type: "string", description: "The words to look for" },
        limit: { type: "integer", description: "The most entries to return" },
        order: { type: "string", enum: ["relevance", "newest"], description: "How to sort them" },
      },
      required: ["query"],
    },
    annotations: { readOnlyHint: true },
    run: ({ query }) => textResult(found(query)),
  }));
}
