import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUpAdmin } from "../support/caller.ts";
import { startMcpServerForTest } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { button, expectAccessible, visit } from "./visit.ts";

describeInBrowser("a server's protocol settings", () => {
  let product: Product;
  let browser: Browser;

  beforeAll(async () => {
    [product, browser] = await Promise.all([startProduct(), launchBrowser()]);
  });
  afterAll(() => Promise.all([browser.close(), product.stop()]));

  test("a version is pinned when registering and unpinned when editing, beside the sign-in's parameters", async () => {
    const [owner, mcp] = await Promise.all([signUpAdmin(product), startMcpServerForTest({ name: "Atlas" })]);
    const stored = async () => (await owner.get("/servers/atlas")).body;
    const page = await visit(browser, owner, "/register");
    await page.getByLabel("URL").first().fill(mcp.url);
    await page.getByText("Protocol version: Detect").click();
    await page.getByRole("combobox", { name: "Protocol version" }).selectOption("2025-11-25");
    await page.getByText("MCP 2025-11-25").waitFor();
    await expectAccessible(page);
    await button(page, "Register").click();
    await page.waitForURL(/servers\/atlas/);
    expect((await stored()).pinnedProtocol).toBe("2025-11-25");

    await owner.patch("/servers/atlas", { auth: { type: "oauth" } });
    const korean = await visit(browser, owner, "/servers/atlas/manage", {
      locale: "ko-KR",
      expectedErrors: /status of 400/,
    });
    expect(await korean.getByLabel("프로토콜 버전").inputValue()).toBe("2025-11-25");
    await korean.getByLabel("프로토콜 버전").selectOption("자동 감지");
    const parameters = korean.getByLabel("추가 로그인 파라미터");
    await parameters.fill("state=mine");
    await parameters.locator("xpath=ancestor::form").locator("[type=submit]").click();
    await korean.getByText("state 파라미터는 OAuth나 PKCE가").waitFor();
    await parameters.fill("access_type = offline\n\naudience=a=b");
    await parameters.locator("xpath=ancestor::form").locator("[type=submit]").click();
    await expect.poll(stored).toMatchObject({
      pinnedProtocol: null,
      protocolVersion: "2026-07-28",
      auth: { authorizationParams: { access_type: "offline", audience: "a=b" } },
    });
  });
});
