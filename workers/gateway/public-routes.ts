import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { hasKnownHost, ownOriginOf } from "../accounts/origins.ts";
import { bearerTokenOf } from "../accounts/tokens.ts";
import { withSignInError } from "../bindings/oauth/sign-in/return-to.ts";
import { LIMITS } from "../contract/limits.ts";
import { readRequestBody } from "../platform/body.ts";
import { ApiError, apiError } from "../platform/errors.ts";
import { nestsTooDeep } from "../platform/json.ts";
import { enforceRateLimit } from "../platform/rate-limits.ts";
import { settingsOf } from "../platform/settings.ts";
import { allowsOAuth, identifyGatewayCaller } from "./caller.ts";
import { parseEndpoint } from "./endpoints.ts";
import { forwardToGateway } from "./gateway-object.ts";

type RouteContext = Context<{ Bindings: Env }>;

const MCP_METHODS = ["POST", "GET", "DELETE"];
const RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource";

/** These routes accept no cookie, so a page on any origin may call them with a token that it was given. */
const anyOrigin = cors({ exposeHeaders: ["www-authenticate", "mcp-session-id", "retry-after"], maxAge: 86_400 });

/** The routes that MCP clients call, mounted at the root: the MCP endpoints and their OAuth routes. */
export const mcpRoutes = new Hono<{ Bindings: Env }>()
  .all("/mcp/*", anyOrigin, serveMcp)
  .on(["GET", "OPTIONS"], `${RESOURCE_METADATA_PATH}/*`, anyOrigin, serveResourceMetadata)
  .get("/oauth/authorize", async (c) => {
    const { beginConsent } = await import("./oauth/consent.ts");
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
    const { adaptTokenRequest, withResource } = await import("./oauth/oauth-server.ts");
    const { body, endpoint } = adaptTokenRequest(requireOAuthOrigin(c), await readRequestBody(c.req.raw));
    const response = await serveOAuth(c, body, endpoint?.toolbox);
    return endpoint && response.ok ? withResource(response, requireOAuthOrigin(c) + endpoint.path) : response;
  })
  .on("ALL", ["/.well-known/oauth-authorization-server", "/oauth/register", "/oauth/token"], async (c) =>
    serveOAuth(c, c.req.method === "POST" ? await readRequestBody(c.req.raw) : null),
  );

async function serveMcp(c: RouteContext): Promise<Response> {
  const endpoint = parseEndpoint(c.req.path);
  if (!endpoint) return c.notFound();
  // The first release served `/mcp` under any host name, so it still does.
  if (endpoint.toolbox && !hasKnownHost(c.env, c.req.raw)) {
    throw apiError("gateway_host_refused", { url: settingsOf(c.env).PUBLIC_URL + endpoint.path });
  }
  const caller = await identifyGatewayCaller(c.env, c.req.raw, endpoint);
  if (!caller) return bearerChallenge(c, endpoint.path, bearerTokenOf(c.req.raw) !== null);
  if (!MCP_METHODS.includes(c.req.method)) return c.body(null, 405, { allow: MCP_METHODS.join(", ") });
  const body = c.req.method === "POST" ? await readRequestBody(c.req.raw) : null;
  const response = await forwardToGateway(c.env, caller, c.req.raw, body);
  return new Response(response.body, response);
}

/** Describes an endpoint as an OAuth resource. It answers for any toolbox, so that it does not reveal which exist. */
function serveResourceMetadata(c: RouteContext): Response | Promise<Response> {
  const endpoint = parseEndpoint(c.req.path.slice(RESOURCE_METADATA_PATH.length) || "/mcp");
  if (!endpoint) return c.notFound();
  const origin = requireOAuthOrigin(c);
  return c.json({
    resource: origin + endpoint.path,
    resource_name: "Madang",
    authorization_servers: [origin],
    bearer_methods_supported: ["header"],
  });
}

function bearerChallenge(c: RouteContext, path: string, hadToken: boolean): Response {
  const response = apiError(hadToken ? "gateway_token_invalid" : "gateway_token_required").toResponse();
  const metadata = `resource_metadata="${ownOriginOf(c.env, c.req.raw)}${RESOURCE_METADATA_PATH}${path}"`;
  response.headers.set("www-authenticate", `Bearer ${hadToken ? 'error="invalid_token", ' : ""}${metadata}`);
  return response;
}

async function serveOAuth(c: RouteContext, body: Uint8Array | null, toolbox?: string): Promise<Response> {
  const origin = requireOAuthOrigin(c);
  const { createOAuthServer } = await import("./oauth/oauth-server.ts");
  const { method, headers } = c.req.raw;
  // This is the context that workerd gave. Hono types only the part of it that all runtimes have.
  const context = c.executionCtx as ExecutionContext;
  const request = new Request(origin + c.req.path, { method, headers, body });
  return createOAuthServer(origin, toolbox).fetch(request, c.env, context);
}

function requireOAuthOrigin(c: RouteContext): string {
  const origin = ownOriginOf(c.env, c.req.raw);
  if (allowsOAuth(origin)) return origin;
  throw apiError("gateway_oauth_off");
}
