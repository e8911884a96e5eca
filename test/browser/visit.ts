import axe from "axe-core";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { openPage } from "../support/browser.ts";

interface VisitOptions extends BrowserContextOptions {
  /** Console errors that the test brings about on purpose, such as the browser's note of a refused request. */
  expectedErrors?: RegExp;
}

/** Opens `path` for the length of one test, which fails if the page logs an error or breaks its security policy. */
export async function visit(
  browser: Browser,
  visitor: Parameters<typeof openPage>[1],
  path: string,
  { expectedErrors, ...options }: VisitOptions = {},
) {
  const page = await openPage(browser, visitor, { reducedMotion: "reduce", ...options });
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
  page.on("console", (message) => {
    if (message.type() === "error") errors.push(`${message.text()} ${message.location().url}`);
  });
  onTestFinished(async () => {
    const unexpected = errors.filter((error) => !expectedErrors?.test(error));
    await page.context().close();
    expect(unexpected, "console errors").toEqual([]);
  });
  await page.goto(path);
  return page;
}

/** Runs in the page, and lists the elements that scroll sideways. Those meant to, such as tables, are left out. */
function sidewaysScrollers() {
  return [...document.querySelectorAll("html, body *:not(.overflow-x-auto, input, select)")]
    .filter((element) => element.scrollWidth > element.clientWidth)
    .filter((element) => element.tagName === "HTML" || getComputedStyle(element).overflowX === "auto")
    .map((element) => element.outerHTML.slice(0, 200));
}

/** Checks the page as it stands: no serious axe finding, or with `strict` none at all, and no sideways scroll at 390 px. */
export async function expectAccessible(page: Page, { strict = false } = {}) {
  await page.evaluate(`globalThis.axe ? null : (() => { ${axe.source} })()`);
  const { violations } = await page.evaluate<axe.AxeResults>(`axe.run({ resultTypes: ["violations"] })`);
  const serious = violations.filter(({ impact }) => strict || impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);

  const size = page.viewportSize();
  await page.setViewportSize({ width: 390, height: 844 });
  await expect.poll(() => page.evaluate(sidewaysScrollers), { timeout: 5000 }).toEqual([]);
  if (size) await page.setViewportSize(size);
}

export function button(scope: Pick<Page, "getByRole">, name: string | RegExp) {
  return scope.getByRole("button", { name, exact: true });
}

export function link(scope: Pick<Page, "getByRole">, name: string) {
  return scope.getByRole("link", { name, exact: true });
}

/** Locates the list item that holds `text`. */
export function row(page: Page, text: string) {
  return page.getByRole("listitem").filter({ hasText: text });
}

/** Presses a button of the open dialog, and waits until the dialog has done its work and closed. */
export async function confirm(page: Page, verb: string) {
  await button(page.getByRole("dialog"), verb).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Locates the card of a tool call. */
export function callCard(page: Page, tool: string) {
  return page.getByRole("region", { name: `Call of ${tool} on` });
}

export function messageBox(page: Page) {
  return page.getByRole("textbox", { name: "Message", exact: true });
}

export async function sendMessage(page: Page, text: string) {
  await button(page, "Send").waitFor();
  await messageBox(page).fill(text);
  await messageBox(page).press("Enter");
}

/** Goes from the prompt to connect through the provider's own login and consent pages. */
export async function signInAtProvider(page: Page, login: string) {
  await page.getByRole("link", { name: "Sign in with the provider" }).click();
  await page.locator("[name=login]").fill(login);
  await page.locator("[name=password]").fill("any");
  await button(page, "Sign-in").click();
  await button(page, "Continue").click();
}

/** The `visit` options for a test that passes through the provider, whose pages have no icon and so log an error. */
export const AT_PROVIDER = { expectedErrors: /favicon\.ico/ };

/** Locates the box of a server's MCP App, in the page or in full screen. */
export function appOf(page: Page, server: string) {
  return page.locator("dialog").and(page.getByLabel(new RegExp(`^(App of ${server}|${server} 서버의 앱)$`)));
}

/** Waits until a server's app has connected, and returns its frame. */
export async function appFrame(page: Page, server: string) {
  const element = await appOf(page, server).locator("iframe:not([inert])").elementHandle();
  return element.contentFrame();
}

/**
 * Clicks a control in or beside an app. For a moment after a scroll or a resize, Chromium sends the pointer to the frame
 * that was there before, so this first waits until the pointer reaches the control.
 */
export async function clickNearApp(control: Locator) {
  const isReached = () => control.hover().then(() => control.evaluate((element) => element.matches(":hover")));
  await expect.poll(isReached).toBe(true);
  await control.click();
}
