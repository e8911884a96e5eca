import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type McpServerOptions, startMcpServer } from "../fixtures/mcp-server.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUpAdmin } from "../support/caller.ts";
import { askForConsent } from "../support/gateway.ts";
import { useTestbed } from "../support/testbed.ts";
import { toolTestsOf } from "../support/tool-tests.ts";
import { button, expectAccessible, visit } from "./visit.ts";

// The identity provider is never asked: it is there for its button.
const testbed = useTestbed({ OIDC_ISSUER: "http://127.0.0.1:1", OIDC_CLIENT_ID: "madang" });

const KOREAN = { locale: "ko-KR", expectedErrors: /status of 4\d\d/ };

/** A tool with two findings, and no English of its own. */
const LOOKUP = {
  name: "lookup",
  description: "도시의 오늘 날씨를 알려 줍니다.",
  inputSchema: { type: "object", properties: { city: { type: "string" } } },
};

async function serve(options: McpServerOptions = {}) {
  const server = await startMcpServer({ kind: "raw", tools: [LOOKUP], ...options });
  onTestFinished(server.close);
  return server;
}

/** Finds the lines of the page that have three English words in a row, outside code and the name of a command. */
async function englishOn(page: Page, quoted = "") {
  const text = await page.locator("body").innerText();
  const code = await page.locator("pre, code").allInnerTexts();
  const prose = [...code, quoted].reduce((rest, part) => rest.replace(part, ""), text);
  return prose.replaceAll("claude mcp add", "").match(/\b[a-z]+ [a-z]{2,} [a-z]{2,}\b.*/gi) ?? [];
}

async function expectInKorean(page: Page, text: string | RegExp, { quoted = "" } = {}) {
  await page.getByText(text).first().waitFor();
  expect(await englishOn(page, quoted)).toEqual([]);
}

/** The sentence under a control that is marked as invalid. */
function refusalOf(control: Locator) {
  return control.evaluate((element) =>
    element.ariaInvalid === "true"
      ? document.getElementById(element.getAttribute("aria-describedby")).textContent
      : null,
  );
}

async function inspect(page: Page, url: string) {
  await page.locator("[name=url]").fill(url);
  await page.keyboard.press("Enter");
}

describeInBrowser("errors", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test("in Korean, signing in and up name the cause", async () => {
    const page = await visit(browser, testbed.product, "/sign-in", KOREAN);
    await page.getByLabel("이메일").fill(testbed.user.email);
    await page.getByLabel("비밀번호").fill("not the password");
    await button(page, "로그인").click();
    await expectInKorean(page, "이메일 또는 비밀번호가 맞지 않습니다.");

    await page.goto("/sign-up");
    await page.getByLabel("이름").fill("가람");
    await page.getByLabel("이메일").fill(testbed.user.email);
    await page.getByLabel("비밀번호").fill("a long password");
    await page.keyboard.press("Enter");
    await expectInKorean(page, "이미 가입된 이메일입니다.");
  });

  test("in Korean, registering names the cause of each problem, finding and refused field", async () => {
    const [server, busy, gone] = [await serve(), await serve(), await serve()];
    busy.options.intercept = () => new Response("Slow down a bit", { status: 429 });
    await gone.close();
    await testbed.user.post("/servers", { url: server.url, slug: "taken" });

    const page = await visit(browser, testbed.user, "/register", KOREAN);
    await inspect(page, "ftp://example");
    await expectInKorean(page, "http 또는 https URL이 아닙니다.");
    await inspect(page, gone.url);
    await expectInKorean(page, `${new URL(gone.url).host}에 접속하지 못했거나`);
    await inspect(page, busy.url);
    await expectInKorean(page, /요청 수를 제한하고.*"Slow down a bit"/, { quoted: "Slow down a bit" });
    await inspect(page, server.url);
    await expectInKorean(page, '설명이 없는 매개변수가 있습니다: "city"');

    const [slug, tags] = [page.locator("[name=slug]"), page.locator("[name=tags]")];
    await slug.fill("taken");
    await tags.fill(`날씨, ${"가".repeat(41)}`);
    await page.keyboard.press("Enter");
    await expect.poll(() => refusalOf(tags)).toBe("40자 이내로 입력해 주세요.");
    await expectInKorean(page, "고쳐야 할 항목이 있습니다.");
    await expectAccessible(page);

    await tags.fill("날씨");
    expect(await refusalOf(tags)).toBeNull();
    await page.keyboard.press("Enter");
    await expectInKorean(page, "이미 사용 중인 슬러그입니다: taken");
    expect(await refusalOf(slug)).toBe("이미 사용 중입니다.");
    await page.locator("[name=slug]:focus").waitFor();
  });

  test("in Korean, importing names what it could not read, skipped and changed", async () => {
    const page = await visit(browser, testbed.user, "/import", KOREAN);
    const config = page.locator("[name=config]");
    await config.fill('{\n"mcpServers" {}\n}');
    await page.locator("[type=submit]").click();
    await expectInKorean(page, "파일의 2번째 줄을 읽을 수 없습니다. 콜론이 빠졌습니다.");

    const mcpServers = { files: { command: "npx" }, maps: { url: "https://me:secret@maps.example/mcp" } };
    await config.fill(JSON.stringify({ mcpServers }));
    await page.locator("[type=submit]").click();
    await expectInKorean(page, "URL에서 사용자 이름과 비밀번호를 뺐습니다.");
    await expectInKorean(page, "stdio로 통신하는 로컬 명령");
  });

  test("in Korean, a missing thing, a failed sign-in to a server and a failed turn name the cause", async () => {
    const { user } = testbed;
    const page = await visit(browser, user, "/servers/nowhere", KOREAN);
    await expectInKorean(page, "nowhere 서버가 없거나 볼 권한이 없습니다.");

    await page.goto("/api/v1/toolbox/nowhere/authorize?returnTo=/import");
    await expectInKorean(page, "nowhere 서버가 없거나 사용할 수 없습니다.");
    await button(page, "닫기").click();
    await page.waitForURL(`${testbed.product.url}/import`);

    testbed.scriptModel(() => ({ status: 402, body: "" }));
    const { id } = (await user.post("/dialogues", { servers: [] })).body;
    await user.post(`/dialogues/${id}/turns`, { text: "안녕" });
    await page.goto(`/chat/${id}`);
    await expectInKorean(page, "compatible:scripted 모델의 사용 한도를 모두 썼습니다(HTTP 402).");
  });

  test("in Korean, a finding that has no reason is worded by its rule", async () => {
    const server = await serve();
    const page = await visit(browser, testbed.user, "/register", KOREAN);
    await page.route("**/inspections", async (route) => {
      const json = await (await route.fetch()).json();
      json.findings = json.findings.map(({ reason: _reason, values: _values, ...stored }) => stored);
      await route.fulfill({ json });
    });
    await inspect(page, server.url);
    await expectInKorean(page, "설명이 없는 매개변수가 있어 모델이 넣을 값을 짐작해야 합니다.");
  });

  test("in Korean, no screen that a visitor sees has an English sentence", async () => {
    const page = await visit(browser, testbed.product, "/", KOREAN);
    await expectInKorean(page, /^두 수의 사칙연산/);
    const screens = {
      "/sign-in": "통합 로그인(SSO)으로 계속하기",
      "/sign-up": "가입하기",
      "/setup": "마당 설정 시작",
      "/reference": "내 계정 내보내기",
      "/oauth/authorize?client_id=unknown": "클라이언트의 로그인 요청이 올바르지 않습니다.",
    };
    for (const [path, text] of Object.entries(screens)) {
      await page.goto(path);
      await expectInKorean(page, text);
    }
    await page.goto("/servers/weather");
    await expectInKorean(page, "내일 날씨 알려줘");
  });

  test("in Korean, the descriptions that Madang gives a key are Korean, and so is a key's refusal", async () => {
    const server = await serve({ key: { authorization: "Bearer right" } });
    const page = await visit(browser, testbed.user, "/register", KOREAN);
    await inspect(page, server.url);
    expect(await page.getByLabel("사용자에게 보일 설명").inputValue()).toBe("Bearer <내 키>");
    expect(await page.getByText("서버에서 읽어 채웠습니다").count()).toBe(0);

    const mcpServers = { keyed: { url: server.url, headers: { Authorization: "Bearer wrong" } } };
    await page.goto("/import");
    await page.locator("[name=config]").fill(JSON.stringify({ mcpServers }));
    await page.locator("[type=submit]").click();
    await button(page, /^등록/).click();
    await page.getByRole("link", { name: /연결/ }).click();
    await expectInKorean(page, '"Bearer" 뒤에 한 칸을 띄고');

    await testbed.user.put("/toolbox/weather", {});
    await page.goto("/servers/weather");
    await expectInKorean(page, "체험용 키: madang-demo");
    await page.getByLabel("X-API-Key").fill("wrong");
    await page.keyboard.press("Enter");
    await expectInKorean(page, "서버가 키나 토큰을 거부했습니다");
  });

  test("in Korean, a chat, a test report and a consent have no English sentence", async () => {
    const { user } = testbed;
    const { slug } = (await user.post("/servers", { url: (await serve()).url, name: "날씨" })).body;
    const call = (city: unknown) => ({ calls: [{ name: `${slug}__lookup`, arguments: { city } }] });
    testbed.scriptModel(({ results }) => (results.length > 0 ? "알겠습니다." : call("서울")));
    const page = await visit(browser, user, "/chat?server=calculator", KOREAN);
    await expectInKorean(page, "128 곱하기 7");

    const { id } = (await user.post("/dialogues", { servers: [slug] })).body;
    await user.post(`/dialogues/${id}/turns`, { text: "서울 날씨" });
    await page.goto(`/chat/${id}`);
    await expectInKorean(page, "이 호출을 허용할까요?");
    await button(page, "거절").click();
    await expectInKorean(page, "호출을 거절하여 도구를 실행하지 않았습니다.");
    await button(page, "이 턴의 트레이스 보기").click();
    await expectInKorean(page, "첫 요청부터 마지막 응답까지");

    testbed.scriptModel(() => call({ name: "서울" }));
    const tests = toolTestsOf(user, slug);
    await tests.add("서울 날씨", { type: "tool", tool: "lookup" });
    await tests.run({ repeats: 1 });
    await page.goto(`/servers/${slug}/tests`);
    await expectInKorean(page, "답변 1개 중 0개 통과");

    await page.goto(`/connect?request=${(await askForConsent(testbed.product)).id}`);
    await expectInKorean(page, "클라이언트가 밝힌 이름");
  });

  test("in Korean, no screen of a server, of reviews or of settings has an English sentence", async () => {
    const admin = await signUpAdmin(testbed.product);
    const { slug } = (await admin.post("/servers", { url: (await serve()).url, name: "날씨" })).body;
    const review = (await admin.post(`/servers/${slug}/review`, {})).body;
    const under = (base: string, tabs: string) => [base, ...tabs.split(" ").map((tab) => `${base}/${tab}`)];
    const paths = [
      ...["/mine", "/register", "/import", "/connect?request=expired", "/reset-password", "/chat/gone", "/nowhere"],
      ...under(`/servers/${slug}`, "tests clients revisions health usage manage"),
      ...under("/reviews", `suspended log gone ${review.id}`),
      ...under("/settings", "models tokens gateway usage account people invitations deployment"),
    ];
    const page = await visit(browser, admin, "/mine", KOREAN);
    const found = [];
    for (const path of paths) {
      await page.goto(path, { waitUntil: "networkidle" });
      found.push(...(await englishOn(page)).map((line) => `${path}: ${line}`));
    }
    expect(found).toEqual([]);
  }, 180_000);

  test("in English, a refused field gets a sentence at the field, without the catalogue being loaded", async () => {
    const server = await serve();
    const page = await visit(browser, testbed.user, "/register", { expectedErrors: KOREAN.expectedErrors });
    await inspect(page, server.url);
    await page.getByLabel("Tags").fill("a".repeat(41));
    await page.keyboard.press("Enter");
    await expect.poll(() => refusalOf(page.getByLabel("Tags"))).toBe("Use at most 40 characters");
    expect(await page.getByRole("alert").innerText()).toBe("Some of what you entered was not accepted.");
    const loaded = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    expect(loaded.filter((url) => url.includes("/reasons-"))).toEqual([]);
  });
});
