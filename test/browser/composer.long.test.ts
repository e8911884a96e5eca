import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startEverything } from "../fixtures/everything.ts";
import { readPdf } from "../fixtures/pdfs.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { signUp } from "../support/caller.ts";
import { expectSuccess } from "../support/market.ts";
import { useTestbed } from "../support/testbed.ts";
import { openDialogue } from "../support/turns.ts";
import { button, confirm, expectAccessible, visit } from "./visit.ts";

const LANGUAGES = [
  {
    options: { locale: "en-US", colorScheme: "light" },
    words: {
      ...{ message: "Message", send: "Send", retry: "Retry", close: "Close", save: "Save", attach: "Attach" },
      ...{ open: "Open", add: "Add to the message", instructions: "Instructions", inUse: "Instructions (in use)" },
      ...{ reuse: "Start my new dialogues", trace: "Trace", yours: "Your instructions", added: "Added by Madang" },
      ...{
        locked: "locked with a password",
        scanned: "scanned PDF",
        kind: "not a text file",
        cut: "only the beginning",
      },
    },
  },
  {
    options: { locale: "ko-KR", colorScheme: "dark" },
    words: {
      ...{ message: "메시지", send: "보내기", retry: "다시 시도", close: "닫기", save: "저장", attach: "첨부" },
      ...{ open: "열기", add: "메시지에 추가", instructions: "지침", inUse: "지침(사용 중)" },
      ...{ reuse: "새 대화도", trace: "트레이스", yours: "내 지침", added: "마당이 더한 내용" },
      ...{ locked: "암호로 잠겨", scanned: "스캔한 PDF", kind: "텍스트나 PDF가 아닙니다", cut: "앞부분만" },
    },
  },
];

const upload = (name: string, content: string | Buffer, mimeType = "") => ({
  name,
  mimeType,
  buffer: Buffer.from(content),
});

describeInBrowser("the composer", () => {
  const testbed = useTestbed({ MODEL_CONTEXT_TOKENS: "32000" });
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  describe.each(LANGUAGES)("in $options.locale at 390 px", { timeout: 240_000 }, ({ options, words }) => {
    const open = (user, path: string) =>
      visit(browser, user, path, { ...options, viewport: { width: 390, height: 844 }, expectedErrors: /status of 4/ });
    const box = (page: Page) => page.getByRole("textbox", { name: words.message, exact: true });
    const dialog = (page: Page) => page.getByRole("dialog");
    const option = (page: Page, name: string) => page.getByRole("option", { name }).first();

    /** Has the model answer each request with its number, and returns a function that waits for the next answer. */
    function followModel(page: Page) {
      const requests = testbed.scriptModel((_request, index) => `Answer ${index}.`);
      let seen = 0;
      return async () => {
        await page.getByText(`Answer ${seen}.`).waitFor();
        await button(page, words.retry).waitFor();
        return requests[seen++];
      };
    }

    async function pick(page: Page, typed: string, name: string) {
      await box(page).pressSequentially(typed);
      await option(page, name).click();
    }

    /** Sends by keyboard, since a second click at the same place within half a second would be ignored. */
    async function sendWith(page: Page, text: string) {
      await box(page).pressSequentially(text);
      await box(page).press("Enter");
    }

    test("every prompt, resource and template of the reference server is used", async () => {
      const user = await signUp(testbed.product);
      const { slug } = await expectSuccess(user.post("/servers", { url: await startEverything() }));
      const page = await open(user, "/chat");
      const nextRequest = followModel(page);

      await box(page).pressSequentially("/");
      await option(page, "simple-prompt").waitFor();
      expect(await page.getByRole("listbox").getByRole("option").count()).toBe(4);
      await expectAccessible(page, { strict: true });
      await option(page, "simple-prompt").click();
      await confirm(page, words.send);
      expect((await nextRequest()).text).toBe("This is a simple prompt without arguments.");

      await pick(page, "/args", "args-prompt");
      await page.getByLabel(/^city/).fill("서울");
      await confirm(page, words.add);
      await page.reload();
      await button(page, /^args-prompt /)
        .first()
        .waitFor();
      await sendWith(page, "Briefly.");
      expect((await nextRequest()).text).toBe("What's weather in 서울?\n\nBriefly.");

      await pick(page, "/compl", "completable-prompt");
      await page.getByLabel(/^department/).pressSequentially("Sa");
      await option(page, "Marketing").waitFor({ state: "detached" });
      await option(page, "Sales").click();
      await page.getByLabel(/^name/).focus();
      await option(page, "Eve").waitFor();
      await expectAccessible(page, { strict: true });
      for (const key of ["ArrowDown", "ArrowDown", "Enter", "Enter"]) await page.keyboard.press(key);
      expect((await nextRequest()).text).toBe("Please promote Eve to the head of the Sales team.");

      await pick(page, "/resource-", "resource-prompt");
      await page.getByLabel(/^resourceType/).fill("Wrong");
      await page.getByLabel(/^resourceId/).fill("3");
      await confirm(page, words.send);
      await page.getByRole("alert").getByText("Invalid resourceType").waitFor();
      await button(page, /^resource-prompt /)
        .first()
        .click();
      await page.getByLabel(/^resourceType/).fill("Blob");
      await page.keyboard.press("Enter");
      expect((await nextRequest()).text).toContain("Resource 3: This is a base64 blob");

      const { resources, templates } = await expectSuccess(user.get(`/toolbox/${slug}/resources`));
      expect([resources.length, templates.length]).toEqual([7, 2]);
      for (const { uri } of resources) await pick(page, `@${uri.split("/").at(-1)}`, uri);
      for (const { name } of templates) {
        await pick(page, "@dynamic", name);
        await page.getByLabel(/^resourceId/).fill("5");
        await expectAccessible(page, { strict: true });
        await page.keyboard.press("Enter");
        await dialog(page).waitFor({ state: "detached" });
      }
      await expectAccessible(page, { strict: true });
      await sendWith(page, "Ask @nobody ");
      const { text } = await nextRequest();
      expect(text).toMatch(/^Ask @nobody.*Resource 5: This is a plaintext.*Resource 5: This is a base64 blob/s);
      for (const { uri } of resources) expect(text).toContain(`uri="${uri}">\n#`);

      await page.reload();
      await page.getByText("Please promote Eve").waitFor();
      await button(page, /^features\.md/).click();
      await dialog(page).getByText("Everything Server").waitFor();
      await expectAccessible(page, { strict: true });
    });

    test("a link in a result is opened and attached", async () => {
      const user = await signUp(testbed.product);
      const { slug: server } = await expectSuccess(user.post("/servers", { url: await startEverything() }));
      const dialogue = await openDialogue(user);
      await dialogue.turn({ call: { server, tool: "get-resource-links", arguments: { count: 1 } } });
      const page = await open(user, `/chat/${dialogue.id}`);
      const nextRequest = followModel(page);
      await button(page, words.open).click();
      await page.getByText("Resource 1: This is").waitFor();
      await button(page, words.attach).click();
      await expectAccessible(page, { strict: true });
      await box(page).press("Enter");
      expect((await nextRequest()).text).toContain("Resource 1: This is");
    });

    test("files are picked, dropped and pasted, and a refused one leaves the rest in the composer", async () => {
      const page = await open(await signUp(testbed.product), "/chat");
      const nextRequest = followModel(page);
      await box(page).fill("Sum up");
      await page
        .locator("[type=file]")
        .setInputFiles([
          upload("환불 규정.pdf", readPdf("chromium-korean"), "application/pdf"),
          upload("locked.pdf", readPdf("locked")),
          upload("scan.pdf", readPdf("scanned")),
          upload("slides.pptx", "PK\x03\x04\0"),
          upload("long.log", "A line of a log.\n".repeat(20_000)),
        ]);
      await page.getByRole("alert").filter({ hasText: "slides.pptx" }).getByText(words.kind).waitFor();
      await box(page).evaluate((element) => {
        const [dataTransfer, clipboardData] = [new DataTransfer(), new DataTransfer()];
        dataTransfer.items.add(new File(["a,b\r\n1,2"], "dropped.csv"));
        clipboardData.items.add(new File(['{"id": 9007199254740993}'], "pasted.json"));
        document.querySelector("h1").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
      });
      await page.getByText("pasted.json").waitFor();
      await button(page, words.send).click();
      await page.getByRole("alert").filter({ hasText: "locked.pdf" }).getByText(words.locked).waitFor();
      await page.getByRole("alert").filter({ hasText: "scan.pdf" }).getByText(words.scanned).waitFor();
      await expectAccessible(page, { strict: true });

      await page.reload();
      await expect.poll(() => page.locator("form li").count()).toBe(4);
      expect(await box(page).inputValue()).toBe("Sum up");
      await box(page).press("Enter");
      expect((await nextRequest()).text).toMatch(/^Sum up.*환불은 구매 후.*\[Truncated.*a,b\n1,2.*9007199254740993/s);
      await page.getByText(words.cut).waitFor();
      await button(page, /^환불 규정\.pdf/).click();
      await dialog(page).getByText("환불은 구매 후").waitFor();
      await expectAccessible(page, { strict: true });
      const [download] = await Promise.all([page.waitForEvent("download"), dialog(page).getByRole("link").click()]);
      expect(download.suggestedFilename()).toMatch(/\.pdf$/);
    });

    test("instructions are set, changed between turns, traced apart and reused", async () => {
      const page = await open(await signUp(testbed.product), "/chat");
      const nextRequest = followModel(page);
      await button(page, words.instructions).click();
      await dialog(page).getByRole("textbox").fill("You are Acme's clerk.");
      await expectAccessible(page, { strict: true });
      await confirm(page, words.save);
      await sendWith(page, "Hello");
      expect((await nextRequest()).system).toMatch(/^You are Acme's clerk\./);

      await button(page, words.inUse).click();
      await dialog(page).getByRole("textbox").fill("Answer in verse.");
      await page.getByLabel(words.reuse).check();
      await confirm(page, words.save);
      await sendWith(page, "Again");
      expect((await nextRequest()).system).toMatch(/^Answer in verse\./);
      await button(page, words.trace).click();
      await dialog(page).locator("summary").first().click();
      await dialog(page).getByText(words.yours).waitFor();
      expect(await dialog(page).getByText(words.added).count()).toBe(2);
      await expectAccessible(page, { strict: true });

      await page.goto("/chat");
      await button(page, words.inUse).waitFor();
      await sendWith(page, "Anew");
      expect((await nextRequest()).system).toMatch(/^Answer in verse\./);
    });
  });
});
