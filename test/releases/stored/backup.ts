import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { createBackupFile, openBackupFile } from "../../../cli/backup/file.ts";
import type { World } from "../world/world.ts";

/** The name of a release's backup in its folder. It is encrypted under the secret in the recorded data folder. */
export const BACKUP_FILE = "madang.backup";

export function secretOf(dataDir: string) {
  return parseEnv(readFileSync(join(dataDir, "secrets.env"), "utf8")).MADANG_SECRET;
}

export function hasBackupCommand(checkout: string) {
  return existsSync(join(checkout, "cli/backup"));
}

/** Runs `madang backup` or `madang restore` of the world's own checkout. */
export async function runInWorld(world: World, name: "backup" | "restore", path: string, secret: string) {
  const command = world.madang([name, "--madang", world.url, path], { MADANG_SECRET: secret });
  if ((await command.exited) !== 0) throw new Error(`madang ${name} failed:\n${command.log()}`);
}

/** Copies a backup, and passes each of its frames through `change`. */
export async function copyBackup(from: string, to: string, secret: string, change: (frame) => unknown) {
  const [source, copy] = [await openBackupFile(from, [secret]), await createBackupFile(to, secret)];
  for await (const [frame] of source.frames()) await copy.write(change(frame));
  await Promise.all([source.close(), copy.finish()]);
}
