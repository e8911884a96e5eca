import { globSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { type FixtureTool, STANDARD_TOOLS, textResult } from "../fixtures/mcp-server.ts";
import { describeInBrowser } from "../support/browser.ts";
import { signUp } from "../support/caller.ts";
import { registerDraft, startMcpServerForTest } from "../support/market.ts";
import { openDialogue } from "../support/turns.ts";
import { button, callCard, confirm, link, messageBox, sendMessage } from "./visit.ts";
import { WRITE_ROWS } from "./write-rows/index.ts";
import {
  admin,
  centreOf,
  expectTyped,
  FAILURE,
  failRoute,
  field,
  model,
  openAs,
  page,
  product,
  readStorage,
  useSharedPage,
  WRITE_ROUTES,
  watchWrites,
} from "./writes.ts";

/** An MCP App causes these, with no form or button of Madang's. apps.test.ts covers them. */
const APP_ROUTE = /\/apps\/\{callId\}\/(reads|context|events)$/;

test("every write route that the web app calls has a row", () => {
  // The reference's summaries name every route, and call none.
  const files = globSync("web/**/*.{ts,tsx}").filter((file) => !/\.test(-d)?\.|summaries\.ts/.test(file));
  const source = files.map((file) => readFileSync(file, "utf8")).join();
  const called = WRITE_ROUTES.filter((route) => source.includes(`"${route}"`) && !APP_ROUTE.test(route));
  expect([...new Set(WRITE_ROWS.flatMap(({ routes }) => routes))].sort()).toEqual(called.sort());
});

describeInBrowser("writing", () => {
  useSharedPage();

  describe("a second press", () => {
    async function openManage() {
      const user = await signUp(product);
      const { path } = await registerDraft(user, { tools: [STANDARD_TOOLS[0]] });
      await openAs(user, `${path}/manage`);
      return { watched: watchWrites(page), input: await page.context().newCDPSession(page) };
    }

    // These give each event its time, so that the gap between two presses does not depend on the machine's speed.
    test("of Enter does nothing when it is quick or held, and withdraws the request when it is not", async () => {
      const { watched, input } = await openManage();
      const start = Date.now() / 1000;
      async function enter(seconds: number, autoRepeat = false) {
        const key = { key: "Enter", text: "\r", windowsVirtualKeyCode: 13, timestamp: start + seconds, autoRepeat };
        await input.send("Input.dispatchKeyEvent", { type: "keyDown", ...key });
        await watched.settle();
      }
      await button(page, "Ask for review").focus();
      await enter(0);
      await button(page, "Withdraw the request").hover();
      await enter(0.3);
      await enter(2, true);
      expect(watched.routes()).toEqual(["POST /servers/{slug}/review"]);
      await enter(3);
      await button(page, "Ask for review").waitFor();
    });

    test("does nothing in a browser that does not count taps", async () => {
      const { watched, input } = await openManage();
      const at = await centreOf(button(page, "Ask for review"));
      const tap = { ...at, button: "left", clickCount: 1, timestamp: Date.now() / 1000 + 60 } as const;
      for (const _ of [1, 2]) {
        await input.send("Input.dispatchMouseEvent", { type: "mousePressed", ...tap });
        await input.send("Input.dispatchMouseEvent", { type: "mouseReleased", ...tap });
        await page
          .getByText("Withdraw the request")
          .and(page.locator(":not([aria-disabled])"))
          .or(page.getByText("Withdrawn"))
          .first()
          .waitFor();
        await watched.settle();
      }
      expect(watched.routes()).toEqual(["POST /servers/{slug}/review"]);
    });

    test("does not close the dialog that the first one opened", async () => {
      const { watched } = await openManage();
      await button(page, "Delete").click();
      await page.getByRole("dialog").waitFor();
      await page.mouse.down({ clickCount: 2 });
      await page.mouse.up({ clickCount: 2 });
      await watched.settle();
      expect(await page.getByRole("dialog").count()).toBe(1);
    });
  });

  test("Register keeps what is typed while it inspects, and registers the URL in the field", async () => {
    const user = await signUp(product);
    const [first, second] = await Promise.all([
      startMcpServerForTest({ name: "First" }),
      startMcpServerForTest({ name: "Second" }),
    ]);
    await openAs(user, "/register");
    await field(page, "Server URL").fill(first.url);
    await button(page, "Inspect").click();
    await field(page, "Tags").fill("mine");
    const answered = Promise.withResolvers<undefined>();
    first.options.intercept = () => answered.promise;
    await button(page, "Inspect").click();
    await page.getByText("Tools: running").waitFor();
    expect(await field(page, "Tags").count()).toBe(1);
    await field(page, "Description").fill("Typed meanwhile");
    answered.resolve(undefined);
    await page.getByText("Tools: passed").waitFor();

    await field(page, "Server URL").fill(second.url);
    await button(page, "Register").click();
    await link(page, "Manage").waitFor();
    expect((await user.get("/servers?mine=true")).body.items).toMatchObject([
      { url: second.url, name: "Second", description: "Typed meanwhile", tags: ["mine"] },
    ]);
    await link(page, "Register a server").click();
    await expectTyped([["Server URL", ""]]);
  });

  test("Register sends the changed URL, and not the inspected one", async () => {
    const user = await signUp(product);
    const { url } = await startMcpServerForTest();
    await openAs(user, "/register");
    await field(page, "Server URL").fill(url);
    await button(page, "Inspect").click();
    await button(page, "Register").waitFor();
    await field(page, "Server URL").fill(`${url}?v=2`);
    await button(page, "Register").click();
    await link(page, "Manage").waitFor();
    expect((await user.get("/servers?mine=true")).body.items).toMatchObject([{ url: `${url}?v=2` }]);
  });

  test("Manage keeps an edit through Refresh and another tab, and undoes no one else's", async () => {
    const user = await signUp(product);
    const { mcp, path } = await registerDraft(user, { tools: [STANDARD_TOOLS[0]] });
    await openAs(user, `${path}/manage`);
    await field(page, "Description").fill("Half a sent");
    await user.patch(path, { category: "Elsewhere" });
    mcp.options.tools = STANDARD_TOOLS;
    await button(page, "Refresh").click();
    await expectTyped([["Category", "Elsewhere"]]);
    expect(await field(page, "Description").inputValue()).toBe("Half a sent");
    await link(page, "Revisions").click();
    await link(page, "Manage").click();

    await user.patch(path, { name: "Renamed elsewhere" });
    await button(page, "Save changes").click();
    await page.getByText(/^Saved as revision/).waitFor();
    expect((await user.get(path)).body).toMatchObject({ name: "Renamed elsewhere", description: "Half a sent" });

    await button(page, "API key").click();
    await button(page, "Add a header").click();
    await field(page, "Header name").fill("x-second");
    await field(page, "Your own value").fill("a secret key");
    await field(page, "Server URL").fill(`${mcp.url}?key=a secret key`);
    expect(await readStorage(page)).not.toContain("a secret key");
    await page.reload();
    await expectTyped([
      ["Header name", "x-second"],
      ["Server URL", mcp.url],
    ]);
    await button(page, "Discard changes").click();
    await field(page, "Header name").waitFor({ state: "detached" });
  });

  test("a cap that is saved from a stale page leaves the role that another admin gave", async () => {
    const [member, other] = [await signUp(product), await admin()];
    await openAs(other, "/settings/people");
    await page.getByRole("searchbox").fill(member.email);
    await expect.poll(() => button(page, "Edit").count()).toBe(1);
    await page.getByText(member.email).waitFor();
    await button(page, "Edit").click();
    await other.patch(`/users/${member.id}`, { role: "reviewer" });
    await field(page, "Daily token cap").fill("5");
    await confirm(page, "Save");
    expect((await other.get(`/users?q=${member.email}`)).body.items).toMatchObject([
      { role: "reviewer", dailyTokens: 5 },
    ]);
  });

  test("each tool's form keeps its text, half-written JSON too, and a password stays out of storage", async () => {
    const user = await signUp(product);
    const login = { name: "login", inputSchema: { type: "object", properties: { password: { type: "string" } } } };
    const { path } = await registerDraft(user, { tools: [...STANDARD_TOOLS, login] });
    await openAs(user, path);
    await field(page, "text string").fill("For echo");
    await button(page, /^add/).click();
    await button(page, "JSON").click();
    await field(page, "Arguments as JSON").fill('{"a": 1, "b');
    await button(page, /^login/).click();
    await field(page, "password string").fill("a secret key");
    await button(page, /^echo/).click();
    expect(await field(page, "text string").inputValue()).toBe("For echo");
    await button(page, /^login/).click();
    await expectTyped([["password string", "a secret key"]]);
    expect(await readStorage(page)).not.toContain("a secret key");

    await page.goto(`${path}?tool=add`);
    await expectTyped([["Arguments as JSON", '{"a": 1, "b']]);
    expect(await field(page, "Arguments as JSON").evaluate((box) => box.validity.valid)).toBe(false);
    await button(page, "Account").click();
    await Promise.all([page.waitForEvent("load"), button(page, "Sign out").click()]);
    expect(await readStorage(page)).not.toContain("For echo");
  });

  test("a server gets what its form shows, and not the default of a field that was emptied", async () => {
    const properties = {
      greeting: { type: "string", default: "Hello" },
      extras: { type: "array", items: { type: "string", enum: ["milk", "sugar"] }, default: ["milk"] },
      cups: { type: "integer", default: 2 },
    };
    const order: FixtureTool = {
      name: "order",
      inputSchema: { type: "object", properties: {} },
      async run(_args, { elicit }) {
        const { content } = await elicit({
          mode: "form",
          message: "How?",
          requestedSchema: { type: "object", properties },
        });
        return textResult(JSON.stringify(content));
      },
    };
    const user = await signUp(product);
    await openAs(user, (await registerDraft(user, { tools: [order] })).path);
    await button(page, "Run").click();
    await field(page, "greeting string").fill("");
    await page.getByLabel("milk").uncheck();
    await field(page, "cups integer").fill("");
    const blocksEmptyNumber = await field(page, "cups integer").evaluate((input) => input.validity.valueMissing);
    await field(page, "cups integer").fill("3");
    await button(page, "Submit").click();
    const result = await callCard(page, "order").locator("pre").getByText("cups").first().locator("..").innerText();
    expect([JSON.parse(result), blocksEmptyNumber]).toEqual([{ greeting: "", extras: [], cups: 3 }, true]);
  });

  test("a message that is sent right after a change of model goes to that model", async () => {
    const user = await signUp(product);
    const { id } = await openDialogue(user);
    await openAs(user, `/chat/${id}`);
    const slow = Promise.withResolvers<void>();
    await page.route(`**/api/v1/dialogues/${id}`, async (route) => {
      if (route.request().method() === "PATCH") await slow.promise;
      await route.continue();
    });
    const watched = watchWrites(page);
    await page.getByLabel("Model").selectOption("compatible:other");
    await sendMessage(page, "Which model?");
    await expectTyped([["Message", ""]]);
    const whileSaving = [await page.getByLabel("Model").inputValue(), watched.routes()];
    slow.resolve();
    await page.getByText("Heard.").waitFor();
    expect(whileSaving).toEqual(["compatible:other", ["PATCH /dialogues/{id}"]]);
    expect(model.requests.findLast(({ text }) => text === "Which model?").body.model).toBe("other");
  });

  test("a call that waits for approval shows the invisible characters of its arguments", async () => {
    const user = await signUp(product);
    const { slug } = await registerDraft(user);
    const dialogue = await openDialogue(user, { servers: [slug] });
    await dialogue.turn({ text: "save_note Pay \u202e001" });
    await openAs(user, `/chat/${dialogue.id}`);
    await callCard(page, "save_note").getByText("Pay \\u202e001").waitFor();
  });

  test("a message that fails returns to the dialogue that it was typed in", async () => {
    const user = await signUp(product);
    const [home] = [await openDialogue(user, { title: "Home" }), await openDialogue(user, { title: "Away" })];
    await openAs(user, `/chat/${home.id}`);
    const left = Promise.withResolvers<void>();
    await failRoute(page, "POST /dialogues/{id}/turns", left.promise);
    await sendMessage(page, "For home");
    await link(page, "Away").click();
    await page.getByRole("heading", { name: "Away" }).waitFor();
    await messageBox(page).fill("For away");
    left.resolve();
    await page.getByText(FAILURE.json.error.message).waitFor();
    expect(await messageBox(page).inputValue()).toBe("For away");
    await link(page, "Home").click();
    await expectTyped([["Message", "For home"]]);
  });

  test("a message that is still being sent is kept through a reload", async () => {
    const user = await signUp(product);
    await openAs(user, `/chat/${(await openDialogue(user)).id}`);
    await failRoute(page, "POST /dialogues/{id}/turns", new Promise(() => {}));
    await sendMessage(page, "On its way");
    await expectTyped([["Message", ""]]);
    await page.reload();
    await expectTyped([["Message", "On its way"]]);
  });

  describe("a file that is still being read", () => {
    /** Attaches a file that the page cannot read until the returned function is called. */
    async function attachSlowFile() {
      await messageBox(page).waitFor();
      await page.evaluate(() => {
        const { promise, resolve } = Promise.withResolvers();
        const { arrayBuffer } = Blob.prototype;
        File.prototype.arrayBuffer = function () {
          return promise.then(() => arrayBuffer.call(this));
        };
        const isRead = new Promise((done) => {
          const { readAsDataURL } = FileReader.prototype;
          FileReader.prototype.readAsDataURL = function (file) {
            this.addEventListener("loadend", done);
            readAsDataURL.call(this, file);
          };
        });
        window.finishReading = () => Promise.all([resolve(), isRead]).then(() => {});
      });
      await page
        .locator("input[type=file]")
        .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("A") });
      return () => page.evaluate("finishReading()");
    }

    test("follows the new chat's draft into the dialogue that the first message made", async () => {
      await openAs(await signUp(product), "/chat");
      const accepted = Promise.withResolvers<void>();
      await page.route("**/api/v1/turns", (route) => accepted.promise.then(() => route.continue()));
      await sendMessage(page, "First");
      const finishReading = await attachSlowFile();
      accepted.resolve();
      await page.getByText("Heard.").waitFor();
      await finishReading();
      await button(page, "Remove a.txt").waitFor();
      await link(page, "New dialogue").first().click();
      await button(page, "Remove a.txt").waitFor({ state: "detached" });
    });

    test("does not take its message to the dialogue that is opened meanwhile", async () => {
      const user = await signUp(product);
      const [home] = [await openDialogue(user, { title: "Home" }), await openDialogue(user, { title: "Away" })];
      await openAs(user, `/chat/${home.id}`);
      const watched = watchWrites(page);
      const finishReading = await attachSlowFile();
      await sendMessage(page, "For home");
      await link(page, "Away").click();
      await page.getByRole("heading", { name: "Away" }).waitFor();
      await finishReading();

      await watched.settle();
      expect(watched.routes()).toEqual([]);
      await link(page, "Home").click();
      await button(page, "Remove a.txt").waitFor();
      await expectTyped([["Message", "For home"]]);
    });
  });

  test("a reviewer's unsent note is not shown to the next reviewer in that browser", async () => {
    const [author, first, second] = [await signUp(product), await admin(), await signUp(product)];
    await first.patch(`/users/${second.id}`, { role: "reviewer" });
    const { id } = (await author.post(`${(await registerDraft(author)).path}/review`)).body;
    await openAs(first, `/reviews/${id}`);
    await field(page, "Note to the owner").fill("Half a thought");
    await page.context().addCookies([...second.cookies].map(([name, value]) => ({ name, value, url: product.url })));
    await page.reload();
    expect(await field(page, "Note to the owner").inputValue()).toBe("");
  });

  test("a pasted config is cleared once it is read, and what was found in it stays", async () => {
    await openAs(await signUp(product), "/import");
    const vault = { url: (await startMcpServerForTest()).url, headers: { "x-key": "a secret key" } };
    await field(page, "Config").fill(JSON.stringify({ mcpServers: { vault } }));
    await button(page, "Find servers").click();
    await button(page, "Register: vault").waitFor();
    expect(await field(page, "Config").inputValue()).toBe("");
    expect((await page.content()) + (await readStorage(page))).not.toContain("a secret key");
    await link(page, "Market").click();
    await page.goBack();
    await button(page, "Register: vault").waitFor();
  });
});
