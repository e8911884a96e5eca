import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { startMcpServer, textResult } from "../fixtures/mcp-server.ts";
import { startOAuthServer } from "../fixtures/oauth-server.ts";
import { type SignedInUser, signUp, signUpAdmin } from "../support/caller.ts";
import { sendToGateway } from "../support/gateway.ts";
import { publish } from "../support/market.ts";
import { type Product, startProduct } from "../support/product.ts";
import { followSignIn, startSignIn } from "../support/sign-in.ts";
import { callByHand, registerServer } from "../support/toolbox.ts";

const CLIENT = { type: "oauth", clientId: "issued-client", clientSecret: "Xk29-owners-own-value" };

let product: Product;
let admin: SignedInUser;
let user: SignedInUser;

beforeAll(async () => {
  product = await startProduct();
  admin = await signUpAdmin(product);
  user = await signUp(product);
});
afterAll(() => product.stop());

async function registerOAuthServer(script = {}, auth = undefined) {
  const server = await startOAuthServer(script);
  onTestFinished(() => server.close().then());
  server.provider.clients.set(CLIENT.clientId, { secret: CLIENT.clientSecret });
  const slug = await registerServer(user, { url: server.url, auth });
  return {
    provider: server.provider,
    slug,
    signIn: async () => Object.fromEntries((await followSignIn(user, slug)).searchParams),
    async callAfterRefresh() {
      server.provider.expireAccessTokens();
      return (await callByHand(user, slug)).text;
    },
  };
}

const refusal = (error, error_description, status = 400) => Response.json({ error, error_description }, { status });

describe("a strict provider", () => {
  const wantsIdInBody = (path, form) =>
    path === "/token" && !form.has("client_id") ? refusal("unauthorized_client", "Missing client_id", 401) : undefined;

  it("that wants client_id beside Basic gets a dynamic client with its secret in the body", async () => {
    const { provider, signIn, callAfterRefresh } = await registerOAuthServer({ intercept: wantsIdInBody });
    expect([await signIn(), await callAfterRefresh()]).toEqual([{}, "hello"]);
    expect(JSON.parse(provider.sent("/register")[0].body).token_endpoint_auth_method).toBe("client_secret_post");
    expect(provider.sent("/token")).toHaveLength(2);
  });

  it("that wants client_id beside Basic gets it from the owner's client, which remembers", async () => {
    const script = { clientAuth: "basic", intercept: wantsIdInBody };
    const { provider, signIn, callAfterRefresh } = await registerOAuthServer(script, CLIENT);
    expect([await signIn(), await callAfterRefresh(), provider.refreshes()]).toEqual([{}, "hello", 1]);
  });

  it("that refuses to register a scope is still asked for it, and says why if it refuses again", async () => {
    const { provider, slug, signIn } = await registerOAuthServer({ resource: { scopes_supported: ["openid"] } });
    provider.script.intercept = (path) =>
      path === "/register" ? refusal("insufficient_scope", "Host not trusted.", 403) : undefined;
    expect((await user.get(`/toolbox/${slug}/authorize`)).body.error.message).toContain("Host not trusted.");
    provider.script.intercept = (path) =>
      path === "/register" && JSON.parse(provider.requests.at(-1).body).scope
        ? refusal("insufficient_scope", "Not permitted", 403)
        : undefined;
    expect(await signIn()).toEqual({});
    expect(provider.sent("/authorize")[0].form.get("scope")).toBe("openid");
  });

  it("that nests the tokens signs in and refreshes, and keeps them through a passing error under 200", async () => {
    const { provider, signIn, callAfterRefresh } = await registerOAuthServer({ tokensUnder: "authed_user" });
    expect([await signIn(), await callAfterRefresh()]).toEqual([{}, "hello"]);
    provider.script.intercept = () => Response.json({ ok: false, error: "ratelimited" });
    expect(await callAfterRefresh()).toContain("ratelimited");
    provider.script.intercept = undefined;
    expect(await callAfterRefresh()).toBe("hello");
  });

  it.each([
    ["invalid_scope", "token_failed"],
    ["access_denied", "access_denied"],
  ])("has its description of %s shown, unless another issuer wrote it", async (error, shown) => {
    const callback = { code: null, error, error_description: "Ask <b>IT</b> first." };
    const { provider, signIn } = await registerOAuthServer({ callback });
    const error_description = expect.stringContaining("Ask <b>IT</b> first.");
    expect(await signIn()).toMatchObject({ error: shown, error_description });
    provider.script.callback = { ...callback, iss: "http://127.0.0.1/other" };
    expect(await signIn()).toEqual({ error: "issuer_mismatch" });
  });

  it("has its refusal of a code shown without the secrets that it repeats", async () => {
    const { provider, signIn } = await registerOAuthServer({}, CLIENT);
    provider.script.intercept = (path, form) => {
      const { headers } = provider.requests.at(-1);
      const echo = [CLIENT.clientSecret, headers.get("authorization"), form.get("code"), form.get("code_verifier")];
      return path === "/token" ? refusal("invalid_grant", `Bad: ${echo.join(" ")}`) : undefined;
    };
    expect((await signIn()).error_description).toContain("“Bad: [masked] Basic [masked] [masked] [masked]”");
  });

  it("that refuses a forced consent is asked once more without it", async () => {
    const { provider, signIn } = await registerOAuthServer({}, { ...CLIENT, scopes: ["offline_access"] });
    const callback = { code: null, error: "access_denied", error_description: "AADSTS90094: Needs an admin." };
    provider.script.intercept = (path, form) => {
      if (path === "/authorize") provider.script.callback = form.has("prompt") ? callback : {};
    };
    expect(await signIn()).toEqual({});
    Object.assign(provider.script, { intercept: undefined, callback });
    expect((await signIn()).error).toBe("access_denied");
    expect(provider.sent("/authorize").map(({ form }) => form.get("prompt"))).toEqual([
      "consent",
      null,
      "consent",
      null,
    ]);
  });
});

describe("authorizationParams", () => {
  const auth = { ...CLIENT, scopes: ["offline_access"] };

  it("are added to the sign-in, sign nobody out, and make no revision when empty", async () => {
    const { slug, signIn, callAfterRefresh } = await registerOAuthServer({}, auth);
    await signIn();
    const { revision } = (await user.get(`/servers/${slug}`)).body;
    const patch = async (authorizationParams) =>
      (await user.patch(`/servers/${slug}`, { auth: { ...auth, clientSecret: undefined, authorizationParams } })).body;
    expect((await patch({})).revision).toBe(revision);
    const given = { access_type: "offline", audience: "a&state=b", prompt: "" };
    expect((await patch(given)).auth.authorizationParams).toEqual(given);
    const { searchParams } = await startSignIn(user, slug);
    expect(Object.keys(given).map((name) => searchParams.get(name))).toEqual(["offline", "a&state=b", null]);
    expect(await callAfterRefresh()).toBe("hello");
  });

  it("may not have a name of OAuth's or PKCE's own", async () => {
    const { slug } = await registerOAuthServer({}, auth);
    for (const name of ["state", "Redirect_URI", "code_challenge_method", "scope", "request_uri", "state ", ""]) {
      const { status, body } = await user.patch(`/servers/${slug}`, {
        auth: { ...auth, authorizationParams: { [name]: "x" } },
      });
      expect([status, body.error.message]).toEqual([400, expect.stringContaining("auth.authorizationParams")]);
    }
  });
});

describe("pinnedProtocol", () => {
  const pinnedProtocol = "2025-11-25";

  async function startServer(options = {}) {
    const server = await startMcpServer(options);
    onTestFinished(server.close);
    const spoken = () => [
      ...new Set(server.requests.splice(0).flatMap(({ headers }) => headers["mcp-protocol-version"] ?? [])),
    ];
    return { server, url: server.url, spoken };
  }

  it("is the only version spoken by an inspection, a call, a refresh, the health check and the gateway", async () => {
    const { url, spoken } = await startServer();
    expect((await user.post("/inspections", { url, pinnedProtocol })).body.protocolVersion).toBe(pinnedProtocol);
    const slug = await registerServer(user, { url, pinnedProtocol, description: "A server for tests." });
    await publish(user, admin, slug);
    expect((await callByHand(user, slug)).text).toBe("hello");
    await user.post("/toolbox/refresh");
    const { body } = await user.post(`/servers/${slug}/refresh`);
    expect(body).toMatchObject({ pinnedProtocol, protocolVersion: pinnedProtocol });
    expect(spoken()).toEqual([pinnedProtocol]);
    await product.runScheduled();
    expect(spoken()).toEqual([pinnedProtocol]);
    const { token } = (await user.post("/tokens", { name: "gateway" })).body;
    const call = { name: `${slug}__echo`, arguments: { text: "hi" } };
    const { message } = await sendToGateway(product, token, "tools/call", call);
    expect([message.result.content[0].text, spoken()]).toEqual(["hi", [pinnedProtocol]]);
  });

  it("changes for a published server without a revision, and not to a version that the server lacks", async () => {
    const { server, url, spoken } = await startServer();
    const slug = await registerServer(user, { url, description: "A server for tests." });
    await publish(user, admin, slug);
    const patch = (changes) => user.patch(`/servers/${slug}`, changes);
    for (const [pin, protocolVersion] of [
      [pinnedProtocol, pinnedProtocol],
      [null, "2026-07-28"],
    ]) {
      expect((await patch({ pinnedProtocol: pin })).body).toMatchObject({
        pinnedProtocol: pin,
        protocolVersion,
        revision: 1,
      });
      spoken();
      await callByHand(admin, slug);
      expect(spoken()).toEqual([protocolVersion]);
    }
    expect((await patch({ pinnedProtocol: "2023-01-01" })).status).toBe(400);
    await patch({ pinnedProtocol });
    server.options.kind = "raw";
    expect((await patch({ pinnedProtocol: "2025-03-26" })).body.error.reason).toBe("pinned_version_refused");
    expect((await patch({ name: "Renamed" })).body.pinnedProtocol).toBe(pinnedProtocol);
    server.options.intercept = () => new Response(null, { status: 503 });
    expect((await patch({ pinnedProtocol: null })).body.pinnedProtocol).toBeNull();
  });

  it("is named when a tool cannot ask mid-call, but only under the stateless version", async () => {
    const message = "Cannot send 'elicitation/create': no back-channel for server-initiated requests.";
    const tools = [
      { name: "throws", run: () => Promise.reject(Object.assign(new Error(message), { code: -32600 })) },
      { name: "fails", run: () => ({ ...textResult(message), isError: true }) },
    ];
    const slug = await registerServer(user, { url: (await startServer({ tools })).url });
    for (const isPinned of [false, true]) {
      if (isPinned) await user.patch(`/servers/${slug}`, { pinnedProtocol });
      for (const { name } of tools) {
        const { text } = await callByHand(user, slug, name, {});
        expect([text.includes(message), text.includes("pinnedProtocol")]).toEqual([true, !isPinned]);
      }
    }
  });
});

it("a session that a cookie holds is registered and called, and the cookie is in no trace", async () => {
  const server = await startMcpServer({
    kind: "raw",
    intercept({ rpc, headers }) {
      if (rpc?.method !== "initialize") {
        return headers.cookie === "lb=second-machine" ? undefined : new Response("Session not found", { status: 404 });
      }
      const result = { protocolVersion: "2025-06-18", capabilities: { tools: {} } };
      const sent = { "mcp-session-id": "one", "set-cookie": "lb=second-machine; Path=/" };
      return Response.json({ jsonrpc: "2.0", id: rpc.id, result }, { headers: sent });
    },
  });
  onTestFinished(server.close);
  const { text, dialogue } = await callByHand(user, await registerServer(user, { url: server.url }));
  const trace = JSON.stringify((await user.get(`${dialogue}/trace`)).body);
  expect([text, trace.includes("set-cookie"), trace.includes("second-machine")]).toEqual(["hello", true, false]);
});
