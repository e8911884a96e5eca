import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { expect } from "vitest";
import { textResult } from "../fixtures/mcp-server.ts";
import { signUp } from "../support/caller.ts";
import { PNG } from "../support/model-requests.ts";
import { addServer, forever, type useTestbed } from "../support/testbed.ts";
import { openDialogue } from "../support/turns.ts";
import { button, confirm, visit } from "./visit.ts";

// Two journeys, which compare-and-share.test.ts takes once, and its long twin in each language on a phone.

export const SETTINGS = { MODELS: "compatible:alpha,compatible:beta,compatible:gamma" };

export const ENGLISH = {
  ...{ message: "Message", compare: "Compare models", add: "Add a model", allow: "Allow", decline: "Decline" },
  ...{ differ: "different arguments at call 1", stop: "Stop gamma", stopped: "Stopped", failed: "Failed" },
  ...{ figures: /^1 call · \d+ tokens in, \d+ out · \d/, saveTest: "Save as a test case", back: "Comparison" },
  ...{ alone: "Go on with alpha alone", menu: /^Actions for/, share: "Share", audience: "Who can open the link" },
  ...{ create: "Create link", revoke: "Revoke", gone: "There is no such share.", manage: "Manage your shares" },
};

interface Journey {
  testbed: ReturnType<typeof useTestbed>;
  browser: Browser;
  words: typeof ENGLISH;
  options?: BrowserContextOptions;
  /** Looks at a screen that the journey has reached. */
  look?: (page: Page, name: string) => Promise<void>;
}

export async function compareThreeModels({ testbed, browser, words, options, look }: Journey) {
  const user = await signUp(testbed.product);
  const server = await addServer(user);
  testbed.scriptModel(({ body, text, results }) => {
    if (text === "And now?") return body.model === "beta" ? { status: 401 } : `Follow-up of ${body.model}.`;
    if (body.model === "gamma") return forever;
    if (results.length > 0) return `Answer of ${body.model}.`;
    return { calls: [server.toolCall("save_note", { text: `Note of ${body.model}` })] };
  });
  const page = await visit(browser, user, `/chat?server=${server.slug}`, options);
  const box = page.getByRole("textbox", { name: words.message, exact: true });
  async function column(name: string) {
    if (page.viewportSize().width < 600) await page.getByRole("link", { name }).click();
    return page.getByRole("region", { name, exact: true });
  }

  await page.getByRole("link", { name: words.compare }).click();
  await button(page, words.add).click();
  await box.fill("Save a note");
  await look?.(page, "new");
  await box.press("Enter");
  await page.getByText(words.differ).waitFor();
  await button(await column("alpha"), words.allow).waitFor();
  await look?.(page, "waiting");
  await button(await column("alpha"), words.allow).click();
  await page.getByText("Answer of alpha.").waitFor();
  await column("gamma");
  await button(page, words.stop).click();
  await page.getByText(words.stopped, { exact: true }).first().waitFor();

  await page.reload();
  await button(await column("beta"), words.decline).click();
  await page.getByText("Answer of beta.").waitFor();
  expect(server.calls().map((call) => call.arguments.text)).toEqual(["Note of alpha"]);
  await button(await column("alpha"), words.saveTest).waitFor();
  await page.getByText(words.figures).first().waitFor();
  await look?.(page, "answered");

  await box.fill("And now?");
  await box.press("Enter");
  await page.getByText(words.failed, { exact: true }).first().waitFor();
  for (const name of ["gamma", "alpha"]) await (await column(name)).getByText(`Follow-up of ${name}.`).waitFor();
  await look?.(page, "follow-up");
  await button(page, words.alone).click();
  await page.getByRole("link", { name: words.back, exact: true }).waitFor();
  await page.getByText("Answer of alpha.").waitFor();
  await look?.(page, "alone");
}

const HTML = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script><iframe src="/"></iframe>';
const HOSTILE = `${HTML}

[click](javascript:window.hacked=1) ![pixel](https://tracker.example/p.png) <a href="javascript:void(0)">a</a>

<style>body { display: none }</style><form action="/"><input name="password"></form>`;

export async function shareHostileDialogue({ testbed, browser, words, options, look }: Journey) {
  const user = await signUp(testbed.product);
  const annotations = { readOnlyHint: true };
  const _meta = { ui: { resourceUri: "ui://view" } };
  const server = await addServer(user, {
    tools: [{ name: "read", annotations, _meta, run: () => textResult(`From the tool: ${HOSTILE}`) }],
    apps: { "ui://view": { text: "<p>An app</p>" } },
  });
  testbed.scriptModel(({ results }) => (results.length > 0 ? HOSTILE : { calls: [server.toolCall("read")] }));
  const dialogue = await openDialogue(user, { servers: [server.slug], title: HTML });
  const attachments = [{ name: "<b>page.html", mimeType: "text/html", data: btoa(`From the file: ${HTML}`) }];
  await dialogue.turn({ text: HOSTILE, images: [{ mimeType: "image/png", data: PNG }], attachments });

  const page = await visit(browser, user, `/chat/${dialogue.id}`, options);
  await button(page.locator("header"), words.menu).click();
  await page.getByRole("menuitem", { name: words.share }).click();
  await page.getByRole("dialog").getByText("From the tool").waitFor();
  await page.getByLabel(words.audience).selectOption("public");
  await look?.(page, "preview");
  await button(page, words.create).click();
  const url = await page.getByRole("dialog").getByText("/shares/").innerText();
  await look?.(page, "link");

  const reader = await visit(browser, testbed.product, url, { ...options, expectedErrors: /status of 404/ });
  await reader.getByRole("heading", { name: HTML }).waitFor();
  await reader.getByRole("button", { name: `${server.slug} / read` }).click();
  await reader.getByText(`From the tool: ${HTML}`).waitFor();
  expect(await reader.locator(".markdown").innerText()).toContain(HTML);
  const active = "script, iframe, style, form, input, [href^='javascript'], img:not([src^='/api/v1/shares/'])";
  expect(await reader.locator("main").locator(active).count()).toBe(0);
  await expect.poll(() => reader.locator("main img").evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  await look?.(reader, "shared");
  await reader.getByRole("button", { name: "page.html" }).click();
  await reader.getByText(`From the file: ${HTML}`).waitFor();
  const loaded = await reader.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  expect(loaded.filter((name) => !name.startsWith(testbed.product.url) || name.includes("/v1/dialogues"))).toEqual([]);
  expect(await reader.evaluate("window.hacked")).toBeUndefined();

  await page.getByRole("link", { name: words.manage }).click();
  await button(page, words.revoke).waitFor();
  await look?.(page, "settings");
  await button(page, words.revoke).click();
  await confirm(page, words.revoke);
  await reader.reload();
  await reader.getByText(words.gone).waitFor();
}
