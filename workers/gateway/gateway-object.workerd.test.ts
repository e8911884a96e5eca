import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, onTestFinished, test, vi } from "vitest";
import { rawHandler } from "../../test/fixtures/mcp-raw.ts";
import { STANDARD_TOOLS } from "../../test/fixtures/mcp-tools.ts";
import { storeUser } from "../../test/support/stored-users.ts";
import { putItem } from "../bindings/toolbox/changes.ts";
import { defaultToolboxOf, requireToolbox } from "../bindings/toolbox/toolboxes.ts";
import { registerServer } from "../flows/servers.ts";
// The MCP client is loaded up front. The test runner is slow to load it, which would count against the inspection's
// deadline.
import "../mcp/wire/client.ts";
import { forwardToGateway } from "./gateway-object.ts";

test("the session of a credential that was replaced is deleted after a day, even if new sessions keep coming", async () => {
  const mcp = rawHandler({ name: "notes", tools: STANDARD_TOOLS });
  vi.stubGlobal("fetch", (input, init) => mcp(new Request(input, init)));
  onTestFinished(vi.unstubAllGlobals);
  const listing = { url: "https://notes.test/mcp", slug: "notes", credentials: { "x-key": "first" } };
  await registerServer(env, await storeUser("user"), listing);
  const gateway = env.GATEWAY.getByName("user");
  const inStorage = (act) => runInDurableObject(gateway, (_object, { storage }) => act(storage));
  /** Runs the alarm, and gives how many sessions are left and when the alarm comes next. */
  async function state() {
    await runDurableObjectAlarm(gateway);
    return inStorage(async (storage) => [
      [...storage.kv.list()].filter(([key]) => key !== "sweep-at").length,
      await storage.getAlarm(),
    ]);
  }
  const caller = {
    userId: "user",
    via: { id: "token" },
    toolbox: await requireToolbox(env, "user", "default"),
    server: null,
  };
  async function call() {
    const params = { name: "notes__echo", arguments: { text: "hello" } };
    const body = new TextEncoder().encode(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }));
    const request = new Request("https://madang.test/mcp", {
      method: "POST",
      headers: { "content-type": "application/json" },
    });
    expect(await (await forwardToGateway(env, caller, request, body)).text()).toContain("hello");
  }

  await call();
  expect(await state()).toEqual([1, expect.any(Number)]);
  const inAnHour = Date.now() + 3_600_000;
  await inStorage((storage) => storage.kv.put("sweep-at", inAnHour));
  await putItem(env, null, defaultToolboxOf("user"), "notes", { credentials: { "x-key": "second" } });
  await call();
  expect(await state()).toEqual([2, inAnHour]);
  await inStorage((storage) => storage.kv.put("sweep-at", Date.now()));
  expect(await state()).toEqual([0, null]);
});
