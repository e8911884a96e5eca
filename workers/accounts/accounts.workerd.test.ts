import { env } from "cloudflare:workers";
import { beforeEach, expect, test } from "vitest";
import { signedIn } from "../../test/support/principals.ts";
import { commitBatch, database } from "../platform/storage/database.ts";
import { deleteAccountStatements, demoteBeforeDeletion, exportAccountData } from "./account-data.ts";
import { listModelChoices, openModelChoice } from "./model-keys/model-choices.ts";
import { prepareModelKey, storeModelKey } from "./model-keys/model-keys.ts";
import { issueInvitation, redeemInvitation } from "./sign-in/invitations.ts";
import * as tables from "./tables.ts";
import { applyGroups } from "./teams/groups.ts";
import { createTeam } from "./teams/teams.ts";
import { findTokenPrincipal, issueApiToken } from "./tokens.ts";
import { dropUnfinishedSignUp } from "./users.ts";

const db = database(env);
const KEY = { apiKey: "sk-a-users-own-key", models: ["small"] };

function addUser(id: string, role = "user") {
  const now = new Date();
  return db
    .insert(tables.users)
    .values({ id, role, name: id, email: `${id}@example.com`, createdAt: now, updatedAt: now });
}

beforeEach(() => db.delete(tables.users).run());

test("an export holds no secret, and a deletion leaves no row", async () => {
  await addUser("ann");
  const invitation = await issueInvitation(env, signedIn("ann"), { note: "", days: 1 });
  await redeemInvitation(env, "ann@example.com", invitation.token);
  const { token } = await issueApiToken(env, signedIn("ann"), { name: "laptop" });
  const key = await prepareModelKey(env, "ann", "openai", KEY);
  await storeModelKey(env, null, key);

  const data = await exportAccountData(env, "ann");
  expect(data).toMatchObject({
    email: "ann@example.com",
    apiTokens: [{ name: "laptop" }],
    modelKeys: [{ hasKey: true }],
  });
  for (const secret of [token, KEY.apiKey, key.sealedKey]) expect(JSON.stringify(data)).not.toContain(secret);

  await commitBatch(env, deleteAccountStatements(env, null, "ann"));
  for (const table of Object.values(tables)) expect(await db.$count(table)).toBe(0);
});

test("an API token's principal names both its user and the token", async () => {
  await addUser("ann", "reviewer");
  const { id, token } = await issueApiToken(env, signedIn("ann"), { name: "laptop" });
  expect(await findTokenPrincipal(env, token)).toEqual({
    user: { id: "ann", name: "ann", email: "ann@example.com", role: "reviewer" },
    teams: {},
    auditFullUntil: null,
    via: { type: "token", id, name: "laptop", scope: "api", toolbox: null, expiresAt: null },
  });
});

test("the last admin may leave only when alone, and of two admins leaving at once one stays", async () => {
  await addUser("ann", "admin");
  await demoteBeforeDeletion(env, null, "ann");
  await addUser("cat");
  await expect(demoteBeforeDeletion(env, null, "ann")).rejects.toMatchObject({ code: "conflict" });
  await addUser("bob", "admin");
  const outcomes = await Promise.allSettled(["ann", "bob"].map((id) => demoteBeforeDeletion(env, null, id)));
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("a user's own model is the default only in place of offline", async () => {
  await addUser("ann");
  await storeModelKey(env, null, await prepareModelKey(env, "ann", "openai", KEY));
  const listed = async (MODELS: string) =>
    (await listModelChoices({ ...env, MODELS, OPENAI_API_KEY: "operator" }, "ann")).map(
      ({ id, key }) => `${id}${key ? " own" : ""}`,
    );
  expect(await listed("offline")).toEqual(["openai:small own", "offline"]);
  expect(await listed("openai:large,offline")).toEqual(["openai:large", "offline", "openai:small own"]);
  expect(await listed("openai:small")).toEqual(["openai:small own"]);
});

test("a key whose secret is gone asks to be entered again", async () => {
  await addUser("ann");
  await storeModelKey(
    env,
    null,
    await prepareModelKey(env, "ann", "compatible", { ...KEY, baseUrl: `${env.PUBLIC_URL}/v1` }),
  );
  const [choice] = await listModelChoices(env, "ann");
  expect(JSON.stringify(choice)).not.toContain(KEY.apiKey);
  const model = await openModelChoice({ ...env, MADANG_SECRET: "another secret altogether" }, choice);
  expect((await model.ask({})).end).toMatchObject({ code: "model_auth" });
});

test("a sign-up that broke off before its password was stored frees its address", async () => {
  const longAgo = new Date(0);
  await Promise.all([addUser("broken"), addUser("whole")]);
  await db.update(tables.users).set({ createdAt: longAgo });
  await addUser("running");
  await db.insert(tables.logins).values({
    id: "1",
    userId: "whole",
    providerId: "credential",
    accountId: "whole",
    createdAt: longAgo,
    updatedAt: longAgo,
  });
  for (const id of ["Broken", "whole", "running"]) await dropUnfinishedSignUp(env, `${id}@example.com`);
  expect((await db.select().from(tables.users)).map(({ id }) => id).sort()).toEqual(["running", "whole"]);
});

test("the memberships that groups make and end are recorded, and those that stay are not", async () => {
  await addUser("ann");
  for (const slug of ["red", "blue"]) await createTeam(env, null, { slug, name: slug, group: slug });
  for (const groups of [["red"], ["red", "blue"], ["blue"], ["blue"]]) await applyGroups(env, "ann", groups);
  const recorded = "select action, team from audit_entries where action like 'team.member%' order by position";
  expect(await env.DB.prepare(recorded).raw()).toEqual([
    ["team.member_added", "red"],
    ["team.member_added", "blue"],
    ["team.member_removed", "red"],
  ]);
});
