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
    finished: "I have finished",
    open: "Open",
    log: "Server log",
  },
  {
    locale: "ko-KR",
    colorScheme: "dark",
    run: "실행",
    accept: "수락",
    decline: "거절",
    submit: "제출",
    finished: "완료했습니다",
    open: "열기",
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

  test.each(LOOKS)("has every tool used in $locale", { timeout: 300_000 }, async (look) => {
    const { locale, colorScheme } = look;
    const user = await signUp(testbed.product);
    const { slug, tools } = await expectSuccess(user.post("/servers", { url: await startEverything() }));
    testbed.scriptModel(({ text }) => `A poem on ${text.split(" ").at(-1)}`);
    const page = await visit(browser, user, "/", { locale, colorScheme });
    const shows = (text: string | RegExp, scope: Pick<Page, "getByText"> = page) =>
      scope.getByText(text).first().waitFor();
    const used: string[] = [];

    /** Opens a tool's form, types into some of its fields, chooses in others, and runs it. */
    async function run(tool: string, typed: Record<string, string> = {}, chosen: Record<string, string> = {}) {
      used.push(tool);
      await page.goto(`/servers/${slug}?tool=${tool}`);
      const field = (name: string) => page.getByLabel(new RegExp(`^${name}`));
      for (const [name, text] of Object.entries(typed)) await field(name).fill(text);
      for (const [name, label] of Object.entries(chosen)) await field(name).selectOption(label);
      await button(page, look.run).click();
    }

    const showsImage = () =>
      page.waitForFunction(() => [...document.images].some((image) => image.naturalWidth === 20));

    await run("echo", { message: "안녕 <b>" });
    await shows("Echo: 안녕 <b>");

    await run("get-sum", { a: "2", b: "0.5" });
    await shows("The sum of 2 and 0.5 is 2.5.");

    await run("get-env");
    await shows(/"PORT"/);

    await run("get-tiny-image");
    await showsImage();

    await run("get-annotated-message", {}, { messageType: "success", includeImage: "true" });
    await shows("Operation completed successfully");
    await showsImage();

    await run("get-structured-content", {}, { location: "Chicago" });
    await shows("Light rain / drizzle");

    await run("get-resource-reference", { resourceId: "7" });
    await shows("Resource 7: This is a plaintext resource");

    await run("get-resource-links", { count: "1" });
    await button(page, look.open).click();
    await shows("Resource 1: This is");

    // Left to its default, `data` would have the server download a file. The link holds only in the call's session.
    await run("gzip-file-as-resource", { name: "note.gz", data: "data:text/plain,Hello" });
    await button(page, look.open).click();
    await page.locator("a[download]").first().waitFor();

    await run("toggle-subscriber-updates");
    await shows("Started simulated resource updated notifications");

    await run("trigger-long-running-operation", { duration: "4", steps: "4" });
    await page.getByRole("progressbar").waitFor();
    await shows("Long running operation completed. Duration: 4 seconds");

    await run("trigger-elicitation-request");
    await page
      .getByLabel(/^String/)
      .first()
      .fill("하늘");
    await expectAccessible(page);
    await button(page, look.submit).click();
    await shows("Name: 하늘");

    await run("trigger-url-elicitation", { url: "https://pay.invalid/1" });
    await button(page, look.finished).click();
    await shows("User completed the URL elicitation flow");

    await run("trigger-sampling-request", { prompt: "rain" });
    await shows("You are a helpful test server.");
    await expectAccessible(page);
    await button(page, look.decline).click();
    await shows("User rejected sampling request");
    await button(page, look.run).click();
    await button(page, look.accept).click();
    await shows("A poem on rain");

    await run("get-roots-list");
    await shows("no roots are currently configured");

    await run("toggle-simulated-logging");
    await shows(/level.message/, page.getByRole("list", { name: look.log }));
    await expectAccessible(page);

    await run("simulate-research-query", { topic: "python" }, { ambiguous: "true" });
    await shows(/Gathering sources|Analyzing content/);
    await page.getByLabel(/^Clarification/).selectOption({ label: "Python snake species" });
    await button(page, look.submit).click();
    await shows("Research Report: python (snake)");

    expect(used.sort()).toEqual(tools.map(({ name }) => name).sort());
    expect(testbed.product.log()).not.toMatch(/failed/i);
  });
});
