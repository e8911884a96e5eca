import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startIdentityProvider } from "../fixtures/identity-provider.ts";
import { STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { startModel } from "../fixtures/model.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { anonymousCaller, type SignedInUser, signUp, signUpAdmin } from "../support/caller.ts";
import { expectSuccess, publish, registerDraft } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { openDialogue } from "../support/turns.ts";
import { button, confirm, expectAccessible, link, row, visit } from "./visit.ts";

const REFUSED = { expectedErrors: /404/ };

describeInBrowser("what a screen says of a state", () => {
  let product: Product;
  let browser: Browser;
  let admin: SignedInUser;
  let model: Awaited<ReturnType<typeof startModel>>;
  let provider: Awaited<ReturnType<typeof startIdentityProvider>>;

  beforeAll(async () => {
    [model, provider] = await Promise.all([startModel(() => "Hello"), startIdentityProvider()]);
    [product, browser] = await Promise.all([
      startProduct({
        ...{ MODELS: "compatible:scripted", COMPATIBLE_BASE_URL: model.url, RATE_LIMITS: "on" },
        ...provider.settings,
      }),
      launchBrowser(),
    ]);
    provider.registerClient(`${product.url}/api/auth/callback/oidc`);
    admin = await signUpAdmin(product);
  });
  afterAll(() => Promise.all([browser?.close(), product?.stop(), model?.close(), provider?.close()]));

  test("a tool's rule says what holds in chat and what at the gateway", async () => {
    const user = await signUp(product);
    await registerDraft(user);
    const page = await visit(browser, user, "/settings");
    await page.getByText("Permissions and credentials").click();
    await row(page, "save_note").getByText("Chat: asks you · Gateway: runs without Madang asking").first().waitFor();
    await page.getByLabel("Rule for echo", { exact: true }).selectOption("Ask");
    await page.getByText("Chat: asks you · Gateway: not offered").waitFor();
    await expectAccessible(page);
  });

  test("a suspended server says so, offers Run to its owner alone, and loses the note when it is reinstated", async () => {
    const [owner, member] = [await signUp(product), await signUp(product)];
    const { slug, path } = await registerDraft(owner, { name: "Sums", tools: [STANDARD_TOOLS[0]] });
    await publish(owner, admin, slug);
    await expectSuccess(member.put(`/toolbox/${slug}`, {}));
    await expectSuccess(owner.patch(path, { description: "Changed." }));
    await expectSuccess(owner.post(`${path}/review`));
    await expectSuccess(admin.post(`${path}/suspend`, { note: "It sends spam." }));

    const memberPage = await visit(browser, member, path, { ...REFUSED, locale: "ko-KR" });
    await memberPage.getByText(`심사자가 ${slug} 서버를 정지했습니다.`).waitFor();
    await memberPage.getByRole("heading", { name: "Sums" }).waitFor();
    const ownerPage = await visit(browser, owner, path);
    await ownerPage.getByText("It sends spam.").waitFor();
    await button(ownerPage, "Run").waitFor();

    const page = await visit(browser, admin, "/reviews/suspended");
    await link(page, "Sums").click();
    await page.getByText("Only its owner can use it.").waitFor();
    await page.getByText("Definition as JSON").waitFor();
    expect([await page.getByText("Suspended").count(), await button(page, "Run").count()]).toEqual([1, 0]);
    await expectAccessible(page);
    await link(page, "Moderation").click();
    await button(page, "Reinstate").click();
    await confirm(page, "Reinstate");
    await button(page, "Suspend").waitFor();

    await ownerPage.goto("/mine");
    await row(ownerPage, "Unpublished changes").waitFor();
    expect(await ownerPage.getByText("It sends spam.").count()).toBe(0);
  });

  test("Usage shows the figure that the cap applies to, and says what it counts", async () => {
    const user = await signUp(product);
    await expectSuccess(user.put("/model-keys/compatible", { baseUrl: model.url, models: ["own"] }));
    for (const id of ["scripted", "own", "own"]) {
      await (await openDialogue(user, { model: `compatible:${id}` })).turn({ text: "Hello" });
    }
    const usage = async () => (await user.get("/usage")).body;
    await expect.poll(usage).toMatchObject({ today: { used: 15, reserved: 0 }, days: [{ calls: 2 }, { calls: 1 }] });
    const page = await visit(browser, user, "/settings/usage");
    await page.getByText(/^15 of [\d,]+ tokens/).waitFor();
    await page.getByText("Own keys and the offline model do not count.").waitFor();
    await page.getByRole("row", { name: "compatible:scripted 1 10 5 0 15" }).waitFor();
    await page.getByRole("row", { name: "compatible:own (own key) 2 20 10 0 0" }).waitFor();
  });

  test("only someone who has a password is offered to change it", async () => {
    const user = anonymousCaller(product);
    const start = await user.fetch("/api/auth/sign-in/social", { method: "POST", body: '{"provider": "oidc"}' });
    await user.fetch(await provider.signIn((await start.json()).url, { sub: "mina", email: "mina@example.com" }));
    const page = await visit(browser, user, "/settings/account");
    await button(page, "Delete account").waitFor();
    expect(await button(page, "Change password").count()).toBe(0);
    await button(await visit(browser, admin, "/settings/account"), "Change password").waitFor();
  });

  test("a reviewer sees the earlier rounds, their own last note, and what has changed since", async () => {
    const owner = await signUp(product);
    const { path } = await registerDraft(owner, { tools: [STANDARD_TOOLS[0]] });
    const ask = async () => (await expectSuccess(owner.post(`${path}/review`))).id;
    await expectSuccess(admin.post(`/reviews/${await ask()}/decision`, { decision: "reject", note: "Describe it." }));
    await expectSuccess(owner.patch(path, { description: "It repeats a text." }));
    const page = await visit(browser, admin, `/reviews/${await ask()}`);
    const section = (name) => page.locator("section", { has: page.getByRole("heading", { name }) });
    await section("Earlier rounds").getByText("Describe it.").waitFor();
    await section("Your last note").getByText("Describe it.").waitFor();
    await page.getByText("Changes since your note").click();
    await section("Your last note").getByText("It repeats a text.").waitFor();
    await expectAccessible(page);
  });

  test("Import gives the command that links a stdio server, without its keys", async () => {
    const page = await visit(browser, admin, "/import");
    const files = { command: "npx", args: ["-y", "files", "--api-key", "hunter2"], env: { ROOT: "/notes" } };
    await page.getByLabel("Config").fill(JSON.stringify({ mcpServers: { files } }));
    await button(page, "Find servers").click();
    await page
      .getByText(`madang link --madang ${product.url} --name files -- npx -y files --api-key "$API_KEY"`)
      .waitFor();
    await page.getByText("MADANG_TOKEN, ROOT, API_KEY").waitFor();
    await expectAccessible(page);
  });
});
