import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import type { UserPrincipal } from "../access/principal.ts";
import { ownOriginOf } from "../accounts/origins.ts";
import { bearerTokenOf, findTokenPrincipal, isApiToken } from "../accounts/tokens.ts";
import { withSignInError } from "../bindings/oauth/return-to.ts";
import { LIMITS } from "../contract/limits.ts";
import { readRequestBody } from "../platform/body.ts";
import { ApiError, apiError } from "../platform/errors.ts";
import { nestsTooDeep } from "../platform/json.ts";
import { enforceRateLimit } from "../platform/rate-limits.ts";
import { forwardToGateway } from "./gateway-object.ts";

type RouteContext = Context<{ Bindings: Env }>;

const RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource";

/** These routes accept no cookie, so a page on any origin may call them with a token that it was given. */
const anyOrigin = cors({ exposeHeaders: ["www-authenticate", "mcp-session-id"], maxAge: 86_400 });

/** The routes that MCP clients call, mounted at the root: the MCP endpoint and its OAuth routes. */
export const mcpRoutes = new Hono<{ Bindings: Env }>()
  .on("ALL", ["/mcp", "/mcp/"], anyOrigin, serveMcp)
  .on(["GET", "OPTIONS"], [RESOURCE_METADATA_PATH, `${RESOURCE_METADATA_PATH}/mcp`], anyOrigin, (c) => {
    const origin = requireOAuthOrigin(c);
    return c.json({
      resource: `${origin}/mcp`,
      resource_name: "Madang",
      authorization_servers: [origin],
      bearer_methods_supported: ["header"],
    });
  })
  .get("/oauth/authorize", async (c) => {
    const { beginConsent } = await import("./consent.ts");
    try {
      return c.redirect(await beginConsent(c.env, requireOAuthOrigin(c), new URL(c.req.url).search));
    } catch (error) {
      // A person in a browser reads the refusal in the app, and a program gets it as JSON.
      if (!(error instanceof ApiError && c.req.header("accept")?.includes("text/html"))) throw error;
      const cause = error.explanation;
      return c.redirect(withSignInError("/", { error: "client_refused", description: error.message, cause }));
    }
  })
  .post("/oauth/register", async (c) => {
    await enforceRateLimit(c.env, "sign-ins", `register ${c.req.header("cf-connecting-ip")}`);
    const body = await readRequestBody(c.req.raw);
    // The OAuth library parses the body with no limit on nesting.
    if (nestsTooDeep(new TextDecoder().decode(body))) {
      const error_description = `The request body nests deeper than the limit of ${LIMITS.jsonDepth} levels.`;
      return c.json({ error: "invalid_client_metadata", error_description }, 400);
    }
    return serveOAuth(c, body);
  })
  .post("/oauth/token", async (c) => {
    const { withExistingScopes } = await import("./oauth-server.ts");
    return serveOAuth(c, withExistingScopes(await readRequestBody(c.req.raw)));
  })
  .on("ALL", ["/.well-known/oauth-authorization-server", "/oauth/register", "/oauth/token"], async (c) =>
    serveOAuth(c, c.req.method === "POST" ? await readRequestBody(c.req.raw) : null),
  );

async function serveMcp(c: RouteContext): Promise<Response> {
  const token = bearerTokenOf(c.req.raw);
  const principal = token && (await authenticate(c, token));
  if (!principal) return bearerChallenge(c, token !== null);
  if (c.req.method !== "POST") return c.body(null, 405, { allow: "POST" });
  const response = await forwardToGateway(c.env, principal.user.id, c.req.raw, await readRequestBody(c.req.raw));
  return new Response(response.body, response);
}

async function authenticate(c: RouteContext, token: string): Promise<UserPrincipal | null> {
  if (isApiToken(token)) return findTokenPrincipal(c.env, token);
  if (!allowsOAuth(ownOriginOf(c.env, c.req.raw))) return null;
  const { authenticateAccessToken } = await import("./oauth-server.ts");
  return authenticateAccessToken(c.env, requireOAuthOrigin(c), token);
}

function bearerChallenge(c: RouteContext, hadToken: boolean): Response {
  const response = apiError(hadToken ? "gateway_token_invalid" : "gateway_token_required").toResponse();
  const metadata = `resource_metadata="${ownOriginOf(c.env, c.req.raw)}${RESOURCE_METADATA_PATH}/mcp"`;
  response.headers.set("www-authenticate", `Bearer ${hadToken ? 'error="invalid_token", ' : ""}${metadata}`);
  return response;
}

async function serveOAuth(c: RouteContext, body: Uint8Array | null): Promise<Response> {
  const origin = requireOAuthOrigin(c);
  const { createOAuthServer } = await import("./oauth-server.ts");
  const { method, headers } = c.req.raw;
  // This is the context that workerd gave. Hono types only the part of it that all runtimes have.
  const context = c.executionCtx as ExecutionContext;
  return createOAuthServer(origin).fetch(new Request(origin + c.req.path, { method, headers, body }), c.env, context);
}

export function allowsOAuth(origin: string): boolean {
  return /^https:|^http:\/\/(localhost|127\.0\.0\.1)(:|$)/.test(origin);
}

function requireOAuthOrigin(c: RouteContext): string {
  const origin = ownOriginOf(c.env, c.req.raw);
  if (allowsOAuth(origin)) return origin;
  throw apiError("gateway_oauth_off");
}
