import { afterAll, describe, expect, test } from "vitest";
import { API_ROUTES } from "../../workers/contract/routes/index.ts";
import { DIRECTORY_ROUTES } from "../../workers/contract/routes/market/directory.ts";
import { startIdentityProvider } from "../fixtures/identity-provider.ts";
import { anonymousCaller, signUp, signUpAdmin, withToken } from "../support/caller.ts";
import { expectSuccess, startMcpServerForTest } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { addTeam } from "../support/teams.ts";

const provider = await startIdentityProvider();
const product = await startProduct({
  ...provider.settings,
  MARKET: "members",
  SIGNUP: "sso",
  SIGNUP_DOMAINS: " @Example.org, example.net,",
  REGISTRATION: "reviewers",
});
provider.registerClient(`${product.url}/api/auth/callback/oidc`);
const admin = await signUpAdmin(product);
afterAll(() => Promise.all([product.stop(), provider.close()]));

const postAuth = (caller, path, body) =>
  caller.fetch(`/api/auth/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });

/** Signs in at the provider as a new browser. `error` is the code that a refusal returns with. */
async function signInAs(email, claims = {}, invite?) {
  const browser = anonymousCaller(product);
  const { url } = await (
    await postAuth(browser, "sign-in/social", { provider: "oidc", callbackURL: "/", invite })
  ).json();
  const ended = await browser.fetch(await provider.signIn(url, { sub: email, email, email_verified: true, ...claims }));
  const error = new URL(ended.headers.get("location"), product.url).searchParams.get("error");
  return { ...browser, error, id: (await browser.get("/me")).body.id };
}

describe("with SIGNUP=sso and SIGNUP_DOMAINS", () => {
  test.each([
    ["ann@example.org", true, null],
    ["Bob@EXAMPLE.NET", true, null],
    ["unverified@example.org", false, "DOMAIN_NOT_ALLOWED"],
    ["eve@notexample.org", true, "DOMAIN_NOT_ALLOWED"],
    ["eve@mail.example.org", true, "DOMAIN_NOT_ALLOWED"],
  ])("%s, verified: %s, is refused with %s", async (email, email_verified, refusal) => {
    const { error, id } = await signInAs(email, { email_verified });
    expect([error, id === undefined]).toEqual([refusal, refusal !== null]);
  });

  test("an invitation admits another domain, but only through the provider", async () => {
    const { token } = await expectSuccess(admin.post("/invitations"));
    await expect(signUp(product, { email: "guest@example.org", invite: token })).rejects.toThrow(
      /403.*provider_required/,
    );
    expect((await signInAs("guest@example.com", {}, token)).error).toBeNull();
  });

  test("only an admin's password works", async () => {
    const user = await signInAs("former@example.org");
    const account = { email: "former@example.org", password: "a long password" };
    const reset = () => admin.post(`/users/${user.id}/password-reset`);
    const signIn = async () => (await postAuth(anonymousCaller(product), "sign-in/email", account)).status;
    expect((await reset()).body.error.reason).toBe("passwords_off");

    await expectSuccess(admin.patch(`/users/${user.id}`, { role: "admin" }));
    const token = new URL((await reset()).body.url).searchParams.get("token");
    await postAuth(anonymousCaller(product), "reset-password", { token, newPassword: account.password });
    expect(await signIn()).toBe(200);
    await expectSuccess(admin.patch(`/users/${user.id}`, { role: "user" }));
    expect(await signIn()).toBe(403);
  });

  test("the provider opens an account that has a password once an admin has confirmed its address", async () => {
    expect((await signInAs(admin.email)).error).toBe("account_not_linked");
    await expectSuccess(admin.patch(`/users/${admin.id}`, { emailVerified: true }));
    expect((await signInAs(admin.email)).id).toBe(admin.id);
  });

  test("a deactivated person is refused after the provider", async () => {
    const { id } = await signInAs("leaver@example.org");
    await expectSuccess(admin.patch(`/users/${id}`, { active: false }));
    expect(await signInAs("leaver@example.org")).toMatchObject({ error: "ACCOUNT_DEACTIVATED", id: undefined });
  });
});

test("each sign-in sets the memberships that groups made, and no others", async () => {
  for (const slug of ["sales", "support", "legal"]) await addTeam(admin, {}, { slug, group: `/${slug}` });
  const signIn = (groups) => signInAs("cat@example.org", { groups });
  const user = await signIn(["/sales", "/support", "/unknown"]);
  const teams = async () => (await user.get("/teams")).body.items.map(({ slug, role }) => `${slug} ${role}`);
  expect(await teams()).toEqual(["sales member", "support member"]);

  await expectSuccess(admin.post("/teams/support/members", { userId: user.id, role: "owner" }));
  await signIn("/legal");
  expect(await teams(), "with one group as a string").toEqual(["legal member", "support owner"]);
  await signIn(undefined);
  expect(await teams(), "without the claim").toEqual(["support owner"]);

  await signIn(["/sales", "/support"]);
  expect(await teams()).toEqual(["sales member", "support owner"]);
  for (const slug of ["sales", "support"]) await expectSuccess(admin.patch(`/teams/${slug}`, { group: null }));
  expect(await teams(), "once the teams have no group").toEqual(["support owner"]);
});

test("with MARKET=members, a visitor reads nothing but the deployment's own description", async () => {
  const open = [];
  for (const [base, table] of Object.entries({ "/api/v1": API_ROUTES, "/v0.1": DIRECTORY_ROUTES })) {
    for (const route of Object.keys(table)) {
      const [method, path] = route.split(" ");
      const { status } = await anonymousCaller(product).fetch(base + path.replace(/\{\w+\}/g, "calculator"), {
        method,
      });
      if (status !== 401) open.push(route);
    }
  }
  // A backup proves that it has the secret, and signs nobody in.
  const backup = ["POST /backup/challenges", "POST /backup/steps"];
  expect(open.sort()).toEqual(["GET /health", "GET /instance", "GET /openapi.json", ...backup]);

  const user = await signInAs("reader@example.org");
  for (const caller of [user, await withToken(user)]) {
    expect((await caller.get("/servers/calculator")).status).toBe(200);
    const response = await caller.fetch("/v0.1/servers");
    expect([(await response.json()).metadata.count > 0, response.headers.get("cache-control")]).toEqual([
      true,
      "no-store",
    ]);
  }
});

test("with REGISTRATION=reviewers, a user registers nothing until they are a reviewer", async () => {
  const [user, { url }] = [await signInAs("author@example.org"), await startMcpServerForTest()];
  expect((await user.get("/instance")).body.mayRegister).toBe(false);
  for (const { status, body } of [await user.post("/servers", { url }), await user.put("/links/laptop", {})]) {
    expect([status, body.error.reason]).toEqual([403, "registration_restricted"]);
  }
  await expectSuccess(admin.patch(`/users/${user.id}`, { role: "reviewer" }));
  expect((await user.post("/servers", { url })).status).toBe(201);
});
