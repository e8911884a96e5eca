import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { originOf } from "../accounts/origins.ts";
import { bearerOf, isApiToken, userOfToken } from "../accounts/tokens.ts";
import { LIMITS } from "../contract/limits.ts";
import { readBytes } from "../platform/body.ts";
import { ApiError } from "../platform/errors.ts";
import { nestsTooDeep } from "../platform/json.ts";
import { limitRate } from "../platform/rates.ts";
import { askGateway } from "./gateway.ts";

type Ctx = Context<{ Bindings: Env }>;

const METADATA = "/.well-known/oauth-protected-resource";

/** No cookie opens these routes, so a page on any origin may call them with a token that it was given. */
const anyOrigin = cors({ exposeHeaders: ["www-authenticate", "mcp-session-id"], maxAge: 86_400 });

/** What MCP clients call, at the root: the endpoint, and the OAuth routes that lead to it. */
export const mcpRoutes = new Hono<{ Bindings: Env }>()
  .on("ALL", ["/mcp", "/mcp/"], anyOrigin, serveMcp)
  .on(["GET", "OPTIONS"], [METADATA, `${METADATA}/mcp`], anyOrigin, (c) => {
    const origin = oauthOrigin(c);
    return c.json({
      resource: `${origin}/mcp`,
      resource_name: "Madang",
      authorization_servers: [origin],
      bearer_methods_supported: ["header"],
    });
  })
  .get("/oauth/authorize", async (c) => {
    const { beginConsent } = await import("./consent.ts");
    return c.redirect(await beginConsent(c.env, oauthOrigin(c), new URL(c.req.url).search));
  })
  .post("/oauth/register", async (c) => {
    await limitRate(c.env, "sign-ins", `register ${c.req.header("cf-connecting-ip")}`);
    const body = await readBytes(c.req.raw);
    // The library parses it with no limit on nesting.
    if (nestsTooDeep(new TextDecoder().decode(body))) {
      const error_description = `The request body nests deeper than the limit of ${LIMITS.jsonDepth} levels.`;
      return c.json({ error: "invalid_client_metadata", error_description }, 400);
    }
    return serveOAuth(c, body);
  })
  .on("ALL", ["/.well-known/oauth-authorization-server", "/oauth/register", "/oauth/token"], async (c) =>
    serveOAuth(c, c.req.method === "POST" ? await readBytes(c.req.raw) : null),
  );

async function serveMcp(c: Ctx): Promise<Response> {
  const token = bearerOf(c.req.raw);
  const userId = token && (await userIdOf(c, token));
  if (!userId) return challenge(c, token !== null);
  if (c.req.method !== "POST") return c.body(null, 405, { allow: "POST" });
  const response = await askGateway(c.env, userId, c.req.raw, await readBytes(c.req.raw));
  return new Response(response.body, response);
}

async function userIdOf(c: Ctx, token: string): Promise<string | null> {
  if (isApiToken(token)) return (await userOfToken(c.env, token))?.id ?? null;
  if (!allowsOAuth(originOf(c.env, c.req.raw))) return null;
  const { userIdOfAccessToken } = await import("./oauth-server.ts");
  return userIdOfAccessToken(c.env, oauthOrigin(c), token);
}

function challenge(c: Ctx, hadToken: boolean): Response {
  const message = hadToken ? "This token is wrong, expired or revoked." : "The gateway needs a token.";
  const response = new ApiError("unauthenticated", message, {
    hint: "Let the client sign in by OAuth, or send an API token as Authorization: Bearer <token>.",
  }).toResponse();
  const metadata = `resource_metadata="${originOf(c.env, c.req.raw)}${METADATA}/mcp"`;
  response.headers.set("www-authenticate", `Bearer ${hadToken ? 'error="invalid_token", ' : ""}${metadata}`);
  return response;
}

async function serveOAuth(c: Ctx, body: Uint8Array | null): Promise<Response> {
  const origin = oauthOrigin(c);
  const { oauthServer } = await import("./oauth-server.ts");
  const { method, headers } = c.req.raw;
  // This is the context that workerd gave. Hono types only the part of it that all runtimes have.
  const context = c.executionCtx as ExecutionContext;
  return oauthServer(origin).fetch(new Request(origin + c.req.path, { method, headers, body }), c.env, context);
}

function allowsOAuth(origin: string): boolean {
  return /^https:|^http:\/\/(localhost|127\.0\.0\.1)(:|$)/.test(origin);
}

function oauthOrigin(c: Ctx): string {
  const origin = originOf(c.env, c.req.raw);
  if (allowsOAuth(origin)) return origin;
  throw new ApiError("not_found", "OAuth needs a PUBLIC_URL on https or on this machine.", {
    hint: "Give the client an API token.",
  });
}
