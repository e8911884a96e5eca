import type { Page } from "playwright-core";
import { serverWithApp } from "../../fixtures/mcp-app.ts";
import { STANDARD_TOOLS } from "../../fixtures/mcp-server.ts";
import { expectSuccess, registerDraft } from "../../support/market.ts";
import { openDialogue } from "../../support/turns.ts";
import { appFrame, button } from "../visit.ts";
import { ECHO, type RowContext, type WriteRow } from "./row.ts";

const openMenu = (item: string) => async (page: Page) => {
  await button(page.locator("header"), /^Actions for/).click();
  await page.getByRole("menuitem", { name: item }).click();
};

/** Returns the page of a dialogue that has one server, after a turn with this message. */
async function chatAfter({ user }: RowContext, text: string, { running = false } = {}) {
  const { slug } = await registerDraft(user);
  const dialogue = await openDialogue(user, { servers: [slug] });
  if (running) await (await dialogue.streamTurn({ text })).drop();
  else await dialogue.turn({ text });
  return `/chat/${dialogue.id}`;
}

export const CHAT_ROWS: WriteRow[] = [
  {
    name: "send a first message",
    routes: ["POST /turns"],
    trait: "reloads",
    arrange: () => ({ path: "/chat", typed: { Message: "wait" }, press: "Send" }),
  },
  {
    name: "send a starter",
    routes: ["POST /turns"],
    async arrange({ user }) {
      const { slug } = await registerDraft(user, ECHO, { starters: ["Say hello"] });
      return { path: `/chat?server=${slug}`, press: (page) => button(page, /^Say hello/) };
    },
  },
  {
    name: "stop a turn",
    routes: ["POST /dialogues/{id}/stop"],
    arrange: async (context) => ({
      path: await chatAfter(context, "wait", { running: true }),
      typed: { Message: "Not yet" },
      press: "Stop",
    }),
  },
  {
    name: "retry a turn",
    routes: ["POST /dialogues/{id}/turns"],
    arrange: async (context) => ({ path: await chatAfter(context, "Hello"), press: "Retry" }),
  },
  {
    name: "edit a message",
    routes: ["POST /dialogues/{id}/turns"],
    arrange: async (context) => ({
      path: await chatAfter(context, "Hello"),
      open: ["Edit the message"],
      typed: { "Edit the message": "Goodbye" },
      press: (page) => button(page.getByRole("article"), "Send"),
    }),
  },
  {
    name: "rerun a call",
    routes: ["POST /dialogues/{id}/turns"],
    arrange: async (context) => ({
      path: await chatAfter(context, "echo"),
      open: [/ \/ echo/, "Edit and rerun"],
      typed: { "text string": "Again" },
      press: "Run",
    }),
  },
  {
    name: "allow a call",
    routes: ["POST /dialogues/{id}/answers"],
    arrange: async (context) => ({ path: await chatAfter(context, "save_note"), press: "Allow" }),
  },
  {
    name: "allow a call with other arguments",
    routes: ["POST /dialogues/{id}/answers"],
    arrange: async (context) => ({
      path: await chatAfter(context, "save_note"),
      open: ["Edit arguments"],
      typed: { "text string": "Oat milk" },
      press: "Allow with these arguments",
    }),
  },
  {
    name: "decline a call",
    routes: ["POST /dialogues/{id}/answers"],
    arrange: async (context) => ({ path: await chatAfter(context, "save_note"), press: "Decline" }),
  },
  {
    name: "allow an app's call",
    routes: ["POST /dialogues/{id}/apps/{callId}/calls"],
    async arrange({ user }) {
      const { slug } = await registerDraft(user, serverWithApp());
      const dialogue = await openDialogue(user);
      await dialogue.turn({ call: { server: slug, tool: "show" } });
      const askToSave = async (page: Page) => {
        await (await appFrame(page, slug)).evaluate(() => {
          tell("ui/notifications/size-changed", { height: 40 });
          void ask("tools/call", { name: "save" });
        });
        await button(page, "Allow").click({ trial: true });
      };
      const sent = { tool: "save", arguments: {}, approved: true, always: false };
      return { path: `/chat/${dialogue.id}`, open: [askToSave], press: "Allow", sent };
    },
  },
  {
    name: "fill in a server's form",
    routes: ["POST /dialogues/{id}/answers"],
    trait: "reloads",
    arrange: async (context) => ({
      path: await chatAfter(context, "ask_name"),
      typed: { "name string": "하늘" },
      press: "Submit",
    }),
  },
  {
    name: "change a dialogue's instructions",
    routes: ["PATCH /dialogues/{id}"],
    arrange: async (context) => ({
      path: await chatAfter(context, "Hello"),
      open: ["Instructions"],
      typed: { "System prompt": "Answer in verse." },
      press: "Save",
      sent: { instructions: "Answer in verse." },
    }),
  },
  {
    name: "open a link in a result",
    routes: ["POST /dialogues/{id}/resources/read"],
    async arrange({ user }) {
      const run = () => ({ content: [{ type: "resource_link", uri: "note://a", name: "A note" }] });
      const { slug } = await registerDraft(user, { tools: [{ ...STANDARD_TOOLS[0], run }] });
      const dialogue = await openDialogue(user);
      await dialogue.turn({ call: { server: slug, tool: STANDARD_TOOLS[0].name } });
      return { path: `/chat/${dialogue.id}`, press: "Open", sent: { server: slug, uri: "note://a" } };
    },
  },
  {
    name: "save a turn as a test case",
    routes: ["POST /servers/{slug}/tests/cases"],
    arrange: async (context) => ({
      path: await chatAfter(context, "Hello"),
      open: ["Save as a test case"],
      typed: { Prompt: "Say goodbye" },
      press: "Save",
    }),
  },
  {
    name: "switch a server off in the chat",
    routes: ["PUT /toolboxes/{toolbox}/servers/{slug}"],
    trait: "toggles",
    async arrange({ user }) {
      await user.put("/toolbox/calculator", {});
      return {
        path: "/chat",
        press: (page) => page.getByRole("group", { name: "Servers for" }).getByRole("button"),
        sent: { enabled: false },
      };
    },
  },
  {
    name: "use the whole toolbox",
    routes: ["PATCH /dialogues/{id}"],
    trait: "toggles",
    arrange: async (context) => ({
      path: await chatAfter(context, "Hello"),
      press: "Use my whole toolbox",
      sent: { servers: null },
    }),
  },
  {
    name: "rename a dialogue",
    routes: ["PATCH /dialogues/{id}"],
    arrange: async (context) => ({
      path: await chatAfter(context, "Hello"),
      open: [openMenu("Rename")],
      typed: { Title: "Greetings" },
      press: "Save",
      sent: { title: "Greetings" },
    }),
  },
  {
    name: "start a comparison",
    routes: ["POST /comparisons"],
    trait: "reloads",
    arrange: () => ({ path: "/compare", typed: { Message: "wait" }, press: "Send" }),
  },
  {
    name: "share a dialogue",
    routes: ["POST /dialogues/{id}/shares"],
    arrange: async (context) => ({
      path: await chatAfter(context, "Hello"),
      open: [openMenu("Share"), (page) => page.getByRole("dialog").getByText("Heard.").waitFor()],
      press: "Create link",
    }),
  },
  {
    name: "revoke a share",
    routes: ["DELETE /shares/{id}"],
    async arrange(context) {
      const path = (await chatAfter(context, "Hello")).replace("chat", "dialogues");
      await expectSuccess(context.user.post(`${path}/shares`, { access: "members" }));
      return { path: "/settings/shares", open: ["Revoke"], press: "Revoke" };
    },
  },
  {
    name: "delete a dialogue",
    routes: ["DELETE /dialogues/{id}"],
    arrange: async (context) => ({
      path: await chatAfter(context, "Hello"),
      open: [openMenu("Delete")],
      press: "Delete",
    }),
  },
];
