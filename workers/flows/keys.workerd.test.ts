import { env } from "cloudflare:workers";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { rawHandler, rpcError } from "../../test/fixtures/mcp-raw.ts";
import { STANDARD_TOOLS, textResult } from "../../test/fixtures/mcp-tools.ts";
import { scriptedProvider } from "../../test/fixtures/oauth-provider.ts";
import { signedIn } from "../../test/support/principals.ts";
import { storeUser } from "../../test/support/stored-users.ts";
import { ANONYMOUS } from "../access/principal.ts";
import { callTool } from "../bindings/call.ts";
import { requireConnection } from "../bindings/connections.ts";
import { startSignIn } from "../bindings/oauth/sign-in/authorize.ts";
import { putItem } from "../bindings/toolbox/changes.ts";
import { listToolbox } from "../bindings/toolbox/items.ts";
import { defaultToolboxOf } from "../bindings/toolbox/toolboxes.ts";
import { openSessions } from "../mcp/session/sessions.ts";
// The MCP client is loaded up front, so that the time this takes does not count against an inspection's deadline.
import "../mcp/wire/client.ts";
import { commitBatch } from "../platform/storage/database.ts";
import { readDirectoryEntry } from "../registry/directory/entries.ts";
import { runHealthSweep } from "../registry/health/health-sweep.ts";
import { readPublicRevisions, readServer } from "../registry/listings/listings.ts";
import { listMarket } from "../registry/listings/market.ts";
import { publishStatements } from "../registry/publication.ts";
import { readDiff, readRevision } from "../registry/revisions/revision-history.ts";
import { buildDraft } from "../registry/revisions/revisions.ts";
import { indexListingStatements } from "../registry/search/indexing.ts";
import { transitionStatements } from "../registry/transitions.ts";
import { changeServer, registerServer } from "./servers.ts";

const [owner, member] = [signedIn("owner"), signedIn("member")];
const [echo] = STANDARD_TOOLS;

beforeAll(() => Promise.all([storeUser("owner"), storeUser("member")]));
afterEach(() => vi.unstubAllGlobals());

function serve(handle) {
  vi.stubGlobal("fetch", (input, init) => handle(new Request(input, init)));
}

function call(connection, onExchange?) {
  const options = { sessions: openSessions(), signal: new AbortController().signal, onExchange };
  return callTool(env, connection, { tool: "echo", arguments: { text: "hello" } }, options);
}

describe("a key in a URL that the first release stored", () => {
  /** Publishes and indexes a server as that release did. Every text of its listing repeats the key. */
  async function publishWithKey(slug, key, auth = { type: "none" }) {
    const url = `https://${slug}.test/mcp?api_key=${key}`;
    const { run: _run, ...tool } = { ...echo, description: `Echoes at ${url}` };
    // The names of these two give findings that quote them.
    const twins = ["_", "-"].map((mark) => ({ ...tool, name: `get${mark}${key}` }));
    const content = {
      ...{ url, auth, name: `Maps ${key}`, description: `Cartography at ${url}`, category: null, iconUrl: url },
      ...{ tags: [key], starters: [url], instructions: url, tools: [tool, ...twins], protocol: null, omissions: [] },
    };
    const { server, revision } = await buildDraft({ id: slug, slug, ownerId: "owner", source: "registered" }, content);
    await commitBatch(env, [
      ...(await transitionStatements(env, { type: "register", server, revision })),
      ...publishStatements(env, server, revision),
      ...indexListingStatements(env, slug, { ...revision, slug }),
    ]);
    serve((request) => rawHandler({ name: slug, tools: [{ ...tool, run: () => textResult(request.url) }] })(request));
    return url;
  }

  test("is masked for others wherever the listing or the server repeats it", async () => {
    const url = await publishWithKey("echoing", "firstsecret");
    const item = await putItem(env, null, defaultToolboxOf("member"), "echoing", {});
    const connection = await requireConnection(env, defaultToolboxOf("member"), "echoing");
    const trace = [];
    const outcome = await call(connection, (exchange) => trace.push(exchange));
    expect(outcome.result.content[0].text).toBe("https://echoing.test/mcp?api_key=[masked]");
    const shown = [
      [item, trace, { ...connection, url: "" }],
      await readServer(env, "echoing", member),
      await listMarket(env, ANONYMOUS, { limit: 50 }),
      await readRevision(env, "echoing", member, 1),
      await readDiff(env, "echoing", ANONYMOUS, { to: 1 }),
      await readDirectoryEntry(env, ANONYMOUS, "localhost/echoing", "latest"),
      await readPublicRevisions(env, ["echoing"]),
    ];
    expect(JSON.stringify(shown)).not.toContain("firstsecret");
    expect(await readServer(env, "echoing", owner)).toMatchObject({ url, instructions: url });
  });

  test("leaves the search index at the next health check", async () => {
    await publishWithKey("indexed", "zanzibarquokka");
    const finds = async (q) =>
      (await listMarket(env, ANONYMOUS, { q, limit: 50 })).items.some(({ slug }) => slug === "indexed");
    expect(await finds("zanzibarquokka")).toBe(true);
    await runHealthSweep(env);
    expect([await finds("zanzibarquokka"), await finds("cartography")]).toEqual([false, true]);
  });

  test("stays through an edit, until the owner names its parameter, and then leaves the listing too", async () => {
    const url = await publishWithKey("moved", "thirdsecret");
    await changeServer(env, "moved", owner, { url, auth: { type: "none" }, category: "Maps" });
    expect((await readServer(env, "moved", owner)).url).toBe(url);
    serve((request) =>
      request.url === url ? rawHandler({ name: "moved", tools: [echo] })(request) : Response.error(),
    );
    await changeServer(env, "moved", owner, {
      auth: { type: "query", parameters: [{ name: "api_key", description: "" }] },
    });
    expect(JSON.stringify(await readServer(env, "moved", owner))).not.toContain("thirdsecret");
    expect((await call(await requireConnection(env, defaultToolboxOf("owner"), "moved"))).result.isError).toBe(false);
  });

  test("is not in the address of a sign-in, though the server's metadata has it", async () => {
    const url = await publishWithKey("signing", "fourthsecret", { type: "oauth" });
    const metadata = { authorization_endpoint: "https://provider.test/authorize?key=fourthsecret" };
    const provider = scriptedProvider("https://provider.test", { resource: { resource: url }, metadata });
    serve((request) => (request.url.startsWith(provider.issuer) ? provider.handle(request) : provider.guard(request)));
    const connection = await requireConnection(env, defaultToolboxOf("member"), "signing");
    const page = await startSignIn(env, connection, { origin: "", returnTo: "/" });
    expect(new URL(page).searchParams.get("resource")).toBe("https://signing.test/mcp");
    expect(page).not.toContain("fourthsecret");
  });
});

describe("a verdict", () => {
  async function registerKeyed(slug) {
    const server = { key: "right-key", requests: 0 };
    const mcp = rawHandler({ name: slug, tools: [echo] });
    serve((request) => {
      server.requests++;
      return request.headers.get("x-key") === server.key ? mcp(request) : new Response(null, { status: 401 });
    });
    await registerServer(env, owner, { url: `https://${slug}.test/mcp`, slug, credentials: { "x-key": server.key } });
    return server;
  }
  const statusOf = async (slug) => (await listToolbox(env, defaultToolboxOf("owner"), slug))[0].verdict.status;

  test("is written only when it changes, however many calls are made", async () => {
    const server = await registerKeyed("counted");
    await env.DB.exec("create table verdict_writes (status text)");
    await env.DB.exec(
      "create trigger note_write after update on credentials begin insert into verdict_writes values (new.verdict ->> 'status'); end",
    );
    const connection = await requireConnection(env, defaultToolboxOf("owner"), "counted");
    for (const key of ["right-key", "right-key", "another", "another", "right-key", "right-key"]) {
      server.key = key;
      await call(connection);
    }
    await expect.poll(() => statusOf("counted")).toBe("accepted");
    expect(await env.DB.prepare("select status from verdict_writes").raw()).toEqual([["refused"], ["accepted"]]);
  });

  test.each([
    [429, -32000, "Rate limit exceeded for this API key", "accepted"],
    [403, -32000, "Rate limit exceeded", "accepted"],
    [200, -32603, "API key 'x' not found", "accepted"],
    [400, -32000, "The upstream service answered: Unauthorized", "accepted"],
    [403, -32001, "Invalid API key", "refused"],
  ])("after a call that gets HTTP %i, code %i and %j is %s", async (status, code, message, expected) => {
    const slug = `answer-${status}${code}`;
    await registerKeyed(slug);
    serve(async (request) => rpcError((await request.json()).id, { code, message }, status));
    await call(await requireConnection(env, defaultToolboxOf("owner"), slug));
    expect(await statusOf(slug)).toBe(expected);
  });

  test("is untried past the rate limit, and the key is stored without contacting the server", async () => {
    const server = await registerKeyed("limited");
    const limited = { ...env, RATE_LIMITS: "on", INSPECTION_RATE: { limit: async () => ({ success: false }) } };
    server.requests = 0;
    const item = await putItem(limited, null, defaultToolboxOf("owner"), "limited", {
      credentials: { "x-key": "wrong" },
    });
    expect([item.auth, item.verdict, server.requests]).toEqual(["ready", { status: "untried", problem: null }, 0]);
  });
});
