import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startIdentityProvider } from "../fixtures/identity-provider.ts";
import { anonymousCaller, type Caller, type SignedInUser, signUp, withToken } from "../support/caller.ts";
import { type Product, startProduct } from "../support/product.ts";

let product: Product;
let provider: Awaited<ReturnType<typeof startIdentityProvider>>;
let admin: SignedInUser;

const PASSWORD = "correct horse";
const newEmail = () => `${crypto.randomUUID()}@example.com`;

async function postAuth(caller: Caller, path: string, body: object = {}, headers = {}) {
  const response = await caller.fetch(`/api/auth${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

const trySignUp = (fields: object = {}) =>
  postAuth(anonymousCaller(product), "/sign-up/email", {
    name: "Tester",
    email: newEmail(),
    password: PASSWORD,
    ...fields,
  });
const invite = async (fields = {}) => (await admin.post("/invitations", fields)).body;
const newInvitedUser = async (fields = {}) => signUp(product, { invite: (await invite()).token, ...fields });

async function signIn(email: string, password: string) {
  const caller = anonymousCaller(product);
  return { caller, ...(await postAuth(caller, "/sign-in/email", { email, password })) };
}

async function signInByOidc(identity: { email: string; email_verified: boolean; sub?: string }, fields = {}) {
  const caller = anonymousCaller(product);
  const start = await postAuth(caller, "/sign-in/social", { provider: "oidc", callbackURL: "/chat", ...fields });
  const back = await caller.fetch(await provider.signIn(start.body.url, { sub: crypto.randomUUID(), ...identity }));
  return { location: back.headers.get("location"), me: await caller.get("/me") };
}

beforeAll(async () => {
  provider = await startIdentityProvider();
  product = await startProduct({
    SIGNUP: "invite",
    GITHUB_CLIENT_ID: "github-id",
    GITHUB_CLIENT_SECRET: "github-secret",
    GOOGLE_CLIENT_ID: "google-id",
    GOOGLE_CLIENT_SECRET: "google-secret",
    KAKAO_CLIENT_ID: "kakao-id",
    OIDC_NAME: "Company",
    ...provider.settings,
  });
  provider.registerClient(`${product.url}/api/auth/callback/oidc`);
});
afterAll(() => Promise.all([product.stop(), provider.close()]));

describe("the first admin", () => {
  test("is whoever first claims the setup token, which is an invitation until then", async () => {
    expect((await anonymousCaller(product).get("/instance")).body).toEqual({
      url: product.url,
      signUp: "invite",
      signUpDomains: [],
      market: "public",
      hasTeams: false,
      mayRegister: true,
      needsSetup: true,
      allowsLocalServers: true,
      user: null,
      hasPassword: false,
      providers: [
        { id: "github", name: "GitHub" },
        { id: "google", name: "Google" },
        { id: "kakao", name: "Kakao" },
        { id: "oidc", name: "Company" },
      ],
    });
    const token = product.setupToken;
    const rivals = await Promise.all([1, 2, 3].map(() => signUp(product, { invite: token })));
    expect((await rivals[0].post("/setup", { token: "guess" })).status).toBe(403);

    const claims = await Promise.all(rivals.map((rival) => rival.post("/setup", { token })));
    expect(claims.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
    admin = rivals[claims.findIndex(({ status }) => status === 200)];
    expect((await admin.get("/me")).body).toEqual({ id: admin.id, name: "Tester", email: admin.email, role: "admin" });
    expect((await admin.get("/instance")).body.needsSetup).toBe(false);
    expect((await trySignUp({ invite: token })).status).toBe(403);
  });

  test("stays one until there is another, even when two step down at once", async () => {
    expect((await admin.patch(`/users/${admin.id}`, { role: "user" })).status).toBe(409);
    const second = await newInvitedUser();
    expect((await admin.patch(`/users/${second.id}`, { role: "admin" })).body.role).toBe("admin");
    const pair = [admin, second];
    const answers = await Promise.all(pair.map((each) => each.patch(`/users/${each.id}`, { role: "reviewer" })));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    admin = pair[answers.findIndex(({ status }) => status === 409)];
  });
});

describe("signing in", () => {
  test("nobody sets their own role", async () => {
    const user = await newInvitedUser({ role: "admin" });
    expect((await user.patch(`/users/${user.id}`, { role: "admin" })).status).toBe(403);
    expect((await postAuth(user, "/update-user", { role: "admin" })).status).toBe(404);
    expect((await user.get("/me")).body.role).toBe("user");
  });

  test.each([
    [{ name: " " }, "name"],
    [{ email: "nobody" }, "email"],
    [{ password: "short" }, "password"],
  ])("%j is refused by the field's name", async (fields, field) => {
    const { status, body } = await trySignUp(fields);
    expect([status, body.error.details[0].field]).toEqual([400, field]);
  });

  test("takes the right password only, and signing out ends the session itself", async () => {
    const user = await newInvitedUser();
    expect((await signIn(user.email, "not the password")).body.error.code).toBe("unauthenticated");
    const { caller } = await signIn(user.email.toUpperCase(), user.password);
    const cookie = `madang.session_token=${caller.cookies.get("madang.session_token")}`;
    const copy = anonymousCaller(product, { cookie });
    expect((await copy.get("/me")).body.id).toBe(user.id);
    expect((await anonymousCaller(product, { cookie: cookie.replace(/\.[^.]+$/, ".AAAA") }).get("/me")).status).toBe(
      401,
    );
    await postAuth(caller, "/sign-out");
    expect((await copy.get("/me")).status).toBe(401);
  });

  test("a program with no cookie signs up and in without an origin, but a foreign page does not", async () => {
    const { token } = await invite();
    const body = JSON.stringify({ name: "A script", email: newEmail(), password: PASSWORD, invite: token });
    const post = async (path, headers = {}) =>
      (await fetch(`${product.url}/api/auth/${path}/email`, { method: "POST", headers, body })).status;
    const foreign = { origin: provider.settings.OIDC_ISSUER };
    expect([await post("sign-up"), await post("sign-in"), await post("sign-in", foreign)]).toEqual([200, 200, 403]);
  });

  test("a write with a cookie must carry our own origin, under either local name", async () => {
    const cookie = `madang.session_token=${admin.cookies.get("madang.session_token")}`;
    const write = async (headers: object) =>
      (await anonymousCaller(product, { cookie, ...headers }).post("/tokens", { name: "x" })).status;
    expect(await write({})).toBe(403);
    expect(await write({ origin: "null" })).toBe(403);
    expect(await write({ origin: provider.settings.OIDC_ISSUER })).toBe(403);
    expect(await write({ origin: product.url.replace("127.0.0.1", "localhost") })).toBe(201);
    expect((await postAuth(admin, "/sign-out", {}, { origin: provider.settings.OIDC_ISSUER })).status).toBe(403);
  });

  test("an API token is shown once, works without a cookie, and is refused once revoked", async () => {
    const user = await newInvitedUser();
    const program = await withToken(user);
    const { items } = (await program.get("/tokens")).body;
    expect(items).toMatchObject([{ name: "test", start: program.token.slice(0, 11) }]);
    expect(JSON.stringify(items)).not.toContain(program.token);
    expect((await admin.delete(`/tokens/${items[0].id}`)).status).toBe(404);
    expect((await program.delete(`/tokens/${items[0].id}`)).status).toBe(204);
    expect((await program.get("/instance")).status).toBe(401);
    expect((await user.get("/me", undefined, { authorization: "Bearer wrong" })).status).toBe(401);
  });
});

describe("invitations", () => {
  test("each lets one person sign up, however many try at once", async () => {
    expect((await trySignUp()).body.code).toBe("INVITATION_REQUIRED");
    const { id, token, url } = await invite({ note: "for the team" });
    expect(url).toBe(`${product.url}/sign-up?invite=${token}`);
    const answers = await Promise.all([1, 2, 3].map(() => trySignUp({ invite: token })));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 403, 403]);
    const [listed] = (await admin.get("/invitations?limit=1")).body.items;
    expect(listed).toMatchObject({ id, usedBy: answers.find(({ status }) => status === 200)?.body.user.email });
    expect(JSON.stringify(listed)).not.toContain(token);
  });

  test("a refused sign-up does not use one up", async () => {
    const { token } = await invite();
    expect((await trySignUp({ invite: token, email: admin.email })).body.error.code).toBe("conflict");
    expect((await trySignUp({ invite: token })).status).toBe(200);
  });

  test("an expired or withdrawn one lets nobody sign up", async () => {
    const expired = await invite({ days: 1e-9 });
    const withdrawn = await invite();
    await admin.delete(`/invitations/${withdrawn.id}`);
    for (const { token } of [expired, withdrawn]) {
      expect((await trySignUp({ invite: token })).body.code).toBe("INVITATION_INVALID");
    }
  });

  test("a search for users ignores letter case in any alphabet", async () => {
    const alphabet = "абвгдежзийклмнопрстуфхцчшщъыьэюя";
    const { id } = await newInvitedUser({ name: `Émile Ødegård Νίκος ${alphabet}` });
    for (const q of ["émile", "ØDEGÅRD", "Émile Ødegård", "ΝΊΚΟΣ", "АБВ", alphabet]) {
      expect((await admin.get(`/users?q=${encodeURIComponent(q)}`)).body.items, q).toMatchObject([{ id }]);
    }
  });

  test("users and invitations are paged without gap or repeat, and users can be searched", async () => {
    const user = await newInvitedUser({ name: "김 100%" });
    expect((await admin.get(`/users?q=${encodeURIComponent("김 100%")}`)).body.items).toMatchObject([{ id: user.id }]);
    for (const path of ["/users", "/invitations"]) {
      const paged = [];
      for (let cursor = ""; cursor !== null; ) {
        const { body } = await admin.get(`${path}?limit=3&cursor=${cursor}`);
        paged.push(...body.items);
        cursor = body.nextCursor;
      }
      expect(paged).toEqual((await admin.get(path)).body.items);
    }
  });
});

describe("passwords", () => {
  test("changing one needs the old one, and ends the other sessions", async () => {
    const user = await newInvitedUser();
    const other = await signIn(user.email, user.password);
    const change = (currentPassword: string) =>
      postAuth(user, "/change-password", { currentPassword, newPassword: PASSWORD });
    expect((await change("not the password")).status).toBe(400);
    expect((await change(user.password)).status).toBe(200);
    expect([(await user.get("/me")).status, (await other.caller.get("/me")).status]).toEqual([200, 401]);
    expect((await signIn(user.email, PASSWORD)).status).toBe(200);
  });

  test("only an admin's newest reset link works, once, and it ends every session", async () => {
    const user = await newInvitedUser();
    const link = async () => new URL((await admin.post(`/users/${user.id}/password-reset`)).body.url);
    const reset = async ({ searchParams }: URL) =>
      (
        await postAuth(anonymousCaller(product), "/reset-password", {
          token: searchParams.get("token"),
          newPassword: PASSWORD,
        })
      ).status;
    const [older, newer] = [await link(), await link()];
    expect(newer.pathname).toBe("/reset-password");
    expect([await reset(older), await reset(newer), await reset(newer)]).toEqual([400, 200, 400]);
    expect((await user.get("/me")).status).toBe(401);
    expect((await signIn(user.email, PASSWORD)).status).toBe(200);
    expect((await admin.post("/users/nobody/password-reset")).status).toBe(404);
  });
});

describe("providers", () => {
  test.each([
    ["github", "github.com"],
    ["google", "accounts.google.com"],
    ["kakao", "kauth.kakao.com"],
  ])("%s is given our client id and callback", async (id, host) => {
    const url = new URL((await postAuth(anonymousCaller(product), "/sign-in/social", { provider: id })).body.url);
    expect([url.host, url.searchParams.get("client_id"), url.searchParams.get("redirect_uri")]).toEqual([
      host,
      `${id}-id`,
      `${product.url}/api/auth/callback/${id}`,
    ]);
  });

  test("Kakao is asked only for the email address, since it refuses a scope that the app has not enabled", async () => {
    const { url } = (await postAuth(anonymousCaller(product), "/sign-in/social", { provider: "kakao" })).body;
    expect(new URL(url).searchParams.get("scope")).toBe("account_email");
  });

  test("OIDC needs an invitation the first time only", async () => {
    const identity = { sub: "someone", email: newEmail(), email_verified: true };
    const refused = await signInByOidc(identity);
    expect(refused.location).toContain("/sign-in?error=INVITATION_REQUIRED");
    expect(refused.me.status).toBe(401);

    const { token } = await invite();
    const first = await signInByOidc(identity, { invite: token });
    expect(first).toMatchObject({ location: "/chat", me: { body: { email: identity.email, role: "user" } } });
    expect(first.me.body.name).toBe(identity.email.split("@")[0]);
    expect((await signInByOidc(identity)).me.body.id).toBe(first.me.body.id);
    expect((await trySignUp({ invite: token })).status).toBe(403);
  });

  test("an address that is unverified on either side joins no account", async () => {
    const verified = { email: newEmail(), email_verified: true };
    await signInByOidc(verified, { invite: (await invite()).token });
    for (const identity of [
      { ...verified, email_verified: false },
      { email: admin.email, email_verified: true },
    ]) {
      const { location, me } = await signInByOidc(identity);
      expect([location, me.status]).toEqual(["/sign-in?error=account_not_linked", 401]);
    }
  });

  test("a sign-in returns only to our own pages, and only in the browser that began it", async () => {
    const start = (fields = {}) =>
      postAuth(anonymousCaller(product), "/sign-in/social", { provider: "oidc", ...fields });
    expect((await start({ callbackURL: provider.settings.OIDC_ISSUER })).status).toBe(403);
    const callback = await provider.signIn((await start()).body.url, { sub: "someone", email: newEmail() });
    const elsewhere = anonymousCaller(product);
    expect((await elsewhere.fetch(callback)).headers.get("location")).toContain("error=state_mismatch");
  });
});

describe("with sign-up closed and rate limits on", () => {
  let unused: string;
  beforeAll(async () => {
    unused = (await invite()).token;
    await product.restart({ SIGNUP: "closed", RATE_LIMITS: "on" });
  });

  test("no sign-up method makes an account", async () => {
    expect((await trySignUp({ invite: unused })).body.code).toBe("SIGNUP_CLOSED");
    const { location } = await signInByOidc({ email: newEmail(), email_verified: true }, { invite: unused });
    expect(location).toContain("error=SIGNUP_CLOSED");
    expect((await admin.post("/invitations")).status).toBe(409);
  });

  test("a provider that is down is named, and passwords still work", async () => {
    provider.close();
    const { status, body } = await postAuth(anonymousCaller(product), "/sign-in/social", { provider: "oidc" });
    expect([status, body.error.message]).toEqual([503, expect.stringContaining("Company")]);
    expect((await signIn(admin.email, admin.password)).status).toBe(200);
  });

  test("a burst of attempts is refused", async () => {
    // The burst is more than two rate-limit windows allow, because a window may end in the middle of it.
    const answers = await Promise.all(Array.from({ length: 25 }, () => signIn("not an address", PASSWORD)));
    const limited = answers.find(({ status }) => status === 429);
    expect([limited?.body.error.code, limited?.headers.get("retry-after")]).toEqual(["rate_limited", "60"]);
  });

  test("the log holds no password, invitation or client secret", () => {
    for (const secret of [PASSWORD, admin.password, unused, provider.settings.OIDC_CLIENT_SECRET]) {
      expect(product.log()).not.toContain(secret);
    }
  });
});

test("under an https PUBLIC_URL the cookie is a secure one, and no local origin may write", async () => {
  const origin = "https://madang.example.com";
  await product.restart({ PUBLIC_URL: origin, RATE_LIMITS: "off" });
  const caller = anonymousCaller(product, { origin });
  await postAuth(caller, "/sign-in/email", { email: admin.email, password: admin.password });
  expect([...caller.cookies.keys()]).toEqual(["__Secure-madang.session_token"]);
  expect((await caller.post("/tokens", { name: "x" })).status).toBe(201);
  expect((await caller.post("/tokens", { name: "x" }, { origin: product.url })).status).toBe(403);
});
