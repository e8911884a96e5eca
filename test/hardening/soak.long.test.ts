import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { ACTIONS } from "../faults/visits/actions.ts";
import { endVisit, expectOneEntryPerCall, readRecords } from "../faults/visits/checks.ts";
import { loseAccess } from "../faults/visits/departure.ts";
import { openTally } from "../faults/visits/tally.ts";
import { beginVisit } from "../faults/visits/visit.ts";
import { addFlakyWebhook } from "../faults/visits/webhook.ts";
import { signUpAdmin } from "../support/caller.ts";
import { expectSuccess } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { seededRandom } from "../support/random.ts";
import { startFlakyModel, startFlakyServer } from "./chaos.ts";

const SECONDS = Number(process.env.SOAK_SECONDS ?? 600);
const SEED = process.env.SOAK_SEED ?? "1";
/** The time for the last visits, and for the audit record and the webhook to catch up after the restart. */
const SECONDS_TO_SETTLE = 900;
const VISITORS = 4;
const ACTIONS_PER_VISIT = 12;
const PAUSE_MS = 400;
const SAMPLES = 60;

const SOAK_ACTIONS = {
  ...ACTIONS,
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

/** Plays one visit, from signing up to leaving. `isKept` says whether its dialogue is still there. */
async function playVisit(deployment, random) {
  const visit = await beginVisit(deployment, random.pick(deployment.servers), random);
  const { user, admin, team, dialogue } = visit;
  await signInAgain(user);
  for (let step = 0; step < ACTIONS_PER_VISIT; step++) {
    const [name, act] = random.pick(Object.entries(SOAK_ACTIONS));
    deployment.count(`action: ${name}`);
    await act(visit);
    await sleep(PAUSE_MS);
  }
  if (team) await loseAccess(visit);
  const ended = await endVisit(visit);
  if (team) await expectSuccess(admin.delete(`/teams/${team}`));
  const pathToDelete = random.pick([null, null, dialogue.path, "/me"]);
  if (pathToDelete) await expectSuccess(user.delete(pathToDelete));
  return { ...ended, isKept: !pathToDelete };
}

function residentMegabytes(group: number) {
  const processes = execFileSync("ps", ["-A", "-o", "pgid=,rss=,comm="], { encoding: "utf8" });
  const [, kilobytes] = new RegExp(`^ *${group} +(\\d+) .*workerd$`, "m").exec(processes) ?? [];
  return Math.round(Number(kilobytes) / 1024);
}

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Adds the counts up to the figures of docs/performance.md. */
function figuresOf(counts: Record<string, number>) {
  const sum = (start: string) =>
    Object.entries(counts).reduce((total, [name, times]) => total + (name.startsWith(start) ? times : 0), 0);
  return {
    Visits: sum("visit"),
    Turns: sum("turn ended"),
    "Tasks finished": ["in a turn", "in an app", "at the gateway"].reduce(
      (total, way) => total + sum(`answered ${way}: report`),
      0,
    ),
    "Sampling requests answered": sum("answered in a turn: haiku"),
    "Apps' calls answered": sum("answered in an app"),
    "Gateway calls answered": sum("answered at the gateway"),
    "Gateway approvals decided": sum("approval"),
    "Losses of access in mid-turn": sum("access lost"),
    "Audit entries of calls": sum("audit entries"),
    "Webhook messages delivered": sum("webhook: delivered"),
    "Server faults": sum("server fault"),
    "Model faults": sum("model fault"),
    "Webhook receiver's faults": sum("webhook: refused"),
  };
}

test(`${SECONDS} s of mixed use, with servers and the model failing at random, lose nothing and keep memory flat`, {
  timeout: (SECONDS + SECONDS_TO_SETTLE) * 1000,
}, async () => {
  const { count, counts, report } = openTally();
  const model = await startFlakyModel(seededRandom(`${SEED} model`), count);
  const servers = await Promise.all(
    ["modern", "session"].map((kind) => startFlakyServer(kind, seededRandom(`${SEED} ${kind}`), count)),
  );
  const product = await startProduct({
    MODELS: "compatible:scripted",
    COMPATIBLE_BASE_URL: model.url,
    TOOL_TIMEOUT_MS: "2000",
  });
  onTestFinished(() => Promise.all([product.stop(), model.close()]));
  const deployment = { product, servers, count, admin: await signUpAdmin(product) };
  const webhook = await addFlakyWebhook(deployment, seededRandom(`${SEED} webhook`));

  const memory: number[] = [];
  const visits = [];
  const sampling = setInterval(() => memory.push(residentMegabytes(product.pid())), (SECONDS * 1000) / SAMPLES);
  await Promise.all(
    Array.from({ length: VISITORS }, async (_, visitor) => {
      const random = seededRandom(`${SEED} visitor ${visitor}`);
      while (memory.length < SAMPLES) visits.push(await playVisit(deployment, random));
    }),
  ).finally(() => clearInterval(sampling));
  console.log(`workerd's resident MB, every ${SECONDS / SAMPLES} s: ${memory.join(" ")}`);

  await product.kill();
  await product.restart();
  for (const visit of visits.filter(({ isKept }) => isKept)) expect(await readRecords(visit)).toEqual(visit.records);
  await expectOneEntryPerCall(deployment.admin, visits);
  await webhook.expectAllDelivered();
  count("audit entries of calls", await expectOneEntryPerCall(deployment.admin, visits));
  report();
  console.log(figuresOf(counts));
  expect(product.log()).not.toMatch(/failed:/);
  // The first third is the warm-up.
  const [middle, last] = [1, 2].map((third) =>
    median(memory.slice((third * SAMPLES) / 3, ((third + 1) * SAMPLES) / 3)),
  );
  expect(last).toBeLessThan(middle * 1.1);
});
