import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { expectNothingLost, followTurnToEnd } from "../faults/scenario.ts";
import { signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { sendToGateway } from "../support/gateway.ts";
import { expectSuccess, publish } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { openDialogue } from "../support/turns.ts";
import { seededRandom, startFlakyModel, startFlakyServer } from "./chaos.ts";

const SECONDS = Number(process.env.SOAK_SECONDS ?? 600);
const SEED = process.env.SOAK_SEED ?? "1";
const VISITORS = 3;
const PAUSE_MS = 400;
const SAMPLES = 60;

const tally: Record<string, number> = {};

function count(what: string) {
  tally[what] = (tally[what] ?? 0) + 1;
}

/** Begins a turn with a message, and drops its stream at the first event of a type. */
async function beginTurn({ dialogue, texts }, type: string) {
  const turn = { id: randomUUID(), text: `Message ${texts.length}` };
  texts.push(turn.text);
  const stream = await dialogue.streamTurn(turn);
  await stream.until((event) => event.type === type);
  await stream.drop();
  return { turn, seen: stream.seen };
}

async function finishTurn({ user, dialogue, events }, { turn, seen }) {
  events.push(...(await followTurnToEnd(user, dialogue.path, turn, seen)));
  count(`turn ended: ${events.at(-1).code ?? events.at(-1).reason}`);
}

/** What a visitor may do next, once they have a server and a dialogue. */
const ACTIONS = {
  "turn with approval": async (visit) => finishTurn(visit, await beginTurn(visit, "input_required")),
  "turn with a reconnect": async (visit) => finishTurn(visit, await beginTurn(visit, "delta")),
  async "stopped turn"(visit) {
    const begun = await beginTurn(visit, visit.random.pick(["delta", "tool_call", "input_required"]));
    await expectSuccess(visit.user.post(`${visit.dialogue.path}/stop`));
    await finishTurn(visit, begun);
  },
  "call by hand"(visit) {
    const call = { server: visit.slug, tool: "echo", arguments: { text: randomUUID() } };
    return finishTurn(visit, { turn: { id: randomUUID(), call }, seen: [] });
  },
  async "gateway call"({ user, token, slug }) {
    const text = randomUUID();
    const { message } = await sendToGateway(user, token, "tools/call", { name: `${slug}__echo`, arguments: { text } });
    expect(message.result.isError || message.result.content[0].text === text).toBe(true);
  },
  async refresh({ user, slug }) {
    expect((await user.post(`/servers/${slug}/refresh`)).status).toBeOneOf([200, 422]);
    await expectSuccess(user.post("/toolbox/refresh"));
  },
  async search({ user, slug }) {
    expect((await expectSuccess(user.get(`/servers?q=${slug}`))).items).toContainEqual(
      expect.objectContaining({ slug }),
    );
  },
};

async function signInAgain(user) {
  user.cookies.clear();
  const body = JSON.stringify({ email: user.email, password: user.password });
  expect((await user.fetch("/api/auth/sign-in/email", { method: "POST", body })).status).toBe(200);
}

async function register(user, server) {
  const fields = { url: server.url, slug: `s${randomUUID().slice(0, 8)}`, credentials: server.options.key };
  const { status, body } = await user.post("/servers", { ...fields, description: "Repeats texts and saves notes." });
  expect(status).toBeOneOf([201, 422]);
  return status === 201 ? body.slug : register(user, server);
}

/** Plays one user's visit, from signing up to leaving. Returns their dialogue and records, unless they deleted them. */
async function runVisit({ product, admin, servers }, random) {
  const user = await signUp(product);
  await signInAgain(user);
  const server = random.pick(servers);
  const slug = await register(user, server);
  await publish(user, admin, slug);
  const dialogue = await openDialogue(user);
  const visit = { user, token: (await withToken(user)).token, slug, dialogue, random, texts: [], events: [] };
  for (let step = 0; step < 16; step++) {
    const [name, act] = random.pick(Object.entries(ACTIONS));
    count(name);
    await act(visit);
    await sleep(PAUSE_MS);
  }
  const records = await dialogue.records();
  expectNothingLost({ ...visit, records, server });
  count("visit");
  const pathsToDelete = random.pick([[], [`/servers/${slug}`], [dialogue.path], ["/me"]]);
  for (const path of pathsToDelete) await expectSuccess(user.delete(path));
  return pathsToDelete.includes(dialogue.path) || pathsToDelete.includes("/me") ? [] : [{ dialogue, records }];
}

function residentMegabytes(group: number) {
  const processes = execFileSync("ps", ["-A", "-o", "pgid=,rss=,comm="], { encoding: "utf8" });
  const [, kilobytes] = new RegExp(`^ *${group} +(\\d+) .*workerd$`, "m").exec(processes) ?? [];
  return Math.round(Number(kilobytes) / 1024);
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

test(`${SECONDS} s of mixed use, with servers and the model failing at random, lose nothing and keep memory flat`, async () => {
  const model = await startFlakyModel(seededRandom(`${SEED} model`), count);
  const servers = await Promise.all(
    ["modern", "session", "raw"].map((kind) => startFlakyServer(kind, seededRandom(`${SEED} ${kind}`), count)),
  );
  const product = await startProduct({
    MODELS: "compatible:scripted",
    COMPATIBLE_BASE_URL: model.url,
    TOOL_TIMEOUT_MS: "2000",
  });
  onTestFinished(() => Promise.all([product.stop(), model.close(), ...servers.map(({ close }) => close())]));
  const deployment = { product, servers, admin: await signUpAdmin(product) };

  const memory: number[] = [];
  const kept = [];
  const sampling = setInterval(() => memory.push(residentMegabytes(product.pid())), (SECONDS * 1000) / SAMPLES);
  await Promise.all(
    Array.from({ length: VISITORS }, async (_, visitor) => {
      const random = seededRandom(`${SEED} visitor ${visitor}`);
      while (memory.length < SAMPLES) kept.push(...(await runVisit(deployment, random)));
    }),
  ).finally(() => clearInterval(sampling));
  console.log(Object.fromEntries(Object.entries(tally).sort()));
  console.log(`workerd's resident MB, every ${SECONDS / SAMPLES} s: ${memory.join(" ")}`);

  await product.kill();
  await product.restart();
  for (const { dialogue, records } of kept) expect(await dialogue.records()).toEqual(records);
  expect(product.log()).not.toMatch(/failed:/);
  // The first third is the warm-up.
  const [middle, last] = [1, 2].map((third) =>
    median(memory.slice((third * SAMPLES) / 3, ((third + 1) * SAMPLES) / 3)),
  );
  expect(last).toBeLessThan(middle * 1.1);
});
