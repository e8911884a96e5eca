import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { openSession } from "../../cli/backup/session.ts";
import { deriveCipher, stepLabel } from "../../workers/contract/backup/cipher.ts";
import { startMcpServer } from "../fixtures/mcp-server.ts";
import { startModel } from "../fixtures/model.ts";
import { startOAuthServer } from "../fixtures/oauth-server.ts";
import { runWithSecret, SECRET, signIn, startStepRelay } from "../support/backup.ts";
import { anonymousCaller, signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { tempFolder } from "../support/command.ts";
import { askForConsent, sendToGateway } from "../support/gateway.ts";
import { expectSuccess, publish } from "../support/market.ts";
import { PNG } from "../support/model-requests.ts";
import { startProduct } from "../support/product.ts";
import { followSignIn } from "../support/sign-in.ts";
import { forever } from "../support/testbed.ts";
import { callByHand, registerServer } from "../support/toolbox.ts";
import { openDialogue, partsOf } from "../support/turns.ts";

// The tests share one original and one copy, and run in order.

const KEY = { "x-api-key": "a key of the owner's" };
const ODD_TEXT = 'It\'s 날씨 😀 "quoted"\n\u0000 007';
const LONG_TEXT = randomBytes(1_200_000).toString("hex");

const folder = tempFolder();
const file = join(folder, "madang.backup");

const ask = async (user, path) => [path, await expectSuccess(user.get(path))];
const backUp = (url, path = file, env = {}) => runWithSecret(["backup", "--madang", url, path], env);
const restore = (url, path = file, env = {}) => runWithSecret(["restore", "--madang", url, path], env);

const model = await startModel(({ text, results }) => {
  if (text === "hang") return forever;
  return text === "save" && results.length === 0
    ? { calls: [{ name: "keyed__echo", arguments: { text: "saved" } }] }
    : `Done ${results}`;
});
const settings = { MADANG_SECRET: SECRET, MODELS: "compatible:scripted", COMPATIBLE_BASE_URL: model.url };
const [keyed, oauth, original, copy] = await Promise.all([
  startMcpServer({ key: KEY }),
  startOAuthServer(),
  startProduct(settings),
  startProduct(settings),
]);
afterAll(async () => {
  await Promise.all([original.stop(), copy.stop()]);
  await Promise.all([model, keyed, oauth].map((server) => server.close()));
  rmSync(folder, { recursive: true, force: true });
});

const [admin, owner] = [await signUpAdmin(original), await signUp(original)];
const { token } = await withToken(owner);
const auth = { type: "header", headers: [{ name: "x-api-key" }] };
await registerServer(owner, { slug: "keyed", url: keyed.url, auth, credentials: KEY });
await publish(owner, admin, "keyed");
await registerServer(owner, { slug: "signed", url: oauth.url, auth: { type: "oauth" } });
await followSignIn(owner, "signed");
const consent = await askForConsent(original);
const client = await consent.approve(owner);

const expected = { type: "none" };
await expectSuccess(owner.post("/servers/keyed/tests/cases", { prompt: "Hello", expected }));
const run = await expectSuccess(owner.post("/servers/keyed/tests/runs", { repeats: 1 }));
const report = `/servers/keyed/tests/runs/${run.id}`;
await vi.waitUntil(async () => (await owner.get(report)).body.status === "done", 30_000);

const [finished, paused, running] = await Promise.all([1, 2, 3].map(() => openDialogue(owner, { servers: ["keyed"] })));
await finished.turn({ text: ODD_TEXT, images: [{ mimeType: "image/png", data: PNG }] });
const data = Buffer.from(LONG_TEXT).toString("base64");
await finished.turn({ text: "Read it", attachments: [{ name: "long.txt", mimeType: "text/plain", data }] });
await paused.turn({ text: "Remember this" });
await expectSuccess(owner.put("/toolbox/keyed", { tools: { echo: "ask" } }));
const [request] = (await paused.turn({ text: "save" })).last.requests;
await expectSuccess(owner.put("/toolbox/keyed", { tools: { echo: "allow" } }));
await running.streamTurn({ text: "hang" }).then((events) => events.drop());
await vi.waitUntil(() => model.requests.at(-1).text === "hang", 30_000);
const dialogues = { finished: finished.path, paused: paused.path, running: running.path, request };

const paths = ["/me", "/tokens", "/toolbox", "/gateway/clients", "/servers?q=keyed", report];
const ofDialogues = [finished, paused].flatMap(({ path }) => [path, `${path}/records`, `${path}/turns`]);
const answers = await Promise.all([...paths, ...ofDialogues].map((path) => ask(owner, path)));

test("a backup needs the Madang's own secret", async () => {
  expect(await backUp(original.url, file, { MADANG_SECRET: "" })).toMatchObject({
    code: 2,
    log: expect.stringContaining("Set MADANG_SECRET"),
  });
  expect(await backUp(original.url, file, { MADANG_SECRET: `${SECRET}!` })).toMatchObject({
    code: 2,
    log: expect.stringContaining("has another MADANG_SECRET"),
  });
  expect(readdirSync(folder)).toEqual([]);
});

test("a step cannot be replayed, and a restore's steps are refused outside a restore", async () => {
  const { challenge } = await expectSuccess(anonymousCaller(original).post("/backup/challenges"));
  const cipher = await deriveCipher(SECRET, "session", challenge);
  const body = await cipher.seal(stepLabel("request", 1, "describe"), Buffer.from("{}"));
  const send = async (number) => {
    const url = `${original.url}/api/v1/backup/steps?challenge=${challenge}&number=${number}&name=describe`;
    return (await fetch(url, { method: "POST", body })).status;
  };
  expect([await send(1), await send(1), await send(2)]).toEqual([200, 403, 403]);

  const { step } = await openSession(original.url, SECRET);
  await expect(step("beginRestore", {})).rejects.toThrow("has users");
  await expect(step("clear", { table: "users" })).rejects.toThrow('cannot take the step "clear"');
});

/** What people did during the backup. */
const worked = {};

test("a backup is taken while people work, and neither the network nor the file shows anything", async () => {
  const [leaver, doomed] = [await signUp(original), await openDialogue(owner)];
  await withToken(leaver);
  await doomed.turn({ text: "Gone soon", images: [{ mimeType: "image/png", data: PNG }] });
  const late = await openDialogue(owner);
  let changeReads = 0;
  // `api_tokens`, `dialogues` and `logins` are read before `records` and `users`.
  const relay = await startStepRelay(original, async (name, input) => {
    if (name === "readRows" && input.table === "records" && !worked.joiner) {
      const joiner = await signUp(original);
      Object.assign(worked, { leaver, joiner, doomed, late, token: (await withToken(joiner)).token });
      await expectSuccess(admin.delete(`/users/${leaver.id}`));
      for (const dialogue of [late, doomed]) {
        await dialogue.turn({ text: "Late", images: [{ mimeType: "image/png", data: PNG }] });
      }
      await expect.poll(async () => (await owner.get("/dialogues?q=Late")).body.items.length).toBe(2);
    }
    if (name === "readChanges") changeReads++;
    // This dialogue is deleted after the last read of its row, and before that of its object.
    if (name === "readObjects" && changeReads === 1) await owner.delete(doomed.path);
  });
  const { code, log } = await backUp(relay.url).finally(relay.close);
  expect([code, log]).toEqual([0, expect.stringMatching(/Backed up .* \(\d+\.\d MB\)/)]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, "latin1")).toMatch(/^madang-backup 1\n/);
  for (const bytes of [readFileSync(file), ...relay.traffic]) {
    expect([SECRET, owner.email].filter((text) => bytes.includes(text))).toEqual([]);
  }
});

test("a Madang that has users refuses a restore", async () => {
  expect(await restore(original.url)).toMatchObject({ code: 2, log: expect.stringContaining("has users") });
  expect((await owner.get("/me")).status).toBe(200);
});

test("a file that is cut off at its very end changes nothing", async () => {
  const samples = () => expectSuccess(anonymousCaller(copy).get("/servers"));
  const before = await samples();
  const cut = join(folder, "cut.backup");
  writeFileSync(cut, readFileSync(file).subarray(0, -1));
  expect(await restore(copy.url, cut)).toMatchObject({ code: 2, log: expect.stringContaining("is cut off") });
  expect(await samples()).toEqual(before);
  expect(before.items).not.toEqual([]);
});

test("while a restore is unfinished, nobody gets in and it cannot be backed up", async () => {
  const relay = await startStepRelay(
    copy,
    (name) => name === "endRestore" && restoring.command.kill().then(() => "drop"),
  );
  const restoring = restore(relay.url);
  expect((await restoring.finally(relay.close)).code, copy.log()).toBeNull();

  await copy.runScheduled();
  await expect(signUp(copy, { invite: copy.setupToken })).rejects.toThrow("restore_unfinished");
  await expect(signIn(copy, owner)).rejects.toThrow("restore_unfinished");
  expect((await sendToGateway(copy, token, "tools/list")).status).toBe(401);
  const second = join(folder, "second.backup");
  expect(await backUp(copy.url, second)).toMatchObject({ code: 2, log: expect.stringContaining("being restored") });
  expect(existsSync(second)).toBe(false);
});

test("run again, and with answers lost on the way, the restore gives all that the original had", async () => {
  const lost = new Set();
  const relay = await startStepRelay(copy, (name, { store = "" }) => {
    if (!/^(write|end)/.test(name) || lost.has(name + store)) return;
    lost.add(name + store);
    return "lose the answer";
  });
  const { code, log } = await restore(relay.url).finally(relay.close);
  expect([code, log]).toEqual([0, expect.stringContaining("Restored 3 users")]);
  const again = await signIn(copy, owner);
  const moved = JSON.parse(JSON.stringify(answers).replaceAll(original.url, copy.url));
  expect(await Promise.all(answers.map(([path]) => ask(again, path)))).toEqual(moved);
  expect((await again.get("/usage")).body.days).toEqual((await owner.get("/usage")).body.days);
  const auditor = await signIn(copy, admin);
  // The admin's list is read first, since reading a quota measures what has not reported. The copy has no traces.
  const [counted] = (await auditor.get("/storage")).body.owners;
  const [had, has] = [(await owner.get("/me/quota")).body, (await again.get("/me/quota")).body];
  expect([counted.user.id, counted.bytes]).toEqual([owner.id, has.bytes]);
  expect(has.bytes).toBeGreaterThan(LONG_TEXT.length);
  expect(has.bytes).toBeLessThanOrEqual(had.bytes);
  expect(has.kinds.map(({ kind, count }) => [kind, count])).toEqual(had.kinds.map(({ kind, count }) => [kind, count]));
  expect((await auditor.get("/audit?action=backup.restored")).body.items).toHaveLength(1);
  const registrations = "/audit?action=server.registered";
  expect((await auditor.get(registrations)).body.items).toEqual((await admin.get(registrations)).body.items);
  await signUp(copy);
});

test("what people did during the backup is whole in the copy", async () => {
  await signIn(copy, worked.joiner);
  expect((await sendToGateway(copy, worked.token, "tools/list")).status).toBe(200);
  await expect(signIn(copy, worked.leaver)).rejects.toThrow("401");
  const again = await signIn(copy, owner);
  expect((await again.get(worked.doomed.path)).status).toBe(404);
  const { items } = await expectSuccess(again.get(`${worked.late.path}/records`));
  expect(items).toEqual(await worked.late.records());
  expect((await again.fetch(partsOf(items, "image")[0].url)).status).toBe(200);
});

test("a keyed and an OAuth server are called without reconnecting, also by an old token and an old client", async () => {
  const again = await signIn(copy, owner);
  oauth.provider.expireAccessTokens();
  for (const slug of ["keyed", "signed"]) expect((await callByHand(again, slug)).text).toBe("hello");
  for (const bearer of [token, client.access_token]) {
    const { message } = await sendToGateway(copy, bearer, "tools/call", {
      name: "keyed__echo",
      arguments: { text: "hi" },
    });
    expect(message.result.content[0].text).toBe("hi");
  }
  const { refresh_token, client_id } = client;
  const body = new URLSearchParams({
    grant_type: "refresh_token",
    refresh_token,
    client_id,
    resource: `${copy.url}/mcp`,
  });
  const { access_token } = await (await fetch(`${copy.url}/oauth/token`, { method: "POST", body })).json();
  expect((await sendToGateway(copy, access_token, "tools/list")).status).toBe(200);
});

test("images and files open, a paused turn goes on, and a running one has ended", async () => {
  const again = await signIn(copy, owner);
  const { items } = await expectSuccess(again.get(`${dialogues.finished}/records`));
  const image = await again.fetch(partsOf(items, "image")[0].url);
  expect(Buffer.from(await image.bytes()).toString("base64")).toBe(PNG);
  expect((await (await again.fetch(partsOf(items, "attachment")[0].url)).text()) === LONG_TEXT).toBe(true);

  expect(model.requests.filter(({ text }) => text === "hang")).toHaveLength(1);
  const endings = await expectSuccess(again.get(`${dialogues.running}/turns`));
  expect(endings.items).toMatchObject([{ last: { type: "error", reason: "turn_not_restored" } }]);
  expect((await again.get("/dialogues?q=hang")).body.items).toMatchObject([{ status: "idle" }]);

  const answer = { requestId: dialogues.request.id, action: "accept" };
  expect((await expectSuccess(again.post(`${dialogues.paused}/answers`, answer))).last.reason).toBe("done");
  expect(JSON.stringify(model.requests.at(-1).body.messages)).toMatch(/Remember this.*save.*saved/);
  await expectSuccess(again.post(`${dialogues.finished}/turns`, { text: "And now?" }));
  expect((await expectSuccess(again.get(`${dialogues.finished}/records`))).items).toHaveLength(items.length + 2);
});
