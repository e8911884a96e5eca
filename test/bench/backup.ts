// `npm run bench:backup -- 250 1000` backs up and restores Madangs of these sizes in MB. It reads /proc, so it needs Linux.
import assert from "node:assert/strict";
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { globSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { runWithSecret, SECRET, signIn } from "../support/backup.ts";
import { signUp } from "../support/caller.ts";
import { tempFolder } from "../support/command.ts";
import { PNG } from "../support/model-requests.ts";
import { type Product, startProduct } from "../support/product.ts";
import { openDialogue, partsOf } from "../support/turns.ts";
import { type Workerd, withWorkerd } from "./workerd.ts";

/** These flags give each isolate Cloudflare's heap. workerd ends if one outgrows it, and the benchmark fails. */
const SETTINGS = {
  MADANG_SECRET: SECRET,
  MINIFLARE_WORKERD_V8_FLAGS: "--max-old-space-size=128 --max-semi-space-size=1",
};
const IMAGE_BYTES = 3_000_000;
/** Of every 1,000 records, one is nearly as large as a row can be, and ten are large tool results. */
const recordBytes = (index: number) => (index % 1000 === 0 ? 1_500_000 : index % 100 === 1 ? 200_000 : 2000);

/** Stores half of the size as images, through the API. It returns the URL and the hash of the last one. */
async function addImages(user, bytes: number) {
  let last = { url: "", hash: "" };
  for (let stored = 0; stored < bytes; stored += IMAGE_BYTES) {
    const image = Buffer.concat([Buffer.from(PNG, "base64"), randomBytes(IMAGE_BYTES)]);
    const dialogue = await openDialogue(user);
    const { records } = await dialogue.turn({
      text: "Look",
      images: [{ mimeType: "image/png", data: image.toString("base64") }],
    });
    last = { url: partsOf(records, "image")[0].url, hash: hashOf(image) };
  }
  return last;
}

const hashOf = (bytes: Uint8Array) => createHash("sha256").update(bytes).digest("hex");

function openD1(product) {
  const files = globSync(join(product.dataDir, "v3/d1/**/*.sqlite"));
  return new DatabaseSync(files.find((file) => !file.endsWith("metadata.sqlite")));
}

/** Stores the other half as records, straight into the database of a stopped Madang. Random text does not compress. */
function addRecords(product, userId: string, bytes: number) {
  const db = openD1(product);
  const now = new Date().toISOString();
  const addDialogue = db.prepare(
    "insert into dialogues (id, user_id, model, status, created_at, updated_at) values (?, ?, 'offline', 'idle', ?, ?)",
  );
  const addRecord =
    db.prepare(`insert into records (dialogue_id, position, id, turn_id, role, created_at, folded_text, content)
    values (?, ?, ?, ?, 'user', ?, '', ?)`);
  db.exec("begin");
  let dialogue = "";
  for (let [index, stored] = [0, 0]; stored < bytes; stored += recordBytes(index++)) {
    if (index % 200 === 0) {
      dialogue = randomUUID();
      addDialogue.run(dialogue, userId, now, now);
    }
    const text = `날씨 ${randomBytes(recordBytes(index) * 0.75).toString("base64")}`;
    addRecord.run(dialogue, (index % 200) + 1, randomUUID(), dialogue, now, JSON.stringify([{ type: "text", text }]));
  }
  db.exec("commit");
  db.close();
}

function measureRecords(product) {
  const db = openD1(product);
  const { rows, bytes } = db.prepare("select count(*) as rows, sum(octet_length(content)) as bytes from records").get();
  db.close();
  return { rows, bytes };
}

/** Runs a command, and gives its time, its own CPU time and peak memory, and the CPU time of workerd. */
async function measure(args: string[], workerd: Workerd) {
  const [startedAt, workerdBefore] = [performance.now(), workerd.cpuMs()];
  const running = runWithSecret(args);
  const own = { "command CPU s": 0, "command MB": 0 };
  const sampler = setInterval(() => {
    const [status, stat] = ["status", "stat"].map((name) =>
      readFileSync(`/proc/${running.command.pid}/${name}`, "utf8"),
    );
    const [user, system] = stat.split(" ").slice(13, 15).map(Number);
    own["command CPU s"] = (user + system) / 100;
    own["command MB"] = Math.round(Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? own["command MB"] * 1024) / 1024);
  }, 50);
  running.command
    .waitFor(/Backed up|Restored/)
    .catch(() => {})
    .finally(() => clearInterval(sampler));
  const { code, log } = await running;
  assert.equal(code, 0, log);
  const seconds = (ms: number) => Math.round(ms / 100) / 10;
  return {
    s: seconds(performance.now() - startedAt),
    ...own,
    "workerd CPU s": seconds(workerd.cpuMs() - workerdBefore),
  };
}

async function run(megabytes: number) {
  const folder = tempFolder();
  const file = join(folder, "madang.backup");
  const half = (megabytes * 1e6) / 2;
  const original = await startProduct({ MADANG_SECRET: SECRET });
  let copy: Product | undefined;
  try {
    const user = await signUp(original);
    const image = await addImages(user, half);
    await original.kill();
    addRecords(original, user.id, half);
    const [, source] = await withWorkerd(() => original.restart(SETTINGS));
    const backup = await measure(["backup", "--madang", original.url, file], source);
    await original.kill();
    const records = measureRecords(original);
    await original.stop();

    const [started, target] = await withWorkerd(() => startProduct(SETTINGS));
    copy = started;
    const restore = await measure(["restore", "--madang", copy.url, file], target);
    assert.equal(hashOf(await (await (await signIn(copy, user)).fetch(image.url)).bytes()), image.hash);
    await copy.kill();
    assert.deepEqual(measureRecords(copy), records);
    console.log(
      `${megabytes} MB, with ${records.rows} records, in a file of ${Math.round(statSync(file).size / 1e6)} MB`,
    );
    console.table({ backup, restore });
  } finally {
    await Promise.all([original.stop(), copy?.stop()]);
    rmSync(folder, { recursive: true, force: true });
  }
}

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [250, 1000];
assert(
  sizes.every((size) => size > 0),
  "Give sizes in MB, such as: npm run bench:backup -- 50 200",
);
for (const megabytes of sizes) await run(megabytes);
