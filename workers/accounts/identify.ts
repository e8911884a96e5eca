import { Buffer } from "node:buffer";
import { createHmac, timingSafeEqual } from "node:crypto";
import { and, eq, gt, param } from "drizzle-orm";
import type { Context, Next } from "hono";
import { getCookie } from "hono/cookie";
import { ANONYMOUS, type Principal } from "../access/principal.ts";
import { requireApiScope } from "../access/token-limits.ts";
import type { ApiEnv } from "../api/define-route.ts";
import { ApiError, apiError } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { database } from "../platform/storage/database.ts";
import { placeholder, queryTemplate, runQuery } from "../platform/storage/queries.ts";
import { requireOwnOrigin } from "./origins.ts";
import { isActive, principalColumns } from "./principals.ts";
import { sessions, users } from "./tables.ts";
import { findTokenHolder } from "./teams/team-tokens.ts";
import { bearerTokenOf } from "./tokens.ts";

export const COOKIE_PREFIX = "madang";

const SAFE_METHODS = ["GET", "HEAD", "OPTIONS"];

const selectSessionUser = queryTemplate((env) =>
  database(env)
    .select(principalColumns)
    .from(sessions)
    .innerJoin(users, eq(users.id, sessions.userId))
    .where(
      and(
        eq(sessions.token, placeholder("token")),
        gt(sessions.expiresAt, param(placeholder("now"), sessions.expiresAt)),
        isActive,
      ),
    ),
);

/**
 * This middleware sets `principal` from the API token or the session cookie, with at most one D1 read. It verifies
 * better-auth's cookie itself, so that better-auth need not be loaded.
 */
export async function identifyCaller(c: Context<ApiEnv>, next: Next): Promise<void> {
  const token = bearerTokenOf(c.req.raw);
  c.set("principal", token === null ? await authenticateCookie(c) : await authenticateToken(c.env, token));
  await next();
}

/** This middleware is for routes that ignore a wrong token. Whoever sends one is a visitor there. */
export async function identifyCallerIfKnown(c: Context<ApiEnv>, next: Next): Promise<void> {
  const token = bearerTokenOf(c.req.raw);
  const principal = await (token === null ? authenticateCookie(c) : authenticateToken(c.env, token)).catch((error) => {
    if (error instanceof ApiError) return ANONYMOUS;
    throw error;
  });
  c.set("principal", principal);
  await next();
}

async function authenticateToken(env: Env, token: string): Promise<Principal> {
  const principal = await findTokenHolder(env, token);
  if (!principal) throw apiError("api_token_invalid");
  requireApiScope(principal);
  return principal;
}

async function authenticateCookie(c: Context<ApiEnv>): Promise<Principal> {
  const token = readSessionToken(c);
  if (token && !SAFE_METHODS.includes(c.req.method)) requireOwnOrigin(c.env, c.req.raw);
  return principalOfSession(c.env, token);
}

/** Finds who holds the request's cookie. It is for the sign-in routes, where better-auth checks the origin. */
export async function findSessionPrincipal(c: Context<ApiEnv>): Promise<Principal> {
  return principalOfSession(c.env, readSessionToken(c));
}

async function principalOfSession(env: Env, token: string | null): Promise<Principal> {
  const found = token && (await runQuery(selectSessionUser(env, { token, now: new Date() }, ([row]) => row)));
  return found ? { ...found, via: { type: "cookie" } } : ANONYMOUS;
}

/** The cookie is `<token>.<its HMAC>`. Hono's signed cookies look the same but sign the name too. */
function readSessionToken(c: Context<ApiEnv>): string | null {
  const { MADANG_SECRET, PUBLIC_URL } = settingsOf(c.env);
  const cookie = getCookie(c, `${COOKIE_PREFIX}.session_token`, PUBLIC_URL.startsWith("https:") ? "secure" : undefined);
  const [token, signature] = cookie?.split(".") ?? [];
  if (!token || !signature) return null;
  const expected = createHmac("sha256", MADANG_SECRET).update(token).digest("base64");
  const [wanted, given] = [Buffer.from(expected), Buffer.from(signature)];
  return wanted.length === given.length && timingSafeEqual(wanted, given) ? token : null;
}
