import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { recordedCalls, startReceiver } from "../support/activity.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { sendToGateway } from "../support/gateway.ts";
import { expectSuccess, registerDraft } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { addTeam } from "../support/teams.ts";
import { button, expectAccessible, visit } from "./visit.ts";

const [product, receiver] = await Promise.all([startProduct({ SAMPLES: "false" }), startReceiver(() => 503)]);
const admin = await signUpAdmin(product);
afterAll(() => Promise.all([product.stop(), receiver.close()]));

describeInBrowser("the screens of activity", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
    await expectSuccess(
      admin.post("/webhooks", { url: `${receiver.url}/${"long".repeat(20)}`, actions: ["review.requested"] }),
    );
  });
  afterAll(() => browser?.close());

  test("say in words what a token is for, and that a call is only held", async () => {
    const user = await signUp(product);
    const { slug } = await registerDraft(user, {});
    await expectSuccess(user.patch("/toolboxes/default", { gatewayApproval: "madang" }));
    await expectSuccess(user.put(`/toolbox/${slug}`, { tools: { echo: "ask" } }));
    const { token } = await withToken(user, { scope: "mcp" });
    await sendToGateway(product, token, "tools/call", { name: `${slug}__echo`, arguments: { text: "hello" } });
    await recordedCalls(admin, slug, 1);

    const page = await visit(browser, user, "/activity");
    await page.getByText("For the gateway").waitFor();
    const call = await page.getByRole("listitem").filter({ hasText: "Held for approval" }).innerText();
    expect(call).not.toMatch(/Refused|approval_required|credential/);
  });

  test.for([
    { locale: "en-US", colorScheme: "light", width: 1280 },
    { locale: "ko-KR", colorScheme: "dark", width: 390 },
  ])(
    "fit and are accessible in $locale, $colorScheme, at $width px",
    { timeout: 180_000 },
    async ({ width, ...options }) => {
      const user = await signUp(product);
      await addTeam(admin, { owners: [user] });
      const { slug } = await registerDraft(user, {}, { description: "Some tools" });
      await expectSuccess(user.post(`/servers/${slug}/review`));
      const { token } = await withToken(user, { name: "laptop" });
      for (const tool of ["echo", "fail", "long".repeat(40)]) {
        await sendToGateway(product, token, "tools/call", { name: `${slug}__${tool}`, arguments: { text: "hello" } });
      }
      await recordedCalls(admin, slug, 3);

      const page = await visit(browser, admin, "/activity", { ...options, viewport: { width, height: 800 } });
      await button(page, slug).first().waitFor();
      await expectAccessible(page);
      await button(page, user.email).first().click();
      await page.reload();
      await button(page, /^(Clear the filters|필터 지우기)$/).waitFor();
      await button(page, slug).first().waitFor();
      expect(await button(page, admin.email).count()).toBe(0);

      await button(page, /^(Notifications|알림)/).click();
      await page.getByRole("link", { name: slug }).waitFor();
      await expectAccessible(page);
      await page.getByRole("link", { name: slug }).click();
      await page.waitForURL("/reviews");
      await button(page, /^(Notifications|알림)$/).waitFor();

      await page.goto("/settings/webhooks");
      await page.getByText(/^(Deliveries|전송 내역)$/).click();
      await button(page, /^(Test|테스트)$/).click();
      await page
        .getByText(/^(Test message|테스트 메시지)/)
        .first()
        .waitFor();
      await page.getByText(/Choose some|일부만 고르기/).click();
      await expectAccessible(page);
    },
  );
});
