import { expect, onTestFinished, test } from "vitest";
import { startIdentityProvider } from "../fixtures/identity-provider.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUp, signUpAdmin } from "../support/caller.ts";
import { sendToGateway } from "../support/gateway.ts";
import { expectSuccess, publish, registerDraft } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { addTeam } from "../support/teams.ts";
import { button, callCard, confirm, link, row, sendMessage, visit } from "./visit.ts";

const KEY = { "x-key": "the company's key" };

describeInBrowser("a team", () => {
  test("goes on using a server and its key after their author has left", { timeout: 120_000 }, async () => {
    const provider = await startIdentityProvider();
    const [product, browser] = await Promise.all([
      startProduct({ ...provider.settings, MARKET: "members" }),
      launchBrowser(),
    ]);
    onTestFinished(() => Promise.all([browser.close(), product.stop(), provider.close()]));
    provider.registerClient(`${product.url}/api/auth/callback/oidc`);
    const [admin, author, outsider] = await Promise.all([signUpAdmin, signUp, signUp].map((join) => join(product)));
    await addTeam(admin, { owners: [author] }, { slug: "finance", name: "Finance", group: "accounting" });
    const { slug, path, mcp } = await registerDraft(author, { key: KEY }, { name: "Ledger", credentials: KEY });
    await publish(author, admin, slug);

    // The author moves the server to the team, limits it, shares its key and makes a token for CI.
    const page = await visit(browser, author, `${path}/access`);
    await button(page, "Transfer").click();
    await page.getByLabel("New owner").selectOption("finance");
    await confirm(page, "Transfer");
    await button(page, "Only some teams").click();
    await page.getByLabel("Finance (finance)").check();
    await button(page, "Save").click();
    await page.getByText("Limited to teams").waitFor();
    await page.goto("/settings");
    await button(page, "Make another toolbox").click();
    await page.getByLabel("Owner").selectOption("finance");
    await page.getByLabel("Slug").fill("books");
    await confirm(page, "Create");
    await link(page, "Teams").click();
    await link(page, "Finance").click();
    await button(page, "Add Ledger").click();
    await page.getByText("Added").waitFor();
    await page.getByLabel("Token name").fill("CI");
    await button(page, "Create a token").click();
    const teamToken = await page.getByText(/^madang_team_[\w-]{20,}$/).innerText();
    await link(page, "books").click();
    await page.getByText("Permissions and credentials").click();
    await button(page, "Shared by the team").click();
    await button(page, "Connect to Ledger").click();
    await page.getByText("The whole team and its tokens will use").waitFor();
    await page.getByLabel("x-key").fill(KEY["x-key"]);
    await confirm(page, "Save key");
    await page.getByText(`Stored by ${author.email}`).waitFor();
    await page.close();
    expect((await outsider.get(path)).status).toBe(404);

    // The provider's group makes a member, who is never asked for a key.
    provider.nextLogin({ sub: "mina", email: "mina@example.org", email_verified: true, groups: ["accounting"] });
    const member = await visit(browser, product, "/settings/gateway", { expectedErrors: /401/ });
    await button(member, "Continue with Single sign-on").click();
    await member.getByRole("combobox", { name: "Toolbox" }).selectOption("finance.books");
    await button(member, "Token").click();
    await button(member, "Create a token").click();
    const [memberToken] = /madang_[\w-]{20,}/.exec(await member.getByText(/madang_[\w-]{20,}/).innerText());
    await member.goto("/chat");

    async function useEverywhere(round: number) {
      await sendMessage(member, "add 20 and 22");
      await callCard(member, "add").nth(round).getByText("Done").waitFor();
      for (const token of [memberToken, teamToken]) {
        const call = { name: `${slug}__echo`, arguments: { text: "heard" } };
        const { message } = await sendToGateway(
          { ...product, endpoint: "/mcp/finance.books" },
          token,
          "tools/call",
          call,
        );
        expect(message.result.content[0].text).toBe("heard");
      }
      expect(mcp.calls()).toHaveLength(3 * (round + 1));
    }
    await useEverywhere(0);

    // The admin sees what the author made, deactivates them and deletes them.
    const people = await visit(browser, admin, "/settings/people");
    await link(row(people, author.email), "Holdings").click();
    for (const text of ["Its last owner", "madang_team_", slug]) await row(people, text).waitFor();
    await button(people, "Deactivate").click();
    await confirm(people, "Deactivate");
    expect((await author.get("/me")).status).toBe(401);
    await useEverywhere(1);
    await button(people, "Delete").click();
    await confirm(people, "Delete");
    await row(people, "mina@example.org").waitFor();
    expect((await expectSuccess(admin.get("/users"))).items.map(({ id }) => id)).not.toContain(author.id);
    await useEverywhere(2);
  });
});
