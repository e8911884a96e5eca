import { once } from "node:events";
import { request } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { STANDARD_TOOLS, textResult } from "../fixtures/mcp-server.ts";
import { startOAuthServer } from "../fixtures/oauth-server.ts";
import { withToken } from "../support/caller.ts";
import { startMcpServerForTest } from "../support/market.ts";
import { redirectOf, startSignIn } from "../support/sign-in.ts";
import { addServer, useTestbed } from "../support/testbed.ts";
import { registerServer, toolboxItemOf } from "../support/toolbox.ts";
import { openDialogue, storedText } from "../support/turns.ts";

const testbed = useTestbed();

/**
 * Sends a request, and returns a function that leaves before its answer. It resets the connection, because a local
 * workerd does not notice an orderly close until it next writes, while Cloudflare notices both.
 */
function begin(path: string, body?: object, headers = {}) {
  const { url, cookies } = testbed.user;
  const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
  const sent = request(new URL(path, url), {
    agent: false,
    method: body ? "POST" : "GET",
    headers: { cookie, origin: url, accept: "application/json", "content-type": "application/json", ...headers },
  });
  sent.on("error", () => {}).end(JSON.stringify(body));
  return async () => {
    await once(sent.socket.resetAndDestroy(), "close");
    // By the time that a later request has been answered, workerd has seen the reset.
    await testbed.user.get("/me");
  };
}

/** Returns a gate at which the product's request to a fixture waits until the test opens it. */
function gate() {
  const [reached, opened] = [Promise.withResolvers<void>(), Promise.withResolvers<undefined>()];
  return {
    reached: reached.promise,
    open: () => opened.resolve(undefined),
    wait() {
      reached.resolve();
      return opened.promise;
    },
  };
}

async function leaveAt({ reached, open }, leave) {
  await reached;
  await leave();
  open();
}

test.each(["application/json", "text/event-stream"])("a turn that was asked for as %s goes on", async (accept) => {
  const model = gate();
  testbed.scriptModel(() => model.wait().then(() => "Still here"));
  const dialogue = await openDialogue(testbed.user, { servers: [] });
  await leaveAt(model, begin(`/api/v1${dialogue.path}/turns`, { text: "Hi" }, { accept }));
  await expect.poll(async () => storedText(await dialogue.records())).toBe("Still here");
});

test("a write of several steps is finished", async () => {
  const inspection = gate();
  const key = { "x-api-key": "a key" };
  const { url } = await startMcpServerForTest({ key, intercept: inspection.wait });
  await leaveAt(inspection, begin("/api/v1/servers", { url, slug: "left", credentials: key }));
  await expect.poll(async () => (await toolboxItemOf(testbed.user, "left"))?.auth).toBe("ready");
});

test("an OAuth callback stores its tokens", async () => {
  const exchange = gate();
  const server = await startOAuthServer({ intercept: (path) => (path === "/token" ? exchange.wait() : undefined) });
  onTestFinished(() => server.close().then());
  const slug = await registerServer(testbed.user, { url: server.url, description: "A server for tests." });
  const callback = await redirectOf(await testbed.user.fetch((await startSignIn(testbed.user, slug)).href));
  await leaveAt(exchange, begin(callback.href));
  await expect.poll(async () => (await toolboxItemOf(testbed.user, slug)).auth).toBe("ready");
});

test.each(["application/json", "application/json, text/event-stream"])(
  "at the gateway, with %s, leaving cancels a stateless client's call and not a session-based one's",
  async (accept) => {
    const signals = new Map<string, AbortSignal>();
    const tool = gate();
    onTestFinished(tool.open);
    const run = ({ text }, { signal }) => signals.set(text, signal) && tool.wait().then(() => textResult("Done"));
    const { slug } = await addServer(testbed.user, { tools: [{ ...STANDARD_TOOLS[0], run }] });
    const { token } = await withToken(testbed.user);
    const name = `${slug}__echo`;

    async function callAndLeave(text, _meta?, headers = {}) {
      const body = { jsonrpc: "2.0", id: text, method: "tools/call", params: { name, arguments: { text }, _meta } };
      const leave = begin("/mcp", body, { accept, authorization: `Bearer ${token}`, ...headers });
      await expect.poll(() => signals.has(text)).toBe(true);
      await leave();
    }
    await callAndLeave("session-based");
    await callAndLeave(
      "stateless",
      { "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} },
      { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": name },
    );
    await expect.poll(() => signals.get("stateless").aborted).toBe(true);
    expect(signals.get("session-based").aborted).toBe(false);
  },
);
