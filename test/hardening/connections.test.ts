// Cloudflare lets one invocation have six connections that await their headers, and queues the rest while their
// deadlines run. A local workerd has no such limit, so these tests count the requests that await an answer.
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { startMcpServer } from "../fixtures/mcp-server.ts";
import { signUpAdmin } from "../support/caller.ts";
import { publish } from "../support/market.ts";
import { useTestbed } from "../support/testbed.ts";
import { registerServer } from "../support/toolbox.ts";
import { openDialogue } from "../support/turns.ts";

const SERVERS = 12;
const testbed = useTestbed({ SAMPLES: "false" });
const servers = [];
const slugs = [];
let [waiting, mostWaiting, latencyMs, wantsKey] = [0, 0, 0, false];

async function intercept({ path }) {
  mostWaiting = Math.max(mostWaiting, ++waiting);
  await sleep(latencyMs);
  waiting--;
  return wantsKey && path === "/mcp" ? new Response(null, { status: 401 }) : undefined;
}

beforeAll(async () => {
  const admin = await signUpAdmin(testbed.product);
  for (let index = 0; index < SERVERS; index++) {
    servers.push(await startMcpServer({ intercept }));
    slugs.push(await registerServer(testbed.user, { url: servers[index].url, description: "A server for tests." }));
    await publish(testbed.user, admin, slugs[index]);
  }
  latencyMs = 150;
});
afterAll(() => Promise.all(servers.map((server) => server.close())));
beforeEach(() => {
  mostWaiting = 0;
  for (const server of servers) server.requests.length = 0;
});

function expectAllContactedWithinTheLimit() {
  expect(servers.filter(({ requests }) => requests.length > 0)).toHaveLength(SERVERS);
  expect(mostWaiting).toBeGreaterThan(1);
  expect(mostWaiting).toBeLessThanOrEqual(5);
}

test("refreshing a toolbox", async () => {
  const { items } = (await testbed.user.post("/toolbox/refresh")).body;
  expect(items.filter(({ online }) => online)).toHaveLength(SERVERS);
  expectAllContactedWithinTheLimit();
});

test("a fresh turn", async () => {
  testbed.scriptModel(() => "Hello");
  const dialogue = await openDialogue(testbed.user, { servers: slugs });
  expect((await dialogue.turn({ text: "Hi", fresh: true })).last.reason).toBe("done");
  expectAllContactedWithinTheLimit();
});

test("a sweep of servers that want a key, whose OAuth metadata is looked for", async () => {
  wantsKey = true;
  await testbed.product.runScheduled();
  expectAllContactedWithinTheLimit();
});
