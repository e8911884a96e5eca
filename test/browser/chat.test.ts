import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../workers/contract/limits.ts";
import {
  type FixtureTool,
  type McpFixture,
  STANDARD_TOOLS,
  startMcpServer,
  textResult,
} from "../fixtures/mcp-server.ts";
import { createTaskServer } from "../fixtures/mcp-tasks.ts";
import { type ModelScript, startModel } from "../fixtures/model.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUp } from "../support/caller.ts";
import { registerDraft } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { button, callCard, confirm, expectAccessible, messageBox, sendMessage, visit } from "./visit.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const PAY: FixtureTool = {
  name: "pay",
  description: "Sends the user to a payment page.",
  inputSchema: { type: "object", properties: {} },
  annotations: { readOnlyHint: true },
  async run(_args, { elicit }) {
    const { action } = await elicit({
      mode: "url",
      message: "Pay here.",
      url: "https://pay.invalid/1",
      elicitationId: "1",
    });
    return textResult(`Payment: ${action}`);
  },
};

const SHOW: FixtureTool = {
  name: "show",
  description: "Answers with every type of content.",
  inputSchema: { type: "object", properties: {} },
  annotations: { readOnlyHint: true },
  run: () => ({
    content: [
      { type: "text", text: '{"id":9007199254740993}' },
      { type: "image", mimeType: "image/png", data: PIXEL },
      { type: "audio", mimeType: "audio/wav", data: "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA=" },
      { type: "resource", resource: { uri: "notes://1", text: "An embedded note" } },
      { type: "resource_link", uri: "https://tracker.invalid/c.png", name: "Chart", mimeType: "image/png" },
      { type: "resource_link", uri: "javascript:alert(1)", name: "Trap" },
    ],
  }),
};

const REPEAT: FixtureTool = {
  name: "repeat",
  description: "Takes a whole number.",
  inputSchema: { type: "object", properties: { times: { type: "integer" } } },
  annotations: { readOnlyHint: true },
};

const PROMPT_CONTENT = [
  { type: "image", mimeType: "image/png", data: PIXEL },
  { type: "resource", resource: { uri: "notes://1", text: "Be brief." } },
];

const HOSTILE = `<script>window.hacked = 1</script>

<img src="https://tracker.invalid/a.png" onerror="window.hacked = 1">

[plain](javascript:window.hacked=1) [spelled](JaVa&#115;cript:window.hacked=1) [ours](/api/v1/me) [fine](https://fine.invalid/)

![chart](https://tracker.invalid/b.png?secret=1) ![ours](/api/v1/me) \`a &amp; b\` AT&amp;T 3~5일, 7~9일

| ${"wide | ".repeat(30)}
|${"---|".repeat(30)}
| ${"cell | ".repeat(30)}

${"x".repeat(400)}

${">".repeat(100)} The end.`;

async function hasStoredImage(page: Page) {
  return JSON.stringify(await page.context().storageState({ indexedDB: true })).includes(PIXEL);
}

describeInBrowser("chat", () => {
  let product: Product;
  let browser: Browser;
  let server: McpFixture;
  let model: Awaited<ReturnType<typeof startModel>>;
  let script: ModelScript;

  beforeAll(async () => {
    model = await startModel((request, index) => script(request, index));
    [product, browser, server] = await Promise.all([
      startProduct({ MODELS: "compatible:scripted", COMPATIBLE_BASE_URL: model.url }),
      launchBrowser(),
      startMcpServer({ tools: [...STANDARD_TOOLS, PAY, SHOW, REPEAT], promptContent: PROMPT_CONTENT }),
    ]);
  });
  afterAll(() => Promise.all([browser?.close(), product?.stop(), server?.close(), model?.close()]));

  /** Opens the chat page for a new user who has the fixture server in their toolbox. The model follows `given`. */
  async function openChat(given: ModelScript, options?: Parameters<typeof visit>[3]) {
    script = given;
    model.requests.length = 0;
    const user = await signUp(product);
    await user.post("/servers", { url: server.url });
    return visit(browser, user, "/chat", options);
  }

  /** A model that calls the tools that the message names, and then repeats their results. */
  const callNamedTools: ModelScript = ({ text, tools, results }) => {
    if (results.length > 0) return `Results: ${results.join(" / ")}`;
    const named = text.split(" ").flatMap((word) => tools.filter((name) => name.endsWith(`__${word}`)));
    return { calls: named.map((name) => ({ name, arguments: name.endsWith("note") ? { text: "milk" } : {} })) };
  };

  const answer = (page: Page, text: string | RegExp) => page.locator(".markdown").getByText(text);

  test("a call that writes can be declined, edited, or allowed for good", async () => {
    const page = await openChat(callNamedTools);
    await sendMessage(page, "save_note");
    await button(page, "Decline").click();
    await answer(page, "The user declined").waitFor();
    await callCard(page, "save_note").getByText("Declined", { exact: true }).waitFor();

    await sendMessage(page, "save_note");
    await button(page, "Allow").waitFor();
    await page.reload();
    await button(page, "Edit arguments").click();
    await page.getByLabel(/^text/).fill("oat milk");
    await expectAccessible(page);
    await button(page, "Allow with these arguments").click();
    await answer(page, "Saved: oat milk").waitFor();

    await sendMessage(page, "save_note");
    await button(page, "Always allow").click();
    await answer(page, "Saved: milk").waitFor();
    await sendMessage(page, "save_note");
    await answer(page, "Saved: milk").nth(1).waitFor();
  });

  test("a sampling request, a call's log and a task's status are shown, and come back after a reload", async () => {
    script = (request, index) => (request.body.max_tokens ? "Drip" : callNamedTools(request, index));
    const { intercept, tasks } = createTaskServer();
    const user = await signUp(product);
    await registerDraft(user, { intercept });
    const page = await visit(browser, user, "/chat");
    await sendMessage(page, "haiku");
    const request = page.getByRole("group", { name: "asks to use your model" });
    await expect.poll(() => request.textContent()).toMatch(/50 tokens.*You write haiku.*Write about rain/);
    await button(page, "Accept").click();
    await answer(page, "Drip").waitFor();

    await sendMessage(page, "report");
    await page.getByText("working on it as a task").waitFor();
    await tasks[0].status("Reading the files");
    await page.reload();
    await callCard(page, "report").getByText("Reading the files").waitFor();
    await callCard(page, "haiku").getByRole("button").click();
    const lines = page.getByRole("list", { name: "Server log" }).getByRole("listitem");
    expect(await lines.allTextContents()).toEqual(["debugpoet: Finding a poet", 'warningpoet: {"lines":3}']);
    await button(page, "Stop").click();
    await callCard(page, "report").getByText("Stopped", { exact: true }).waitFor();
  });

  test("a write waits for the user while another call runs, and a second tab and the list follow every turn", async () => {
    const page = await openChat(callNamedTools);
    await sendMessage(page, "count");
    await answer(page, "Counted to 3.").waitFor();
    const second = await page.context().newPage();
    await second.goto(page.url());
    await answer(second, "Counted to 3.").waitFor();
    const listed = second.getByRole("navigation", { name: "Dialogues" });

    await sendMessage(page, "save_note hang");
    for (const tab of [page, second]) {
      await callCard(tab, "hang").getByText("Running").waitFor();
      await callCard(tab, "save_note").getByText("Waiting for you").waitFor();
    }
    await listed.getByRole("img", { name: "Running" }).waitFor();
    await button(page, "Stop").click();
    await callCard(second, "hang").getByText("Stopped", { exact: true }).waitFor();

    await sendMessage(page, "ask_name");
    await listed.getByRole("img", { name: "Waiting for you" }).waitFor();
    await button(second, "Decline").click();
    await callCard(page, "ask_name").getByText("Declined", { exact: true }).waitFor();
    await listed.getByRole("img").waitFor({ state: "detached" });

    await second.reload();
    await button(second, "Retry").waitFor();
    const textsOf = (tab: Page) => tab.getByRole("article").allInnerTexts();
    await expect.poll(async () => [await textsOf(page)]).toEqual([await textsOf(second)]);
  });

  test("an older server's question that lapses is shown as lapsed, also after a reload", async () => {
    const patience = Promise.withResolvers<void>();
    const run = (_args, { elicit }) => {
      elicit({ message: "Sure?", requestedSchema: { type: "object", properties: {} } }).catch(() => {});
      return patience.promise.then(() => ({ ...textResult("Too late."), isError: true }));
    };
    const older = await startMcpServer({ kind: "session", tools: [{ ...REPEAT, name: "confirm", run }] });
    onTestFinished(() => older.close());
    script = callNamedTools;
    const user = await signUp(product);
    await user.post("/servers", { url: older.url });
    const page = await visit(browser, user, "/chat");
    await sendMessage(page, "confirm");
    await button(page, "Submit").waitFor();
    patience.resolve();
    await callCard(page, "confirm").getByText("Lapsed").waitFor();
    expect(await button(page, "Submit").count()).toBe(0);
    await page.reload();
    await callCard(page, "confirm").getByText("Lapsed").waitFor();
  });

  test("an empty answer offers Retry, which warns of a write and then keeps a note of it", async () => {
    const page = await openChat((request, index) => (request.results.length > 0 ? "" : callNamedTools(request, index)));
    await sendMessage(page, "save_note");
    await button(page, "Allow").click();
    await page.getByText("The model gave no answer.").waitFor();
    await button(page, "Edit the message").click();
    await page.getByText("may have changed something").waitFor();
    await button(page, "Cancel").click();

    script = () => "Noted.";
    await button(page, "Retry").click();
    await page.getByRole("dialog").getByText("save_note, which may have changed something").waitFor();
    expect(model.requests).toHaveLength(2);
    await confirm(page, "Retry anyway");
    await answer(page, "Noted.").waitFor();
    await sendMessage(page, "More");
    await answer(page, "Noted.").nth(1).waitFor();
    await page.reload();
    await page.getByRole("status").filter({ hasText: "not undone" }).getByText('{"text":"milk"}').waitFor();
    await expectAccessible(page);
  });

  test("a photo that is too large for the model is scaled down, even if it is sent at once", async () => {
    const page = await openChat(() => "Seen.");
    await messageBox(page).fill("Look");
    const bytes = await messageBox(page).evaluate(async (box) => {
      const canvas = new OffscreenCanvas(2400, 560);
      const noise = new ImageData(canvas.width, canvas.height);
      for (let at = 0; at < noise.data.length; at++) noise.data[at] = at % 4 === 3 ? 255 : Math.random() * 256;
      canvas.getContext("2d").putImageData(noise, 0, 0);
      const photo = new File([await canvas.convertToBlob()], "photo.png", { type: "image/png" });
      const clipboardData = new DataTransfer();
      clipboardData.items.add(photo);
      box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
      box.form.requestSubmit();
      return photo.size;
    });
    expect(bytes / 0.75).toBeGreaterThan(LIMITS.imageCharactersForModel);
    await answer(page, "Seen.").waitFor();
    expect(model.requests[0].images.map((data) => data.slice(0, 4))).toEqual(["/9j/"]);
    const shown = page.getByRole("article").getByRole("img", { name: "Attached image" });
    await expect.poll(() => shown.evaluate((image) => image.naturalWidth)).toBe(2048);
  });

  test("in Korean, emphasis closes before a particle, and a turn's notices and results have no English", async () => {
    const page = await openChat(
      ({ results }, index) => {
        if (index === 0) return { status: 503, message: "바쁨" };
        return results.length > 0 ? "**날씨(서울)**입니다" : { calls: [{ name: "없는도구", arguments: {} }] };
      },
      { locale: "ko-KR" },
    );
    const box = page.getByRole("textbox", { name: "메시지", exact: true });
    await box.fill("날씨");
    await box.press("Enter");
    await page.locator("strong").getByText("날씨(서울)", { exact: true }).waitFor();
    await box.fill("또");
    await button(page, "보내기").click();
    await page.locator("strong").nth(1).waitFor();
    await page.reload();
    const first = page.getByRole("article").first();
    await first.getByText("다시 시도합니다.").waitFor();
    await first.getByText("모델이 제공되지 않은 도구를 골라").waitFor();
    expect((await first.innerText()).replaceAll("compatible:scripted", "")).not.toMatch(/[a-z]{3}/);

    await button(first, "이 턴의 트레이스 보기").click();
    const trace = page.getByRole("complementary", { name: "트레이스" });
    await trace.getByText("tool_calls ·").waitFor();
    await trace.getByText("첫 요청부터 마지막 응답까지").waitFor();
  });

  test("in Korean, a declined call and a stopped one say so", async () => {
    const page = await openChat(callNamedTools, { locale: "ko-KR" });
    const box = page.getByRole("textbox", { name: "메시지", exact: true });
    await box.fill("save_note hang");
    await box.press("Enter");
    await expect.poll(() => server.calls().at(-1)?.name).toBe("hang");
    await button(page, "중지").click();
    await page.getByText("도구가 응답하기 전에 호출을 중지했습니다.").waitFor();
    await page.getByText("요청에 응답하기 전에 턴이 끝나").waitFor();

    await box.fill("save_note");
    await button(page, "보내기").click();
    await button(page, "거절").click();
    await page.getByText("호출을 거절하여").waitFor();
  });

  test("a model's fraction is corrected to a whole number, and that call is still one by hand when retried", async () => {
    const page = await openChat((request) =>
      request.results.length > 0
        ? "Sorry."
        : { calls: [{ name: request.tools.find((name) => name.endsWith("__repeat")), arguments: { times: 1.5 } }] },
    );
    await sendMessage(page, "Repeat it");
    await answer(page, "Sorry.").waitFor();
    await button(page, "Edit and rerun").click();
    const times = page.getByRole("spinbutton");
    const isValid = () => times.evaluate((input) => input.validity.valid);
    await times.fill("2.5");
    expect(await isValid()).toBe(false);
    await times.fill("2");
    expect(await isValid()).toBe(true);
    await button(page, "Run").click();
    const result = callCard(page, "repeat").getByText('repeat {"times":2}');
    await result.waitFor();

    await button(page, "Retry").click();
    await expect.poll(() => server.calls().filter(({ name }) => name === "repeat")).toHaveLength(2);
    await button(page, "Retry").waitFor();
    expect([await result.count(), await button(page, "Edit the message").count()]).toEqual([1, 0]);
  });

  test("a form and a page are asked for at once, and answering one keeps what was typed in the other", async () => {
    const page = await openChat(callNamedTools, { colorScheme: "dark" });
    await sendMessage(page, "ask_name pay");
    await page.getByLabel(/^name/).fill("하늘");
    expect(await page.getByRole("link", { name: "Open pay.invalid" }).getAttribute("href")).toBe(
      "https://pay.invalid/1",
    );
    await expectAccessible(page);
    await button(page, "I have finished").click();
    await callCard(page, "pay").getByText("Done").waitFor();
    await button(page, "Submit").click();
    await answer(page, "Hello, 하늘. / Payment: accept").waitFor();
  });

  test("a reload in mid-turn loses neither the answer nor the unsent text", async () => {
    const rest = Promise.withResolvers<void>();
    const page = await openChat(() => ({
      reasoning: "Let me think.",
      text: ["The **first half", rest.promise, "**, then the second."],
    }));
    await sendMessage(page, "Tell me");
    await page.locator("strong").getByText("first half").waitFor();
    await messageBox(page).fill("unsent");
    await page.reload();
    await answer(page, "first half").waitFor();
    rest.resolve();
    await button(page, "Retry").waitFor();
    expect(await page.locator(".markdown").allInnerTexts()).toEqual(["The first half, then the second."]);
    expect(await messageBox(page).inputValue()).toBe("unsent");
    expect(model.requests).toHaveLength(1);
    await expectAccessible(page);
  });

  test("a user who leaves while their dialogue is being made is not pulled back, and the message is sent", async () => {
    const page = await openChat(() => "Heard.");
    const left = Promise.withResolvers<void>();
    await page.route("**/api/v1/turns", (route) => left.promise.then(() => route.continue()));
    await sendMessage(page, "Tell me");
    await page.getByRole("link", { name: "Market", exact: true }).click();
    left.resolve();
    await expect.poll(() => model.requests).toHaveLength(1);
    expect(page.url()).toBe(`${product.url}/`);
  });

  test("an open page follows a turn through a crash of Madang, and repeats nothing", async () => {
    const never = new Promise(() => {});
    const page = await openChat((_, index) => (index === 0 ? { text: ["Before the crash", never] } : "Afterwards"), {
      expectedErrors: /net::ERR_/,
    });
    await sendMessage(page, "Tell me");
    await answer(page, "Before the crash").waitFor();
    await product.kill();
    await page.getByText("Reconnecting").waitFor();
    await product.restart();
    await button(page, "Retry").waitFor();
    expect(await page.locator(".markdown").allInnerTexts()).toEqual(["Afterwards"]);
  });

  test("the view follows an answer until the user scrolls away", async () => {
    const [more, rest] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    const lines = (word: string) => `${word}\n\n`.repeat(60);
    const page = await openChat(() => ({
      text: [lines("one"), more.promise, lines("two"), rest.promise, lines("three")],
    }));
    const view = page.getByRole("region", { name: "Conversation" });
    const gap = () =>
      view.evaluate(({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight);
    await sendMessage(page, "Tell me");
    await answer(page, "one").nth(59).waitFor();
    more.resolve();
    await answer(page, "two").nth(59).waitFor();
    await expect.poll(gap).toBeLessThan(2);
    await view.evaluate((element) => element.scrollTo(0, 100));
    await button(page, "Go to the latest").waitFor();
    rest.resolve();
    await button(page, "Retry").waitFor();
    expect(await view.evaluate(({ scrollTop }) => scrollTop)).toBe(100);
  });

  test("stop, an error, retry and edit each leave the dialogue usable, and the trace shows the turn", async () => {
    const page = await openChat(callNamedTools);
    await sendMessage(page, "hang");
    await callCard(page, "hang").getByText("Running").waitFor();
    await button(page, "Stop").click();
    await page.getByText("Stopped.", { exact: true }).waitFor();

    script = () => ({ status: 401, message: "Bad key" });
    await sendMessage(page, "fail");
    await page.getByRole("alert").waitFor();
    await page.reload();
    await page.getByText("Stopped.", { exact: true }).waitFor();
    await page.getByRole("alert").waitFor();
    script = callNamedTools;
    await button(page, "Retry").click();
    await answer(page, "It failed.").waitFor();
    await callCard(page, "fail").getByText("Failed", { exact: true }).waitFor();

    await button(page, "Edit the message").click();
    await page.getByRole("textbox", { name: "Edit the message" }).fill("count");
    await page.keyboard.press("Enter");
    await answer(page, "Counted to 3.").waitFor();
    expect(await page.getByRole("article").count()).toBe(2);

    await button(page, "Trace").click();
    const trace = page.getByRole("complementary", { name: "Trace" });
    await trace.getByText("tools/call").click();
    await trace.getByText("Counted to 3.").waitFor();
    await expectAccessible(page);
  });

  test("a card shows every type of content, and a refused message comes back to the composer", async () => {
    const page = await openChat(callNamedTools, { expectedErrors: /413/ });
    const tooLong = "word ".repeat(20_001).trim();
    await sendMessage(page, tooLong);
    await page.getByRole("alert").getByText("100,000 characters").waitFor();
    expect(await messageBox(page).inputValue()).toBe(tooLong);

    await sendMessage(page, "show");
    const card = callCard(page, "show");
    await card.getByText("Done").click();
    await button(card, "Load image from tracker.invalid").waitFor();
    expect(await card.locator("pre").allInnerTexts()).toEqual(['{\n  "id": 9007199254740993\n}', "An embedded note"]);
    expect(await card.locator("img, audio").count()).toBe(2);
    expect(await card.getByRole("link").allInnerTexts()).toEqual(["Chart"]);
  });

  test("hostile Markdown stays text, and loads nothing", async () => {
    const page = await openChat(() => HOSTILE);
    const elsewhere: string[] = [];
    await page.route(/\.invalid/, (route) => {
      elsewhere.push(route.request().url());
      return route.fulfill({ contentType: "image/png", body: Buffer.from(PIXEL, "base64") });
    });
    await sendMessage(page, "<b>bold?</b>");
    await button(page, "Retry").waitFor();
    const turn = page.getByRole("article");
    const text = await turn.innerText();
    for (const literal of [
      "<b>bold?</b>",
      "<script>window.hacked = 1</script>",
      "a &amp; b AT&T 3~5일, 7~9일",
      "The end.",
    ]) {
      expect(text).toContain(literal);
    }
    const links = await turn.getByRole("link").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
    expect(links).toEqual(["https://fine.invalid/"]);
    expect(await turn.locator("img, script, b").count()).toBe(0);
    expect(elsewhere).toEqual([]);
    await expectAccessible(page);

    await button(page, "Load image from tracker.invalid").click();
    await expect.poll(() => elsewhere).toEqual(["https://tracker.invalid/b.png?secret=1"]);
  });

  test("Enter during Korean composition sends once, with the last syllable", async () => {
    const page = await openChat(() => "네");
    const input = await page.context().newCDPSession(page);
    const enter = (keyCode: number) =>
      input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: keyCode });
    const compose = (text: string) =>
      input.send("Input.imeSetComposition", { text, selectionStart: 1, selectionEnd: 1 });

    // Chrome: a keydown while composing, the commit, then the same press again as a plain Enter.
    await messageBox(page).fill("안녕하세");
    await compose("요");
    await enter(13);
    await input.send("Input.insertText", { text: "요" });
    await enter(13);
    await button(page, "Retry").waitFor();
    expect(await messageBox(page).inputValue()).toBe("");

    // Safari: the commit comes first, and only its key code tells that the keydown was the input method's.
    await messageBox(page).fill("고맙습니");
    await compose("다");
    await input.send("Input.insertText", { text: "다" });
    await enter(229);
    expect(await messageBox(page).inputValue()).toBe("고맙습니다");
    await enter(13);
    await answer(page, "네").nth(1).waitFor();

    // Safari again, but here the key press continues as a line break and not as a second keydown.
    await button(page, "Send").waitFor();
    await messageBox(page).fill("또 봐요");
    await input.send("Input.dispatchKeyEvent", {
      type: "keyDown",
      key: "Enter",
      windowsVirtualKeyCode: 229,
      text: "\r",
    });
    await answer(page, "네").nth(2).waitFor();
    expect(model.requests.map(({ text }) => text)).toEqual(["안녕하세요", "고맙습니다", "또 봐요"]);
    await expectAccessible(page);
  });

  test("an image, a file and a server's prompt reach the model; the dialogue is renamed, exported and deleted", async () => {
    const page = await openChat(() => "Seen.");
    await messageBox(page).evaluate((box, data) => {
      const clipboardData = new DataTransfer();
      const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
      clipboardData.items.add(new File([bytes], "pixel.png", { type: "image/png" }));
      box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }, PIXEL);
    const unsent = page.locator("form").getByRole("img", { name: "Attached image" });
    await expect.poll(() => hasStoredImage(page), { timeout: 20_000 }).toBe(true);
    await page.reload();
    await unsent.waitFor();
    await messageBox(page).pressSequentially("/gr");
    await page.getByRole("option", { name: "greet" }).waitFor();
    await page.keyboard.press("Enter");
    await page.getByRole("option", { name: "하늘" }).click();
    await confirm(page, "Add to the message");
    await page.locator("[type=file]").setInputFiles({ name: "a.md", mimeType: "", buffer: Buffer.from("# Plan") });
    await button(page, "Remove a.md").waitFor();
    await button(page, "Send").click();
    await button(page, "Retry").waitFor();
    const text = expect.stringMatching(/Greet 하늘\..*Be brief\..*# Plan/s);
    await expect.poll(() => model.requests).toMatchObject([{ text, images: [PIXEL, PIXEL] }]);
    await button(page, /^a\.md/).click();
    await page.getByRole("dialog").getByText("# Plan").waitFor();
    await confirm(page, "Close");
    await expect.poll(() => hasStoredImage(page)).toBe(false);
    await button(page, "Edit the message").click();
    await page.getByRole("textbox", { name: "Edit the message" }).fill("And now?");
    await page.keyboard.press("Enter");
    await expect.poll(() => model.requests[1]).toMatchObject({ text, images: [PIXEL, PIXEL] });
    expect(model.requests[1].text).toContain("And now?");
    await expect.poll(() => page.getByRole("article").locator("img").count()).toBe(2);

    async function choose(name: string) {
      await button(page, /^Actions for/)
        .last()
        .click();
      await page.getByRole("menuitem", { name }).click();
    }
    await choose("Rename");
    await page.getByLabel("Title").fill("A pixel");
    await button(page, "Save").click();
    await page.getByRole("link", { name: "A pixel" }).waitFor();
    const [download] = await Promise.all([page.waitForEvent("download"), choose("Export as Markdown")]);
    expect(download.suggestedFilename()).toMatch(/\.md$/);
    await choose("Delete");
    await button(page, "Delete").click();
    await page.getByText("Your dialogues will be listed here.").waitFor();

    const file = { name: "pixel.png", mimeType: "image/png", buffer: Buffer.from(PIXEL, "base64") };
    await page.locator("[type=file]").setInputFiles(file);
    await unsent.waitFor();
    await button(page, "Account").click();
    await button(page, "Sign out").click();
    await page.waitForURL(`${product.url}/`);
    expect(await hasStoredImage(page)).toBe(false);
  });
});
