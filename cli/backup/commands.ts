import { MADANG_OPTIONS, resolveAddress } from "../api.ts";
import { parseArguments } from "../arguments.ts";
import { CliError, printError, rootCauseMessage } from "../errors.ts";
import { readUserSettings } from "../settings.ts";
import { unlessInterrupted } from "../signals.ts";
import { formatCount } from "../terminal.ts";
import { copyMadang } from "./copy.ts";
import { type BackupReader, type BackupWriter, createBackupFile, openBackupFile } from "./file.ts";
import { limitGarbage } from "./garbage.ts";
import { formatShare, formatSize, type Progress, showProgress } from "./progress.ts";
import { sendBackup } from "./send.ts";
import { openSession, type Session } from "./session.ts";
import { StagedBackup } from "./staging.ts";

function parseCommand(name: string, args: string[]) {
  const options = { madang: MADANG_OPTIONS.madang };
  const { values, positionals } = parseArguments({ args, allowPositionals: true, options });
  const [path, ...others] = positionals;
  if (!path || others.length > 0) throw new CliError(`Give one file: madang ${name} --madang URL madang.backup`);
  const { MADANG_SECRET: secret, MADANG_PREVIOUS_SECRETS: previous = "" } = readUserSettings();
  if (!secret) {
    throw new CliError("Set MADANG_SECRET to that of your Madang. A local one keeps it in .data/secrets.env.");
  }
  const previousSecrets = previous.split(",").flatMap((each) => each.trim() || []);
  return { url: resolveAddress(values), path, secret, previousSecrets };
}

export async function backupCommand(args: string[]): Promise<number> {
  const { url, path, secret } = parseCommand("backup", args);
  const session = await openSession(url, secret);
  const file = await createBackupFile(path, secret);
  const progress = showProgress();
  try {
    progress.begin(`Backing up ${url}`);
    await unlessInterrupted(saveBackup(session, file, progress), "The backup was stopped, and nothing was saved.");
  } finally {
    progress.end();
    await file.discard();
  }
  console.log(`Backed up ${url} to ${path} (${formatSize(file.size)}).`);
  return 0;
}

/** A Madang whose backup never ends stops logging changes by itself, once the session has expired. */
async function saveBackup(session: Session, file: BackupWriter, progress: Progress): Promise<void> {
  const { position } = await session.step("beginBackup", {});
  for await (const frame of copyMadang(session, position)) {
    await file.write(frame);
    progress.update(`${formatSize(file.size)} written`);
  }
  await file.finish();
  await session.step("endBackup", {}).catch(printError);
}

export async function restoreCommand(args: string[]): Promise<number> {
  const { url, path, secret, previousSecrets } = parseCommand("restore", args);
  const file = await openBackupFile(path, [secret, ...previousSecrets]);
  const progress = showProgress();
  try {
    const { step, madang } = await openSession(url, secret);
    await step("checkEmpty", {});
    const staged = await stage(file, madang, progress);
    await restore(await openSession(url, secret), madang, staged, progress);
    progress.end();
    const [users, servers, dialogues] = ["user", "server", "dialogue"].map((noun) =>
      formatCount(staged.countRows(`${noun}s`), noun),
    );
    console.log(`Restored ${users}, ${servers} and ${dialogues} to ${url}, from the backup of ${staged.createdAt}.`);
    return 0;
  } finally {
    progress.end();
    await file.close();
  }
}

async function stage(file: BackupReader, madang: Session["madang"], progress: Progress): Promise<StagedBackup> {
  progress.begin("Checking the backup");
  const staged = new StagedBackup(madang);
  try {
    for await (const [frame, bytesRead] of file.frames()) {
      staged.apply(frame);
      limitGarbage();
      progress.update(formatShare(bytesRead, file.size));
    }
  } catch (error) {
    throw new CliError(`${rootCauseMessage(error)} Nothing was restored.`);
  }
  const unknown = staged.stores().find((store) => !madang.stores.some(({ name }) => name === store));
  if (unknown) throw new CliError(`The backup is from a newer Madang, with the store ${unknown}. Upgrade this one.`);
  return staged;
}

/** Checking a large file may outlast a session, so this takes a new one. `stagedFor` is what the earlier one said. */
async function restore(session: Session, stagedFor: Session["madang"], staged: StagedBackup, progress: Progress) {
  if (session.madang.migrations.join() !== stagedFor.migrations.join()) {
    throw new CliError("Madang was upgraded while the backup was being checked. Run the command again.");
  }
  await session.step("beginRestore", {});
  await unlessInterrupted(sendBackup(session, staged, progress), "The restore was stopped.").catch((error: unknown) => {
    throw new CliError(`${rootCauseMessage(error)}\nNobody can sign in until a restore ends. Run the command again.`);
  });
}
