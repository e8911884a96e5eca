// What Madang must do with any authorization server. Each protects an MCP server at /mcp, whose one tool, `whoami`,
// answers with the subject of the token.
import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { expectSuccess } from "../../support/market.ts";
import { followRedirects, startSignIn } from "../../support/sign-in.ts";
import { useTestbed } from "../../support/testbed.ts";
import { callByHand, registerServer, toolboxItemOf } from "../../support/toolbox.ts";
import { type Decision, passProviderPages } from "./pages.ts";
import type { RecordingProxy } from "./recording-proxy.ts";

export interface SignInCase {
  title: string;
  /** The proxy in front of the MCP server. */
  resource: RecordingProxy;
  /** The proxy in front of the authorization server, which may be the same one. */
  provider: RecordingProxy;
  /** The URL of the authorization server's metadata. */
  metadataUrl: string;
  /** What `whoami` answers. */
  subject: string;
  /** Creates a client at the provider, as the server's owner would. Without it, Madang has to register one. */
  createClient?: (redirectUri: string) => Promise<{ clientId: string; clientSecret: string }>;
}

/** Starts one Madang, and runs every test on each case. */
export function describeSignIns(cases: SignInCase[]) {
  const testbed = useTestbed();
  for (const each of cases) describe(each.title, () => testSignIn(testbed, each));
}

function testSignIn(testbed: ReturnType<typeof useTestbed>, signInCase: SignInCase) {
  const { resource, provider, metadataUrl, subject, createClient } = signInCase;
  const url = `${resource.url}/mcp`;
  let endpoints: Record<string, string>;
  beforeAll(async () => {
    endpoints = await (await fetch(metadataUrl)).json();
  });

  const postsTo = (name: string) => provider.posts.filter((post) => post.url === endpoints[`${name}_endpoint`]);
  const statusesOf = (name: string) => postsTo(name).map(({ status }) => status);
  const issuedTokens = () => postsTo("token").flatMap(({ status, reply }) => (status === 200 ? JSON.parse(reply) : []));
  /** Describes what the provider has refused, for the message of a failed assertion. */
  const refusals = () => JSON.stringify(provider.posts.filter(({ status }) => status >= 400));

  /** Sends a request to the provider as Madang's client, authenticated as its last successful token request was. */
  function postAsClient(name: string, fields: Record<string, string>) {
    const { authorization, body } = postsTo("token").findLast(({ status }) => status === 200);
    const identity = [...new URLSearchParams(body)].filter(([key]) => key.startsWith("client_"));
    return fetch(endpoints[`${name}_endpoint`], {
      method: "POST",
      headers: authorization ? { authorization } : {},
      body: new URLSearchParams([...identity, ...Object.entries(fields)]),
    });
  }

  async function addServer() {
    const { user } = testbed;
    const slug = `s${randomUUID().slice(0, 8)}`;
    const client = await createClient?.(`${user.url}/oauth/callback/${slug}`);
    provider.posts.length = 0;
    await registerServer(user, { url, slug, auth: client && { type: "oauth", ...client } });
    return {
      slug,
      /** Gives the `error` with which the browser comes back to Madang's page, or null. */
      async signIn(decision: Decision) {
        const start = await startSignIn(user, slug).catch((error) => expect.fail(`${error.message} ${refusals()}`));
        const { callback, consents } = await passProviderPages(start, user.url, decision);
        expect(consents, `The provider asked for no consent before ${callback}`).toBeGreaterThan(0);
        return (await followRedirects(user, callback)).searchParams.get("error");
      },
      whoami: () => callByHand(user, slug, "whoami", {}),
      state: async () => (await toolboxItemOf(user, slug)).auth,
    };
  }

  async function addSignedInServer() {
    const server = await addServer();
    expect(await server.signIn("approve"), refusals()).toBeNull();
    return server;
  }

  test("is found from the server's URL alone", async () => {
    expect((await expectSuccess(testbed.user.post("/inspections", { url }))).auth.type).toBe("oauth");
  });

  test("signs in after consent, and the tools are listed and called", async () => {
    const { slug, whoami, state } = await addSignedInServer();
    expect(statusesOf("registration").filter((status) => status === 201)).toHaveLength(createClient ? 0 : 1);
    expect(await state()).toBe("ready");
    expect((await testbed.user.get(`/servers/${slug}`)).body.tools).toMatchObject([{ name: "whoami" }]);

    const { text, dialogue } = await whoami();
    expect(text).toBe(subject);
    const visible = JSON.stringify(await expectSuccess(testbed.user.get(`${dialogue}/trace`))) + testbed.product.log();
    const [{ access_token, refresh_token }] = issuedTokens();
    for (const token of [access_token, refresh_token]) expect(visible).not.toContain(token);
  });

  test("stays signed out when consent is denied", async () => {
    const { signIn, state } = await addServer();
    expect(await signIn("deny")).toBe("access_denied");
    expect([await state(), postsTo("token")]).toEqual(["required", []]);
  });

  test("refreshes an expired token, and then the refreshed one", async () => {
    const { whoami } = await addSignedInServer();
    for (const count of [2, 3]) {
      resource.expireAccessTokens();
      expect((await whoami()).text, refusals()).toBe(subject);
      expect(issuedTokens()).toHaveLength(count);
    }
  });

  test("has the refresh token revoked by a disconnect", async () => {
    const { slug, state } = await addSignedInServer();
    const [{ refresh_token }] = issuedTokens();
    await expectSuccess(testbed.user.delete(`/toolbox/${slug}/credentials`));
    expect(await state()).toBe("required");
    // The access token is revoked at the same time, and its answer may come first.
    const revocation = () => postsTo("revocation").find(({ body }) => body.includes("token_type_hint=refresh_token"));
    await expect.poll(() => revocation()?.status).toBe(200);
    const refresh = await postAsClient("token", { grant_type: "refresh_token", refresh_token });
    expect((await refresh.json()).error, refusals()).toBe("invalid_grant");
  });

  test("pauses a turn when the provider has revoked the grant, and goes on after a new sign-in", async () => {
    const { signIn, whoami } = await addSignedInServer();
    const revocation = await postAsClient("revocation", { token: issuedTokens()[0].refresh_token });
    expect(revocation.status, refusals()).toBe(200);
    resource.expireAccessTokens();
    const paused = await whoami();
    expect(paused.request?.kind, paused.text).toBe("auth");
    expect(await signIn("approve"), refusals()).toBeNull();
    expect((await paused.accept()).text).toBe(subject);
  });
}
