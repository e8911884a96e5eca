import { type Context, Hono } from "hono";
import { z } from "zod";
import { type ApiEnv, validate } from "../api/define-route.ts";
import { PasswordChange, PasswordReset, SignIn, SignUp, SocialSignIn } from "../contract/accounts.ts";
import type { ErrorCode } from "../contract/errors.ts";
import { parseJsonBody, readRequestBody } from "../platform/body.ts";
import { ApiError, invalidField } from "../platform/errors.ts";
import { enforceRateLimit } from "../platform/rate-limits.ts";
import { settingsOf } from "../platform/settings.ts";
import { configuredProviders } from "./sign-in-providers.ts";
import { dropUnfinishedSignUp } from "./users.ts";

/** The better-auth endpoints that Madang serves under /api/auth. Its other endpoints are not exposed. */
export const signInRoutes = new Hono<ApiEnv>()
  .post("/sign-up/email", async (c) => {
    const body = await readRateLimitedBody(c, SignUp);
    await dropUnfinishedSignUp(c.env, body.email);
    return forwardToBetterAuth(c, body);
  })
  .post("/sign-in/email", async (c) => forwardToBetterAuth(c, await readRateLimitedBody(c, SignIn)))
  .post("/change-password", async (c) => forwardToBetterAuth(c, await readRateLimitedBody(c, PasswordChange)))
  .post("/reset-password", async (c) => forwardToBetterAuth(c, await readRateLimitedBody(c, PasswordReset)))
  .post("/sign-in/social", async (c) => {
    const body = await readRateLimitedBody(c, SocialSignIn);
    const client = configuredProviders(settingsOf(c.env)).find(({ id }) => id === body.provider);
    if (!client) throw invalidField("provider", "Use one of those that GET /api/v1/instance lists");
    const response = await forwardToBetterAuth(c, body, client.id);
    // better-auth drops a provider whose discovery fails, and then reports it as unknown.
    if (response.status !== 404) return response;
    throw new ApiError("unavailable", `${client.name} did not answer with its OpenID configuration.`, {
      hint: "Try again later. If it keeps failing, the operator should check OIDC_ISSUER.",
    });
  })
  .get("/callback/:provider", (c) => forwardToBetterAuth(c, undefined, c.req.param("provider")))
  .get("/get-session", (c) => forwardToBetterAuth(c))
  .post("/sign-out", (c) => forwardToBetterAuth(c, {}));

/** Applies the sign-in rate limit and parses the body, dropping every field that the schema does not name. */
async function readRateLimitedBody<Body>(c: Context<ApiEnv>, schema: z.ZodType<Body>): Promise<Body> {
  await enforceRateLimit(c.env, "sign-ins", c.req.header("cf-connecting-ip") ?? "unknown");
  return validate(schema, parseJsonBody(await readRequestBody(c.req.raw)));
}

async function forwardToBetterAuth(c: Context<ApiEnv>, body?: object, provider?: string): Promise<Response> {
  const { handleAuthRequest } = await import("./better-auth.ts");
  const headers = new Headers(c.req.raw.headers);
  headers.set("content-type", "application/json");
  headers.delete("content-length");
  // Node's fetch sends this header, so better-auth would take it for a browser. A browser's POST always has an Origin.
  if (c.req.method === "POST" && !headers.has("origin")) headers.delete("sec-fetch-mode");
  const request = new Request(c.req.url, { method: c.req.method, headers, body: JSON.stringify(body) });
  const response = await handleAuthRequest(c.env, request, provider);
  response.headers.set("cache-control", "no-store");
  return response.status < 400 ? response : withApiError(response);
}

const BetterAuthError = z
  .object({ code: z.string(), message: z.string() })
  .catch({ code: "FAILED", message: "Madang could not finish this request." });

const CODE_BY_STATUS: Record<number, ErrorCode> = {
  400: "invalid_request",
  401: "unauthenticated",
  403: "forbidden",
  404: "not_found",
};

/** Adds the API's usual `error` field to a better-auth error, and keeps the fields that its clients expect. */
async function withApiError(response: Response): Promise<Response> {
  const authError = BetterAuthError.parse(await response.json().catch(() => null));
  const code = authError.code.startsWith("USER_ALREADY_EXISTS")
    ? "conflict"
    : (CODE_BY_STATUS[response.status] ?? "internal");
  const error = { code, message: authError.message, details: { reason: authError.code } };
  return Response.json({ ...authError, error }, response);
}
