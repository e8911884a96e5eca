import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { registryItem, startRegistry } from "../fixtures/registry.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { type SignedInUser, signUpAdmin, withToken } from "../support/caller.ts";
import { startCli } from "../support/command.ts";
import { registerDraft, startMcpServerForTest } from "../support/market.ts";
import { useTestbed } from "../support/testbed.ts";
import { chooseByDescription, cityTool, toolTestsOf } from "../support/tool-tests.ts";
import { button, confirm, expectAccessible, link, visit } from "./visit.ts";

const LANGUAGES = [
  { locale: "en-US", colorScheme: "light", pick: (english, _korean) => english },
  { locale: "ko-KR", colorScheme: "dark", pick: (_english, korean) => korean },
] as const;
const viewport = { width: 390, height: 844 };
const STRICT = { strict: true };

describeInBrowser("the catalog, storage and cases in a file, on a phone", () => {
  const testbed = useTestbed();
  let browser: Browser;
  let admin: SignedInUser;
  beforeAll(async () => {
    [browser, admin] = await Promise.all([launchBrowser(), signUpAdmin(testbed.product)]);
  });
  afterAll(() => browser?.close());

  test.for(LANGUAGES)("a source is added and a server registered from it, in $locale", async ({ pick, ...look }) => {
    const mcp = await startMcpServerForTest();
    const { port } = new URL(mcp.url);
    const headers = [{ name: "X-Team-Key", description: "From your team's page", isSecret: true }];
    const plain = { type: "streamable-http", url: mcp.url, headers };
    const templated = {
      ...plain,
      url: mcp.url.replace(port, "{port}"),
      variables: { port: { description: "Its port" } },
    };
    const registry = await startRegistry([
      registryItem("com.example/notes", { title: "Team notes", description: "<b>Notes</b>", remotes: [templated] }),
      registryItem("com.example/plain", { remotes: [plain] }, { status: "deprecated" }),
      registryItem("com.example/bad", { remotes: [{ type: "sse" }] }),
    ]);
    onTestFinished(registry.close);

    const page = await visit(browser, admin, "/settings/sources", { ...look, viewport });
    await page.getByLabel(pick("Registry URL", "레지스트리 URL")).fill(registry.url);
    await button(page, pick("Add", "추가")).click();
    await page.getByText(pick("2 servers", "서버 2개")).waitFor();
    await button(page, pick("1 skipped", "1개 건너뜀")).click();
    await page.getByText(pick("The entry has no url.", "항목에 url이 없습니다.")).waitFor();
    await expectAccessible(page, STRICT);
    await page.keyboard.press("Escape");
    registry.state.intercept = () => new Response(null, { status: 503 });
    await button(page, pick("Sync now", "지금 동기화")).click();
    await page.getByText(pick("answered with status 503", "503 상태로 응답")).waitFor();
    await expectAccessible(page, STRICT);

    await page.goto("/?q=com.example");
    await page.getByText("<b>Notes</b>").waitFor();
    await expectAccessible(page, STRICT);
    await link(page, pick("Register com.example/plain", "com.example/plain 등록")).click();
    await page.locator("input[value=X-Team-Key]").waitFor();
    await page.goBack();
    await link(page, pick("Register Team notes", "Team notes 등록")).click();
    await page.getByLabel("port", { exact: true }).fill(port);
    await button(page, pick("Inspect", "검사")).click();
    await page.locator("input[value=X-Team-Key]").waitFor();
    await expectAccessible(page, STRICT);
    await page.locator("input[type=password]").fill("my key");
    await button(page, pick("Register", "등록")).click();
    await page.getByRole("heading", { name: "Team notes", level: 1 }).waitFor();

    await page.goto("/settings/storage");
    await page.getByRole("rowheader", { name: /revisions$/ }).waitFor();
    await expectAccessible(page, STRICT);
    await page.goto("/settings/sources");
    await button(page, pick("Remove", "삭제")).click();
    await confirm(page, pick("Remove", "삭제"));
    await page.getByText(pick("No sources yet", "아직 소스가 없습니다")).waitFor();
  });

  test.for(LANGUAGES)("the Tests tab exports a file that the command runs, in $locale", async ({ pick, ...look }) => {
    const tools = [cityTool("now", "Gives the current temperature and rain.")];
    const { slug, path } = await registerDraft(testbed.user, { kind: "raw", tools }, { starters: ["Rain in Jeju?"] });
    const expected = { type: "tool", tool: "now", arguments: { city: "Busan" } };
    await toolTestsOf(testbed.user, slug).add("비: rain in Busan #1", expected);
    testbed.scriptModel(chooseByDescription);
    const page = await visit(browser, testbed.user, `${path}/tests`, { ...look, viewport });
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      link(page, pick("Export", "내보내기")).click(),
    ]);
    expect(download.suggestedFilename()).toBe(`${slug}.cases.yaml`);
    await expectAccessible(page, STRICT);

    const env = { MADANG_URL: testbed.product.url, MADANG_TOKEN: (await withToken(testbed.user)).token };
    const command = startCli(["test", slug, "--cases", await download.path()], { env });
    expect([await command.exited, command.stdout()]).toEqual([0, expect.stringContaining("6 of 6 answers passed")]);
  });
});
