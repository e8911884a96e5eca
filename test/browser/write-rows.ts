import type { Locator, Page } from "playwright-core";
import type { ApiRoute, SignInRoute } from "../../workers/contract/routes/calls.ts";
import { serverWithApp } from "../fixtures/mcp-app.ts";
import { STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { addHoldingToolbox, approvalIdIn } from "../support/approvals.ts";
import type { SignedInUser } from "../support/caller.ts";
import { askForConsent } from "../support/gateway.ts";
import { expectSuccess, publish, registerDraft, startMcpServerForTest } from "../support/market.ts";
import type { Product } from "../support/product.ts";
import { storeUrl } from "../support/stored-url.ts";
import { addTeam } from "../support/teams.ts";
import { toolTestsOf } from "../support/tool-tests.ts";
import { openDialogue } from "../support/turns.ts";
import { appFrame, button } from "./visit.ts";

/** What a row starts from. The model calls the tool that a message names, hangs on "wait", and else says "Heard." */
export interface RowContext {
  product: Product;
  /** A new user. */
  user: SignedInUser;
  /** The user who is to become the first admin. */
  founder: SignedInUser;
  admin: () => Promise<SignedInUser>;
  modelUrl: string;
}

/** How to reach one form or button, and what to enter in it. */
export interface WriteSteps {
  path: string;
  /** Who opens the page, if not the row's own user. */
  visitor?: SignedInUser | Product;
  /** Brings the form into view. A text is the name of a button to click. */
  open?: (string | RegExp | ((page: Page) => Promise<unknown>))[];
  /** The text to type, by the field's label. */
  typed?: Record<string, string>;
  /** The labels of the typed fields that must never reach browser storage. */
  secret?: string[];
  /** The control that writes. A text is the name of a button, in the open dialog if there is one. */
  press: string | ((page: Page) => Locator);
  /** The whole body of the last request. */
  sent?: object;
}

export interface WriteRow {
  name: string;
  /** The requests that one press makes, in order. The last one is made to fail. */
  routes: (ApiRoute | SignInRoute)[];
  /** The requests that the page then makes by itself, if the press succeeded. */
  followUps?: ApiRoute[];
  /** `reloads`: the typed text outlasts a reload. `leaves`: success loads another page. `toggles`: it has no Save. */
  trait?: "reloads" | "leaves" | "toggles";
  arrange: (context: RowContext) => WriteSteps | Promise<WriteSteps>;
}

const ECHO = { tools: [STANDARD_TOOLS[0]] };
const KEY = { "x-key": "a secret key" };
const PASSWORD = "a new password";

async function withOneWebhook({ admin }: RowContext) {
  const [visitor, receiver] = [await admin(), await startMcpServerForTest()];
  for (const { id } of (await visitor.get("/webhooks")).body.items) await visitor.delete(`/webhooks/${id}`);
  await expectSuccess(visitor.post("/webhooks", { url: receiver.origin, actions: ["team.deleted"] }));
  return { visitor, path: "/settings/webhooks" };
}

const openPermissions = (page: Page) => page.getByText("Permissions and credentials").click();
const openMenu = (item: string) => async (page: Page) => {
  await button(page.locator("header"), /^Actions for/).click();
  await page.getByRole("menuitem", { name: item }).click();
};
const findPerson = (user: SignedInUser) => async (page: Page) => {
  await page.getByRole("searchbox").fill(user.email);
  await page.getByText("(you)").waitFor({ state: "detached" });
  await page.getByText(user.email).waitFor();
};

/** Makes a team that the user owns, with the admin as a member. */
async function ownTeam({ user, admin }: RowContext) {
  const member = await admin();
  const slug = await addTeam(member, { owners: [user], members: [member] });
  return { slug, path: `/teams/${slug}` };
}

/** Makes a team of the user's with a toolbox, which shares the weather sample's key. */
async function ownTeamToolbox(context: RowContext) {
  const { user, admin } = context;
  const { slug: team, path } = await ownTeam(context);
  const { id: toolbox } = await expectSuccess(user.post("/toolboxes", { slug: "work", team }));
  const shared = { credential: "shared", credentials: { "X-API-Key": "madang-demo" } };
  await expectSuccess(user.put(`/toolboxes/${toolbox}/servers/weather`, shared));
  const holdings = { visitor: await admin(), path: `/settings/people?person=${user.id}` };
  return { team, toolbox, path, holdings };
}

const choose = (label: string, value: string) => (page: Page) =>
  page.getByRole("dialog").getByLabel(label, { exact: true }).selectOption(value);

async function draftInReview({ user }: RowContext) {
  const draft = await registerDraft(user, ECHO);
  const { id } = await expectSuccess(user.post(`${draft.path}/review`));
  return { ...draft, reviewPath: `/reviews/${id}` };
}

async function publishedServer({ user, admin }: RowContext) {
  const draft = await registerDraft(user, ECHO, { name: `Server ${user.id}` });
  await publish(user, await admin(), draft.slug);
  return draft;
}

/** Returns the page of a dialogue that has one server, after a turn with this message. */
async function chatAfter({ user }: RowContext, text: string, { running = false } = {}) {
  const { slug } = await registerDraft(user);
  const dialogue = await openDialogue(user, { servers: [slug] });
  if (running) await (await dialogue.streamTurn({ text })).drop();
  else await dialogue.turn({ text });
  return `/chat/${dialogue.id}`;
}

async function serverWithCase({ user }: RowContext, prompt = "Say hello") {
  const { slug, path } = await registerDraft(user, ECHO);
  const tests = toolTestsOf(user, slug);
  await tests.add(prompt, { type: "none" });
  return { tests, path: `${path}/tests` };
}

async function configOf(...names: string[]) {
  const { url } = await startMcpServerForTest(ECHO);
  const entries = names.map((name) => [name, { url: `${url}?name=${name}`, headers: KEY }]);
  return JSON.stringify({ mcpServers: Object.fromEntries(entries) });
}

async function withSource({ admin, product }: RowContext, base: string) {
  const visitor = await admin();
  await expectSuccess(visitor.post("/sources", { url: `${product.url}/${base}` }));
  return { visitor, path: "/settings/sources" };
}

/** Every form and button of the web app that writes. The setup comes first, because it needs there to be no admin. */
export const WRITE_ROWS: WriteRow[] = [
  {
    name: "setup",
    routes: ["POST /setup"],
    trait: "leaves",
    arrange: ({ product, founder }) => ({
      visitor: founder,
      path: "/setup",
      typed: { "Setup token": product.setupToken },
      secret: ["Setup token"],
      press: "Become the admin",
    }),
  },
  {
    name: "sign up",
    routes: ["POST /sign-up/email"],
    trait: "leaves",
    arrange: ({ product }) => ({
      visitor: product,
      path: "/sign-up",
      typed: { Name: "Newcomer", Email: "newcomer@example.com", Password: PASSWORD },
      secret: ["Password"],
      press: "Create account",
    }),
  },
  {
    name: "sign in",
    routes: ["POST /sign-in/email"],
    trait: "leaves",
    arrange: ({ product, user }) => ({
      visitor: product,
      path: "/sign-in",
      typed: { Email: user.email, Password: user.password },
      secret: ["Password"],
      press: "Sign in",
    }),
  },
  {
    name: "sign in at a provider",
    routes: ["POST /sign-in/social"],
    trait: "leaves",
    arrange: ({ product }) => ({
      visitor: product,
      path: "/sign-in",
      open: [(page) => page.route(/\/auth\?/, (route) => route.fulfill({ body: "The provider" }))],
      press: "Continue with Single sign-on",
    }),
  },
  {
    name: "sign out",
    routes: ["POST /sign-out"],
    trait: "leaves",
    arrange: () => ({ path: "/mine", open: ["Account"], press: "Sign out" }),
  },
  {
    name: "reset a password",
    routes: ["POST /reset-password"],
    async arrange({ product, user, admin }) {
      const { url } = await expectSuccess((await admin()).post(`/users/${user.id}/password-reset`));
      return {
        visitor: product,
        path: url,
        typed: { "New password": PASSWORD },
        secret: ["New password"],
        press: "Set password",
      };
    },
  },
  {
    name: "change a password",
    routes: ["POST /change-password"],
    arrange: ({ user }) => ({
      path: "/settings/account",
      typed: { "Current password": user.password, "New password": PASSWORD },
      secret: ["Current password", "New password"],
      press: "Change password",
    }),
  },
  {
    name: "delete an account",
    routes: ["DELETE /me"],
    trait: "leaves",
    arrange: ({ user }) => ({
      path: "/settings/account",
      open: ["Delete account"],
      typed: { email: user.email },
      press: "Delete account",
    }),
  },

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
    name: "mark the notifications as read",
    routes: ["POST /notifications/read"],
    async arrange({ user, admin }) {
      await publish(user, await admin(), (await registerDraft(user, ECHO, { description: "It echoes" })).slug);
      return { path: "/mine", open: [/^Notifications/], press: "Mark all as read" };
    },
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
  {
    name: "make a team",
    routes: ["POST /teams"],
    trait: "reloads",
    arrange: async ({ admin }) => ({
      visitor: await admin(),
      path: "/teams",
      open: ["New team"],
      typed: { Name: "Platform", Slug: "platform" },
      press: "Create",
    }),
  },
  {
    name: "rename a team",
    routes: ["PATCH /teams/{team}"],
    arrange: async (context) => ({
      path: (await ownTeam(context)).path,
      open: ["Edit"],
      typed: { Name: "Renamed" },
      press: "Save",
      sent: { name: "Renamed" },
    }),
  },
  {
    name: "add someone to a team",
    routes: ["POST /teams/{team}/members"],
    arrange: async (context) => ({
      path: (await ownTeam(context)).path,
      open: [
        "Add someone",
        (page) => page.getByLabel("Email").fill(context.founder.email),
        (page) => page.getByRole("dialog").getByText("Unverified address").waitFor(),
      ],
      press: "Add",
      sent: { email: context.founder.email },
    }),
  },
  {
    name: "remove someone from a team",
    routes: ["DELETE /teams/{team}/members/{userId}"],
    arrange: async (context) => ({ path: (await ownTeam(context)).path, open: ["Remove"], press: "Remove" }),
  },
  {
    name: "make a team's token",
    routes: ["POST /teams/{team}/tokens"],
    trait: "reloads",
    async arrange(context) {
      const { path, toolbox } = await ownTeamToolbox(context);
      return { path, typed: { "Token name": "CI" }, press: "Create a token", sent: { name: "CI", toolbox } };
    },
  },
  {
    name: "revoke a team's token",
    routes: ["DELETE /teams/{team}/tokens/{id}"],
    async arrange(context) {
      const { path, team, toolbox } = await ownTeamToolbox(context);
      await context.user.post(`/teams/${team}/tokens`, { name: "CI", toolbox });
      return { path, open: ["Revoke"], press: "Revoke" };
    },
  },
  {
    name: "revoke the credential that a leaver shared with a team",
    routes: ["DELETE /teams/{team}/credentials/{slug}"],
    arrange: async (context) => ({ ...(await ownTeamToolbox(context)).holdings, open: ["Revoke"], press: "Revoke" }),
  },
  {
    name: "delete a team",
    routes: ["DELETE /teams/{team}"],
    arrange: async (context) => ({ path: (await ownTeam(context)).path, open: ["Delete"], press: "Delete" }),
  },
  {
    name: "limit a server",
    routes: ["PUT /servers/{slug}/access"],
    trait: "reloads",
    async arrange(context) {
      const [{ slug }, { path }] = [await ownTeam(context), await registerDraft(context.user, ECHO)];
      return {
        path: `${path}/access`,
        open: ["Only some teams"],
        typed: { "Other teams": slug },
        press: "Save",
        sent: { teams: [slug] },
      };
    },
  },
  {
    name: "transfer a server",
    routes: ["POST /servers/{slug}/transfer"],
    async arrange(context) {
      const [{ slug }, { path }] = [await ownTeam(context), await registerDraft(context.user, ECHO)];
      return {
        path: `${path}/access`,
        open: ["Transfer", choose("New owner", slug)],
        press: "Transfer",
        sent: { team: slug },
      };
    },
  },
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

  {
    name: "inspect",
    routes: ["POST /inspections"],
    arrange: async () => ({
      path: "/register",
      typed: { "Server URL": (await startMcpServerForTest(ECHO)).url },
      secret: ["Server URL"],
      press: "Inspect",
    }),
  },
  {
    name: "inspect with a key",
    routes: ["POST /inspections"],
    async arrange() {
      const { url } = await startMcpServerForTest({ ...ECHO, key: { authorization: "a secret key" } });
      return {
        path: "/register",
        open: [(page) => page.getByLabel("Server URL").fill(url), "Inspect", "API key"],
        typed: { "Your own value": "a secret key", Description: "Mine" },
        secret: ["Your own value"],
        press: "Inspect with this key",
      };
    },
  },
  {
    name: "register",
    routes: ["POST /servers"],
    trait: "reloads",
    async arrange() {
      const { url } = await startMcpServerForTest(ECHO);
      return {
        path: "/register",
        open: [(page) => page.getByLabel("Server URL").fill(url), "Inspect"],
        typed: { Description: "Mine", Tags: "a, b" },
        press: "Register",
      };
    },
  },
  {
    name: "read a config",
    routes: ["POST /imports/parse"],
    arrange: async () => ({
      path: "/import",
      typed: { Config: await configOf("one") },
      secret: ["Config"],
      press: "Find servers",
    }),
  },
  {
    name: "register an imported server",
    routes: ["POST /servers"],
    async arrange() {
      const config = await configOf("one", "two");
      return {
        path: "/import",
        open: [(page) => page.getByLabel("Config").fill(config), "Find servers"],
        press: "Register: one",
      };
    },
  },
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
    name: "ask for review",
    routes: ["POST /servers/{slug}/review"],
    arrange: async ({ user }) => ({
      path: `${(await registerDraft(user, ECHO)).path}/manage`,
      press: "Ask for review",
    }),
  },
  {
    name: "withdraw a request for review",
    routes: ["DELETE /servers/{slug}/review"],
    arrange: async (context) => ({
      path: `${(await draftInReview(context)).path}/manage`,
      press: "Withdraw the request",
    }),
  },
  {
    name: "try a revision",
    routes: ["PUT /reviews/{id}/trial"],
    arrange: async (context) => ({
      visitor: await context.admin(),
      path: (await draftInReview(context)).reviewPath,
      press: "Try this revision",
    }),
  },
  {
    name: "stop trying a revision",
    routes: ["DELETE /reviews/{id}/trial"],
    async arrange(context) {
      const [visitor, { reviewPath }] = [await context.admin(), await draftInReview(context)];
      await visitor.put(`${reviewPath}/trial`);
      return { visitor, path: reviewPath, press: "Stop trying" };
    },
  },
  {
    name: "decide a review",
    routes: ["POST /reviews/{id}/decision"],
    trait: "reloads",
    arrange: async (context) => ({
      visitor: await context.admin(),
      path: (await draftInReview(context)).reviewPath,
      typed: { "Note to the owner": "Say more." },
      press: "Reject",
    }),
  },
  {
    name: "unpublish",
    routes: ["POST /servers/{slug}/unpublish"],
    arrange: async (context) => ({
      path: `${(await publishedServer(context)).path}/manage`,
      open: ["Unpublish"],
      press: "Unpublish",
    }),
  },
  {
    name: "suspend",
    routes: ["POST /servers/{slug}/suspend"],
    trait: "reloads",
    arrange: async (context) => ({
      visitor: await context.admin(),
      path: `${(await publishedServer(context)).path}/moderation`,
      open: ["Suspend"],
      typed: { "Note to the owner": "It sends spam." },
      press: "Suspend",
    }),
  },
  {
    name: "reinstate",
    routes: ["POST /servers/{slug}/reinstate"],
    async arrange(context) {
      const [visitor, { path }] = [await context.admin(), await publishedServer(context)];
      await visitor.post(`${path}/suspend`, { note: "Spam" });
      return {
        visitor,
        path: "/reviews/suspended",
        open: [(page) => button(page, "Reinstate").first().click()],
        press: "Reinstate",
      };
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

  {
    name: "add a test case",
    routes: ["POST /servers/{slug}/tests/cases"],
    trait: "reloads",
    arrange: async (context) => ({
      path: (await serverWithCase(context)).path,
      open: ["Add a case"],
      typed: { Prompt: "Say goodbye" },
      press: "Save",
    }),
  },
  {
    name: "edit a test case",
    routes: ["PUT /servers/{slug}/tests/cases/{id}"],
    arrange: async (context) => ({
      path: (await serverWithCase(context)).path,
      open: ["Edit the case"],
      typed: { Prompt: "Say goodbye" },
      press: "Save",
    }),
  },
  {
    name: "delete a test case",
    routes: ["DELETE /servers/{slug}/tests/cases/{id}"],
    arrange: async (context) => ({
      path: (await serverWithCase(context)).path,
      open: ["Delete the case"],
      press: "Delete",
    }),
  },
  {
    name: "run the tests",
    routes: ["POST /servers/{slug}/tests/runs"],
    arrange: async (context) => ({
      path: (await serverWithCase(context)).path,
      open: [
        (page) => page.getByText("Say hello").waitFor(),
        (page) => page.getByRole("checkbox", { checked: true }).waitFor(),
      ],
      press: "Run the tests",
    }),
  },
  {
    name: "stop the tests",
    routes: ["POST /servers/{slug}/tests/runs/{id}/stop"],
    async arrange(context) {
      const { tests, path } = await serverWithCase(context, "wait");
      await tests.start();
      return { path, press: "Stop" };
    },
  },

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
