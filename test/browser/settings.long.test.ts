import { createHash } from "node:crypto";
import { json } from "node:stream/consumers";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { startModel } from "../fixtures/model.ts";
import { startOidcServer } from "../fixtures/oidc-server.ts";
import { readAudit } from "../support/activity.ts";
import { addHoldingToolbox } from "../support/approvals.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { anonymousCaller, type SignedInUser, signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { askForConsent, sendToGateway } from "../support/gateway.ts";
import { listen } from "../support/loopback.ts";
import { registerDraft, startMcpServerForTest } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import {
  AT_PROVIDER,
  button,
  confirm,
  expectAccessible,
  link,
  row,
  sendMessage,
  signInAtProvider,
  visit,
} from "./visit.ts";

function readShownSecret(page: Page) {
  return page.getByRole("status").locator("code").innerText();
}

async function signIn(page: Page, email: string, password: string) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
  await button(page, "Account").waitFor();
}

describeInBrowser("settings", () => {
  let product: Product;
  let browser: Browser;
  let admin: SignedInUser;
  let model: Awaited<ReturnType<typeof startModel>>;

  beforeAll(async () => {
    model = await startModel(({ headers, tools, results }) => {
      if (headers.authorization === "Bearer wrong") return { status: 401 };
      return tools.length > 0 && results.length === 0 ? { calls: [{ name: tools[0] }] } : `Heard: ${results.join()}`;
    });
    [product, browser] = await Promise.all([
      startProduct({ MODELS: "compatible:scripted", COMPATIBLE_BASE_URL: model.url }),
      launchBrowser(),
    ]);
    admin = await signUpAdmin(product);
  });
  afterAll(() => Promise.all([browser?.close(), product?.stop(), model?.close()]));

  test("on a phone, the header leads to a gateway call that waits, which runs after its approval", async () => {
    const { save } = await addHoldingToolbox(admin);
    const input = { text: "Pay \u202e001", account: JSON.rawJSON("9007199254740993") };
    await save(input);
    const page = await visit(browser, admin, "/", { viewport: { width: 390, height: 800 } });
    await link(page, "Waiting for your approval: 1").click();
    await link(page, "save_note").click();
    await page.getByText(/"Pay \\u202e001".*9007199254740993/s).waitFor();
    await page.getByText("Night agent").waitFor();
    await button(page, "Approve").click();
    await page.getByText("Approved. It runs when").waitFor();
    await link(page, "Waiting for your approval: 1").waitFor({ state: "detached" });
    expect((await save(input)).content[0].text).toBe(`Saved: ${input.text}`);
    await admin.delete("/toolboxes/held");
  });

  test("a connection is checked, given a rule for each tool, disconnected, given a key again and removed", async () => {
    const user = await signUp(product);
    const tools = [STANDARD_TOOLS[0], { ...STANDARD_TOOLS[0], name: "__proto__" }];
    const key = { "x-key": "right" };
    const { mcp } = await registerDraft(user, { kind: "raw", name: "Vault", tools, key }, { credentials: key });
    const stored = async () => (await user.get("/toolbox")).body.items[0];
    const page = await visit(browser, user, "/");
    await button(page, "Account").click();
    await link(page, "Settings").click();
    await page.getByText("Permissions and credentials").click();
    await button(page, "Always ask").click();
    await page.getByLabel("Rule for __proto__").selectOption("Off");
    await page.getByLabel("Enabled: Vault").press("Space");
    await expect.poll(stored).toMatchObject({ enabled: false, approval: "always" });
    await expect.poll(async () => Object.entries((await stored()).tools)).toEqual([["__proto__", "off"]]);
    await page.getByLabel("Rule for __proto__").selectOption("Default");
    await expect.poll(async () => Object.keys((await stored()).tools)).toEqual([]);

    mcp.options.key = { "x-key": "rotated" };
    await button(page, "Check all").click();
    await row(page, "Vault").getByRole("alert").waitFor();
    await expectAccessible(page);
    await button(page, "Disconnect").click();
    await confirm(page, "Disconnect");
    await button(page, "Connect to Vault").click();
    await page.getByLabel("x-key").fill("rotated");
    await confirm(page, "Save key");
    await button(page, "Check all").click();
    await page.getByText("Online", { exact: true }).waitFor();
    expect(await page.getByRole("alert").count()).toBe(0);
    await button(page, "Remove").click();
    await confirm(page, "Remove");
    expect(await stored()).toBeUndefined();
  });

  test("a 401 in mid-turn pauses the chat, which goes on after a sign-in at a real provider", async () => {
    const server = await startOidcServer();
    onTestFinished(server.close);
    const user = await signUp(product);
    await user.post("/servers", { url: server.url, slug: "notes", name: "notes" });
    const page = await visit(browser, user, "/settings", AT_PROVIDER);
    const hosts = new Set();
    page.on("request", (request) => hosts.add(new URL(request.url()).hostname));
    await button(page, "Connect to notes").click();
    await signInAtProvider(page, "first");
    await page.getByText("Connected", { exact: true }).waitFor();

    // The provider forgets the grant and the browser's session, so Madang's tokens earn a 401 and cannot be refreshed.
    const { authorization } = server.mcp.requests.findLast(({ headers }) => headers.authorization).headers;
    const { grantId } = await server.provider.AccessToken.find(authorization.replace("Bearer ", ""));
    await server.provider.RefreshToken.revokeByGrantId(grantId);
    server.expireAccessTokens();
    await page.context().clearCookies({ name: /^_session/ });
    server.mcp.requests.length = 0;

    await link(page, "Chat").click();
    await sendMessage(page, "Who am I?");
    await page.getByRole("group", { name: "Connect to notes to go on" }).waitFor();
    expect(server.mcp.requests.map(({ headers }) => headers.authorization)).toContain(authorization);
    await expectAccessible(page);
    await signInAtProvider(page, "second");
    await page.getByText("Heard: Signed in as second").waitFor();
    expect([...hosts]).toEqual(["127.0.0.1"]);
  });

  test("a model key is tested before it is saved, and a chat on it shows in the usage", async () => {
    const page = await visit(browser, await signUp(product), "/settings/models", { colorScheme: "dark" });
    await button(row(page, "OpenAI-compatible"), "Add key").click();
    await page.getByLabel("Base URL").fill(model.url);
    await page.getByLabel("API key").fill("wrong");
    await page.getByLabel("Models").fill("scripted, other");
    await button(page, "Test connection").click();
    await page.getByRole("alert").getByText(/key/).first().waitFor();
    await page.getByLabel("API key").fill("right");
    await button(page, "Test connection").click();
    await page.getByText(/scripted answered in/).waitFor();
    await expectAccessible(page);
    await confirm(page, "Save");
    await row(page, "compatible:other · On your key").waitFor();

    await link(page, "Chat").click();
    await sendMessage(page, "Hello");
    await button(page, "Retry").waitFor();
    expect(model.requests.at(-1).headers.authorization).toBe("Bearer right");
    await expect.poll(async () => (await (await page.request.get("/api/v1/usage")).json()).days).toHaveLength(1);
    await page.goto("/settings/usage");
    await page.getByRole("img", { name: "Tokens a day. The highest is 15," }).waitFor();
    await page.getByRole("row", { name: "compatible:scripted (own key) 1 10 5 0" }).waitFor();
    await expectAccessible(page);

    await link(page, "Model keys").click();
    await button(page, "Remove").click();
    await confirm(page, "Remove");
    await expect.poll(() => page.getByText("On your key").count()).toBe(0);
  });

  test("an API token is shown once, and works until it is revoked", async () => {
    const page = await visit(browser, await signUp(product), "/settings/tokens");
    await page.getByLabel("Token name").fill("Laptop");
    await page.keyboard.press("Enter");
    const token = await readShownSecret(page);
    const program = anonymousCaller(product, { authorization: `Bearer ${token}` });
    expect((await program.get("/me")).status).toBe(200);
    await expectAccessible(page);
    await page.reload();
    await button(row(page, "Laptop"), "Revoke").click();
    expect(await page.content()).not.toContain(token);
    await confirm(page, "Revoke");
    expect((await program.get("/me")).status).toBe(401);
  });

  test("a second toolbox is made, filled, used in chat and by a client, and deleted", async () => {
    const user = await signUp(product);
    const page = await visit(browser, user, "/settings", { expectedErrors: /409/ });
    const picker = page.getByRole("combobox", { name: "Toolbox" });
    await button(page, "Make another toolbox").click();
    expect(await page.locator("select").count()).toBe(0);
    await page.getByLabel("Slug").fill("work");
    await page.getByLabel("Name", { exact: true }).fill("At work");
    await confirm(page, "Create");
    await link(page, "Browse the market").click();
    await expect.poll(() => picker.inputValue()).toBe("work");
    await button(page, "Add Weather").click();
    await page.getByLabel("X-API-Key").fill("madang-demo");
    await confirm(page, "Save key");
    expect((await user.get("/toolbox")).body.items).toEqual([]);

    await page.goto("/chat");
    await page.getByRole("group", { name: "Servers for" }).getByText("Weather").waitFor();
    await sendMessage(page, "Hello");
    await page.waitForURL(/chat\/./);
    const chat = page.url();
    expect((await user.get("/dialogues")).body.items).toMatchObject([{ toolbox: "work" }]);

    await page.goto("/settings/gateway");
    for (const name of ["Cursor", "Token", "Create a token"]) await button(page, name).click();
    const { url, headers } = JSON.parse(await page.locator("pre").innerText()).mcpServers["madang-work"];
    const listTools = () => sendToGateway({ url, endpoint: "" }, headers.Authorization.split(" ")[1], "tools/list");
    expect((await listTools()).message.result.tools[0].name).toMatch(/^weather__/);
    await expectAccessible(page);
    // A token is named after its client, so another client is offered one of its own.
    await button(page, "Codex").click();
    await button(page, "Create a token").click();
    expect(await page.locator("pre").innerText()).not.toContain(headers.Authorization);
    await button(page, "Cursor").click();
    await page.getByText(headers.Authorization).waitFor();
    await link(page, "API tokens").click();
    await row(page, "Codex").waitFor();
    await row(page, "Cursor").getByText("Only the toolbox At work").waitFor();
    await page.goto(`/connect?request=${(await askForConsent({ ...product, endpoint: "/mcp/work" })).id}`);
    for (const text of ["At work", "Weather"]) await page.getByRole("definition").getByText(text).waitFor();

    await page.goto("/settings");
    await button(page, "Delete").click();
    await confirm(page, "Delete");
    expect((await listTools()).status).toBe(401);
    await page.goto(chat);
    await sendMessage(page, "Again");
    await page.getByText("Choose another toolbox").waitFor();
    await picker.selectOption("default");
    await button(page, "Send").click();
    await page.getByText("Choose another toolbox").waitFor({ state: "detached" });
    await expect.poll(async () => (await user.get("/dialogues")).body.items[0].toolbox).toBe("default");
  });

  test("a gateway client is denied, then allowed after a sign-in, then revoked", async () => {
    const client = await listen(() => new Response("Back at the client"));
    onTestFinished(client.close);
    const post = async (path, init) => (await fetch(product.url + path, { method: "POST", ...init })).json();
    const { client_id } = await post("/oauth/register", {
      headers: { "content-type": "application/json" },
      body: JSON.stringify({
        client_name: "<b>Editor</b>",
        redirect_uris: [client.url],
        token_endpoint_auth_method: "none",
      }),
    });
    const code_verifier = "v".repeat(64);
    const common = { client_id, redirect_uri: client.url, resource: `${product.url}/mcp` };
    const code_challenge = createHash("sha256").update(code_verifier).digest("base64url");
    const query = { ...common, response_type: "code", code_challenge, code_challenge_method: "S256" };
    const authorize = `/oauth/authorize?${new URLSearchParams(query)}`;

    const user = await signUp(product);
    const page = await visit(browser, product, authorize);
    await signIn(page, user.email, user.password);
    await page.getByText("<b>Editor</b>").waitFor();
    await page.getByText(client.url).waitFor();
    await expectAccessible(page);
    await button(page, "Deny").click();
    await page.waitForURL(/error=access_denied/);
    await page.goto(authorize);
    await button(page, "Allow").click();
    await page.waitForURL(/[?&]code=/);

    const code = new URL(page.url()).searchParams.get("code");
    const body = new URLSearchParams({ ...common, grant_type: "authorization_code", code, code_verifier });
    const { access_token } = await post("/oauth/token", { body });
    const headers = { authorization: `Bearer ${access_token}` };
    const refused = async () => (await fetch(common.resource, { method: "POST", headers })).status === 401;
    expect(await refused()).toBe(false);
    await page.goto("/settings/gateway");
    await row(page, "Editor").waitFor();
    await expectAccessible(page);
    await button(page, "Revoke").click();
    await confirm(page, "Revoke");
    expect(await refused()).toBe(true);
  });

  test("an admin finds a person's refused call under Activity, and exports it", async () => {
    const user = await signUp(product);
    await sendToGateway(product, (await withToken(user)).token, "tools/call", { name: "calculator__<b>missing</b>" });
    await expect.poll(() => readAudit(user, { action: "tool.called" })).toHaveLength(1);
    const page = await visit(browser, admin, "/activity");
    await page.getByLabel("Person").fill(user.email);
    await page.getByLabel("Action").selectOption("Tool call");
    await page.getByText(`Only by ${user.email}`).waitFor();
    await expect
      .poll(() => page.getByRole("listitem").allTextContents())
      .toEqual([expect.stringMatching(/calculator \/ <b>missing<\/b>RefusedTool unavailable/)]);
    const exported = await admin.fetch(String(await page.getByRole("link", { name: "Export" }).getAttribute("href")));
    expect(JSON.parse(await exported.text())).toMatchObject({ actor: { email: user.email }, outcome: "denied" });
  });

  test("an admin withdraws an invitation, sets a role and a cap, and makes a reset link that works once", async () => {
    const page = await visit(browser, admin, "/settings/invitations");
    await page.getByLabel("Note").fill("For the new reviewer");
    await button(page, "Invite").click();
    expect(await readShownSecret(page)).toContain(`${product.url}/sign-up?invite=`);
    await expectAccessible(page);
    await button(page, "Withdraw").click();
    await confirm(page, "Withdraw");
    await page.getByText("There are no invitations").waitFor();

    const member = await signUp(product, { name: "Forgetful" });
    await link(page, "People").click();
    await page.getByRole("searchbox").fill("forget");
    await row(page, admin.email).waitFor({ state: "detached" });
    await button(row(page, "Forgetful"), "Edit").click();
    await page.getByLabel("Role").selectOption("Reviewer");
    await page.getByLabel("Daily token cap").fill("0");
    await confirm(page, "Save");
    await row(page, "Reviewer").getByText("0 tokens a day").waitFor();
    await button(page, "Make a reset link").click();
    const resetLink = await readShownSecret(page);
    await expectAccessible(page);
    await link(page, "Deployment usage").click();
    await page.getByText("tokens, with no cap").waitFor();

    const other = await visit(browser, product, resetLink, { expectedErrors: /400.*reset-password/ });
    await other.getByLabel("New password").fill("a new password");
    await expectAccessible(other);
    await button(other, "Set password").click();
    await other.getByRole("main").getByRole("link", { name: "Sign in" }).click();
    await signIn(other, member.email, "a new password");
    await link(other, "Review").waitFor();
    await other.goto("/settings/people");
    await other.getByText("Your role does not allow this page").waitFor();
    await other.goto(resetLink);
    await other.getByLabel("New password").fill("yet another password");
    await button(other, "Set password").click();
    await other.getByText("This link is used up or has expired.").waitFor();
  });

  test("in Korean, a user changes their password, exports their account and deletes it", async () => {
    const user = await signUp(product);
    const page = await visit(browser, user, "/settings/account", {
      locale: "ko-KR",
      expectedErrors: /400.*change-password/,
    });
    await page.getByLabel("현재 비밀번호").fill("not the password");
    await page.getByLabel("새 비밀번호").fill("a new password");
    await button(page, "비밀번호 변경").click();
    await page.getByText("비밀번호가 맞지 않습니다.").waitFor();
    await page.getByLabel("현재 비밀번호").fill(user.password);
    await button(page, "비밀번호 변경").click();
    await page.getByText("비밀번호를 변경했습니다.").waitFor();
    await expectAccessible(page);

    const [download] = await Promise.all([page.waitForEvent("download"), link(page, "내보내기").click()]);
    expect(JSON.stringify(await json(await download.createReadStream()))).toContain(user.email);

    await button(page, "계정 삭제").click();
    await page.getByRole("dialog").getByRole("textbox").fill(admin.email);
    await page.keyboard.press("Enter");
    await page.getByText("이 계정의 이메일 주소가 아닙니다.").waitFor();
    await page.getByRole("dialog").getByRole("textbox").fill(user.email);
    await page.keyboard.press("Enter");
    await link(page, "로그인").waitFor();
    expect((await admin.get(`/users?q=${user.email}`)).body.items).toEqual([]);
  });

  test("a broken config names its line, and a UTF-16 file registers its servers without their keys", async () => {
    const [open, keyed] = await Promise.all([
      startMcpServerForTest(),
      startMcpServerForTest({ key: { "x-key": "secret-value" } }),
    ]);
    const user = await signUp(product);
    const page = await visit(browser, user, "/mine", { expectedErrors: /400.*imports|422.*servers/ });
    await link(page, "Import a config").click();
    await page.getByLabel("Config").fill('{\n  "mcpServers": {\n    "a": { "url" "b" }\n  }\n}');
    await button(page, "Find servers").click();
    await page
      .getByRole("alert")
      .getByText(/line 3/i)
      .waitFor();

    const mcpServers = {
      날씨: { url: open.url },
      moved: { url: `${open.origin}/wrong` },
      vault: { url: keyed.url, headers: { "X-Key": "secret-value" } },
      files: { command: "npx", args: ["files"] },
    };
    const buffer = Buffer.from(`\ufeff${JSON.stringify({ mcpServers })}`, "utf16le");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Choose a file").click()]);
    await chooser.setFiles({ name: "mcp.json", mimeType: "application/json", buffer });
    await row(page, "files").getByText("stdio").waitFor();
    await button(page, "Register all").click();
    await link(row(page, "vault"), "Connect").waitFor();
    await row(page, "moved").getByRole("alert").waitFor();
    await expectAccessible(page);
    const { items } = (await user.get("/servers?mine=true")).body;
    expect(items.map(({ name }) => name).sort()).toEqual(["vault", "날씨"]);
    expect(JSON.stringify([items, keyed.requests])).not.toContain("secret-value");
  });

  test("the API reference shows a stranger every route of the OpenAPI document", async () => {
    const { paths } = (await anonymousCaller(product).get("/openapi.json")).body;
    const page = await visit(browser, product, "/reference");
    const routes = page.locator("summary").filter({ hasText: /^(GET|POST|PUT|PATCH|DELETE) \// });
    await expect.poll(() => routes.count()).toBe(Object.values(paths).flatMap(Object.keys).length);
    await page.getByRole("searchbox").fill("post reviews decision");
    await expect.poll(() => routes.count()).toBe(1);
    await routes.click();
    await page.getByText("approve | reject").waitFor();
    await page.getByText("baseRevision").waitFor();
    await page.getByText(`curl -X POST "${product.url}/api/v1/reviews/$ID/decision"`).waitFor();
    await expectAccessible(page);
  });
});
