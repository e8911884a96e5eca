import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { anonymousCaller, signUp } from "../../support/caller.ts";
import { ROOT } from "../../support/command.ts";
import { type Product, startProduct } from "../../support/product.ts";
import { readRecorded, recordedReleases } from "../recordings.ts";
import { commandBreaks, describeCommands } from "./commands.ts";
import { describeMessages } from "./messages.ts";
import { messageBreaks, routeBreaks } from "./routes.ts";
import { describeSettings, settingBreaks } from "./settings.ts";

let product: Product;
let openapi: object;
let commands: Awaited<ReturnType<typeof describeCommands>>;

beforeAll(async () => {
  commands = await describeCommands(ROOT);
  product = await startProduct();
  openapi = (await anonymousCaller(product).get("/openapi.json")).body;
});
afterAll(() => product?.stop());

// `madang serve` lays these over the defaults of a deployment, which are the ones that are recorded.
test("a local start still has open sign-up, local servers, the offline model and no limits", async () => {
  const user = await signUp(product);
  expect((await user.get("/instance")).body).toMatchObject({ signUp: "open", allowsLocalServers: true });
  expect((await user.get("/models")).body.items).toMatchObject([{ id: "offline" }]);
  expect((await user.get("/usage")).body.today.cap).toBeNull();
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
