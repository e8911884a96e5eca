import { beforeAll, describe, expect, test } from "vitest";
import { anonymousCaller } from "../../support/caller.ts";
import { ROOT } from "../../support/command.ts";
import { startProduct } from "../../support/product.ts";
import { readRecorded, recordedReleases } from "../recordings.ts";
import { commandBreaks, describeCommands } from "./commands.ts";
import { describeMessages } from "./messages.ts";
import { messageBreaks, routeBreaks } from "./routes.ts";
import { describeSettings, settingBreaks } from "./settings.ts";

let openapi: object;
let commands: Awaited<ReturnType<typeof describeCommands>>;

beforeAll(async () => {
  commands = await describeCommands(ROOT);
  const product = await startProduct();
  openapi = (await anonymousCaller(product).get("/openapi.json").finally(product.stop)).body;
});

describe.each(recordedReleases())("nothing is removed, renamed or narrowed since release %i", (release) => {
  test("in the routes", () => {
    expect(routeBreaks(readRecorded(release, "openapi.json"), openapi)).toEqual([]);
  });

  test("in the events, the link's frames and the sign-in forms", async () => {
    expect(messageBreaks(readRecorded(release, "messages.json"), await describeMessages(ROOT))).toEqual([]);
  });

  test("in the settings", async () => {
    const released = readRecorded(release, "settings.json");
    expect(settingBreaks(released, await describeSettings(ROOT, released))).toEqual([]);
  });

  test("in the commands and their flags", () => {
    expect(commandBreaks(readRecorded(release, "commands.json"), commands)).toEqual([]);
  });
});
