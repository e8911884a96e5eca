import { Webhook } from "standardwebhooks";
import { expect, onTestFinished } from "vitest";
import { readAudit } from "../../support/activity.ts";
import { listen } from "../../support/loopback.ts";
import { expectSuccess } from "../../support/market.ts";

/** Adds a webhook for every action. Its receiver fails the first attempt of one message in eight. */
export async function addFlakyWebhook({ admin, count }, random) {
  /** The ids that each entry's messages came with. */
  const messageIds = new Map<string, Set<string>>();
  const delivered = new Set<string>();
  const added = Promise.withResolvers<{ id: string; secret: string }>();
  const receiver = await listen(async (request) => {
    const headers = Object.fromEntries(request.headers);
    const { data: entry } = new Webhook((await added.promise).secret).verify(await request.text(), headers);
    const fails = !messageIds.has(entry.id) && random.chance(1 / 8);
    messageIds.set(entry.id, new Set(messageIds.get(entry.id)).add(headers["webhook-id"]));
    count(fails ? "webhook: refused" : delivered.has(entry.id) ? "webhook: repeated" : "webhook: delivered");
    if (!fails) delivered.add(entry.id);
    return new Response(null, { status: fails ? 503 : 204 });
  });
  onTestFinished(receiver.close);
  added.resolve(await expectSuccess(admin.post("/webhooks", { url: receiver.url })));
  const earlier = new Set((await readAudit(admin)).map(({ id }) => id));

  return {
    id: (await added.promise).id,
    /** Waits until every entry since has been delivered, and checks that each came under one id of its own. */
    async expectAllDelivered() {
      const entries = (await readAudit(admin)).filter(({ id }) => !earlier.has(id));
      const undelivered = () => entries.filter(({ id }) => !delivered.has(id)).length;
      await expect.poll(undelivered, { timeout: 240_000, interval: 1000, message: "undelivered entries" }).toBe(0);
      const ids = [...messageIds.values()].flatMap((each) => [...each]);
      expect([ids.length, new Set(ids).size], "the messages' ids").toEqual([messageIds.size, messageIds.size]);
    },
  };
}
