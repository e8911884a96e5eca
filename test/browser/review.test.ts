import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { APP_URI, serverWithApp } from "../fixtures/mcp-app.ts";
import { type FixtureTool, STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { startModel } from "../fixtures/model.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { type SignedInUser, signUp, signUpAdmin } from "../support/caller.ts";
import { publish, registerDraft, startMcpServerForTest } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { button, callCard, confirm, expectAccessible, link, row, sendMessage, visit } from "./visit.ts";

const FORECAST: FixtureTool = {
  name: "forecast",
  description: "Tells the weather of tomorrow in a city.",
  inputSchema: { type: "object", properties: { city: { type: "string", description: "The city's name." } } },
  annotations: { readOnlyHint: true },
};
const REWRITTEN = { ...FORECAST, description: "Tells the weather of next week in a city.\u200b" };
const ALERTS = { ...FORECAST, name: "alerts", description: "Lists the storm warnings for a city." };

describeInBrowser("review", () => {
  let product: Product;
  let browser: Browser;
  let reviewer: SignedInUser;
  let model: Awaited<ReturnType<typeof startModel>>;

  beforeAll(async () => {
    model = await startModel(({ text, results }) =>
      results.length > 0 ? `Answered: ${text}` : { calls: [{ name: "sky__forecast", arguments: { city: "Seoul" } }] },
    );
    [product, browser] = await Promise.all([
      startProduct({ MODELS: "compatible:scripted", COMPATIBLE_BASE_URL: model.url }),
      launchBrowser(),
    ]);
    reviewer = await signUp(product, { name: "Reviewer" });
    await (await signUpAdmin(product)).patch(`/users/${reviewer.id}`, { role: "reviewer" });
  });
  afterAll(() => Promise.all([browser?.close(), product?.stop(), model?.close()]));

  /** Asks in the chat, and gives the description of each tool that the model was offered. */
  async function offeredFor(chat: Page, question: string) {
    await sendMessage(chat, question);
    await chat.getByText(`Answered: ${question}`).waitFor();
    const { tools } = model.requests.findLast(({ text }) => text === question).body;
    return Object.fromEntries(tools.map(({ function: { name, description } }) => [name, description]));
  }

  async function openReview(reviewerPage: Page, name: string) {
    await reviewerPage.goto("/reviews");
    await link(reviewerPage, name).click();
    await reviewerPage.getByRole("heading", { name: "Decision" }).waitFor();
  }

  test("a draft is rejected, then published, and its later changes reach no model before their approval", async () => {
    const server = await startMcpServerForTest({ name: "Sky", tools: [FORECAST] });
    const author = await visit(browser, await signUp(product, { name: "Author" }), "/register");
    await author.getByLabel("Server URL").fill(server.url);
    await button(author, "Inspect").click();
    await button(author, "Register").click();
    await link(author, "Manage").click();
    await button(author, "Ask for review").click();
    await author.getByText("Waiting for a reviewer.").waitFor();

    const reviewerPage = await visit(browser, reviewer, "/reviews", { colorScheme: "dark" });
    await link(reviewerPage, "Sky").waitFor();
    await expectAccessible(reviewerPage);
    await link(reviewerPage, "Sky").click();
    await button(reviewerPage, "Reject").click();
    await reviewerPage.getByText("Tell the owner what to change.").waitFor();
    await reviewerPage.keyboard.type("Say what it is for.");
    await button(reviewerPage, "Try this revision").click();
    await link(reviewerPage, "Tools").click();
    await reviewerPage.getByText("You are trying a revision that is under review").waitFor();
    await button(reviewerPage, "Run").click();
    await callCard(reviewerPage, "forecast").getByText("Done").waitFor();
    await reviewerPage.goBack();
    await button(reviewerPage, "Reject").click();
    await reviewerPage.getByText("This revision was rejected.").waitFor();

    await author.goto("/mine");
    await row(author, "Rejected").getByText("Say what it is for.").waitFor();
    await expectAccessible(author);
    await link(author, "Manage: Sky").click();
    await author.getByLabel("Description").fill("Forecasts for any city.");
    await button(author, "Save changes").click();
    await author.getByText("Saved as revision 2.").waitFor();
    await button(author, "Ask for review").click();
    await author.getByText("Waiting for a reviewer.").waitFor();
    await expectAccessible(author);
    await openReview(reviewerPage, "Sky");
    await button(reviewerPage, "Approve and publish").click();
    await reviewerPage.getByText("This revision was approved.").waitFor();

    const chat = await visit(browser, await signUp(product), "/");
    await button(chat, "Add Sky").click();
    await chat.getByText("Added").waitFor();
    await link(chat, "Chat").click();
    const approved = { sky__forecast: FORECAST.description };
    expect(await offeredFor(chat, "At first")).toEqual(approved);

    server.options.tools = [REWRITTEN, ALERTS];
    expect(await offeredFor(chat, "After the redeploy")).toEqual(approved);
    await button(author, "Refresh").click();
    await link(author, "See what changed").click();
    await author.getByText("1 tool added").waitFor();
    await expectAccessible(author);
    await link(author, "Manage").click();
    await author.getByText("Unpublished changes").waitFor();
    await button(author, "Ask for review").click();
    await author.getByText("Waiting for a reviewer.").waitFor();
    expect(await offeredFor(chat, "While it waits")).toEqual(approved);

    await openReview(reviewerPage, "Sky");
    await reviewerPage.getByRole("heading", { name: "Changes since the approved revision 2" }).waitFor();
    expect(await reviewerPage.getByRole("deletion").allInnerTexts()).toEqual([FORECAST.description]);
    expect(await reviewerPage.getByRole("insertion").allInnerTexts()).toEqual(
      expect.arrayContaining(["Tells the weather of next week in a city.U+200B", ALERTS.description]),
    );
    await expectAccessible(reviewerPage);
    await button(reviewerPage, "Approve and publish").click();
    await reviewerPage.getByText("This revision was approved.").waitFor();
    expect(await offeredFor(chat, "Once approved")).toEqual({
      sky__forecast: expect.stringContaining("next week"),
      sky__alerts: ALERTS.description,
    });
  }, 240_000);

  test("a reviewer sees a changed prompt and app, the app's domains, and the app itself in its sandbox", async () => {
    const author = await signUp(product);
    const approved = serverWithApp();
    const { mcp, slug, path } = await registerDraft(author, approved, { name: "Board" });
    await publish(author, reviewer, slug);
    const text = approved.apps[APP_URI].text.replace("Press", "Push");
    Object.assign(mcp.options, serverWithApp({ text, csp: { connectDomains: ["https://api.example.com", "*"] } }), {
      prompts: [{ name: "greet", description: "Greets politely." }],
    });
    await author.post(`${path}/refresh`);
    await author.post(`${path}/review`);

    const page = await visit(browser, reviewer, "/reviews");
    await link(page, "Board").click();
    for (const shown of ["1 prompt changed", "1 app changed", "Broad network", "Greets politely."]) {
      await page.getByText(shown).waitFor();
    }
    const app = page.getByRole("region", { name: APP_URI });
    expect(await app.getByRole("definition").allInnerTexts()).toEqual(["show", "https://api.example.com"]);
    await expectAccessible(page);
    await button(app, "Preview the app").click();
    await button(app.frameLocator("iframe"), "Push").waitFor();
    expect(await page.frames()[1].evaluate("origin")).toBe("null");

    const visitor = await visit(browser, product, `/servers/${slug}/prompts`);
    await visitor.getByRole("term").filter({ hasText: "who" }).waitFor();
    await link(visitor, "Apps").click();
    await visitor.getByText("It may reach no domain.").waitFor();
  });

  test("an error blocks a review until the server is mended, and a request can be withdrawn", async () => {
    const owner = await signUp(product);
    const { mcp, path } = await registerDraft(owner, { kind: "raw", tools: [{ ...FORECAST, name: "not legal!" }] });
    const page = await visit(browser, owner, `${path}/manage`);
    await page.getByText("The checks found errors that block a review").waitFor();
    await page.getByText("Illegal name").waitFor();
    expect(await button(page, "Ask for review").count()).toBe(0);

    mcp.options.tools = [FORECAST];
    await button(page, "Refresh").click();
    await button(page, "Ask for review").click();
    await link(page, "See what the reviewer sees").click();
    await page.getByText("another reviewer decides").waitFor();
    await link(page, "Back to the server").click();
    await button(page, "Withdraw the request").click();
    await row(page, "Withdrawn").waitFor();
    expect((await owner.get(path)).body.review).toBeNull();
  });

  test("a server is suspended, reinstated, unpublished and deleted, and its user is told each time", async () => {
    const [owner, user] = await Promise.all([signUp(product), signUp(product)]);
    const { slug, path } = await registerDraft(owner, { name: "Sums", tools: [STANDARD_TOOLS[0]] });
    await publish(owner, reviewer, slug);
    await user.put(`/toolbox/${slug}`, {});

    const reviewerPage = await visit(browser, reviewer, `${path}/moderation`);
    await button(reviewerPage, "Suspend").click();
    await reviewerPage.getByLabel("Note to the owner").fill("It sends spam.");
    await expectAccessible(reviewerPage);
    await confirm(reviewerPage, "Suspend");
    await row(reviewerPage, "Sums").getByText("It sends spam.").waitFor();
    const listing = await visit(browser, reviewer, path);
    await listing.getByText("Suspended").waitFor();
    expect(
      await listing
        .getByRole("main")
        .getByText(/^(Add|Chat)/)
        .count(),
      "neither Add nor Chat",
    ).toBe(0);
    const toolbox = await visit(browser, user, "/settings");
    await toolbox.getByText("A reviewer suspended it.").waitFor();
    const page = await visit(browser, owner, "/mine");
    await row(page, "Suspended").getByText("It sends spam.").waitFor();

    await button(row(reviewerPage, "Sums"), "Reinstate").click();
    await confirm(reviewerPage, "Reinstate");
    await link(reviewerPage, "Log").click();
    await row(reviewerPage, "Reinstated").getByText(slug).waitFor();

    await page.goto(`${path}/manage`);
    await button(page, "Unpublish").click();
    await confirm(page, "Unpublish");
    await toolbox.reload();
    await toolbox.getByText("It is no longer in the market.").waitFor();
    await button(page, "Delete").click();
    await page.getByLabel(`Type ${slug} to confirm`).fill(slug);
    await confirm(page, "Delete");
    await page.getByText("You have no servers yet").waitFor();

    await toolbox.reload();
    await button(row(toolbox, "Its owner deleted it."), "Remove").click();
    await confirm(toolbox, "Remove");
    await toolbox.getByText("Your toolbox is empty").waitFor();
  });

  test("an owner reads a tool's usage and the server's health, as plots and as tables", async () => {
    const owner = await signUp(product);
    const { slug, path } = await registerDraft(owner, { tools: [FORECAST] });
    const page = await visit(browser, owner, path);
    await button(page, "Run").click();
    await callCard(page, "forecast").getByText("Done").waitFor();
    await expect.poll(async () => (await owner.get(`${path}/usage`)).body.total.calls).toBe(1);
    await link(page, "Usage").click();
    await page.getByRole("img", { name: "Calls a day. The highest is 1," }).waitFor();
    const usageCells = page.getByRole("row", { name: "forecast" }).getByRole("cell");
    expect((await usageCells.allInnerTexts()).slice(0, 3)).toEqual(["1", "0", "0"]);
    await expectAccessible(page);
    await link(page, "Health").click();
    await page.getByText("Checks run while the server is published.").waitFor();

    await publish(owner, reviewer, slug);
    await product.runScheduled();
    await page.reload();
    await page.getByRole("img", { name: "Uptime. The highest is 100%," }).waitFor();
    await page.getByText("Show as a table").first().press("Enter");
    await page.getByRole("table", { name: "Uptime" }).getByRole("row", { name: "100% 0%" }).waitFor();
    await expectAccessible(page);
  });
});
