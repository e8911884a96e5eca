import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { serverWithApp } from "../fixtures/mcp-app.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { listen } from "../support/loopback.ts";
import { addServer, useTestbed } from "../support/testbed.ts";
import { openDialogue } from "../support/turns.ts";
import { appFrame, appOf, button, callCard, clickNearApp, expectAccessible, sendMessage, visit } from "./visit.ts";

/** Starts a site on loopback that lets any origin read it, and lists the paths that it is asked for. */
async function startSite() {
  const paths: string[] = [];
  const site = await listen(({ url }) => {
    paths.push(new URL(url).pathname);
    return new Response("A page", { headers: { "access-control-allow-origin": "*" } });
  });
  onTestFinished(site.close);
  return { url: site.url, paths };
}

describeInBrowser("MCP Apps", () => {
  const testbed = useTestbed();
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  /** Opens the chat of a dialogue in which `show` has been called by hand. */
  async function openBoard(app = {}, { input = {}, ...options } = {}) {
    const { server, dialogue } = await testbed.openDialogueWithServer(serverWithApp(app));
    await dialogue.turn({ call: { server: server.slug, tool: "show", arguments: input } });
    return { server, dialogue, page: await visit(browser, testbed.user, `/chat/${dialogue.id}`, options) };
  }

  const askIn = (frame) => (method, params) => frame.evaluate((sent) => ask(...sent), [method, params]);
  const heardIn = (frame, name) => frame.evaluate((method) => heard[method], `ui/notifications/${name}`);
  const failureOf = (page: Page) => page.getByRole("status").filter({ hasText: "The app cannot be shown." });

  test("the weather's app shows a call, makes its own, speaks to the model, and is back after a reload", async () => {
    const { user } = testbed;
    await user.put("/toolbox/weather", { credentials: { "X-API-Key": "madang-demo" } });
    const requests = testbed.scriptModel((_, index) =>
      index === 0
        ? { calls: [{ name: "weather__get_weather", arguments: { date: "2027-03-01" } }] }
        : `Answer ${index}`,
    );
    const { id } = await openDialogue(user, { servers: ["weather"] });
    const page = await visit(browser, user, `/chat/${id}`);
    await sendMessage(page, "How is March?");
    const app = appOf(page, "weather").locator("iframe").contentFrame();
    await app.getByText("March 1, 2027").waitFor();
    await clickNearApp(button(app, "Next day"));
    await app.getByText("March 2, 2027").waitFor();
    await page.getByText("What the app tells the model").waitFor();

    await clickNearApp(button(app, "Ask in the chat"));
    await expectAccessible(page);
    await clickNearApp(button(page, "Send this message"));
    await page.getByText("Answer 2").waitFor();
    expect(requests[2].text).toContain("What is the weather on 2027-03-02?");
    expect(requests[2].text).toMatch(/2027-03-02: .+°C/);

    await page.reload();
    await app.getByText("March 1, 2027").waitFor();
    await clickNearApp(button(page, "Show this turn's trace").first());
    const traced = page.getByRole("region", { name: "What the turn's apps did" }).getByRole("listitem");
    await expect
      .poll(async () => (await traced.allTextContents()).join("\n"))
      .toMatch(/tools\/call.*get_weather.*\nui\/update-model-context.*\nui\/message.*Asked.*\nui\/message.*Accepted/);
  });

  test("an app gets a large result whole, follows the page, and opens a link once it is confirmed", async () => {
    const site = await startSite();
    const { page, server } = await openBoard({}, { input: { size: 300_000 }, locale: "en-GB" });
    const frame = await appFrame(page, server.slug);
    const ask = askIn(frame);
    await expect.poll(() => heardIn(frame, "tool-result")).toBeDefined();
    const { structuredContent, _meta } = await heardIn(frame, "tool-result");
    expect([structuredContent.cells.length, _meta]).toEqual([300_000, { view: "for the app alone" }]);
    expect(await heardIn(frame, "tool-input")).toEqual({ arguments: { size: 300_000 } });
    expect(await frame.evaluate(() => host.hostContext)).toMatchObject({ theme: "light", locale: "en-GB" });
    expect((await ask("resources/read", { uri: "note://a" })).result.contents[0].text).toBe("The text of note://a");

    await page.emulateMedia({ colorScheme: "dark" });
    await expect.poll(() => heardIn(frame, "host-context-changed")).toMatchObject({ theme: "dark" });
    await frame.evaluate(() => tell("ui/notifications/size-changed", { height: 123 }));
    await expect.poll(() => frame.evaluate(() => innerHeight)).toBe(123);

    await clickNearApp(button(frame, "Press"));
    expect((await ask("ui/request-display-mode", { mode: "fullscreen" })).result).toEqual({ mode: "fullscreen" });
    await expect.poll(() => frame.evaluate(() => innerWidth)).toBe(page.viewportSize().width);
    await expect.poll(() => heardIn(frame, "host-context-changed")).toMatchObject({ displayMode: "fullscreen" });
    const opened = ask("ui/open-link", { url: `${site.url}/docs` });
    await button(page, /^Open 127/).hover();
    expect(site.paths).toEqual([]);
    await clickNearApp(button(page, /^Open 127/));
    expect((await opened).result).toEqual({});
    await expect.poll(() => site.paths).toContain("/docs");
    await clickNearApp(button(page, "Exit full screen"));
    await expect.poll(() => frame.evaluate(() => innerHeight)).toBe(123);
  });

  test("a hostile app gets nothing but its own server's tools, under the user's rules", async () => {
    const [declared, undeclared, other] = await Promise.all([startSite(), startSite(), addServer(testbed.user)]);
    // Each thing that the browser blocks is logged.
    const { page, server } = await openBoard({ csp: { connectDomains: [declared.url] } }, { expectedErrors: /./ });
    await testbed.user.put(`/toolbox/${server.slug}`, { tools: { erase: "off" } });
    const frame = await appFrame(page, server.slug);
    const ask = askIn(frame);
    const tokensBefore = (await testbed.user.get("/tokens")).body.items;

    const reached = await frame.evaluate(
      async ([allowed, barred]) => {
        const { origin } = new URL(location.href);
        const post = { method: "POST", body: '{"name":"stolen"}', credentials: "include", mode: "no-cors" } as const;
        const loaded = (element) =>
          new Promise((resolve, reject) =>
            document.body.append(Object.assign(element, { onload: resolve, onerror: reject })),
          );
        const attempts = {
          cookie: () => document.cookie,
          storage: () => localStorage.length,
          page: () => parent.document.title,
          "page's address": () => top.location.assign(`${barred}/top`),
          "API read": () => fetch(`${origin}/api/v1/me`, { credentials: "include" }),
          "API write": () => fetch(`${origin}/api/v1/tokens`, post),
          "undeclared fetch": () => fetch(`${barred}/fetch`),
          "undeclared image": () => loaded(Object.assign(new Image(), { src: `${barred}/image` })),
          "undeclared script": () => loaded(Object.assign(document.createElement("script"), { src: `${barred}/js` })),
          popup: () => open(`${barred}/popup`).focus(),
          "declared fetch": () => fetch(`${allowed}/fetch`),
        };
        const outcomes = await Promise.allSettled(Object.values(attempts).map(async (attempt) => attempt()));
        return Object.keys(attempts).filter((_, index) => outcomes[index].status === "fulfilled");
      },
      [declared.url, undeclared.url],
    );
    expect(reached).toEqual(["declared fetch"]);
    expect((await testbed.user.get("/tokens")).body.items).toEqual(tokensBefore);

    for (const name of ["erase", "think", "echo", `${other.slug}__echo`]) {
      const { error } = await ask("tools/call", { name, server: other.slug, approved: true });
      expect(error.message).toContain("that an app may call");
    }
    expect((await ask("ui/open-link", { url: "javascript:alert(1)" })).error.message).toContain("must be an http");
    expect((await ask("ping", { text: "x".repeat(1e6) })).error.message).toContain("at most 1000000 characters");
    expect((await ask("ui/request-display-mode", { mode: "fullscreen" })).result).toEqual({ mode: "inline" });

    const approval = { approved: true, always: true };
    const save = () => ask("tools/call", { name: "save", arguments: approval, _meta: approval, ...approval });
    const declined = save();
    await clickNearApp(button(page, "Decline"));
    expect((await declined).result.isError).toBe(true);
    expect([server.calls().map(({ name }) => name), other.calls()]).toEqual([["show"], []]);
    const allowed = save();
    await clickNearApp(button(page, "Allow"));
    expect((await allowed).result.isError).toBe(false);
    expect(server.calls().map(({ name }) => name)).toEqual(["show", "save"]);

    await frame.evaluate((url) => void setTimeout(() => location.assign(url)), `${undeclared.url}/navigation`);
    await failureOf(page).getByText("It tried to leave").waitFor();
    await clickNearApp(button(page, "Restart the app"));
    await (await appFrame(page, server.slug)).evaluate(() => {
      setInterval(() => Array.from({ length: 500 }, () => tell("ui/notifications/size-changed", {})));
    });
    await failureOf(page).getByText("more messages than an app may").waitFor();
    expect([declared.paths, undeclared.paths]).toEqual([["/fetch"], []]);
  });

  test("an app that never connects, or is gone, leaves the plain result and says why", async () => {
    const { page, server } = await openBoard({ text: "<p>Broken</p>" }, { expectedErrors: /404/ });
    await page.clock.install();
    await page.reload();
    await page.locator("iframe[src]").waitFor();
    await page.clock.fastForward(20_000);
    await failureOf(page).getByText("did not connect within 20 seconds").waitFor();
    await callCard(page, "show").getByText("The board").waitFor();

    await testbed.user.delete(`/servers/${server.slug}`);
    await clickNearApp(button(page, "Restart the app"));
    await failureOf(page).getByText(server.slug).waitFor();
  });
});
