import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { type SignedInUser, signUp, signUpAdmin } from "../support/caller.ts";
import { expectSuccess, publish, registerDraft, startMcpServerForTest } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { storeUrl } from "../support/stored-url.ts";
import { callByHand } from "../support/toolbox.ts";
import { button, confirm, expectAccessible, link, row, visit } from "./visit.ts";

describeInBrowser("keys", () => {
  let product: Product;
  let browser: Browser;
  let owner: SignedInUser;

  beforeAll(async () => {
    [product, browser] = await Promise.all([startProduct(), launchBrowser()]);
    owner = await signUpAdmin(product);
  });
  afterAll(() => Promise.all([browser.close(), product.stop()]));

  test("a wrong key is refused in a form that stays, and reads so after a reload and in a second tab", async () => {
    const key = { "x-key": "right-key" };
    const { slug } = await registerDraft(owner, { name: "Vault", key }, { credentials: key });
    await publish(owner, owner, slug);
    const user = await signUp(product);
    const page = await visit(browser, user, "/?q=vault");
    await button(page, "Add Vault").click();
    await page.getByLabel("x-key").fill("wrong-key");
    await button(page, "Save key").dblclick();
    await page.getByRole("dialog").getByRole("alert").getByText("refused the key").waitFor();
    expect(await page.getByLabel("x-key").inputValue()).toBe("wrong-key");
    await expectAccessible(page);
    await page.reload();
    await page.getByText("Key refused").waitFor();
    expect(await page.getByText("Added").count()).toBe(0);

    const second = await visit(browser, user, "/settings", { locale: "ko-KR" });
    await row(second, "Vault").getByText("키 거부됨").waitFor();
    await button(page, "Connect to Vault").click();
    await page.getByLabel("x-key").fill("right-key");
    await confirm(page, "Save key");
    await page.getByText("Added").waitFor();
    await second.reload();
    await row(second, "Vault").getByText("연결됨", { exact: true }).waitFor();
  });

  test("a turn that waits for a key goes on only once the server takes it", async () => {
    const key = { "x-key": "right-key" };
    const { mcp, slug } = await registerDraft(owner, { name: "Safe", key }, { credentials: key });
    mcp.options.key = { "x-key": "rotated-key" };
    const { dialogue } = await callByHand(owner, slug);
    const page = await visit(browser, owner, dialogue.replace("/dialogues", "/chat"));
    await button(page, /Safe.*refused/).waitFor();
    await page.getByLabel("x-key").fill("still-wrong");
    await button(page, "Save key").click();
    await page.getByRole("alert").getByText("refused the key").waitFor();
    expect([await page.getByLabel("x-key").inputValue(), mcp.calls().length]).toEqual(["still-wrong", 1]);
    await page.getByLabel("x-key").fill("rotated-key");
    await button(page, "Save key").click();
    await expect.poll(() => mcp.calls()).toHaveLength(2);
    await button(page, "Safe").waitFor();
  });

  test("a key in a typed URL is registered as the owner's own, and can be made optional", async () => {
    const mcp = await startMcpServerForTest({ name: "Atlas", queryKey: { api_key: "atlas-secret" } });
    const page = await visit(browser, owner, "/register");
    await page.getByLabel("URL").first().fill(`${mcp.url}?api_key=atlas-secret`);
    await button(page, "Inspect").click();
    await page.getByPlaceholder("Taken from the URL").waitFor();
    await page.getByLabel("Optional").check();
    await expectAccessible(page);
    await button(page, "Register").click();
    await page.getByText("Key optional").waitFor();
    expect((await callByHand(owner, "atlas")).text).toBe("hello");
    await page.goto("/servers/atlas/clients");
    await page.getByText(`${mcp.url}?api_key={api_key}`).waitFor();
    expect(await page.evaluate(() => document.body.innerHTML + JSON.stringify(sessionStorage))).not.toContain(
      "atlas-secret",
    );

    await expectSuccess(owner.delete("/toolbox/atlas/credentials"));
    await page.reload();
    await button(page, "Add your key").click();
    await page.getByLabel("api_key").fill("atlas-secret");
    await confirm(page, "Save key");
    expect((await callByHand(owner, "atlas")).text).toBe("hello");
  });

  test("a 401 with no metadata offers a key and a sign-in", async () => {
    const mcp = await startMcpServerForTest({ key: { authorization: "Bearer right" } });
    const page = await visit(browser, owner, "/register");
    await page.getByLabel("URL").first().fill(mcp.url);
    await button(page, "Inspect").click();
    await page.getByLabel("Your own value").waitFor();
    await button(page, "Use a sign-in").click();
    await button(page, "Register, then connect").click();
    await link(page, "Sign in with the provider").waitFor();
  });

  test("the owner of a stored URL with a key is told to replace it, and can", async () => {
    const { mcp, slug, path } = await registerDraft(owner, { name: "Maps" });
    await publish(owner, owner, slug);
    storeUrl(product, mcp.url, `${mcp.url}?api_key=old-secret`);
    mcp.options.queryKey = { api_key: "new-secret" };
    const page = await visit(browser, owner, path, { expectedErrors: /422/ });
    await button(page, "Replace the key").click();
    await page.getByLabel("api_key").fill("mistyped");
    await button(page.getByRole("dialog"), "Replace the key").click();
    await page.getByRole("dialog").getByText("refused the key").waitFor();
    await expectAccessible(page);
    await page.getByLabel("api_key").fill("new-secret");
    await confirm(page, "Replace the key");
    expect(await page.getByText("holds a key").count()).toBe(0);
    expect([(await owner.get(path)).body.url, (await callByHand(owner, slug)).text]).toEqual([mcp.url, "hello"]);
  });
});
