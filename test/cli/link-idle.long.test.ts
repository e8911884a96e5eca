import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { HEARTBEAT } from "../../workers/contract/link.ts";
import { signUp, withToken } from "../support/caller.ts";
import { ROOT, startCli } from "../support/command.ts";
import { startProduct } from "../support/product.ts";

/** The runtime hibernates an idle object after 10 s, and gives no sign of it. */
const LONG_ENOUGH_TO_HIBERNATE_MS = 15_000;

test("an idle link outlasts its heartbeats and its object's hibernation, and its end is still noticed", async () => {
  const product = await startProduct();
  onTestFinished(product.stop);
  const user = await withToken(await signUp(product));
  const calculator = [process.execPath, join(ROOT, "test/fixtures/stdio-calculator.js")];
  const command = startCli(["link", "--madang", product.url, "--token", user.token, "--", ...calculator]);
  onTestFinished(command.kill);
  const [, server] = await command.waitFor(/Linked with .*(\/servers\/\S+)\n/);

  await sleep(3 * HEARTBEAT.everyMs + LONG_ENOUGH_TO_HIBERNATE_MS);
  expect((await user.post(`${server}/refresh`)).body.health.online).toBe(true);
  expect(command.log()).not.toContain("Trying again");

  await sleep(LONG_ENOUGH_TO_HIBERNATE_MS);
  await command.kill();
  await expect.poll(async () => (await user.get(server)).body.health.online).toBe(false);
  expect(product.log()).not.toMatch(/error|exception/i);
});
