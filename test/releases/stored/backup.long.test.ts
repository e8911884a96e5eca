import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { signIn } from "../../support/backup.ts";
import { ROOT } from "../../support/command.ts";
import { sendToGateway } from "../../support/gateway.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { callByHand } from "../../support/toolbox.ts";
import { folderOf, readRecorded, recordedReleases } from "../recordings.ts";
import { startWorld } from "../world/world.ts";
import { unpack } from "./archive.ts";
import { BACKUP_FILE, copyBackup, runInWorld, secretOf } from "./backup.ts";
import { bringForward } from "./clock.ts";
import { differencesIn } from "./differences.ts";

// A release from before `madang backup` has no file. Today's code makes one of its data folder.
test.each(recordedReleases())(
  "a backup of release %i restores into today's code, with every answer",
  async (release) => {
    const { recordedAt, held, provider } = readRecorded(release, "release.json");
    const move = bringForward(Date.parse(recordedAt));
    const folder = scratchFolder();
    const [original, copy, file] = ["original", "copy", BACKUP_FILE].map((name) => join(folder, name));
    unpack(readRecorded(release, "data.json.gz"), original, move);
    const secret = secretOf(original);

    const recorded = join(folderOf(release), BACKUP_FILE);
    if (existsSync(recorded)) await copyBackup(recorded, file, secret, move);
    else {
      const world = await startWorld(ROOT, original, provider);
      await runInWorld(world, "backup", file, secret).finally(world.stop);
    }

    mkdirSync(copy);
    copyFileSync(join(original, "secrets.env"), join(copy, "secrets.env"));
    const world = await startWorld(ROOT, copy, provider);
    onTestFinished(world.stop);
    await runInWorld(world, "restore", file, secret);

    const answers = Object.entries(move(readRecorded(release, "answers.json.gz")));
    const withoutTraces = Object.fromEntries(answers.filter(([question]) => !question.includes("/trace")));
    expect(await differencesIn(withoutTraces, held.people)).toEqual([]);
    const member = await signIn(world, held.people.member);
    for (const server of ["keyed", "calendar"]) {
      expect((await callByHand(member, server, "whoami", {})).text).toBe("You are member.");
    }
    expect((await sendToGateway(world, held.gatewayClient.accessToken, "tools/list")).status).toBe(200);
  },
);
