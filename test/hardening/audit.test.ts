import { afterAll, expect, test } from "vitest";
import { openSession } from "../../cli/backup/session.ts";
import { AUDIT_ACTIONS } from "../../workers/contract/activity/audit-actions.ts";
import { SIGN_IN_ROUTES } from "../../workers/contract/routes/accounts/sign-in.ts";
import { API_ROUTES } from "../../workers/contract/routes/index.ts";
import { STANDARD_TOOLS, startMcpServer } from "../fixtures/mcp-server.ts";
import { SECRET } from "../support/backup.ts";
import { anonymousCaller, signUp, signUpAdmin } from "../support/caller.ts";
import { allPages, expectSuccess } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { AUDITED, EXEMPT } from "./audited-routes.ts";

const tools = STANDARD_TOOLS.map((tool) => ({ ...tool, _meta: { ui: { resourceUri: "ui://view" } } }));
const mcp = await startMcpServer({
  tools,
  key: { "x-key": "right" },
  apps: { "ui://view": { text: "<p>A view</p>" } },
});
const product = await startProduct({ MADANG_SECRET: SECRET });
afterAll(() => Promise.all([product.stop(), mcp.close()]));

const [admin, owner] = await Promise.all([signUpAdmin(product), signUp(product)]);
const world = {
  ...{ product, mcp, tools, admin, owner, newcomer: anonymousCaller(product) },
  ...{ slug: "audited", team: "audited-team", toolbox: "audited-box", provider: "openai" },
  dialogues: (await expectSuccess(owner.post("/dialogues", { model: "offline" }))).id,
};

const readEntries = () => allPages(admin, "/audit?limit=100");

test("every route that writes has an action or an exemption, and not both", () => {
  const writing = Object.keys({ ...API_ROUTES, ...SIGN_IN_ROUTES }).filter((route) => !route.startsWith("GET "));
  const listed = [
    "POST /setup",
    "POST /backup/steps",
    ...new Set(AUDITED.map(([route]) => route)),
    ...Object.keys(EXEMPT),
  ];
  expect(listed.sort()).toEqual(writing.sort());
});

test("every action is written by some row", () => {
  // Only the command can take a backup's steps. The end of a restore is checked in test/cli/backup.test.ts.
  const ofBackups = ["backup.started", "backup.restored"];
  expect([...new Set(AUDITED.flatMap(([, actions]) => actions)), ...ofBackups].sort()).toEqual(
    AUDIT_ACTIONS.toSorted(),
  );
});

test("POST /setup, which made the admin, wrote user.role_changed", async () => {
  const { items } = await expectSuccess(admin.get("/audit?action=user.role_changed"));
  expect(items).toMatchObject([{ actor: { id: admin.id }, subject: { email: admin.email }, detail: "admin" }]);
});

test("POST /backup/steps writes backup.started, once for each backup", async () => {
  const { step } = await openSession(product.url, SECRET);
  for (const name of ["beginBackup", "beginBackup"]) await step(name, {});
  expect((await admin.get("/audit?action=backup.started")).body.items).toMatchObject([{ actor: null, via: "system" }]);
  // The backup is left running, so the rows below also show that its triggers disturb no write.
});

test.for(AUDITED)("%s writes %j", async ([route, actions, { as = "owner", body, before, keep } = {}]) => {
  Object.assign(world, await before?.(world));
  const earlier = new Set((await readEntries()).map(({ id }) => id));
  const [method, template] = route.split(" ");
  const path = template.replace(
    /(\w+)\/\{(\w+)\}/g,
    (_, list, name) => `${list}/${world[name === "id" ? list : name]}`,
  );
  const response = await world[as].fetch(`${route in SIGN_IN_ROUTES ? "/api/auth" : "/api/v1"}${path}`, {
    method,
    headers: { accept: "application/json", "content-type": "application/json" },
    body: JSON.stringify(typeof body === "function" ? body(world) : body),
  });
  const text = await response.text();
  expect(response.ok, text).toBe(true);
  Object.assign(world, keep?.(JSON.parse(text)));

  const written = async () => (await readEntries()).filter(({ id }) => !earlier.has(id));
  await expect.poll(async () => (await written()).map(({ action }) => action).sort()).toEqual(actions.toSorted());
  const callerId = world[as].id ?? world.userId;
  expect((await written()).filter(({ via, actor }) => via !== "system" && actor?.id !== callerId)).toEqual([]);
});
