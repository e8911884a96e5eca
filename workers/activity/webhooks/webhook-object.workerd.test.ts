import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { replaceBindings } from "../../../test/support/faults.ts";
import { signedIn } from "../../../test/support/principals.ts";
import { auditStatement } from "../../audit/entries.ts";
import { commitBatch } from "../../platform/storage/database.ts";
import { createWebhook, deleteWebhook } from "./settings.ts";
import { startWebhook, webhookObject } from "./webhook-object.ts";

const admin = signedIn("admin", "admin");

/** Starts a webhook that has seen no entry for long. It wants none of these tests' entries, so it sends nothing. */
async function startIdleWebhook() {
  const { id } = await createWebhook(env, admin, {
    url: "https://receiver.example/",
    actions: ["team.deleted"],
    format: "standard",
  });
  await startWebhook(env, id);
  const object = webhookObject(env, id);
  await runInDurableObject(object, (_, { storage: { kv } }) => kv.put("cursor", { ...kv.get("cursor"), movedAt: 0 }));
  /** Runs one poll, and gives the time of the next, counted from just before and just after it. */
  async function poll() {
    const before = Date.now();
    await runDurableObjectAlarm(object);
    const next = await runInDurableObject(object, (_, { storage }) => storage.getAlarm());
    return next && { atLeast: next - Date.now(), atMost: next - before };
  }
  return { id, poll };
}

test("an idle webhook makes one query every 12 seconds, and the next entry brings it back to 6", async () => {
  const { poll } = await startIdleWebhook();
  const queries = [];
  const restore = replaceBindings({ DB: { prepare: (query) => queries.push(query) && env.DB.prepare(query) } });
  const idle = await poll();
  restore();
  expect(queries).toHaveLength(1);
  expect(idle.atMost).toBeGreaterThanOrEqual(12_000);
  expect(idle.atLeast).toBeLessThanOrEqual(12_000);

  await commitBatch(env, [auditStatement(env, admin, { action: "team.created", team: "busy" })]);
  expect((await poll()).atLeast).toBeLessThanOrEqual(6000);
  expect((await poll()).atLeast).toBeLessThanOrEqual(6000);
});

test("an idle webhook stops by itself once it has been deleted", async () => {
  const { id, poll } = await startIdleWebhook();
  await deleteWebhook(env, admin, id);
  expect(await poll()).toBeNull();
});
