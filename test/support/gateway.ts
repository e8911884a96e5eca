import { createHash } from "node:crypto";
import { anonymousCaller, type Caller } from "./caller.ts";
import { expectSuccess } from "./market.ts";
import { redirectOf } from "./sign-in.ts";

const REDIRECT_URI = "http://127.0.0.1/callback";

/** A product, and the path of one of its gateway's endpoints. */
interface Target {
  url: string;
  endpoint?: string;
}

/** Sends one request, by default to `/mcp`, as a 2025 client does. `message` is the JSON-RPC response, if there is one. */
export async function sendToGateway({ url, endpoint = "/mcp" }: Target, token: string, method: string, params = {}) {
  const response = await fetch(url + endpoint, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  const text = await response.text();
  return { status: response.status, message: JSON.parse(/\{.*\}/.exec(text)?.[0] ?? "null") };
}

/** Registers a new client and takes it to the consent page. `id` names its request in the API. */
export async function askForConsent(product: Target, verifier = "v".repeat(43), scope = "") {
  const client = anonymousCaller(product, {});
  const registered = await client.fetch("/oauth/register", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({
      client_name: "An editor",
      redirect_uris: [REDIRECT_URI],
      token_endpoint_auth_method: "none",
    }),
  });
  const identity = { client_id: (await registered.json()).client_id, redirect_uri: REDIRECT_URI };
  const resource = product.endpoint && { resource: product.url + product.endpoint };
  const query = new URLSearchParams({
    ...identity,
    ...resource,
    response_type: "code",
    code_challenge: createHash("sha256").update(verifier).digest("base64url"),
    code_challenge_method: "S256",
    ...(scope && { scope }),
  });
  const page = await redirectOf(await client.fetch(`/oauth/authorize?${query}`));
  const id = String(page.searchParams.get("request"));

  async function requestTokens(grant: Record<string, string>) {
    const body = new URLSearchParams({ ...identity, ...resource, ...grant });
    return (await client.fetch("/oauth/token", { method: "POST", body })).json();
  }

  return {
    id,
    /** Approves the request as `user`, and returns the authorization code with the tokens that it was exchanged for. */
    async approve(user: Caller) {
      const { url } = await expectSuccess(user.post(`/gateway/requests/${id}/decision`, { decision: "approve" }));
      const code = String(new URL(url).searchParams.get("code"));
      const tokens = await requestTokens({ grant_type: "authorization_code", code, code_verifier: verifier });
      return { code, client_id: identity.client_id, ...tokens };
    },
    refresh: (refresh_token: string, fields = {}) =>
      requestTokens({ grant_type: "refresh_token", refresh_token, ...fields }),
  };
}
