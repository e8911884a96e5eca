import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { addHoldingToolbox, approvalIdIn, decide } from "../support/approvals.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUp } from "../support/caller.ts";
import { ANSWERING, connectClient } from "../support/mcp-clients.ts";
import { startProduct } from "../support/product.ts";
import { button, expectAccessible, visit } from "./visit.ts";

const product = await startProduct({ SAMPLES: "false" });
afterAll(product.stop);

test("a client whose user opens the page and does not decide gets the link", async () => {
  const { mcp, slug, token } = await addHoldingToolbox(await signUp(product));
  const client = await connectClient("stateless", `${product.url}/mcp/held/${slug}`, token, ANSWERING);
  const result = await client.call("save_note", { text: "Milk" });
  expect([result.isError, client.asked.length, mcp.calls()]).toEqual([true, 1, []]);
  expect(approvalIdIn(result)).toBe(approvalIdIn(client.asked));
}, 60_000);

describeInBrowser("the approval pages", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test.for([
    { locale: "en-US", colorScheme: "light", width: 390 },
    { locale: "ko-KR", colorScheme: "dark", width: 390 },
    { locale: "en-US", colorScheme: "dark", width: 1280 },
  ])("fit and are accessible in $locale, $colorScheme, at $width px", async ({ width, ...options }) => {
    const user = await signUp(product);
    const { save } = await addHoldingToolbox(user);
    const id = approvalIdIn(await save({ text: "<b>Milk</b> 우유", link: `https://example.com/${"long".repeat(40)}` }));
    const page = await visit(browser, user, "/approvals", { ...options, viewport: { width, height: 800 } });
    await page.getByRole("link", { name: "save_note" }).waitFor();
    await expectAccessible(page);
    await page.getByRole("link", { name: "save_note" }).click();
    await button(page, /^(Approve|승인)$/).waitFor();
    await expectAccessible(page);

    // A decision that was made in another tab replaces the buttons.
    await decide(user, id, "deny");
    await page.getByText(/^(Denied|거부했습니다)\./).waitFor();
    await expectAccessible(page);
  });

  test("a link that is opened signed out leads through the sign-in to the call", async () => {
    const user = await signUp(product);
    const id = approvalIdIn(await (await addHoldingToolbox(user)).save());
    const page = await visit(browser, { url: product.url }, `/approvals/${id}`);
    await page.getByLabel("Email").fill(user.email);
    await page.getByLabel("Password").fill(user.password);
    await button(page, "Sign in").click();
    await button(page, "Deny").press("Enter");
    await expect.poll(async () => (await user.get(`/approvals/${id}`)).body.status).toBe("denied");
  });
});
