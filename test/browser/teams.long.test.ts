import { generateKeyPairSync } from "node:crypto";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startIdentityProvider } from "../fixtures/identity-provider.ts";
import { startMachineServer } from "../fixtures/machine-server.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { type SignedInUser, signUp, signUpAdmin } from "../support/caller.ts";
import { expectSuccess, publish, registerDraft, startMcpServerForTest } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { addTeam } from "../support/teams.ts";
import { button, confirm, expectAccessible, link, row, visit } from "./visit.ts";

describeInBrowser("the screens of teams", () => {
  let product: Product;
  let browser: Browser;
  let admin: SignedInUser;

  beforeAll(async () => {
    [product, browser] = await Promise.all([startProduct({ MARKET: "members" }), launchBrowser()]);
    admin = await signUpAdmin(product);
  });
  afterAll(() => Promise.all([browser?.close(), product?.stop()]));

  const dialog = (page: Page) => page.getByRole("dialog");

  test("an admin makes a team, its owner limits a server to it, and the admin sees the owner off", async () => {
    const author = await signUp(product, { name: "Author" });
    const own = await registerDraft(author, {}, { name: "Old server" });
    await publish(author, admin, own.slug);
    const authorPage = await visit(browser, author, own.path);
    await link(authorPage, "Manage").waitFor();
    expect(await link(authorPage, "Teams").or(link(authorPage, "Access")).count(), "without a team").toBe(0);

    const page = await visit(browser, admin, "/settings/people", { expectedErrors: /404.*candidate|409.*users/ });
    await link(page, "Teams").click();
    await button(page, "New team").click();
    await page.getByLabel("Name").fill("Finance");
    await page.getByLabel("Slug").fill("finance");
    await confirm(page, "Create");
    await page.getByText("This team has no active owner").waitFor();
    await button(page, "Add someone").click();
    await page.getByLabel("Email").fill("nobody@example.com");
    await page.getByText("No account has this address.").waitFor();
    await button(dialog(page), "Add").click();
    await page.getByText("wait until its account is shown").waitFor();
    await page.getByLabel("Email").fill(author.email);
    await dialog(page).getByText("Unverified address").waitFor();
    await page.getByLabel("Role").selectOption("owner");
    await expectAccessible(page);
    await confirm(page, "Add");
    await page.getByText("This team has no active owner").waitFor({ state: "detached" });

    await authorPage.goto("/register");
    await authorPage
      .getByRole("textbox")
      .first()
      .fill((await startMcpServerForTest()).url);
    await authorPage.keyboard.press("Enter");
    await authorPage.getByLabel("Owner").selectOption("finance");
    await button(authorPage, "Register").click();
    await authorPage.getByText("by Finance").waitFor();
    await authorPage.goto(`${own.path}/access`);
    await button(authorPage, "Only some teams").click();
    await authorPage.getByLabel("Finance (finance)").check();
    await button(authorPage, "Save").click();
    await authorPage.getByText("Limited to teams").waitFor();

    await authorPage.goto("/teams/finance");
    await button(authorPage, "Leave").click();
    await dialog(authorPage).getByText("This team has only one active owner.").waitFor();
    // An open page would go on polling, and be refused once its user is deactivated.
    await authorPage.close();

    await page.goto(`${own.path}/access`);
    await page.getByLabel("Email").fill(admin.email);
    await page.getByText("They are in none of the teams that the server is limited to: finance.").waitFor();
    await page.goto("/settings/people");
    await button(row(page, author.email), "Deactivate").click();
    await confirm(page, "Deactivate");
    await button(row(page, author.email), "Delete").click();
    await button(dialog(page), "Delete").click();
    await page.getByText("This user owns published servers").waitFor();
    await page.getByLabel("New owner").selectOption("finance");
    await confirm(page, "Delete");
    await page.goto("/teams/finance");
    await link(page, "Old server").waitFor();
  });

  test("a client is entered by secret to register a server, and by a private key to connect to it", async ({
    onTestFinished,
  }) => {
    const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const server = await startMachineServer([publicKey]);
    onTestFinished(server.close);
    const page = await visit(browser, await signUp(product), "/register", { expectedErrors: /422/ });
    await page.getByRole("textbox").first().fill(server.url);
    await page.keyboard.press("Enter");
    await page.getByLabel("Grant type").selectOption("client_credentials");
    await page.getByLabel("Client ID").fill(server.bySecret.clientId);
    await page.getByLabel("Client secret").fill("a wrong secret");
    await button(page, /^Register/).click();
    await page.getByText("The client was refused.").waitFor();
    await page.getByLabel("Client secret").fill(server.bySecret.clientSecret);
    await expectAccessible(page);
    await button(page, /^Register/).click();
    await button(page, /^echo/).waitFor();

    await page.goto("/settings");
    await page.getByText("Permissions and credentials").click();
    await button(page, /^Replace/).click();
    await button(page, "Signed JWT").click();
    await page.getByLabel("Client ID").fill("signer");
    await page.getByLabel("Private key").fill(privateKey.export({ type: "pkcs8", format: "pem" }));
    await expectAccessible(page);
    const issuedBefore = server.issued();
    await confirm(page, "Save key");
    expect(server.issued()).toBe(issuedBefore + 1);
  });

  test.for([
    ["en-US", "light"],
    ["ko-KR", "dark"],
  ])("in %s and %s, each screen is accessible and fits a phone", async ([locale, colorScheme]) => {
    const member = await signUp(product, { name: "김민아" });
    const team = await addTeam(admin, { owners: [admin], members: [member] }, { name: "플랫폼 Platform" });
    const { path } = await registerDraft(admin, {}, { team });
    await expectSuccess(admin.put(`${path}/access`, { teams: [team] }));
    const { id: toolbox } = await expectSuccess(admin.post("/toolboxes", { slug: "work", team }));
    const shared = { credential: "shared", credentials: { "X-API-Key": "madang-demo" } };
    await expectSuccess(admin.put(`/toolboxes/${toolbox}/servers/weather`, shared));
    await expectSuccess(admin.post(`/teams/${team}/tokens`, { name: "CI", toolbox }));
    const page = await visit(browser, admin, "/", { locale, colorScheme });
    for (const [screen, text] of [
      ["/teams", team],
      [`/teams/${team}`, member.email],
      [`${path}/access`, `Platform (${team})`],
      ["/settings/people", member.email],
      [`/settings/people?person=${admin.id}`, "madang_team_"],
      [`/settings?toolbox=${toolbox}`, admin.email],
    ]) {
      await page.goto(screen);
      await page.getByRole("main").getByText(text).first().waitFor();
      await expectAccessible(page);
    }
  });

  test("a visitor to a private deployment is sent to the provider's button", async ({ onTestFinished }) => {
    const provider = await startIdentityProvider();
    const closed = await startProduct({ ...provider.settings, MARKET: "members", SIGNUP: "sso" });
    onTestFinished(() => Promise.all([closed.stop(), provider.close()]));
    const page = await visit(browser, closed, "/servers/calculator", { expectedErrors: /401/ });
    await button(page, "Continue with Single sign-on").waitFor();
    expect([new URL(page.url()).searchParams.get("next"), await page.getByLabel("Password").count()]).toEqual([
      "/servers/calculator",
      0,
    ]);
    await page.getByText("Admins: sign in with a password").click();
    await page.getByLabel("Password").waitFor();
    await expectAccessible(page);
  });
});
