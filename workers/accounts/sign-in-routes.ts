import { type Context, Hono } from "hono";
import { z } from "zod";
import { PasswordChange, PasswordReset, SignIn, SignUp, SocialSignIn } from "../contract/accounts.ts";
import type { ErrorCode } from "../contract/errors.ts";
import { type ApiEnv, validate } from "../platform/api.ts";
import { decodeJson, readBytes } from "../platform/body.ts";
import { ApiError, invalidField } from "../platform/errors.ts";
import { limitRate } from "../platform/rates.ts";
import { settingsOf } from "../platform/settings.ts";
import { providerClients } from "./sign-in-providers.ts";
import { dropUnfinishedSignUp } from "./users.ts";

/** The endpoints of better-auth that Madang serves, under /api/auth. Its others do not exist here. */
export const signInRoutes = new Hono<ApiEnv>()
  .post("/sign-up/email", async (c) => {
    const body = await readAttempt(c, SignUp);
    await dropUnfinishedSignUp(c.env, body.email);
    return forward(c, body);
  })
  .post("/sign-in/email", async (c) => forward(c, await readAttempt(c, SignIn)))
  .post("/change-password", async (c) => forward(c, await readAttempt(c, PasswordChange)))
  .post("/reset-password", async (c) => forward(c, await readAttempt(c, PasswordReset)))
  .post("/sign-in/social", async (c) => {
    const body = await readAttempt(c, SocialSignIn);
    const client = providerClients(settingsOf(c.env)).find(({ id }) => id === body.provider);
    if (!client) throw invalidField("provider", "Use one of those that GET /api/v1/instance lists");
    const response = await forward(c, body, client.id);
    // better-auth drops a provider whose discovery fails, and then reports it as unknown.
    if (response.status !== 404) return response;
    throw new ApiError("unavailable", `${client.name} did not answer with its OpenID configuration.`, {
      hint: "Try again later. If it keeps failing, the operator should check OIDC_ISSUER.",
    });
  })
  .get("/callback/:provider", (c) => forward(c, undefined, c.req.param("provider")))
  .get("/get-session", (c) => forward(c))
  .post("/sign-out", (c) => forward(c, {}));

/** Counts the attempt, and drops every field that the contract does not name. */
async function readAttempt<Body>(c: Context<ApiEnv>, shape: z.ZodType<Body>): Promise<Body> {
  await limitRate(c.env, "sign-ins", c.req.header("cf-connecting-ip") ?? "unknown");
  return validate(shape, decodeJson(await readBytes(c.req.raw)));
}

async function forward(c: Context<ApiEnv>, body?: object, provider?: string): Promise<Response> {
  const { answerAuth } = await import("./better-auth.ts");
  const headers = new Headers(c.req.raw.headers);
  headers.set("content-type", "application/json");
  headers.delete("content-length");
  // Node's fetch sends this, for which better-auth takes it for a browser. A browser's POST always has an Origin.
  if (c.req.method === "POST" && !headers.has("origin")) headers.delete("sec-fetch-mode");
  const request = new Request(c.req.url, { method: c.req.method, headers, body: JSON.stringify(body) });
  const response = await answerAuth(c.env, request, provider);
  response.headers.set("cache-control", "no-store");
  return response.status < 400 ? response : withApiError(response);
}

const Refusal = z
  .object({ code: z.string(), message: z.string() })
  .catch({ code: "FAILED", message: "Madang could not finish this request." });

const CODES: Record<number, ErrorCode> = {
  400: "invalid_request",
  401: "unauthenticated",
  403: "forbidden",
  404: "not_found",
};

/** A refusal stays as better-auth's clients expect it, and gains the `error` that the rest of the API has. */
async function withApiError(response: Response): Promise<Response> {
  const refusal = Refusal.parse(await response.json().catch(() => null));
  const code = refusal.code.startsWith("USER_ALREADY_EXISTS") ? "conflict" : (CODES[response.status] ?? "internal");
  const error = { code, message: refusal.message, details: { reason: refusal.code } };
  return Response.json({ ...refusal, error }, response);
}
