import type { Browser, Locator, Page, Request } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { SIGN_IN_ROUTES } from "../../workers/contract/routes/accounts/sign-in.ts";
import { API_ROUTES } from "../../workers/contract/routes/index.ts";
import { startIdentityProvider } from "../fixtures/identity-provider.ts";
import { startModel } from "../fixtures/model.ts";
import { launchBrowser, openPage } from "../support/browser.ts";
import { type SignedInUser, signUp } from "../support/caller.ts";
import { type Product, startProduct } from "../support/product.ts";
import { forever } from "../support/testbed.ts";
import { button } from "./visit.ts";
import type { WriteSteps } from "./write-rows/row.ts";

export const WRITE_ROUTES = Object.keys({ ...API_ROUTES, ...SIGN_IN_ROUTES }).filter(
  (route) => !route.startsWith("GET") && !/\/(completions|prepare)$/.test(route),
);

/** The composer sends this by itself while the user types. */
export const BACKGROUND_ROUTE = "POST /toolboxes/{toolbox}/refresh";

export const FAILURE = { status: 503, json: { error: { code: "unavailable", message: "A scripted failure." } } };

function writeRouteOf(request: Request) {
  const sent = `${request.method()} ${new URL(request.url()).pathname.replace(/^\/api\/(v1|auth)/, "")}`;
  return WRITE_ROUTES.find((route) => new RegExp(`^${route.replace(/\{\w+\}/g, "[^/]+")}$`).test(sent));
}

/** Records a page's writes from now on. */
export function watchWrites(page: Page, { background = false } = {}) {
  const writes: Request[] = [];
  const unanswered = new Set<Request>();
  page.on("request", (request) => {
    const route = writeRouteOf(request);
    if (route && (background || route !== BACKGROUND_ROUTE)) writes.push(request);
    if (request.resourceType() === "fetch") unanswered.add(request);
  });
  page.on("response", (response) => unanswered.delete(response.request()));
  page.on("requestfailed", (request) => unanswered.delete(request));
  return {
    writes,
    routes: () => writes.map(writeRouteOf),
    /** Waits until the page has drawn what it was answered, and has no request left without an answer. */
    async settle() {
      const afterTwoFrames = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      await expect.poll(() => page.evaluate(afterTwoFrames).then(() => unanswered.size), { interval: 1 }).toBe(0);
    },
  };
}

/** Makes a route fail until the returned function is called. Each failure waits for `held`. */
export async function failRoute(page: Page, failing: string, held?: Promise<void>) {
  await page.route("**/api/**", async (route) => {
    if (writeRouteOf(route.request()) !== failing) return route.continue();
    await held;
    return route.fulfill(FAILURE);
  });
  return () => page.unroute("**/api/**");
}

/** Locates a text or number field by the words of its label. */
export function field(page: Page, label: string) {
  return page
    .getByLabel(new RegExp(`(^| )${label}( |$)`))
    .and(page.locator("input:not([type=search]), textarea"))
    .last();
}

export async function centreOf(control: Locator) {
  await control.hover();
  const { x, y, width, height } = await control.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

export const readStorage = (page: Page) =>
  page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));

// These are set by `useSharedPage`, before the first test.
export let product: Product;
let browser: Browser;
export let page: Page;
export let founder: SignedInUser;
export let model: Awaited<ReturnType<typeof startModel>>;
let provider: Awaited<ReturnType<typeof startIdentityProvider>>;

/** Starts Madang, a scripted model and a browser for the tests of the enclosing `describe`. */
export function useSharedPage() {
  beforeAll(async () => {
    provider = await startIdentityProvider();
    model = await startModel(({ text, tools, results }) => {
      const [wanted, ...words] = text.split(" ");
      const name = tools.find((tool) => tool.endsWith(`__${wanted}`));
      if (name && results.length === 0) return { calls: [{ name, arguments: { text: words.join(" ") || "Milk" } }] };
      return text === "wait" ? forever : `Heard. ${results}`;
    });
    [product, browser] = await Promise.all([
      startProduct({
        MODELS: "compatible:scripted,compatible:other",
        COMPATIBLE_BASE_URL: model.url,
        ...provider.settings,
      }),
      launchBrowser(),
    ]);
    provider.registerClient(`${product.url}/api/auth/callback/oidc`);
    founder = await signUp(product, { name: "Founder" });
    page = await openPage(browser, product, { reducedMotion: "reduce" });
  });
  afterAll(() => Promise.all([browser?.close(), product?.stop(), model?.close(), provider?.close()]));
}

/**
 * Opens a path for one test, which fails if the page logs an error other than a scripted failure. The tests share one
 * page, because loading the app into a new one would take most of their time.
 */
export async function openAs({ url, cookies = [] }: Parameters<typeof openPage>[1], path: string) {
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on(
    "console",
    (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
  );
  onTestFinished(async () => {
    for (const event of ["pageerror", "console", "request", "response", "requestfailed"])
      page.removeAllListeners(event);
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await page.goto("/favicon.svg");
    await page.evaluate(() => [localStorage.clear(), sessionStorage.clear()]);
    await page.context().clearCookies();
    expect(
      errors.filter((error) => !/503|favicon|409.*\/apps\//.test(error)),
      "console errors",
    ).toEqual([]);
  });
  await page.context().addCookies([...cookies].map(([name, value]) => ({ name, value, url })));
  await page.goto(path);
}

export async function admin() {
  const { needsSetup } = (await founder.get("/instance")).body;
  if (needsSetup) await founder.post("/setup", { token: product.setupToken });
  return founder;
}

export async function openForm({ open = [] }: WriteSteps) {
  for (const step of open) await (typeof step === "function" ? step(page) : button(page, step).click());
}

export async function expectTyped(typed: [string, string][]) {
  for (const [label, text] of typed) await expect.poll(() => field(page, label).inputValue()).toBe(text);
}
