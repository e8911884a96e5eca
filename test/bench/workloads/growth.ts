import { type Conversation, checkStored, timeTurn } from "../contenders/contender.ts";
import { type Madang, startMadang } from "../contenders/madang.ts";
import { fillMarket, multiplyMarket } from "../listings.ts";
import { interleave, report } from "../statistics.ts";
import { d1Bytes, objectBytes } from "../stores.ts";
import { newTurnSpec, type TurnSpec, type Upstreams } from "../upstreams.ts";
import { waitForBackgroundWork, warmUp } from "./setup.ts";

const LISTINGS = 2500;
const ROUNDS = { rounds: 31, warmUp: 3 };
/** Messages of this length fill `SMALL_WINDOW`, the model's context window, before the 50th turn. */
const MESSAGE = { padding: "Some more words. ".repeat(120), delayMs: 0 };
const SMALL_WINDOW = { MODEL_CONTEXT_TOKENS: "24000" };

interface Subject {
  name: string;
  madang: Madang;
  conversation: Conversation;
}

export async function measureDialogueLength(upstreams: Upstreams): Promise<void> {
  const madang = await startMadang(upstreams, { settings: SMALL_WINDOW });
  try {
    const subjects = [];
    const sent = new Set<number>();
    for (const turns of [50, 500]) {
      const conversation = await madang.open("2026");
      for (let turn = 0; turn < turns; turn++) await timeTurn(conversation, newTurnSpec(MESSAGE));
      sent.add(upstreams.model.requests.at(-1).body.messages.length);
      subjects.push({ name: `${turns} turns`, madang, conversation });
    }
    if (sent.size > 1) throw new Error(`The model was sent ${[...sent].join(" and ")} messages.`);
    await compare("A dialogue's length", subjects, MESSAGE);
  } finally {
    await madang.stop();
  }
}

export async function measureMarketSize(upstreams: Upstreams): Promise<void> {
  const subjects: Subject[] = [];
  try {
    for (const times of [1, 10]) {
      const madang = await startMadang(upstreams, {
        async prepare(product) {
          const before = d1Bytes(product);
          await fillMarket(product, LISTINGS, upstreams.servers[2026][0].origin);
          const each = Math.round((d1Bytes(product) - before) / LISTINGS);
          if (times === 1) console.log(`\nA listing takes ${each} bytes in D1`);
          multiplyMarket(product, times);
        },
      });
      const name = `${(LISTINGS * times).toLocaleString("en")} listings`;
      subjects.push({ name, madang, conversation: await madang.open("2026") });
    }
    await Promise.all(subjects.map(({ madang }) => warmUp(madang, 10)));
    await compare("The market's size", subjects, { delayMs: 0 });
  } finally {
    await Promise.all(subjects.map(({ madang }) => madang.stop()));
  }
}

/** A turn here is a message of 200 characters, one tool call with a short result, and an answer of 1,000. */
export async function measureStorage(upstreams: Upstreams): Promise<void> {
  const [dialogues, turns] = [20, 10];
  const madang = await startMadang(upstreams);
  try {
    const before = d1Bytes(madang.product);
    const converse = async () => {
      const conversation = await madang.open("2026");
      for (let turn = 0; turn < turns; turn++) {
        await timeTurn(conversation, newTurnSpec({ call: true, deltas: 215, delayMs: 0, padding: "word ".repeat(18) }));
      }
    };
    await Promise.all(Array.from({ length: dialogues }, converse));
    await waitForBackgroundWork();
    await madang.product.kill();
    const each = (bytes: number) => Math.round(bytes / dialogues / turns);
    const [inD1, inObject] = [each(d1Bytes(madang.product) - before), each(objectBytes(madang.product))];
    console.log(`\nA tool turn takes ${inD1} bytes in D1, and ${inObject} in its object until its traces expire`);
  } finally {
    await madang.stop();
  }
}

/** Times turns on each subject. The model answers at once, so that the whole of a turn is overhead. */
async function compare(title: string, subjects: Subject[], fields: Partial<TurnSpec>): Promise<void> {
  const samples = await interleave(subjects, ROUNDS, async ({ madang: { workerd }, conversation }, round) => {
    const spec = newTurnSpec(fields);
    const before = workerd.cpuMs();
    const { wholeMs } = await timeTurn(conversation, spec);
    await waitForBackgroundWork();
    const cpuMs = workerd.cpuMs() - before;
    if (round === 0) await checkStored(conversation, spec);
    return { wholeMs, cpuMs };
  });
  report(`${title}: a turn with an undelayed model`, "ms", samples("wholeMs"));
  report("The same: workerd CPU", "ms", samples("cpuMs"));
}
