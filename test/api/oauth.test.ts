import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import type { ProviderScript } from "../fixtures/oauth-provider.ts";
import { startOAuthServer } from "../fixtures/oauth-server.ts";
import { startOidcServer } from "../fixtures/oidc-server.ts";
import { anonymousCaller, type Caller, type SignedInUser, signUp, signUpAdmin } from "../support/caller.ts";
import { publish } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { followRedirects, followSignIn, redirectOf, startSignIn } from "../support/sign-in.ts";
import { callByHand, registerServer, toolboxItemOf } from "../support/toolbox.ts";

const CLIENT = { clientId: "issued-client", clientSecret: "issued secret: 100%+/" };

let product: Product;
let admin: SignedInUser;

beforeAll(async () => {
  product = await startProduct();
  admin = await signUpAdmin(product);
});
afterAll(() => product.stop());

/** Registers a server behind a scripted provider, for a new owner who has not signed in at the provider. */
async function registerOAuthServer(script: ProviderScript = {}, authFor?: (issuer: string) => object) {
  const [server, user] = await Promise.all([startOAuthServer(script), signUp(product)]);
  onTestFinished(() => server.close().then());
  server.provider.clients.set(CLIENT.clientId, { secret: CLIENT.clientSecret });
  const auth = authFor && { type: "oauth", ...authFor(server.provider.issuer) };
  const slug = await registerServer(user, { url: server.url, description: "A server for tests.", auth });
  return {
    ...server,
    user,
    slug,
    signIn: async (who = user) => (await followSignIn(who, slug)).searchParams.get("error"),
    /** Goes as far as the provider's redirect back, without loading it. */
    callback: async () => redirectOf(await user.fetch((await startSignIn(user, slug)).href)),
    call: (tool?: string) => callByHand(user, slug, tool),
    state: async () => (await toolboxItemOf(user, slug)).auth,
  };
}

async function connectOAuthServer(...args: Parameters<typeof registerOAuthServer>) {
  const server = await registerOAuthServer(...args);
  expect(await server.signIn()).toBeNull();
  return server;
}

const issuedClient = (issuer: string) => ({
  ...CLIENT,
  authorizationEndpoint: `${issuer}/authorize?tenant=one`,
  tokenEndpoint: `${issuer}/token`,
  scopes: ["read", "write"],
});

const pathOf = (url: URL) => url.href.replace(product.url, "");

describe("with nothing but the URL", () => {
  it("registers a client, signs in with PKCE, returns to the page and lists the owner's tools", async () => {
    const { user, slug, url, provider, call, state } = await registerOAuthServer({
      resource: { scopes_supported: ["read"] },
    });
    expect(await state()).toBe("required");
    const page = await startSignIn(user, slug, "/chat/1?tab=a#end");
    expect(Object.fromEntries(page.searchParams)).toMatchObject({
      response_type: "code",
      redirect_uri: `${product.url}/oauth/callback/${slug}`,
      code_challenge_method: "S256",
      resource: url,
      scope: "read",
    });
    expect(pathOf(await followRedirects(user, page))).toBe("/chat/1?tab=a#end");

    expect(await state()).toBe("ready");
    const listing = await user.get(`/servers/${slug}`);
    expect(listing.body.tools).toHaveLength(STANDARD_TOOLS.length);
    const { text, dialogue } = await call();
    expect(text).toBe("hello");
    const visible = JSON.stringify([listing, await user.get(`${dialogue}/trace`), product.log()]);
    for (const secret of provider.secrets) expect(visible).not.toContain(secret);
  });

  it("keeps each user's tokens apart, and adds the server of one who signs in", async () => {
    const { user, slug, mcp, signIn, call } = await connectOAuthServer();
    await publish(user, admin, slug);
    const other = await signUp(product);
    const linked = await other.get(`/toolbox/${slug}/authorize`, undefined, { "sec-fetch-site": "cross-site" });
    expect(linked.status).toBe(404);
    expect(await signIn(other)).toBeNull();
    await call();
    await callByHand(other, slug);
    const calls = mcp.requests.filter(({ rpc }) => rpc?.method === "tools/call");
    expect(new Set(calls.map(({ headers }) => headers.authorization)).size).toBe(2);
  });

  it("sends a resource that has no path unchanged, also when it refreshes", async () => {
    const { mcp, provider, signIn, call } = await registerOAuthServer();
    provider.script.resource = { resource: mcp.origin };
    await signIn();
    provider.expireAccessTokens();
    await call();
    const sent = [...provider.sent("/authorize"), ...provider.sent("/token")];
    expect(sent.map(({ form }) => form.get("resource"))).toEqual([mcp.origin, mcp.origin, mcp.origin]);
  });

  it("names itself in every request, for the firewalls that demand it", async () => {
    const { user, slug, mcp, provider } = await connectOAuthServer();
    await user.delete(`/toolbox/${slug}`);
    const ours = provider.requests.filter(({ path }) => path !== "/authorize");
    const agents = [
      ...ours.map((r) => r.headers.get("user-agent")),
      ...mcp.requests.map((r) => r.headers["user-agent"]),
    ];
    expect(new Set(agents)).toEqual(new Set([expect.stringContaining("Madang")]));
  });

  it.each<[string, ProviderScript]>([
    ["nulls in its metadata", { metadata: { scopes_supported: null, revocation_endpoint: null, jwks_uri: "" } }],
    ["nulls and strings among its tokens", { tokens: { refresh_token: null, scope: null, expires_in: "3600" } }],
    ["tokens without a type or a lifetime", { tokens: { token_type: undefined, expires_in: undefined } }],
    ["tokens that come as a form", { formEncodedTokens: true }],
    ["its home page in the first place for metadata", { metadataPath: "/.well-known/openid-configuration" }],
    ["a public client", { registration: { client_secret: undefined, token_endpoint_auth_method: "none" } }],
    [
      "no iss, and no promise of one",
      { metadata: { authorization_response_iss_parameter_supported: false }, callback: { iss: null } },
    ],
    [
      "metadata documents, which it could not fetch from here",
      { metadata: { client_id_metadata_document_supported: true } },
    ],
  ])("takes a provider with %s", async (_name, script) => {
    expect((await (await connectOAuthServer(script)).call()).text).toBe("hello");
  });

  it.each<[string, ProviderScript]>([
    ["PKCE with S256", { metadata: { code_challenge_methods_supported: ["plain"] } }],
    ["PKCE with S256", { metadata: { code_challenge_methods_supported: undefined } }],
    ["names another issuer", { metadata: { issuer: "http://127.0.0.1/other" } }],
    ["for another resource", { resource: { resource: "http://127.0.0.1/mcp" } }],
    ["publishes no OAuth metadata", { metadata: false }],
    ["down or busy (HTTP 503)", { intercept: () => new Response(null, { status: 503 }) }],
    ["not an http or https URL", { metadata: { authorization_endpoint: "javascript:alert(1)" } }],
    ["client id and secret that it has issued", { metadata: { registration_endpoint: undefined } }],
    [
      "client id and secret that it has issued",
      { intercept: (path) => (path === "/register" ? new Response("<h1>Forbidden</h1>", { status: 403 }) : undefined) },
    ],
  ])("does not start, and says: %s", async (cause, script) => {
    const { user, slug } = await registerOAuthServer(script);
    const path = `/toolbox/${slug}/authorize?returnTo=/back`;
    expect(await user.get(path)).toMatchObject({
      status: 422,
      body: { error: { message: expect.stringContaining(cause) } },
    });
    const page = await redirectOf(await user.fetch(`/api/v1${path}`, { headers: { accept: "text/html" } }));
    expect(pathOf(page)).toMatch(/^\/back\?error=start_failed/);
    expect(page.searchParams.get("error_description")).toContain(cause);
  });

  it("looks in the usual place when the challenge points at metadata that cannot be fetched", async () => {
    const { mcp, provider, signIn } = await registerOAuthServer();
    const headers = { "www-authenticate": 'Basic realm="a, b", Bearer resource_metadata="urn:inside", scope="a b"' };
    mcp.options.intercept = (received, request) =>
      received.rpc && !received.headers.authorization
        ? new Response(null, { status: 401, headers })
        : provider.guard(request);
    expect(await signIn()).toBeNull();
    expect(provider.sent("/authorize")[0].form.get("scope")).toBe("a b");
  });

  it("publishes a client metadata document for each server", async () => {
    const url = `${product.url}/oauth/client/notes`;
    expect(await (await anonymousCaller(product).fetch(url)).json()).toMatchObject({
      client_id: url,
      redirect_uris: [`${product.url}/oauth/callback/notes`],
      token_endpoint_auth_method: "none",
    });
  });
});

describe("client authentication", () => {
  const advertising = (method: string) => ({ token_endpoint_auth_methods_supported: [`client_secret_${method}`] });
  const replying = { token_endpoint_auth_method: "client_secret_post" };

  it.each<[string, ProviderScript, string[]]>([
    ["follows the metadata", { clientAuth: "post", metadata: advertising("post") }, ["post", "post"]],
    [
      "puts the registration reply first",
      { clientAuth: "post", metadata: advertising("basic"), registration: replying },
      ["post", "post"],
    ],
    [
      "tries the body once, and remembers",
      { clientAuth: "post", metadata: advertising("basic") },
      ["basic", "post", "post"],
    ],
    [
      "tries Basic once, and remembers",
      { clientAuth: "basic", metadata: advertising("post") },
      ["post", "basic", "basic"],
    ],
  ])("%s", async (_name, script, methods) => {
    const { provider, call } = await connectOAuthServer(script);
    provider.expireAccessTokens();
    expect((await call()).text).toBe("hello");
    expect(provider.sent("/token").map(({ form }) => (form.has("client_secret") ? "post" : "basic"))).toEqual(methods);
  });

  it("registers again when the provider has purged the client", async () => {
    const { provider, signIn, call } = await connectOAuthServer();
    provider.clients.clear();
    expect(await signIn()).toBeNull();
    expect(provider.sent("/register")).toHaveLength(2);

    provider.clients.clear();
    provider.expireAccessTokens();
    const paused = await call();
    expect(await signIn()).toBeNull();
    expect((await paused.accept()).text).toBe("hello");
    expect(provider.sent("/register")).toHaveLength(3);
  });

  it("registers again only once", async () => {
    const refusal = () => Response.json({ error: "invalid_client" }, { status: 401 });
    const { provider, signIn } = await registerOAuthServer({
      intercept: (path) => (path === "/token" ? refusal() : undefined),
    });
    expect(await signIn()).toBe("token_failed");
    expect(provider.sent("/register")).toHaveLength(2);
  });
});

describe("with the owner's client", () => {
  it.each(["basic", "post"] as const)("needs no metadata from a provider that takes %s", async (clientAuth) => {
    const { provider, call } = await connectOAuthServer({ metadata: false, resource: false, clientAuth }, issuedClient);
    const [{ form }] = provider.sent("/authorize");
    expect(Object.fromEntries(form)).toMatchObject({ client_id: CLIENT.clientId, scope: "read write", tenant: "one" });
    provider.expireAccessTokens();
    expect((await call()).text).toBe("hello");
    expect(provider.sent("/register")).toEqual([]);
  });

  it("keeps its users signed in while the secret is rotated", async () => {
    const { user, slug, provider, call } = await connectOAuthServer({}, issuedClient);
    provider.clients.set(CLIENT.clientId, { secret: "the-next-secret" });
    provider.expireAccessTokens();
    expect((await call()).text).toContain("invalid_client");
    const auth = { type: "oauth", ...issuedClient(provider.issuer), clientSecret: "the-next-secret" };
    await user.patch(`/servers/${slug}`, { auth });
    expect((await call()).text).toBe("hello");
  });

  it("keeps the approved revision's users signing in and renewing while the draft has another client", async () => {
    const { user: owner, slug, provider, signIn } = await connectOAuthServer({}, issuedClient);
    await publish(owner, admin, slug);
    const member = await signUp(product);
    await member.put(`/toolbox/${slug}`);

    provider.clients.set("next", { secret: "the next client's secret" });
    const next = { clientId: "next", clientSecret: "the next client's secret" };
    await owner.patch(`/servers/${slug}`, { auth: { type: "oauth", ...issuedClient(provider.issuer), ...next } });
    expect([await signIn(member), await signIn(owner)]).toEqual([null, null]);
    provider.expireAccessTokens();
    for (const user of [member, owner]) expect((await callByHand(user, slug)).text).toBe("hello");
  });

  it("sends neither tokens nor the secret to a new token endpoint", async () => {
    const { user, slug, provider, signIn, state } = await connectOAuthServer({}, issuedClient);
    const tokenEndpoint = `${provider.issuer}/other`;
    const auth = { type: "oauth", ...issuedClient(provider.issuer), clientSecret: undefined, tokenEndpoint };
    await user.patch(`/servers/${slug}`, { auth });
    expect(await state()).toBe("required");
    expect(await signIn()).toBe("token_failed");
    const [{ headers, form }, ...others] = provider.sent("/other");
    expect([headers.has("authorization"), form.has("client_secret"), others]).toEqual([false, false, []]);
  });

  it("sends the secret to no revocation endpoint on another origin", async () => {
    const { user, slug, mcp, provider, signIn } = await registerOAuthServer({}, issuedClient);
    provider.script.metadata = { revocation_endpoint: `${mcp.origin}/revoke` };
    expect(await signIn()).toBeNull();
    await user.delete(`/toolbox/${slug}`);
    expect(mcp.requests.map(({ path }) => path)).not.toContain("/revoke");
  });

  it("finds the endpoints, and does not follow the server to other ones", async () => {
    const { user, slug, provider } = await connectOAuthServer({}, () => CLIENT);
    provider.script.metadata = { token_endpoint: `${provider.issuer}/other` };
    expect((await user.get(`/toolbox/${slug}/authorize`)).body.error.message).toContain("another provider");
  });
});

describe("the callback", () => {
  it.each<[string, ProviderScript["callback"]]>([
    ["access_denied", { code: null, error: "access_denied" }],
    ["issuer_mismatch", { iss: "http://127.0.0.1/other" }],
    ["issuer_mismatch", { iss: null }],
    ["token_failed", { code: null, error: "invalid_scope" }],
    ["token_failed", { code: "a-wrong-code" }],
  ])("returns with %s for %j, and stores nothing", async (error, callback) => {
    const { user, slug, provider, state } = await registerOAuthServer({ callback });
    expect(pathOf(await followSignIn(user, slug))).toMatch(`/back?error=${error}`);
    expect(provider.sent("/token")).toHaveLength(callback?.code ? 1 : 0);
    expect(await state()).toBe("required");
  });

  it("takes a state only from its own user, and only for its own server", async () => {
    const { user, url, provider, callback, state } = await registerOAuthServer();
    const [back, other, sibling] = await Promise.all([callback(), signUp(product), registerServer(user, { url })]);
    const land = async (who: Caller, at: string) => pathOf(await followRedirects(who, new URL(at, product.url)));
    expect(await land(other, back.href)).toBe("/?error=invalid_state");
    expect(await land(anonymousCaller(product), back.href)).toBe("/?error=invalid_state");
    expect(await land(user, `${back.pathname}?code=a&state=unknown`)).toBe("/?error=invalid_state");
    expect(await land(user, `/oauth/callback/${sibling}${back.search}`)).toBe("/back?error=invalid_state");
    expect([await state(), provider.sent("/token")]).toEqual(["required", []]);
    expect(await land(user, back.href)).toBe("/back");
  });

  it("is refused once the server has moved, or the user has disconnected", async () => {
    const { user, slug, url, provider, callback } = await registerOAuthServer();
    const abandoned = await callback();
    await user.delete(`/toolbox/${slug}/credentials`);
    const outdated = await callback();
    expect((await user.patch(`/servers/${slug}`, { url: `${url}/` })).status).toBe(200);
    for (const back of [abandoned, outdated])
      expect((await followRedirects(user, back)).search).toBe("?error=invalid_state");
    expect(provider.sent("/token")).toEqual([]);
  });

  it("serves two windows at once, and is harmless when loaded again", async () => {
    const { user, provider, callback, call } = await registerOAuthServer();
    const [first, second] = [await callback(), await callback()];
    const landings = await Promise.all([second, first, first].map((back) => followRedirects(user, back)));
    landings.push(await followRedirects(user, second));
    expect(landings.map(pathOf)).toEqual(["/back", "/back", "/back", "/back"]);
    expect(provider.sent("/token")).toHaveLength(2);
    expect((await call()).text).toBe("hello");
  });

  it("reaches a user who opened a local Madang as localhost", async () => {
    const { user, slug, state } = await registerOAuthServer();
    const local = anonymousCaller({ url: product.url.replace("127.0.0.1", "localhost") });
    for (const [name, value] of user.cookies) local.cookies.set(name, value);
    expect((await followSignIn(local, slug)).href).toBe(`${local.url}/back`);
    expect(await state()).toBe("ready");
  });

  it("never returns to another site", async () => {
    const { user, slug } = await registerOAuthServer();
    expect(pathOf(await followSignIn(user, slug, "//127.0.0.1/elsewhere"))).toBe("/");
  });
});

describe("tokens", () => {
  it("are refreshed once for 20 dialogues that meet them expired", async () => {
    const { provider, call } = await connectOAuthServer();
    provider.expireAccessTokens();
    const calls = await Promise.all(Array.from({ length: 20 }, () => call()));
    expect(calls.map(({ text }) => text)).toEqual(Array(20).fill("hello"));
    expect(provider.refreshes()).toBe(1);
  });

  it("are refreshed ahead of their expiry, with the old refresh token if no new one came", async () => {
    const { mcp, provider, signIn, call } = await registerOAuthServer({ tokens: { expires_in: 0.001 } });
    provider.script.intercept = (_path, form) => {
      if (form.has("refresh_token")) provider.script.tokens = { refresh_token: undefined };
      return undefined;
    };
    await signIn();
    expect((await call()).text).toBe("hello");
    expect([provider.refreshes(), mcp.calls().length]).toEqual([1, 1]);
    provider.expireAccessTokens();
    expect((await call()).text).toBe("hello");
  });

  it("are refreshed for the owner's refresh of the listing", async () => {
    const { user, slug, provider } = await connectOAuthServer();
    provider.expireAccessTokens();
    expect((await user.post(`/servers/${slug}/refresh`)).status).toBe(200);
  });

  it("outlast an outage of the provider", async () => {
    const { provider, call, state } = await connectOAuthServer();
    provider.expireAccessTokens();
    provider.script.intercept = () => new Response("<h1>Bad gateway</h1>", { status: 502 });
    const { result, text } = await call();
    expect([result.isError, text, await state()]).toEqual([true, expect.stringContaining("HTTP 502"), "ready"]);
    provider.script.intercept = undefined;
    expect((await call()).text).toBe("hello");
  });

  it.each<[string, ProviderScript]>([
    ["are revoked", {}],
    ["cannot be refreshed", { tokens: { refresh_token: undefined } }],
  ])("that %s pause the turn, which goes on after a sign-in", async (_name, script) => {
    const { slug, provider, signIn, call, state } = await connectOAuthServer(script);
    provider.revokeGrants();
    const paused = await call();
    expect(paused.request).toMatchObject({ kind: "auth", url: `${product.url}/api/v1/toolbox/${slug}/authorize` });
    expect(await state()).toBe("required");
    await signIn();
    expect((await paused.accept()).text).toBe("hello");
  });

  it("are refreshed only once for a server that refuses every token", async () => {
    const { mcp, provider, call } = await connectOAuthServer();
    mcp.options.intercept = () => new Response(null, { status: 401 });
    expect((await call()).request.kind).toBe("auth");
    expect([provider.refreshes(), mcp.calls().length]).toEqual([1, 2]);
  });

  it("are asked for at the call, when the listing is open", async () => {
    const { user, slug, signIn, call } = await registerOAuthServer({
      allowsAnonymous: (method) => method !== "tools/call",
    });
    expect(await toolboxItemOf(user, slug)).toMatchObject({ auth: "ready", authType: "none" });
    const paused = await call();
    expect(paused.request.url).toContain("/authorize");
    expect(await toolboxItemOf(user, slug)).toMatchObject({ auth: "required", authType: "oauth" });
    await signIn();
    expect((await paused.accept()).text).toBe("hello");
  });

  it("step up to a scope that a tool needs, keeping the others and the client", async () => {
    const script = { resource: { scopes_supported: ["read"] }, toolScopes: { save_note: "write" } };
    const { provider, signIn, call } = await connectOAuthServer(script);
    const paused = await call("save_note");
    expect(paused.request.message).toContain("permission");
    await signIn();
    expect((await paused.accept()).text).toBe("Saved: hello");
    expect(provider.sent("/authorize").map(({ form }) => form.get("scope"))).toEqual(["read", "read write"]);
    expect([provider.refreshes(), provider.sent("/register").length]).toEqual([0, 1]);
  });

  it.each(["/toolbox/:slug/credentials", "/toolbox/:slug", "/servers/:slug"])(
    "are revoked by DELETE %s",
    async (path) => {
      const { user, slug, provider } = await connectOAuthServer({}, issuedClient);
      expect((await user.delete(path.replace(":slug", slug))).status).toBe(204);
      const revoked = provider.sent("/revoke").map(({ form }) => form.get("token"));
      expect(revoked.sort()).toEqual(provider.secrets);
    },
  );

  it("are forgotten even when the provider cannot revoke them", async () => {
    const { user, slug, mcp, provider, call } = await connectOAuthServer();
    provider.script.intercept = () => new Response(null, { status: 500 });
    expect((await user.delete(`/toolbox/${slug}/credentials`)).status).toBe(204);
    expect((await call()).request.kind).toBe("auth");
    expect(mcp.calls()).toEqual([]);
  });
});

describe("a real oidc-provider", () => {
  /** Submits the login page and then the consent page, and gives the redirect back. */
  async function passPages(start: URL, login: string) {
    const browser = anonymousCaller({ url: start.origin }, {});
    let at = start;
    while (at.origin === start.origin) {
      let response = await browser.fetch(at.href);
      if (response.ok) {
        const [, action, prompt] = /action="([^"]+)".*name="prompt" value="(\w+)"/s.exec(await response.text()) ?? [];
        const body = new URLSearchParams({ prompt, login, password: "any" });
        response = await browser.fetch(action, { method: "POST", body });
      }
      at = await redirectOf(response);
    }
    return at;
  }

  it.each(["discovered", "fixed"])("signs in and refreshes with a %s client", async (slug) => {
    const isFixed = slug === "fixed";
    const oidc = await startOidcServer(isFixed ? { redirectUri: `${product.url}/oauth/callback/${slug}` } : {});
    onTestFinished(oidc.close);
    const user = await signUp(product);
    await registerServer(user, { url: oidc.url, slug, auth: isFixed ? oidc.auth : undefined });

    const back = await passPages(await startSignIn(user, slug), "someone");
    expect(pathOf(await followRedirects(user, back))).toBe("/back");
    for (let round = 0; round < 3; round++) {
      expect((await callByHand(user, slug, "whoami", {})).text).toBe("Signed in as someone");
      oidc.expireAccessTokens();
    }
  });
});
