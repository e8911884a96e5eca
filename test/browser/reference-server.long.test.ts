import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startEverything } from "../fixtures/everything.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUp } from "../support/caller.ts";
import { expectSuccess } from "../support/market.ts";
import { useTestbed } from "../support/testbed.ts";
import { button, expectAccessible, visit } from "./visit.ts";

const LOOKS = [
  {
    locale: "en-US",
    colorScheme: "light",
    run: "Run",
    accept: "Accept",
    decline: "Decline",
    submit: "Submit",
    log: "Server log",
  },
  {
    locale: "ko-KR",
    colorScheme: "dark",
    run: "실행",
    accept: "수락",
    decline: "거절",
    submit: "제출",
    log: "서버 로그",
  },
];

describeInBrowser("the reference server, called by hand", () => {
  const testbed = useTestbed();
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test.each(LOOKS)("samples, lists roots, logs and runs a task in $locale", { timeout: 180_000 }, async (look) => {
    const { locale, colorScheme } = look;
    const user = await signUp(testbed.product);
    const { slug } = await expectSuccess(user.post("/servers", { url: await startEverything() }));
    testbed.scriptModel(({ text }) => `A poem on ${text.split(" ").at(-1)}`);
    const page = await visit(browser, user, "/", { locale, colorScheme });
    const open = (tool: string) => page.goto(`/servers/${slug}?tool=${tool}`);
    const shows = (text: string | RegExp, scope: Pick<Page, "getByText"> = page) =>
      scope.getByText(text).first().waitFor();

    await open("trigger-sampling-request");
    await page.getByLabel(/^prompt/).fill("rain");
    await button(page, look.run).click();
    await shows("You are a helpful test server.");
    await expectAccessible(page);
    await button(page, look.decline).click();
    await shows("User rejected sampling request");
    await button(page, look.run).click();
    await button(page, look.accept).click();
    await shows("A poem on rain");

    await open("get-roots-list");
    await button(page, look.run).click();
    await shows("no roots are currently configured");

    await open("toggle-simulated-logging");
    await button(page, look.run).click();
    await shows(/level.message/, page.getByRole("list", { name: look.log }));
    await expectAccessible(page);

    await open("simulate-research-query");
    await page.getByLabel(/^topic/).fill("python");
    await page.getByLabel(/^ambiguous/).selectOption("true");
    await button(page, look.run).click();
    await shows(/Gathering sources|Analyzing content/);
    await page.getByLabel(/^Clarification/).selectOption({ label: "Python snake species" });
    await button(page, look.submit).click();
    await shows("Research Report: python (snake)");
    expect(testbed.product.log()).not.toMatch(/failed/i);
  });
});
