import { randomUUID } from "node:crypto";
import { type McpFixture, startMcpServer } from "../../fixtures/mcp-server.ts";
import { type Caller, signUp, withToken } from "../../support/caller.ts";
import { CORPUS, readCorpus } from "../../support/corpus.ts";
import { type Product, startProduct } from "../../support/product.ts";
import { buildsToMeasure } from "../contenders/madang.ts";
import { interleave, judge, quantile, report } from "../statistics.ts";
import type { Era } from "../upstreams.ts";
import { waitForBackgroundWork } from "./setup.ts";

const ROUNDS = { rounds: 41, warmUp: 2 };
/** Enough calls for V8 to have compiled the hot paths. */
const WARM_UP_CALLS = 100;
/** With the server that is called, these fill a toolbox. */
const OTHER_SERVERS = 49;
const GOALS = { overFloor: 2, overAlone: 1.15 };

/** One kind of request. `send` fails unless it gets the right answer. */
interface Subject {
  name: string;
  send(): Promise<void>;
}

/** Times a tool call through `/mcp`, by a client of each era to a server of the same era that answers at once. */
export async function measureGateway(): Promise<void> {
  if (!CORPUS) console.log("\nThe gateway is not measured with a full toolbox, because TOOL_CORPUS names no file.");
  const others = await startMcpServer({ kind: "raw" });
  const builds: { name: string; product: Product }[] = [];
  try {
    for (const { name, checkout } of buildsToMeasure()) {
      builds.push({ name, product: await startProduct({ SAMPLES: "false" }, checkout) });
    }
    const users = [];
    for (const { name, product } of builds) {
      users.push({ name, user: await signUp(product) });
      if (CORPUS) users.push({ name: `${name}, full`, user: await signUpWithFullToolbox(product, others) });
    }
    for (const era of ["2026", "2025"] as const) await measureEra(era, builds, users);
  } finally {
    await Promise.all([others.close(), ...builds.map(({ product }) => product.stop())]);
  }
}

async function measureEra(
  era: Era,
  builds: { name: string; product: Product }[],
  users: { name: string; user: Caller }[],
): Promise<void> {
  const server = await startMcpServer({ kind: era === "2026" ? "modern" : "session" });
  const subjects: Subject[] = [{ name: "direct", send: await connect(era, server.url, "echo") }];
  for (const { name, product } of builds) subjects.push({ name: `${name}, empty`, send: () => sendEmpty(product) });
  const slugs = [];
  for (const { name, user } of users) {
    const slug = await register(user, { url: server.url, slug: `called-${era}-${slugs.length}` });
    const headers = { authorization: `Bearer ${(await withToken(user)).token}` };
    subjects.push({ name, send: await connect(era, `${user.url}/mcp`, `${slug}__echo`, headers) });
    slugs.push(slug);
  }
  for (const { send } of subjects) for (let call = 0; call < WARM_UP_CALLS; call++) await send();
  const samples = await interleave(subjects, ROUNDS, async ({ send }) => {
    await waitForBackgroundWork();
    const start = performance.now();
    await send();
    return { ms: performance.now() - start };
  });
  for (const [index, { user }] of users.entries()) await user.delete(`/servers/${slugs[index]}`);
  await server.close();

  report(`A gateway call, ${era} client and server`, "ms", samples("ms"));
  const median = (name: string) => quantile(samples("ms")[name], 0.5);
  for (const { name } of builds) {
    const print = (ratio: number, of: string, goal: number) =>
      console.log(`  ${name}: ${ratio.toFixed(2)} × ${of}  ${name === "Madang" ? judge(ratio, goal) : ""}`.trimEnd());
    print(median(name) / (median("direct") + median(`${name}, empty`)), "(direct + empty)", GOALS.overFloor);
    if (CORPUS) print(median(`${name}, full`) / median(name), "as long with a full toolbox", GOALS.overAlone);
  }
}

/** Makes a user whose toolbox has the largest servers of the corpus. `server` lists the tools of each in turn. */
async function signUpWithFullToolbox(product: Product, server: McpFixture): Promise<Caller> {
  const user = await signUp(product);
  const bySize = readCorpus().sort((a, b) => JSON.stringify(b.tools).length - JSON.stringify(a.tools).length);
  for (const [index, { name, tools }] of bySize.slice(0, OTHER_SERVERS).entries()) {
    Object.assign(server.options, { name, tools });
    await register(user, { url: `${server.url}?server=${index}`, slug: `other-${index}` });
  }
  return user;
}

/** Registers a server, which also puts it into its owner's toolbox. */
async function register(user: Caller, listing: { url: string; slug: string }): Promise<string> {
  const { status, body } = await user.post("/servers", listing);
  if (status !== 201) throw new Error(`Registering ${listing.slug} answered ${status}: ${JSON.stringify(body)}`);
  return body.slug;
}

/** The Worker answers a CORS preflight by itself, without a token, a store or a body. */
async function sendEmpty({ url }: Product): Promise<void> {
  const { status } = await fetch(`${url}/mcp`, { method: "OPTIONS" });
  if (status !== 204) throw new Error(`An empty request answered ${status}.`);
}

/** Connects as a client of the era does, and returns the function that calls a tool which echoes its text. */
async function connect(era: Era, url: string, tool: string, given: Record<string, string> = {}) {
  const version = era === "2026" ? "2026-07-28" : "2025-11-25";
  const clientInfo = { name: "bench", version: "1" };
  const headers = new Headers({
    ...given,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": version,
  });
  const post = (message: object) =>
    fetch(url, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }) });
  let id = 0;
  let _meta: object | undefined;

  if (era === "2026") {
    headers.set("mcp-method", "tools/call");
    headers.set("mcp-name", tool);
    _meta = {
      "io.modelcontextprotocol/protocolVersion": version,
      "io.modelcontextprotocol/clientInfo": clientInfo,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
  } else {
    const params = { protocolVersion: version, capabilities: {}, clientInfo };
    const response = await post({ id, method: "initialize", params });
    await response.text();
    const session = response.headers.get("mcp-session-id");
    if (session) headers.set("mcp-session-id", session);
    await post({ method: "notifications/initialized" });
  }

  return async () => {
    const text = randomUUID();
    const params = { name: tool, arguments: { text }, _meta };
    const answer = await (await post({ id: ++id, method: "tools/call", params })).text();
    if (!answer.includes(text)) throw new Error(`A call got a wrong answer: ${answer.slice(0, 300)}`);
  };
}
