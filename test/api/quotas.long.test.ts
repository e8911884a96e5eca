import { expect, test } from "vitest";
import { serverWithApp } from "../fixtures/mcp-app.ts";
import { signUp } from "../support/caller.ts";
import { askForConsent } from "../support/gateway.ts";
import { expectSuccess } from "../support/market.ts";
import { useTestbed } from "../support/testbed.ts";
import { partsOf } from "../support/turns.ts";

const testbed = useTestbed({ RATE_LIMITS: "on", USER_STORAGE_MB: "1" });

/** The limiter's minute may end while requests are sent, so a limit of 300 may let more than that pass. */
const MOST_REQUESTS = 1200;

test("an app's trace fills the storage, and the app then goes on without one", async () => {
  const { user } = testbed;
  const { server, dialogue } = await testbed.openDialogueWithServer(serverWithApp());
  const { records } = await dialogue.turn({ call: { server: server.slug, tool: "show" } });
  const [{ callId }] = partsOf(records, "tool_call");
  const call = (text: string) =>
    expectSuccess(user.post(`${dialogue.path}/apps/${callId}/calls`, { tool: "show", arguments: { text } }));
  const traced = async () => (await dialogue.trace("limit=100")).filter(({ app }) => app).length;

  for (let count = 0; count < 20; count++) await call("x".repeat(60_000));
  await expect.poll(async () => (await user.get("/me/quota")).body.bytes, { timeout: 30_000 }).toBeGreaterThan(2 ** 20);
  const before = await traced();
  expect((await call("more")).isError).toBe(false);
  expect([before > 0, await traced()]).toEqual([true, before]);
});

test("a user who writes without pause is told to wait, and can still read and stop", async () => {
  const user = await signUp(testbed.product);
  const { id } = await expectSuccess(user.post("/dialogues", {}));
  let [answer, sent] = [undefined, 1];
  do answer = await user.patch(`/dialogues/${id}`, { title: String(sent++) });
  while (answer.status === 200 && sent < MOST_REQUESTS);
  expect([answer.status, answer.body.error.reason]).toEqual([429, "too_many_writes"]);
  expect(sent).toBeGreaterThan(300);
  await expectSuccess(user.post(`/dialogues/${id}/stop`));
  await expectSuccess(user.get("/dialogues"));
});

test("a client that refreshes its token without pause is told to wait, and keeps its grant", async () => {
  const consent = await askForConsent(testbed.product);
  const user = await signUp(testbed.product);
  let tokens = await consent.approve(user);
  let sent = 0;
  while (tokens.refresh_token && sent++ < MOST_REQUESTS) tokens = await consent.refresh(tokens.refresh_token);
  expect(tokens).toMatchObject({ error: "temporarily_unavailable" });
  expect((await user.get("/gateway/clients")).body.items).toHaveLength(1);
});
