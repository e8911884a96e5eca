import type { Browser } from "playwright-core";
import { afterAll, beforeAll, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { useTestbed } from "../support/testbed.ts";
import { compareThreeModels, ENGLISH, SETTINGS, shareHostileDialogue } from "./compare-and-share.ts";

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
});
