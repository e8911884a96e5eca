import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUpAdmin } from "../support/caller.ts";
import { expectSuccess, registerDraft } from "../support/market.ts";
import { forever, useTestbed } from "../support/testbed.ts";
import { chooseByDescription, cityTool, toolTestsOf } from "../support/tool-tests.ts";
import { button, expectAccessible, sendMessage, visit } from "./visit.ts";

const NOW = cityTool("now", "Gives the current temperature and rain.");
const TOMORROW = "Will it rain tomorrow in Busan?";

describeInBrowser("tool tests", () => {
  const testbed = useTestbed();
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test("a case fails on one revision, and passes once the tool's description is mended", async () => {
    const tools = [NOW, cityTool("outlook", "Gives the data for a place.")];
    const { mcp, path } = await registerDraft(
      testbed.user,
      { kind: "raw", tools },
      { description: "Weather in Korea." },
    );
    testbed.scriptModel(chooseByDescription);
    const page = await visit(browser, testbed.user, path);
    await page.getByRole("link", { name: "Tests" }).click();

    await button(page, "Add a case").click();
    await page.getByLabel("Prompt", { exact: true }).fill(TOMORROW);
    await page.getByLabel("Expected tool").selectOption("outlook");
    await page.getByLabel("Expected arguments").fill("Busan");
    await button(page, "Save").click();
    await page.getByText("Write a JSON object").waitFor();
    await page.getByLabel("Expected arguments").fill('{"city": "Busan"}');
    await button(page, "Save").click();

    const result = page.getByRole("article").filter({ hasText: TOMORROW });
    await button(page, "Run the tests").click();
    await result.getByText("Failed 0/3").waitFor();
    expect(await result.innerText()).toMatch(/Right tool\s0\/3.*3×\s+Chose now/s);
    await expectAccessible(page);

    mcp.options.tools = [NOW, cityTool("outlook", "Says whether it will rain tomorrow.")];
    await button(page, "Refresh").click();
    await page.getByText("This report is of an earlier revision").waitFor();
    await button(page, "Run the tests").click();
    await result.getByText("Passed 3/3").waitFor();
    expect(await result.innerText()).toMatch(/Expected arguments\s3\/3.*Better · was 0\/3 on revision 1/s);
    expect(mcp.calls()).toEqual([]);

    await page.getByLabel("Run to show").selectOption("Run 1 · revision 1");
    await result.getByText("Failed 0/3").waitFor();

    const review = await expectSuccess(testbed.user.post(`${path}/review`));
    const reviewing = await visit(browser, await signUpAdmin(testbed.product), `/reviews/${review.id}`);
    await reviewing.getByText("3 of 3 answers passed").waitFor();
  });

  test("a turn becomes a case, whose run survives a reload and can be stopped", async () => {
    const { slug } = await registerDraft(testbed.user, { kind: "raw", tools: [NOW] });
    testbed.scriptModel(chooseByDescription);
    const page = await visit(browser, testbed.user, `/chat?server=${slug}`);
    await sendMessage(page, TOMORROW);
    await button(page, "Save as a test case").click();
    await button(page, "Save").click();
    await page.getByRole("link", { name: "Open the tests" }).click();
    expect(await toolTestsOf(testbed.user, slug).cases()).toMatchObject([
      { prompt: TOMORROW, expected: { type: "tool", tool: "now", arguments: { city: "Busan" } } },
    ]);

    testbed.scriptModel((request, index) => (index === 0 ? chooseByDescription(request, index) : forever));
    await button(page, "Run the tests").click();
    await page.getByText("1 of 3 trials").waitFor();
    await page.reload();
    await button(page, "Stop").click();
    await page.getByText("Stopped").waitFor();

    await button(page, "Delete the case").click();
    await button(page, "Delete").click();
    await page.getByText("No cases yet").waitFor();
  });
});
