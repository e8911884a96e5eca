// `npm run record-release -- <commit>` installs and runs that commit, and records it as the next release.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { relative } from "node:path";
import { ROOT, startNpm, tempFolder } from "../support/command.ts";
import { describeCommands } from "./contract/commands.ts";
import { describeMessages } from "./contract/messages.ts";
import { describeSettings } from "./contract/settings.ts";
import { folderOf, readRecorded, recordedReleases, writeRecorded } from "./recordings.ts";
import { BACKUP_FILE } from "./stored/backup.ts";
import { recordData } from "./stored/record.ts";

const git = (...args: string[]) => execFileSync("git", args, { cwd: ROOT, maxBuffer: 2 ** 30 });

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function commitOf(name: string) {
  try {
    return String(git("rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`)).trim();
  } catch {
    refuse(`There is no commit "${name}" in this repository.`);
  }
}

async function install(commit: string, checkout: string) {
  execFileSync("tar", ["-x", "-C", checkout], { input: git("archive", commit) });
  const npm = startNpm(["ci", "--no-audit", "--no-fund", "--no-update-notifier"], checkout);
  if ((await npm.exited) !== 0) throw new Error(`The commit's dependencies could not be installed:\n${npm.log()}`);
}

/** The files of the release's folder, by name. */
async function record(commit: string, checkout: string) {
  const { archive, backup, answers, openapi, ...facts } = await recordData(checkout);
  return {
    "release.json": { commit, ...facts },
    "data.json.gz": archive,
    ...(backup && { [BACKUP_FILE]: backup }),
    "answers.json.gz": answers,
    "openapi.json": openapi,
    "messages.json": await describeMessages(checkout),
    "settings.json": await describeSettings(checkout),
    "commands.json": await describeCommands(checkout),
  };
}

if (process.argv.length !== 3) refuse("Name the released commit: npm run record-release -- <commit>");
const commit = commitOf(process.argv[2]);
const earlier = recordedReleases();
const same = earlier.find((release) => readRecorded(release, "release.json").commit === commit);
if (same) refuse(`That commit is release ${same}. To record it again, delete ${relative(ROOT, folderOf(same))} first.`);

const checkout = tempFolder();
try {
  console.log(`Installing ${commit}`);
  await install(commit, checkout);
  console.log("Building, running and recording it");
  const files = await record(commit, checkout);
  const release = (earlier.at(-1) ?? 0) + 1;
  mkdirSync(folderOf(release));
  for (const [name, value] of Object.entries(files)) writeRecorded(release, name, value);
  console.log(`Recorded release ${release}. Commit ${relative(ROOT, folderOf(release))}.`);
} finally {
  rmSync(checkout, { recursive: true, force: true });
}
