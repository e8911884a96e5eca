import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUpAdmin, withToken } from "../support/caller.ts";
import { startCli } from "../support/command.ts";
import { expectSuccess, registerDraft } from "../support/market.ts";
import { forever, useTestbed } from "../support/testbed.ts";
import { chooseByDescription, cityTool, toolTestsOf } from "../support/tool-tests.ts";
import { button, callCard, expectAccessible, sendMessage, visit } from "./visit.ts";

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

  test("a repaired call is approved and sent as repaired, and its passes are counted apart", async () => {
    const inputSchema = { type: "object", properties: { id: { type: "integer" }, tag: { type: "string" } } };
    const tools = [{ name: "pin-note", description: "Pins a note.", inputSchema }];
    const { slug, path, mcp } = await registerDraft(testbed.user, { kind: "raw", tools });
    const loose = { name: `${slug}__pin_note`, arguments: { id: "3", tag: null } };
    const clean = { name: `${slug}__pin-note`, arguments: { id: 3 } };
    const asText = `<tool_call>${JSON.stringify(clean)}</tool_call>`;
    testbed.scriptModel(({ results }) => (results.length > 0 ? asText : { calls: [loose] }));
    const page = await visit(browser, testbed.user, `/chat?server=${slug}`);
    await sendMessage(page, "Pin note 3");
    await callCard(page, "pin-note").getByText("tag is optional and cannot be null").waitFor();
    await button(page, "Allow").click();
    await page.getByText("Its server lacks tool parsing").waitFor();
    expect(mcp.calls()).toMatchObject([{ name: "pin-note" }]);
    expect(mcp.calls()[0].arguments).toEqual({ id: 3 });

    const korean = await visit(browser, testbed.user, `${new URL(page.url()).pathname}?trace=latest`, {
      locale: "ko-KR",
    });
    await korean.getByText("보정됨").click();
    await korean.getByText('pin_note {"id":"3","tag":null}').waitFor();
    const trace = korean.getByRole("complementary");
    await trace.locator("summary").filter({ hasText: "compatible:" }).first().click();
    await trace.getByText("id 값이 문자열로 와서").waitFor();
    await expectAccessible(korean);

    const tests = toolTestsOf(testbed.user, slug);
    await tests.add("Pin note 3", { type: "tool", tool: "pin-note", arguments: { id: 3 } });
    const replies = [{ calls: [loose] }, { calls: [loose, clean] }, { calls: [clean] }, asText];
    testbed.scriptModel(() => replies.shift());
    const env = { MADANG_URL: testbed.product.url, MADANG_TOKEN: (await withToken(testbed.user)).token };
    const command = startCli(["test", slug, "--repeats", "4", "--threshold", "0.75"], { env });
    expect(await command.exited).toBe(0);
    expect(command.stdout()).toContain(`1× passed after a repair of ${loose.name} {"id":"3","tag":null}`);
    expect(command.stdout()).toMatch(/--jinja.*3 of 4 answers passed \(1 after a repair\)/s);
    expect((await testbed.user.get(`${tests.path}/report`)).body.report).toMatchObject({
      score: { passed: 3, repaired: 1, answered: 4 },
      cases: [{ results: [{ repaired: 1, repairExample: { name: loose.name }, misses: [{ kind: "no_tool" }] }] }],
    });
    await korean.goto(`${path}/tests`);
    for (const text of ["1개는 보정 후 통과", "id 값이 문자열로 와서", "도구 파싱이 꺼져"])
      await korean.getByText(text).waitFor();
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
