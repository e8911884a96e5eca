import { type Context, type Handler, Hono } from "hono";
import type { z } from "zod";
import { ANONYMOUS, hasRole, type Principal, type UserPrincipal } from "../access/principal.ts";
import type { Role, User } from "../contract/accounts.ts";
import { parseJsonBody, readRequestBody } from "../platform/body.ts";
import { ApiError } from "../platform/errors.ts";
import { enforceRateLimit, type RateLimitName } from "../platform/rate-limits.ts";

/** The Hono environment of every route. The `identifyCaller` middleware sets `principal` once per request. */
export type ApiEnv = { Bindings: Env; Variables: { principal?: Principal } };
export type Api = Hono<ApiEnv>;

/** The lowest role that may call a route. A `public` route needs no sign-in. */
type RequiredRole = "public" | Role;

export interface Route<Path = string, MinRole = RequiredRole, Query = unknown, Body = unknown, Result = unknown> {
  method: "get" | "post" | "put" | "patch" | "delete";
  /** The path has `{name}` for each parameter, as in OpenAPI. */
  path: Path;
  summary: string;
  access: MinRole;
  rate?: RateLimitName;
  query?: z.ZodType<Query> & z.ZodObject;
  body?: z.ZodType<Body>;
  bodyLimit?: number;
  /** The media type of a body that is not JSON. The handler reads it. */
  consumes?: string;
  /** The status on success. It defaults to 200, or to 204 for DELETE. */
  status?: 200 | 201 | 204 | 302;
  response?: z.ZodType<Result>;
  /** Media types besides JSON that the handler may answer with, by returning a Response. */
  produces?: string[];
}

type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never;

interface HandlerInput<Path, MinRole, Query, Body> {
  c: Context<ApiEnv>;
  env: Env;
  principal: MinRole extends "public" ? Principal : UserPrincipal;
  params: Record<ParamNames<Path>, string>;
  query: Query;
  body: Body;
  /** The size of the JSON body as it was sent. */
  bodyBytes: number;
}

const declarations = new WeakMap<object, Route>();

export function createApi(): Api {
  return new Hono<ApiEnv>();
}

/** Returns the declarations given to `defineRoute` for an app, and for the apps mounted at its root. */
export function declaredRoutes(api: Api): Route[] {
  return api.routes.flatMap(({ handler }) => declarations.get(handler) ?? []);
}

export function successStatusOf({ status, method }: Route): NonNullable<Route["status"]> {
  return status ?? (method === "delete" ? 204 : 200);
}

/** Adds a route to `api`. Each request has its role checked first, then its rate limit, then its input. */
export function defineRoute<
  Path extends string,
  MinRole extends RequiredRole,
  Query = undefined,
  Body = undefined,
  Result = void,
>(
  api: Api,
  route: Route<Path, MinRole, Query, Body, Result>,
  handle: (input: HandlerInput<Path, MinRole, Query, Body>) => Promise<NoInfer<Result> | Response>,
): void {
  const status = successStatusOf(route);
  const handler: Handler<ApiEnv> = async (c) => {
    const principal = c.get("principal") ?? ANONYMOUS;
    const { user } = principal;
    authorize(user, route.access);
    if (route.rate)
      await enforceRateLimit(c.env, route.rate, user?.id ?? c.req.header("cf-connecting-ip") ?? "unknown");
    const query = route.query && validate(route.query, withoutEmptyValues(c.req.query()));
    const bytes = route.body ? await readRequestBody(c.req.raw, route.bodyLimit) : new Uint8Array();
    const body = route.body && validate(route.body, parseJsonBody(bytes));
    const input = { c, env: c.env, principal, params: c.req.param(), query, body, bodyBytes: bytes.byteLength };
    // The cast is safe because the checks above have enforced the route's declaration.
    const result = await handle(input as HandlerInput<Path, MinRole, Query, Body>);
    if (result instanceof Response) return result;
    return status === 204
      ? c.body(null, 204)
      : c.body(JSON.stringify(result), status, { "content-type": "application/json" });
  };
  declarations.set(handler, route);
  api.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), handler);
}

/** Forms and URL templates send `?sort=` for a parameter that was not given. */
function withoutEmptyValues(query: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ""));
}

function authorize(user: User | null, access: RequiredRole): void {
  if (access === "public") return;
  if (!user) {
    throw new ApiError("unauthenticated", "You are not signed in.", {
      hint: "Sign in, or send an API token as Authorization: Bearer <token>.",
    });
  }
  if (!hasRole(user, access)) throw new ApiError("forbidden", `This needs the ${access} role.`);
}

/** Parses a caller's input, or refuses it with the name of each bad field. */
export function validate<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const details = parsed.error.issues.slice(0, 10).map((issue) => ({
    field: issue.path.join(".") || "body",
    message: (issue.code === "invalid_key" && issue.issues[0]?.message) || issue.message,
  }));
  const summary = details.map(({ field, message }) => `${field}: ${message}`).join("; ");
  throw new ApiError("invalid_request", summary, { details });
}
