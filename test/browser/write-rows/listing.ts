import { registerDraft } from "../../support/market.ts";
import { storeUrl } from "../../support/stored-url.ts";
import { ECHO, type WriteRow } from "./row.ts";

export const LISTING_ROWS: WriteRow[] = [
  {
    name: "edit a listing",
    routes: ["PATCH /servers/{slug}"],
    trait: "reloads",
    arrange: async ({ user }) => ({
      path: `${(await registerDraft(user, ECHO)).path}/manage`,
      typed: { Description: "Edited" },
      press: "Save changes",
      sent: { description: "Edited" },
    }),
  },
  {
    name: "replace the key in a stored URL",
    routes: ["PATCH /servers/{slug}"],
    async arrange({ product, user }) {
      const { mcp, path } = await registerDraft(user, ECHO);
      storeUrl(product, mcp.url, `${mcp.url}?api_key=old-secret`);
      return {
        path,
        open: ["Replace the key"],
        typed: { api_key: "a new secret" },
        secret: ["api_key"],
        press: "Replace the key",
      };
    },
  },
  {
    name: "refresh a server",
    routes: ["POST /servers/{slug}/refresh"],
    arrange: async ({ user }) => ({ path: (await registerDraft(user, ECHO)).path, press: "Refresh" }),
  },
  {
    name: "delete a server",
    routes: ["DELETE /servers/{slug}"],
    async arrange({ user }) {
      const { path, slug } = await registerDraft(user, ECHO);
      return { path: `${path}/manage`, open: ["Delete"], typed: { "to confirm": slug }, press: "Delete" };
    },
  },
  {
    name: "call a tool by hand",
    routes: ["POST /dialogues", "POST /dialogues/{id}/turns"],
    trait: "reloads",
    arrange: async ({ user }) => ({
      path: (await registerDraft(user, ECHO)).path,
      typed: { "text string": "Hello" },
      press: "Run",
    }),
  },
  {
    name: "stop a call by hand",
    routes: ["POST /dialogues/{id}/stop"],
    arrange: async ({ user }) => ({
      path: `${(await registerDraft(user)).path}?tool=hang`,
      open: ["Run", (page) => page.getByText("0", { exact: true }).waitFor()],
      press: "Stop",
    }),
  },
  {
    name: "read a resource",
    routes: ["POST /toolboxes/{toolbox}/servers/{slug}/resources/read"],
    arrange: async ({ user }) => ({ path: `${(await registerDraft(user, ECHO)).path}/resources`, press: "Read" }),
  },
  {
    name: "preview a prompt",
    routes: ["POST /toolboxes/{toolbox}/servers/{slug}/prompts/get"],
    trait: "reloads",
    arrange: async ({ user }) => ({
      path: `${(await registerDraft(user, ECHO)).path}/prompts`,
      typed: { "who string": "Mina" },
      press: "Preview",
    }),
  },
];
