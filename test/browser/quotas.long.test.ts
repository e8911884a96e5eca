import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startMcpServer } from "../fixtures/mcp-server.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { type SignedInUser, signUp, signUpAdmin } from "../support/caller.ts";
import { expectSuccess, registerDraft } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { addTeam } from "../support/teams.ts";
import { openDialogue } from "../support/turns.ts";
import { button, confirm, expectAccessible, link, messageBox, row, sendMessage, visit } from "./visit.ts";

const REFUSED = { expectedErrors: /409/ };

describeInBrowser("quotas", () => {
  let product: Product;
  let browser: Browser;
  let admin: SignedInUser;

  beforeAll(async () => {
    [product, browser] = await Promise.all([
      startProduct({ MODELS: "offline", RATE_LIMITS: "on", USER_STORAGE_MB: "1", USER_SERVERS: "1" }),
      launchBrowser(),
    ]);
    admin = await signUpAdmin(product);
  });
  afterAll(() => Promise.all([browser?.close(), product?.stop()]));

  /** Signs up someone with a server, a small dialogue, and a large one that fills their storage. */
  async function signUpFull() {
    const user = await signUp(product, { name: "Hoarder" });
    const { slug } = await registerDraft(user);
    const [small, large] = [await openDialogue(user, { title: "Small" }), await openDialogue(user, { title: "Large" })];
    await small.turn({ text: "Hello" });
    await large.turn({
      text: "Hi",
      attachments: [{ name: "a.txt", mimeType: "text/plain", data: "eHh4".repeat(2 ** 18) }],
    });
    await expect.poll(async () => (await user.get("/me/quota")).body.bytes).toBeGreaterThan(2 ** 20);
    return { user, slug, small };
  }

  test("a refused message stays typed, and goes once its link has led to deleting a dialogue", async () => {
    const { user, slug, small } = await signUpFull();
    const page = await visit(browser, user, `/chat/${small.id}`, REFUSED);
    await sendMessage(page, "Keep these words");
    await page.getByRole("alert").getByText("no room left for this in the storage quota of 1 MB").waitFor();
    expect(await messageBox(page).inputValue()).toBe("Keep these words");

    await link(page, "See what to delete").click();
    await page.getByText("The storage is full").waitFor();
    await expectAccessible(page);
    await button(row(page, "Large"), "Delete").click();
    await confirm(page, "Delete");
    await page.getByText("The storage is full").waitFor({ state: "detached" });
    await button(row(page, slug), "Delete").click();
    await page.getByRole("dialog").getByRole("textbox").fill(slug);
    await confirm(page, "Delete");
    await page.getByText("0 of 1 server").waitFor();

    await link(page, "Small").click();
    await expect.poll(() => messageBox(page).inputValue()).toBe("Keep these words");
    await button(page, "Send").click();
    await expect.poll(small.records).toHaveLength(4);
  });

  test("in Korean on a phone, a first message is refused in the same way", async () => {
    const { user } = await signUpFull();
    const phone = { locale: "ko-KR", colorScheme: "dark", viewport: { width: 390, height: 844 } } as const;
    const page = await visit(browser, user, "/chat", { ...REFUSED, ...phone });
    const box = page.getByRole("textbox", { name: "메시지", exact: true });
    await box.fill("안녕하세요");
    await button(page, "보내기").click();
    await page.getByRole("alert").getByText("저장 공간 할당량 1 MB에 남은 공간이 부족합니다.").waitFor();
    expect(await box.inputValue()).toBe("안녕하세요");
    await link(page, "삭제할 항목 보기").click();
    await page.getByText("저장 공간이 가득 차서").waitFor();
    await expectAccessible(page);
  });

  test("an import that meets the rate waits a minute and goes on, until the quota of servers stops it", async () => {
    const [user, mcp] = [await signUp(product), await startMcpServer()];
    onTestFinished(() => mcp.close());
    const page = await visit(browser, user, "/import", { expectedErrors: /409|429/ });
    await page.clock.install();
    const json = { error: { code: "rate_limited", reason: "too_many_inspections" } };
    await page.route("**/api/v1/servers", (route) => route.fulfill({ status: 429, json }), { times: 1 });
    const mcpServers = { first: { url: mcp.url }, second: { url: `${mcp.url}?second` } };
    await page.getByRole("textbox").fill(JSON.stringify({ mcpServers }));
    await button(page, "Find servers").click();
    await button(page, "Register all").click();
    await page.getByText("The rest follow in a minute").waitFor();
    await page.clock.fastForward(60_000);
    await row(page, "first").getByText("Registered").waitFor();
    await link(row(page, "second"), "See what to delete").waitFor();
    expect(await page.getByText("The rest follow in a minute").count()).toBe(0);
  });

  test("a team's member sees its quota and deletes nothing, and an admin sees who stores the most", async () => {
    const [{ user: owner, slug }, member] = [await signUpFull(), await signUp(product)];
    const team = await addTeam(admin, { owners: [owner], members: [member] }, { name: "Platform" });
    await expectSuccess(owner.post(`/servers/${slug}/transfer`, { team }));
    const page = await visit(browser, member, "/settings/quota");
    await page.getByLabel("Whose quota").selectOption("Platform");
    await page.getByText("1 of 1 server").waitFor();
    expect(await row(page, slug).getByRole("button").count()).toBe(0);

    const adminPage = await visit(browser, admin, "/settings/storage");
    const owners = adminPage.getByRole("table", { name: "Who stores the most" });
    await owners.getByText(owner.email).waitFor();
    await owners.getByText(`Team ${team}`).waitFor();
    await expectAccessible(adminPage);
  });
});
