import type { Browser } from "playwright-core";
import { afterAll, beforeAll, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { expectSuccess } from "../support/market.ts";
import { callThenReport, useTestbed } from "../support/testbed.ts";
import { compareThreeModels, ENGLISH, SETTINGS, shareHostileDialogue } from "./compare-and-share.ts";
import { button, visit } from "./visit.ts";

describeInBrowser("comparing and sharing", () => {
  const testbed = useTestbed(SETTINGS);
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test("three models answer side by side, each with its own approval, through a stop, a reload and a failure", () =>
    compareThreeModels({ testbed, browser, words: ENGLISH }));

  test("a hostile dialogue is previewed, shared, shown as text to someone signed out, and revoked", () =>
    shareHostileDialogue({ testbed, browser, words: ENGLISH }));

  test("a share's preview shows the arguments that were edited away, since the share holds them", async () => {
    const { server, dialogue } = await testbed.openDialogueWithServer({});
    testbed.scriptModel(callThenReport(server.toolCall("save_note", { text: "Before the edit" })));
    const [request] = (await dialogue.turn({ text: "Save" })).last.requests;
    const answer = { requestId: request.id, action: "accept", arguments: { text: "After" } };
    await expectSuccess(testbed.user.post(`${dialogue.path}/answers`, answer));

    const page = await visit(browser, testbed.user, `/chat/${dialogue.id}`);
    await button(page.locator("header"), ENGLISH.menu).click();
    await page.getByRole("menuitem", { name: ENGLISH.share }).click();
    await page.getByRole("dialog").getByText("Before the edit").waitFor();
  });
});
