import type { Page } from "playwright-core";
import { expectSuccess, registerDraft } from "../../support/market.ts";
import { addTeam } from "../../support/teams.ts";
import { ECHO, type RowContext, type WriteRow } from "./row.ts";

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

export const TEAM_ROWS: WriteRow[] = [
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
];
