import { Webhook } from "standardwebhooks";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { readAudit, startReceiver } from "../support/activity.ts";
import { signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { sendToGateway } from "../support/gateway.ts";
import { expectSuccess, registerDraft } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { forever } from "../support/testbed.ts";
import { openDialogue } from "../support/turns.ts";

const [ROUNDS, CALLS_PER_ROUND] = [3, 60];

const product = await startProduct({ SAMPLES: "false" });
afterAll(product.stop);
const admin = await signUpAdmin(product);

test("after SIGKILL under load, every call that was answered has exactly one entry", async () => {
  // Each call is of a tool of its own, since the tool's name is all that tells two entries apart.
  const [echo] = STANDARD_TOOLS;
  const unused = Array.from({ length: 400 }, (_, number) => `tool_${number}`);
  const user = await signUp(product);
  const { slug, mcp } = await registerDraft(user, { kind: "raw", tools: unused.map((name) => ({ ...echo, name })) });
  const { token } = await withToken(user);
  const input = { text: "hello" };
  const answered: string[] = [];

  async function atGateway() {
    return async (tool) =>
      (await sendToGateway(product, token, "tools/call", { name: `${slug}__${tool}`, arguments: input })).message
        .result;
  }
  async function byHand() {
    const dialogue = await openDialogue(user, { servers: [slug] });
    return async (tool) => (await dialogue.turn({ call: { server: slug, tool, arguments: input } })).last;
  }

  for (let round = 1; round <= ROUNDS; round++) {
    const callers = await Promise.all([atGateway, atGateway, atGateway, byHand, byHand, byHand].map((open) => open()));
    let killed: Promise<unknown> | undefined;
    const goal = answered.length + CALLS_PER_ROUND;
    await Promise.all(
      callers.map(async (call) => {
        while (!killed) {
          const tool = String(unused.pop());
          if (await call(tool).catch((error) => (killed ? null : Promise.reject(error)))) answered.push(tool);
          if (answered.length >= goal) killed ??= product.kill();
        }
      }),
    );
    await killed;
    await product.restart();
  }

  // Nothing but their alarms wakes the objects. A call that reached its server has an entry even without an answer.
  const reached = mcp.requests.flatMap(({ rpc }) => (rpc?.method === "tools/call" ? rpc.params.name : []));
  const recorded = async () => (await readAudit(user, { action: "tool.called" })).map(({ tool }) => tool);
  await expect
    .poll(recorded, { timeout: 90_000, interval: 1000 })
    .toEqual(expect.arrayContaining([...answered, ...reached]));
  const tools = await recorded();
  expect(new Set(tools).size).toBe(tools.length);
  console.log(`${answered.length} calls answered, ${reached.length} reached the server, ${tools.length} entries`);
}, 400_000);

test("a webhook is retried with the same id across SIGKILL, and a dead receiver delays no other", async () => {
  const receivers = await Promise.all([
    startReceiver(() => forever),
    startReceiver((count) => (count < 3 ? 503 : 200)),
  ]);
  for (const { close } of receivers) onTestFinished(close);
  const add = ({ url }) => expectSuccess(admin.post("/webhooks", { url, actions: ["invitation.created"] }));
  const [dead, flaky] = receivers;
  await add(dead);
  const { id, secret } = await add(flaky);
  const deliveries = async () => (await admin.get(`/webhooks/${id}/deliveries`)).body.items;

  const madeAt = Date.now();
  await expectSuccess(admin.post("/invitations", {}));
  await expect.poll(deliveries, { timeout: 60_000 }).toMatchObject([{ attempts: 2, status: "pending" }]);
  await product.kill();
  await product.restart();
  await expect.poll(() => flaky.messages, { timeout: 120_000 }).toHaveLength(3);
  await expect.poll(deliveries).toMatchObject([{ status: "delivered", attempts: 3, error: null }]);

  for (const { body, headers } of flaky.messages) new Webhook(secret).verify(body, headers);
  expect(new Set(flaky.messages.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(1);
  expect(dead.messages.length).toBeGreaterThan(0);
  console.log(`Attempts after ${flaky.messages.map(({ at }) => at - madeAt).join(", ")} ms`);
}, 300_000);
