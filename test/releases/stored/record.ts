import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { anonymousCaller } from "../../support/caller.ts";
import { tempFolder } from "../../support/command.ts";
import { startWorld } from "../world/world.ts";
import { readEverything } from "./answers.ts";
import { emptyTablesOf, pack } from "./archive.ts";
import { BACKUP_FILE, hasBackupCommand, runInWorld, secretOf } from "./backup.ts";
import { fill, startEndlessCall } from "./fill.ts";
import { byCookie } from "./people.ts";

/** These have rows only while a backup or a restore runs. */
const TRANSIENT_TABLES = ["backup_changes", "backup_sessions", "unfinished_restore"];

/** Runs the Madang in `checkout` on a new data folder, fills it, notes its answers, stops it, and packs the folder. */
export async function recordData(checkout: string) {
  const folder = tempFolder();
  const dataDir = join(folder, "data");
  try {
    const world = await startWorld(checkout, dataDir);
    const backupPath = hasBackupCommand(checkout) ? join(folder, BACKUP_FILE) : null;
    const { held, answers, openapi } = await fillAndRead(world, dataDir, backupPath).finally(world.stop);
    const recordedAt = new Date().toISOString();
    const archive = pack(dataDir);
    const empty = emptyTablesOf(archive).filter((table) => !TRANSIENT_TABLES.includes(table));
    assert.deepEqual(empty, [], "These tables have no row. Store something in each, in fill.ts.");
    const backup = backupPath && readFileSync(backupPath);
    return { recordedAt, backup, held, provider: world.provider.state, answers, archive, openapi };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function fillAndRead(world, dataDir: string, backupPath: string | null) {
  const { SETUP_TOKEN } = parseEnv(readFileSync(join(dataDir, "secrets.env"), "utf8"));
  const openapi = (await anonymousCaller(world).get("/openapi.json")).body;
  const held = await fill(world, SETUP_TOKEN);
  const answers = await readEverything(held.people, openapi);
  if (backupPath) await runInWorld(world, "backup", backupPath, secretOf(dataDir));
  held.dialogues.interrupted = await startEndlessCall(world, byCookie(held.people.absent));
  return { held, answers, openapi };
}
