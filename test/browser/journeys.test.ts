import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type FixtureTool, type McpServerOptions, STANDARD_TOOLS, startMcpServer } from "../fixtures/mcp-server.ts";
import { startOidcServer } from "../fixtures/oidc-server.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUp } from "../support/caller.ts";
import { type Product, startProduct } from "../support/product.ts";
import {
  AT_PROVIDER,
  button,
  callCard,
  expectAccessible,
  messageBox,
  sendMessage,
  signInAtProvider,
  visit,
} from "./visit.ts";

const ORDER: FixtureTool = {
  name: "order",
  description: "Places an order for delivery.",
  annotations: { readOnlyHint: true },
  inputSchema: {
    type: "object",
    required: ["customer", "lines"],
    properties: {
      customer: { type: "object", required: ["name"], properties: { name: { type: "string" } } },
      lines: { type: "array", items: { $ref: "#/$defs/line" } },
      speed: { enum: ["normal", "express"], default: "normal" },
      gift: { type: "object", required: ["note"], properties: { note: { type: "string" } } },
    },
    $defs: {
      line: {
        type: "object",
        required: ["sku"],
        properties: { sku: { type: "string" }, count: { type: "integer", default: 1 } },
      },
    },
  },
};

async function serve(options: McpServerOptions) {
  const server = await startMcpServer(options);
  onTestFinished(server.close);
  return server;
}

async function paste(page: Page, url: string) {
  await page.getByLabel("Server URL").selectText();
  await page.evaluate((text) => navigator.clipboard.writeText(text), url);
  await page.keyboard.press("ControlOrMeta+V");
}

const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

describeInBrowser("with no setting given", () => {
  let product: Product;
  let browser: Browser;

  beforeAll(async () => {
    [product, browser] = await Promise.all([startProduct(), launchBrowser()]);
  });
  afterAll(() => Promise.all([browser?.close(), product?.stop()]));

  test("a newcomer signs up, adds a sample, asks, and finds the dialogue after a restart", async () => {
    const page = await visit(browser, product, "/");
    await button(page, "Add Weather").waitFor();
    await expectAccessible(page);
    await page.getByRole("searchbox").fill("계산기");
    await button(page, "Add Weather").waitFor({ state: "detached" });
    await page.waitForURL(/q=/);
    await page.getByRole("link", { name: "Market" }).click();
    await button(page, "Add Weather").waitFor();
    await button(page, "Add Calculator").click();
    await page.getByRole("link", { name: "Create an account" }).click();
    await page.getByLabel("Name").fill("Newcomer");
    await page.getByLabel("Email").fill("newcomer@example.com");
    await page.getByLabel("Password").fill("a long password");
    await expectAccessible(page);
    await button(page, "Create account").click();

    await button(page, "Account").waitFor();
    await button(page, "Add Calculator").click();
    await page.getByText("Added").waitFor();
    await page.getByRole("link", { name: "Chat" }).click();
    await page.getByText("rule-based stand-in").waitFor();
    await sendMessage(page, "128 곱하기 7");
    await page.getByRole("region", { name: "on calculator" }).getByText("Done").waitFor();
    await page.locator(".markdown").getByText("896").waitFor();
    await button(page, "Retry").waitFor();
    await expectAccessible(page);

    await page.goto("about:blank");
    await product.restart();
    await page.goto("/chat");
    await page.getByRole("searchbox").fill("곱하기");
    await page.getByRole("link", { name: "128 곱하기 7" }).click();
    await page.locator(".markdown").getByText("896").waitFor();
  });

  test("an author pastes a URL, calls a tool, reads the exchange, reruns, and sees a redeploy", async () => {
    const server = await serve({ name: "Shop", tools: [STANDARD_TOOLS[0], ORDER] });
    const page = await visit(browser, await signUp(product), "/register", { ...CLIPBOARD, colorScheme: "dark" });
    await paste(page, `${server.origin}/wrong`);
    await page.getByText("HTTP: failed").waitFor();
    await paste(page, server.url);
    await page.getByRole("heading", { name: "2 tools" }).waitFor();
    await expectAccessible(page);

    await button(page, "Register").click();
    await button(page, /^order/).click();
    await page.getByLabel(/^name/).fill("김하늘");
    await button(page, "Add an item").press("Enter");
    await page.getByLabel(/^sku/).fill("tea");
    await button(page, "Run").click();
    const card = callCard(page, "order");
    await card.getByText("Done").waitFor();
    const sent = { customer: { name: "김하늘" }, lines: [{ sku: "tea", count: 1 }], speed: "normal" };
    expect(server.calls().map((call) => call?.arguments)).toEqual([sent]);
    await card.getByText("Raw exchange").click();
    await card.getByText(`POST ${server.url}`).waitFor();
    await expectAccessible(page);

    await button(page, "JSON").click();
    await page.getByLabel("Arguments as JSON").fill('{"speed": "teleport"}');
    await button(page, "Run").click();
    await card.getByText('order {"speed":"teleport"}').waitFor();
    await page.reload();
    await card.getByText('order {"speed":"teleport"}').waitFor();

    server.options.tools = [...server.options.tools, STANDARD_TOOLS[1]];
    await button(page, "Refresh").click();
    await page.getByText("This is now revision 2").waitFor();

    await page.getByRole("link", { name: "Chat with it" }).click();
    await sendMessage(page, "add 20 and 22");
    await button(page, "Retry").waitFor();
    await callCard(page, "add").getByText("Done").click();
    await button(page, "Edit and rerun").click();
    await page.getByRole("spinbutton", { name: /^b / }).fill("80");
    await button(page, "Run").click();
    await callCard(page, "add").nth(1).getByText("100", { exact: true }).waitFor();
  });

  test("a tool whose schema no form fits is shown and called as JSON", async () => {
    const inputSchema = { type: "object", oneOf: [{ required: ["isbn"] }, { required: ["title"] }] };
    const server = await serve({ kind: "raw", tools: [{ ...ORDER, inputSchema }] });
    const page = await visit(browser, await signUp(product), "/register", CLIPBOARD);
    await paste(page, server.url);
    await page.locator("summary").getByText("order", { exact: true }).click();
    await page.getByText('"isbn"').waitFor();
    await button(page, "Register").click();
    await page.getByLabel("Arguments as JSON").fill('{"isbn": "1"}');
    await button(page, "Run").click();
    await callCard(page, "order").getByText('order {"isbn":"1"}').waitFor();
  });

  test("a missing key and a wrong key read differently, and the right one registers the server", async () => {
    const server = await serve({ name: "Vault", key: { authorization: "Bearer right" } });
    const page = await visit(browser, await signUp(product), "/register", CLIPBOARD);
    await paste(page, server.url);
    await page.getByText("Auth: needs credentials").waitFor();
    await button(page, "API key").click();
    await page.getByLabel("Your own value").fill("Bearer wrong");
    await button(page, "Inspect with this key").click();
    await page.getByText("Auth: failed").waitFor();
    await page.getByLabel("Your own value").fill("Bearer right");
    await button(page, "Inspect with this key").click();
    await button(page, "Register").click();

    await page.getByRole("link", { name: "Resources" }).click();
    await button(page, "Read").click();
    await page.locator("pre").waitFor();
    await page.getByRole("link", { name: "Other clients" }).click();
    await page.getByText(/"Authorization": "\$\{MCP_VAULT_AUTHORIZATION\}"/).waitFor();
    await expectAccessible(page);
  });

  test("an OAuth server is found by its URL alone; a refusal is explained; a turn pauses to sign in again", async () => {
    const server = await startOidcServer();
    onTestFinished(server.close);
    const user = await signUp(product);
    const page = await visit(browser, user, "/register", { ...CLIPBOARD, ...AT_PROVIDER });
    await paste(page, server.url);
    await page.getByLabel("Slug").fill("discovered");
    await button(page, "Register, then connect").click();
    await page.getByRole("link", { name: "Sign in with the provider" }).click();
    await page.getByRole("link", { name: "Cancel" }).click();
    await page.getByRole("alert").getByText("declined at the provider").waitFor();
    await expectAccessible(page);
    await signInAtProvider(page, "first");
    await button(page, "Run").click();
    await page.getByText("Signed in as first").waitFor();

    await user.delete("/toolbox/discovered/credentials");
    await page.context().clearCookies({ name: /^_session/ });
    await page.getByRole("link", { name: "Chat with it" }).click();
    await sendMessage(page, "whoami");
    await signInAtProvider(page, "second");
    await page.locator(".markdown").getByText("Signed in as second").waitFor();
  });

  test("an OAuth client that was registered beforehand works with a provider that publishes nothing", async () => {
    const redirectUri = `${product.url}/oauth/callback/fixed`;
    const { url, auth, close } = await startOidcServer({ redirectUri });
    onTestFinished(close);
    const page = await visit(browser, await signUp(product), "/register", { ...CLIPBOARD, ...AT_PROVIDER });
    await paste(page, url);
    await page.getByLabel("Slug").fill("fixed");
    await button(page, "OAuth").click();
    await page.getByText(redirectUri).waitFor();
    await page.getByLabel("Client ID").fill(auth.clientId);
    await page.getByLabel("Client secret").fill(auth.clientSecret);
    await page.getByLabel("Authorization endpoint").fill(auth.authorizationEndpoint);
    await page.getByLabel("Token endpoint").fill(auth.tokenEndpoint);
    await page.getByLabel("Scopes").fill(auth.scopes.join(" "));
    await expectAccessible(page);
    await button(page, "Register, then connect").click();
    await signInAtProvider(page, "owner");
    await button(page, "Run").click();
    await page.getByText("Signed in as owner").waitFor();
  });

  test("a starter opens a chat, which asks for the server's key and goes on", async () => {
    const page = await visit(browser, await signUp(product), "/servers/weather");
    await page.getByRole("link", { name: "What is the weather tomorrow?" }).click();
    const asking = page.getByRole("group", { name: "Connect to weather to go on" });
    const [, key] = /key is (\S+)/.exec(await asking.getByText("The demo key is").innerText()) ?? [];
    await asking.getByRole("textbox").fill(key);
    await button(asking, "Save key").click();
    await page.getByText("Done", { exact: true }).waitFor();
  });

  test("a slow toolbox request neither shows an Add button nor pushes the open tab off a phone's screen", async () => {
    const user = await signUp(product);
    const { slug } = (await user.post("/servers", { url: (await serve({})).url })).body;
    const page = await visit(browser, user, "about:blank", { viewport: { width: 390, height: 844 } });
    const late = Promise.withResolvers<void>();
    await page.route("**/api/v1/toolboxes/default/servers?*", (route) => late.promise.then(() => route.continue()));
    await page.goto(`/servers/${slug}/manage`);
    await button(page, "Save changes").waitFor();
    expect(await button(page.locator("header"), /^Add /).count()).toBe(0);
    late.resolve();
    await page.getByRole("link", { name: "Resources" }).waitFor();
    const { x, width } = await page.getByRole("link", { name: "Manage" }).boundingBox();
    expect(x + width).toBeLessThan(390);
  });

  test("a link from outside fills the composer and sends nothing", async () => {
    const user = await signUp(product);
    const page = await visit(browser, user, "/chat?server=calculator&text=1+plus+1");
    await expect.poll(() => messageBox(page).inputValue()).toBe("1 plus 1");
    await page.reload();
    await expect.poll(() => messageBox(page).inputValue()).toBe("1 plus 1");
    expect((await user.get("/dialogues")).body.items).toEqual([]);
  });

  test("a Korean browser gets Korean, errors included, and can switch", async () => {
    const user = await signUp(product);
    const page = await visit(browser, product, "/sign-in?next=//example.invalid", {
      locale: "ko-KR",
      expectedErrors: /401/,
    });
    await page.getByLabel("이메일").fill(user.email);
    await page.getByLabel("비밀번호").fill("not the password");
    await button(page, "로그인").click();
    await page.getByRole("alert").getByText("이메일 또는 비밀번호가 맞지 않습니다.").waitFor();
    await expectAccessible(page);
    await button(page, "English").click();
    await page.getByLabel("Email").fill(user.email);
    await page.getByLabel("Password").fill(user.password);
    await button(page, "Sign in").click();
    await page.waitForURL(`${product.url}/`);

    const korean = await visit(browser, user, "/register", { locale: "ko-KR" });
    const bare = await serve({ kind: "raw", tools: [{ ...ORDER, description: "" }] });
    await korean.getByRole("textbox").fill(bare.url);
    await korean.keyboard.press("Enter");
    const finding = korean.getByRole("listitem").filter({ hasText: "언제 쓰는 도구인지 적어 주세요." });
    expect(await finding.innerText()).toContain("도구에 설명이 없습니다.");

    const { slug } = (await user.post("/servers", { url: bare.url })).body;
    const { id } = (await user.post("/dialogues", {})).body;
    bare.options.intercept = () => new Response("<html></html>", { headers: { "content-type": "text/html" } });
    await user.post(`/dialogues/${id}/turns`, { call: { server: slug, tool: "order" } });
    await korean.goto(`/chat/${id}`);
    await korean.getByRole("alert").getByText("서버가 MCP가 아닌 웹 페이지로 응답했습니다.").waitFor();

    await korean.goto("/");
    await korean.getByRole("link", { name: "계산기 (Calculator)" }).waitFor();
  });

  test("the setup link makes the first admin", async () => {
    const page = await visit(browser, product, `/setup?token=${product.setupToken}`);
    await page.getByLabel("Name").fill("Operator");
    await page.getByLabel("Email").fill("operator@example.com");
    await page.getByLabel("Password").fill("a long password");
    await button(page, "Create the admin account").click();
    await page.waitForURL(`${product.url}/`);
    expect(await (await page.request.get("/api/v1/me")).json()).toMatchObject({ role: "admin" });
  });

  test.for([
    { path: "/", ready: "Add Calculator", kilobytes: 150 },
    { path: "/chat", ready: "Send", kilobytes: 250 },
  ])("$path first loads at most $kilobytes KB of gzipped JavaScript, all of it ours", async (screen, { annotate }) => {
    const page = await visit(browser, await signUp(product), screen.path);
    await button(page, screen.ready).waitFor();
    const urls = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    expect(urls.filter((url) => !url.startsWith(product.url))).toEqual([]);
    const scripts = [...new Set(urls.filter((url) => url.endsWith(".js")))];
    const sizes = await Promise.all(scripts.map(async (url) => gzipSync(await (await fetch(url)).bytes()).length));
    const kilobytes = sizes.reduce((sum, size) => sum + size) / 1000;
    await annotate(`${kilobytes} KB`);
    expect(kilobytes).toBeLessThanOrEqual(screen.kilobytes);
    const policy = (await fetch(product.url + screen.path)).headers.get("content-security-policy");
    expect(policy).toContain("default-src 'none'; script-src 'self'; style-src 'self';");
  });
});
