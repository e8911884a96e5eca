// The official example apps of @modelcontextprotocol/ext-apps, each with its own server, in Chromium.
import { join } from "node:path";
import type { Browser, Frame, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { appFrame, button, clickNearApp, sendMessage, visit } from "../../browser/visit.ts";
import { launchBrowser } from "../../support/browser.ts";
import { withToken } from "../../support/caller.ts";
import { type Command, ROOT, startCli } from "../../support/command.ts";
import { freePort, listen } from "../../support/loopback.ts";
import { expectSuccess } from "../../support/market.ts";
import { callThenReport, useTestbed } from "../../support/testbed.ts";
import { openDialogue } from "../../support/turns.ts";
import { installNpm } from "../install.ts";
import { startListening } from "../start.ts";

interface Example {
  slug: string;
  tool: string;
  overStdio?: boolean;
  /** What the app shows only once it has its server's data. */
  shows: RegExp;
  /** Uses the app, and waits for the effect. */
  use: (app: Frame, page: Page) => Promise<unknown>;
}

const textOf = (app: Frame) => app.locator("body").innerText();

/** Does something that must change the app's text. */
async function expectChange(app: Frame, act: () => Promise<unknown>) {
  const before = await textOf(app);
  await act();
  await expect.poll(() => textOf(app).then((text) => text !== before && !text.includes("Loading"))).toBe(true);
}

const EXAMPLES: Example[] = [
  {
    slug: "basic-vanillajs",
    tool: "get-time",
    shows: /Server Time: \d{4}-/,
    async use(app, page) {
      await expectChange(app, () => clickNearApp(button(app, "Get Server Time")));
      const site = await listen(() => new Response("A page"));
      onTestFinished(site.close);
      await app.locator("#link-url").fill(site.url);
      await clickNearApp(button(app, "Open Link"));
      const [popup] = await Promise.all([page.context().waitForEvent("page"), clickNearApp(button(page, /^Open 127/))]);
      await popup.getByText("A page").waitFor();
      await popup.close();
      await clickNearApp(button(app, "Send Message"));
      await clickNearApp(button(page, "Send this message"));
      await page.getByRole("article").nth(1).getByText("This is message text.").waitFor();
    },
  },
  {
    slug: "budget-allocator",
    tool: "get-budget-data",
    shows: /Allocated: \$100,000/,
    use: (app) => expectChange(app, () => app.getByRole("slider").first().press("End")),
  },
  {
    slug: "cohort-heatmap",
    tool: "get-cohort-data",
    overStdio: true,
    shows: /M11/,
    use: (app) => expectChange(app, () => app.getByLabel("Metric").selectOption("Revenue Retention")),
  },
  {
    slug: "customer-segmentation",
    tool: "get-customer-data",
    shows: /Enterprise\s+\(\d+\)/,
    async use(app) {
      const chart = () => app.locator("canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
      const before = await chart();
      await app.locator("#x-axis").selectOption("NPS");
      await expect.poll(async () => (await chart()) !== before).toBe(true);
    },
  },
  {
    slug: "scenario-modeler",
    tool: "get-scenario-data",
    shows: /Bootstrapped/,
    use: (app) => expectChange(app, () => app.getByRole("slider").first().press("End")),
  },
];

const VIEWS = (["light", "dark"] as const).flatMap((colorScheme) =>
  [1280, 390].map((width) => ({ colorScheme, width })),
);

const packages = await installNpm("apps");
const testbed = useTestbed();
let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

/** Starts an example's server and registers it, or has `madang link` do both. */
async function connect({ slug, overStdio }: Example): Promise<Command> {
  const { user } = testbed;
  const script = join(packages, `@modelcontextprotocol/server-${slug}/dist/index.js`);
  const command = [process.execPath, "--import", join(ROOT, "test/support/loopback-only.ts"), script];
  if (overStdio) {
    const env = { MADANG_URL: user.url, MADANG_TOKEN: (await withToken(user)).token };
    const link = startCli(["link", "--name", slug, "--", ...command, "--stdio"], { env });
    await link.waitFor(/Linked with/);
    return link;
  }
  const port = await freePort();
  const server = await startListening(command, port, { PORT: String(port) });
  await expectSuccess(user.post("/servers", { url: `${server.url}/mcp`, slug }));
  return server;
}

/** Runs in an app, and tells whether its heading or first paragraph is written in a light colour. */
function hasLightText() {
  const [red, green, blue] = getComputedStyle(document.querySelector("h1, .action p")).color.match(/[\d.]+/g);
  return Number(red) + Number(green) + Number(blue) > 3 * 128;
}

describe.each(EXAMPLES)("$slug", (example) => {
  const { slug, tool, overStdio, shows, use } = example;
  let program: Command;
  beforeAll(async () => {
    program = await connect(example);
    await expectSuccess(testbed.user.put(`/toolbox/${slug}`, { approval: "never" }));
  });
  afterAll(() => (overStdio ? program?.stop() : program?.kill()));

  test.for(VIEWS)("works in $colorScheme at $width px", { timeout: 120_000 }, async ({ colorScheme, width }) => {
    const callOnce = callThenReport({ name: `${slug}__${tool}`, arguments: {} });
    testbed.scriptModel((request, index) => (index === 0 ? callOnce(request, index) : "Here it is."));
    const { id } = await openDialogue(testbed.user, { servers: [slug] });
    const page = await visit(browser, testbed.user, `/chat/${id}`, { colorScheme, viewport: { width, height: 900 } });
    await sendMessage(page, "Show it");
    await page.getByText("Here it is.").waitFor();
    const app = await appFrame(page, slug);
    await expect.poll(() => app.locator("body").textContent()).toMatch(shows);

    expect(await app.evaluate(hasLightText)).toBe(colorScheme === "dark");
    const overflow = () => document.documentElement.scrollWidth - innerWidth;
    expect(await page.evaluate(overflow)).toBe(0);
    await use(app, page);
  });
});
