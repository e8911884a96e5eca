import type { Page } from "playwright-core";
import type { SignedInUser } from "../../support/caller.ts";
import { expectSuccess, startMcpServerForTest } from "../../support/market.ts";
import { button } from "../visit.ts";
import type { RowContext, WriteRow } from "./row.ts";

async function withOneWebhook({ admin }: RowContext) {
  const [visitor, receiver] = [await admin(), await startMcpServerForTest()];
  for (const { id } of (await visitor.get("/webhooks")).body.items) await visitor.delete(`/webhooks/${id}`);
  await expectSuccess(visitor.post("/webhooks", { url: receiver.origin, actions: ["team.deleted"] }));
  return { visitor, path: "/settings/webhooks" };
}

const findPerson = (user: SignedInUser) => async (page: Page) => {
  await page.getByRole("searchbox").fill(user.email);
  await page.getByText("(you)").waitFor({ state: "detached" });
  await page.getByText(user.email).waitFor();
};

async function withSource({ admin, product }: RowContext, base: string) {
  const visitor = await admin();
  await expectSuccess(visitor.post("/sources", { url: `${product.url}/${base}` }));
  return { visitor, path: "/settings/sources" };
}

export const ADMIN_ROWS: WriteRow[] = [
  {
    name: "add a webhook",
    routes: ["POST /webhooks"],
    arrange: async ({ admin, modelUrl }) => ({
      visitor: await admin(),
      path: "/settings/webhooks",
      open: [(page) => page.getByText("Choose some").click(), (page) => page.getByLabel("Team deleted").check()],
      typed: { URL: `${modelUrl}/hook` },
      secret: ["URL"],
      press: "Add a webhook",
      sent: { url: `${modelUrl}/hook`, format: "standard", actions: ["team.deleted"] },
    }),
  },
  {
    name: "test a webhook",
    routes: ["POST /webhooks/{id}/test"],
    arrange: async (context) => ({ ...(await withOneWebhook(context)), press: "Test" }),
  },
  {
    name: "delete a webhook",
    routes: ["DELETE /webhooks/{id}"],
    arrange: async (context) => ({ ...(await withOneWebhook(context)), open: ["Delete"], press: "Delete" }),
  },
  {
    name: "invite",
    routes: ["POST /invitations"],
    trait: "reloads",
    arrange: async ({ admin }) => ({
      visitor: await admin(),
      path: "/settings/invitations",
      typed: { Note: "For Mina", "Days valid": "3" },
      press: "Invite",
      sent: { note: "For Mina", days: 3 },
    }),
  },
  {
    name: "add a source",
    routes: ["POST /sources"],
    followUps: ["POST /sources/{id}/sync"],
    trait: "reloads",
    arrange: async ({ admin, product: { url } }) => ({
      visitor: await admin(),
      path: "/settings/sources",
      typed: { "Registry URL": `${url}/added` },
      press: "Add",
      sent: { url: `${url}/added` },
    }),
  },
  {
    name: "sync a source",
    routes: ["POST /sources/{id}/sync"],
    arrange: async (context) => ({ ...(await withSource(context, "synced")), press: "Sync now" }),
  },
  {
    name: "remove a source",
    routes: ["DELETE /sources/{id}"],
    arrange: async (context) => ({
      ...(await withSource(context, "removed")),
      open: [(page) => button(page, "Remove").last().click()],
      press: "Remove",
    }),
  },
  {
    name: "withdraw an invitation",
    routes: ["DELETE /invitations/{id}"],
    async arrange({ admin }) {
      const visitor = await admin();
      await visitor.post("/invitations", {});
      return {
        visitor,
        path: "/settings/invitations",
        open: [(page) => button(page, "Withdraw").first().click()],
        press: "Withdraw",
      };
    },
  },
  {
    name: "change a person's cap",
    routes: ["PATCH /users/{id}"],
    arrange: async ({ user, admin }) => ({
      visitor: await admin(),
      path: "/settings/people",
      open: [findPerson(user), "Edit"],
      typed: { "Daily token cap": "500" },
      press: "Save",
      sent: { dailyTokens: 500 },
    }),
  },
  {
    name: "make a reset link",
    routes: ["POST /users/{id}/password-reset"],
    arrange: async ({ user, admin }) => ({
      visitor: await admin(),
      path: "/settings/people",
      open: [findPerson(user)],
      press: "Make a reset link",
    }),
  },
  {
    name: "delete a person",
    routes: ["DELETE /users/{id}"],
    async arrange({ user, admin }) {
      await expectSuccess((await admin()).patch(`/users/${user.id}`, { active: false }));
      return { visitor: await admin(), path: "/settings/people", open: [findPerson(user), "Delete"], press: "Delete" };
    },
  },
];
