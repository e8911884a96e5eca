import type { Page } from "playwright-core";
import { addHoldingToolbox, approvalIdIn } from "../../support/approvals.ts";
import { askForConsent } from "../../support/gateway.ts";
import { registerDraft } from "../../support/market.ts";
import { button } from "../visit.ts";
import { ECHO, KEY, type WriteRow } from "./row.ts";

const openPermissions = (page: Page) => page.getByText("Permissions and credentials").click();

export const SETTINGS_ROWS: WriteRow[] = [
  {
    name: "create a token",
    routes: ["POST /tokens"],
    trait: "reloads",
    arrange: () => ({ path: "/settings/tokens", typed: { "Token name": "Laptop" }, press: "Create a token" }),
  },
  {
    name: "revoke a token",
    routes: ["DELETE /tokens/{id}"],
    async arrange({ user }) {
      await user.post("/tokens", { name: "Laptop" });
      return { path: "/settings/tokens", open: ["Revoke"], press: "Revoke" };
    },
  },
  ...(
    [
      { name: "test a model key", routes: ["POST /model-keys/{provider}/test"], press: "Test connection" },
      { name: "add a model key", routes: ["PUT /model-keys/{provider}"], press: "Save", trait: "reloads" },
    ] satisfies (Omit<WriteRow, "arrange"> & { press: string })[]
  ).map(({ press, ...row }) => ({
    ...row,
    arrange: ({ modelUrl }) => ({
      path: "/settings/models",
      open: [(page) => button(page, "Add key").last().click()],
      typed: { "Base URL": modelUrl, "API key": "a-secret-key", Models: "scripted" },
      secret: ["API key"],
      press,
    }),
  })),
  {
    name: "edit a model key",
    routes: ["PUT /model-keys/{provider}"],
    async arrange({ user, modelUrl }) {
      await user.put("/model-keys/compatible", { baseUrl: modelUrl, models: ["scripted"] });
      return {
        path: "/settings/models",
        open: ["Edit"],
        typed: { Models: "other" },
        press: "Save",
        sent: { models: ["other"] },
      };
    },
  },
  {
    name: "remove a model key",
    routes: ["DELETE /model-keys/{provider}"],
    async arrange({ user, modelUrl }) {
      await user.put("/model-keys/compatible", { baseUrl: modelUrl, models: ["scripted"] });
      return { path: "/settings/models", open: ["Remove"], press: "Remove" };
    },
  },
  {
    name: "answer a gateway client",
    routes: ["POST /gateway/requests/{id}/decision"],
    trait: "leaves",
    arrange: async ({ product }) => ({
      path: `/connect?request=${(await askForConsent(product)).id}`,
      open: [(page) => page.route(/\/callback\?/, (route) => route.fulfill({ body: "The client" }))],
      press: "Allow",
    }),
  },
  {
    name: "approve a gateway call",
    routes: ["POST /approvals/{id}/decision"],
    async arrange({ user }) {
      const { save } = await addHoldingToolbox(user);
      return { path: `/approvals/${approvalIdIn(await save())}`, press: "Approve" };
    },
  },
  {
    name: "revoke a gateway client",
    routes: ["DELETE /gateway/clients/{id}"],
    async arrange({ product, user }) {
      await (await askForConsent(product)).approve(user);
      return { path: "/settings/gateway", open: ["Revoke"], press: "Revoke" };
    },
  },
  {
    name: "make a toolbox",
    routes: ["POST /toolboxes"],
    trait: "reloads",
    arrange: () => ({
      path: "/settings",
      open: ["Make another toolbox"],
      typed: { Slug: "Work" },
      press: "Create",
      sent: { slug: "work" },
    }),
  },
  {
    name: "rename a toolbox",
    routes: ["PATCH /toolboxes/{toolbox}"],
    async arrange({ user }) {
      await user.post("/toolboxes", { slug: "work" });
      return { path: "/settings", open: ["Rename"], typed: { Name: "Home" }, press: "Save", sent: { name: "Home" } };
    },
  },
  {
    name: "change a toolbox's mode",
    routes: ["PATCH /toolboxes/{toolbox}"],
    trait: "toggles",
    arrange: () => ({
      path: "/settings/gateway",
      open: [(page) => page.getByText("Options").click()],
      press: "By search",
      sent: { mode: "search" },
    }),
  },
  {
    name: "make a toolbox's token",
    routes: ["POST /tokens"],
    arrange: () => ({
      path: "/settings/gateway",
      open: ["Token"],
      press: "Create a token",
      sent: { name: "Claude Code", toolbox: "default" },
    }),
  },
  {
    name: "delete a toolbox",
    routes: ["DELETE /toolboxes/{toolbox}"],
    async arrange({ user }) {
      await user.post("/toolboxes", { slug: "work" });
      return { path: "/settings?toolbox=work", open: ["Delete"], press: "Delete" };
    },
  },
  {
    name: "add a server to the toolbox",
    routes: ["PUT /toolboxes/{toolbox}/servers/{slug}"],
    arrange: () => ({ path: "/", press: "Add Calculator" }),
  },
  {
    name: "save a server's key",
    routes: ["PUT /toolboxes/{toolbox}/servers/{slug}"],
    async arrange({ user }) {
      const { slug } = await registerDraft(user, { ...ECHO, key: KEY }, { credentials: KEY });
      await user.delete(`/toolbox/${slug}/credentials`);
      return { path: "/settings", open: [/^Connect to/], typed: KEY, secret: ["x-key"], press: "Save key" };
    },
  },
  {
    name: "disable a server",
    routes: ["PUT /toolboxes/{toolbox}/servers/{slug}"],
    trait: "toggles",
    async arrange({ user }) {
      await user.put("/toolbox/calculator", {});
      return { path: "/settings", press: (page) => page.getByRole("checkbox"), sent: { enabled: false } };
    },
  },
  {
    name: "change a server's approval",
    routes: ["PUT /toolboxes/{toolbox}/servers/{slug}"],
    trait: "toggles",
    async arrange({ user }) {
      await user.put("/toolbox/calculator", {});
      return { path: "/settings", open: [openPermissions], press: "Always ask", sent: { approval: "always" } };
    },
  },
  {
    name: "check the toolbox",
    routes: ["POST /toolboxes/{toolbox}/refresh"],
    async arrange({ user }) {
      await user.put("/toolbox/calculator", {});
      return { path: "/settings", press: "Check all" };
    },
  },
  {
    name: "disconnect",
    routes: ["DELETE /toolboxes/{toolbox}/servers/{slug}/credentials"],
    async arrange({ user }) {
      await registerDraft(user, { ...ECHO, key: KEY }, { credentials: KEY });
      return { path: "/settings", open: [openPermissions, "Disconnect"], press: "Disconnect" };
    },
  },
  {
    name: "remove a server from the toolbox",
    routes: ["DELETE /toolboxes/{toolbox}/servers/{slug}"],
    async arrange({ user }) {
      await user.put("/toolbox/calculator", {});
      return { path: "/settings", open: [openPermissions, "Remove"], press: "Remove" };
    },
  },
];
