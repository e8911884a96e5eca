import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { describe } from "vitest";
import type { Caller } from "./caller.ts";

const onPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
const executablePath = process.env.CHROMIUM_PATH || [...onPath, chromium.executablePath()].find(existsSync);

if (!executablePath) {
  const advice = "Put chromium on PATH, set CHROMIUM_PATH, or run: npx playwright-core install chromium";
  if (process.env.CI) throw new Error(`CI needs a Chromium for the browser tests. ${advice}`);
  process.stderr.write(`Skipping browser tests: there is no Chromium. ${advice}\n`);
}

/** `describe`, skipped where there is no Chromium. Hooks that launch one belong inside it. */
export const describeInBrowser = describe.skipIf(!executablePath);

/**
 * The Chromium features to disable. The first two load a pair of hidden pages for every context, which costs more than
 * most tests do. Passing a list replaces Playwright's own, so the rest repeats those of its entries that keep Chromium
 * off the network and predictable.
 */
const DISABLED_FEATURES = [
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup",
  "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
  "DestroyProfileOnBrowserClose,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding",
  "AvoidUnnecessaryBeforeUnloadCheckSync,AvoidCorsURLLoaderRestartOnRedirect,ThirdPartyStoragePartitioning",
];

export function launchBrowser() {
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", `--disable-features=${DISABLED_FEATURES}`],
  });
}

/** Opens a page in a new context, with the cookies of `visitor`. Its paths are relative to the product's URL. */
export async function openPage(
  browser: Browser,
  visitor: Pick<Caller, "url"> & Partial<Caller>,
  options: BrowserContextOptions = {},
) {
  const { url, cookies = [] } = visitor;
  const context = await browser.newContext({ baseURL: url, locale: "en-US", ...options });
  await context.addCookies([...cookies].map(([name, value]) => ({ name, value, url })));
  return context.newPage();
}
