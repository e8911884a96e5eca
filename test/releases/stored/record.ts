import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { anonymousCaller } from "../../support/caller.ts";
import { tempFolder } from "../../support/command.ts";
import { startWorld } from "../world/world.ts";
import { readEverything } from "./answers.ts";
import { emptyTablesOf, pack } from "./archive.ts";
import { fill, startEndlessCall } from "./fill.ts";
import { byCookie } from "./people.ts";

/** Runs the Madang in `checkout` on a new data folder, fills it, notes its answers, stops it, and packs the folder. */
export async function recordData(checkout: string) {
  const folder = tempFolder();
  const dataDir = join(folder, "data");
  try {
    const world = await startWorld(checkout, dataDir);
    const { held, answers, openapi } = await fillAndRead(world, dataDir).finally(world.stop);
    const recordedAt = new Date().toISOString();
    const archive = pack(dataDir);
    assert.deepEqual(emptyTablesOf(archive), [], "These tables have no row. Store something in each, in fill.ts.");
    return { recordedAt, held, provider: world.provider.state, answers, archive, openapi };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function fillAndRead(world, dataDir: string) {
  const { SETUP_TOKEN } = parseEnv(readFileSync(join(dataDir, "secrets.env"), "utf8"));
  const openapi = (await anonymousCaller(world).get("/openapi.json")).body;
  const held = await fill(world, SETUP_TOKEN);
  const answers = await readEverything(held.people, openapi);
  held.dialogues.interrupted = await startEndlessCall(world, byCookie(held.people.absent));
  return { held, answers, openapi };
}
