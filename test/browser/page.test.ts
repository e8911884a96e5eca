import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { listen } from "../support/loopback.ts";
import { useTestbed } from "../support/testbed.ts";
import { button, link, messageBox, visit } from "./visit.ts";

const CHUNK = /\/assets\/my-servers-[^/]+\.js$/;
const MISSING_CHUNK = { expectedErrors: /404|dynamically imported module/ };

describeInBrowser("the app's page", () => {
  const testbed = useTestbed();
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  /** Opens the chat, types a draft, and makes the code of My servers go missing until the page is next loaded. */
  async function openChatWithCodeMissing() {
    const page = await visit(browser, testbed.user, "/chat", MISSING_CHUNK);
    await messageBox(page).fill("보내지 않은 글");
    const loads: Page[] = [];
    page.on("load", () => loads.push(page));
    await page.route(CHUNK, (route) =>
      loads.length > 0 ? route.continue() : route.continue({ url: `${testbed.product.url}/assets/gone.js` }),
    );
    return { page, loads };
  }

  test("reloads once when a deploy has taken a screen's code away, and keeps the draft", async () => {
    const { page, loads } = await openChatWithCodeMissing();
    await page.route("/", async (route) => {
      const deployed = await (await route.fetch()).text();
      await route.fulfill({ body: deployed.replace(/\/assets\/index-[^"]+\.js/, "/assets/index-newer.js") });
    });
    await link(page, "My servers").click();
    await page.getByRole("heading", { name: "My servers" }).waitFor();
    await link(page, "Chat").click();
    await expect.poll(() => messageBox(page).inputValue()).toBe("보내지 않은 글");
    expect(loads).toHaveLength(1);
  });

  test("does not reload itself when there is no newer version to load", async () => {
    const { page, loads } = await openChatWithCodeMissing();
    await link(page, "My servers").click();
    await button(page, "Reload").waitFor();
    expect(loads).toEqual([]);
  });

  test("in a client's popup can still reach its opener after signing in and consenting", async () => {
    const { url } = testbed.product;
    const client = await listen(
      () => new Response("<title>Client</title>", { headers: { "content-type": "text/html" } }),
    );
    onTestFinished(client.close);
    const registration = { redirect_uris: [`${client.url}/back`], token_endpoint_auth_method: "none" };
    const registered = await fetch(`${url}/oauth/register`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(registration),
    });
    const query = new URLSearchParams({
      response_type: "code",
      client_id: (await registered.json()).client_id,
      redirect_uri: `${client.url}/back`,
      code_challenge: "c".repeat(43),
      code_challenge_method: "S256",
    });

    const page = await visit(browser, client, "/");
    const opened = page.waitForEvent("popup");
    await page.evaluate((target) => void open(target), `${url}/oauth/authorize?${query}`);
    const popup = await opened;
    await popup.getByLabel("Email").waitFor();
    await popup.reload();
    await popup.getByLabel("Email").fill(testbed.user.email);
    await popup.getByLabel("Password").fill(testbed.user.password);
    await popup.getByLabel("Password").press("Enter");
    await button(popup, "Allow").click();
    await popup.waitForURL(/\/back\?code=/);
    expect(await popup.evaluate(() => window.opener?.document.title)).toBe("Client");
  });
});
