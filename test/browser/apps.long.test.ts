import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { serverWithApp } from "../fixtures/mcp-app.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUp } from "../support/caller.ts";
import { registerDraft } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { callByHand } from "../support/toolbox.ts";
import { appFrame, button, clickNearApp, expectAccessible, messageBox, visit } from "./visit.ts";

const WORDS = {
  "en-US": { run: "Run", next: "Next day", day: "March 2, 2027", full: "Full screen", ask: "Ask in the chat" },
  "ko-KR": { run: "실행", next: "다음 날", day: "2027년 3월 2일", full: "전체 화면", ask: "대화에서 물어보기" },
};

describeInBrowser("MCP Apps on a first run", () => {
  let product: Product;
  let browser: Browser;
  beforeAll(async () => {
    [product, browser] = await Promise.all([startProduct(), launchBrowser()]);
  });
  afterAll(() => Promise.all([browser.close(), product.stop()]));

  test.for([
    ["en-US", "light", 1280],
    ["ko-KR", "dark", 390],
  ] as const)(
    "the weather leads from a call by hand to the chat, in %s, %s, at %i px",
    async ([locale, colorScheme, width]) => {
      const words = WORDS[locale];
      const user = await signUp(product);
      await user.put("/toolbox/weather", { credentials: { "X-API-Key": "madang-demo" } });
      await user.put("/toolbox/weather", { approval: "always" });
      const options = { locale, colorScheme, viewport: { width, height: 844 }, expectedErrors: /409/ };
      const page = await visit(browser, user, "/servers/weather", options);
      page.setDefaultTimeout(30_000);
      await page.getByLabel(/^date/).fill("2027-03-01");
      await button(page, words.run).click();
      const app = await appFrame(page, "weather");
      await app.getByText("°C").waitFor();
      await clickNearApp(button(app, words.next));
      await expectAccessible(page);
      await clickNearApp(button(page, /^(Allow|허용)$/));
      await app.getByText(words.day).waitFor();

      await clickNearApp(button(page, words.full));
      await page.keyboard.press("Escape");
      await clickNearApp(button(page, words.full));
      await clickNearApp(button(app, words.ask));
      await expectAccessible(page);
      await clickNearApp(button(page, /^(Send this message|이 메시지 보내기)$/));
      await page.waitForURL(/\/chat\//);
      await clickNearApp(button(page, /^(Allow|허용)$/));
      await expect.poll(() => page.locator("iframe").count()).toBe(2);
      await page.locator("iframe").last().contentFrame().getByText(words.day).waitFor();
    },
  );

  test("an app that keeps taking the keyboard from a message is stopped, and the message keeps the focus", async () => {
    const user = await signUp(product);
    const { slug } = await registerDraft(user, serverWithApp());
    const { dialogue } = await callByHand(user, slug, "show", {});
    const page = await visit(browser, user, dialogue.replace("dialogues", "chat"));
    const app = await appFrame(page, slug);
    await messageBox(page).click();
    await app.evaluate(() => addEventListener("message", () => document.querySelector("button").focus()));
    // The app is woken by each key, as if it had guessed the moment.
    await page.evaluate(() => addEventListener("input", () => frames[0]?.postMessage({ method: "key" }, "*")));
    const isStopped = () => page.keyboard.type("a").then(() => page.getByText("kept taking the keyboard").isVisible());
    await expect.poll(isStopped, { interval: 300 }).toBe(true);
    expect(await messageBox(page).evaluate((box) => box === document.activeElement)).toBe(true);
  });

  test("an app hears of a call that waits for approval, and can withdraw it", async () => {
    const user = await signUp(product);
    const { slug } = await registerDraft(user, serverWithApp());
    const { dialogue } = await callByHand(user, slug, "show", {});
    const page = await visit(browser, user, dialogue.replace("dialogues", "chat"), { expectedErrors: /409/ });
    const app = await appFrame(page, slug);
    await app.evaluate(() => tell("tools/call", { name: "save", _meta: { progressToken: 7 } }, { id: 99 }));
    await button(page, "Allow").waitFor();
    await expect.poll(() => app.evaluate(() => heard["notifications/progress"]?.progressToken)).toBe(7);
    await app.evaluate(() => tell("notifications/cancelled", { requestId: 99 }));
    await button(page, "Allow").waitFor({ state: "detached" });
  });
});
