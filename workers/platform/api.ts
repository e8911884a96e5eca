import { type Context, type Handler, Hono } from "hono";
import type { z } from "zod";
import { Role, type User } from "../contract/accounts.ts";
import { decodeJson, readBytes } from "./body.ts";
import { ApiError } from "./errors.ts";
import { limitRate, type Rate } from "./rates.ts";

/** `caller` is set once per request by the accounts part. */
export type ApiEnv = { Bindings: Env; Variables: { caller: User | null } };
export type Api = Hono<ApiEnv>;

/** The least role that may call a route. */
type Access = "public" | Role;

export interface Route<Path = string, Who = Access, Query = unknown, Body = unknown, Result = unknown> {
  method: "get" | "post" | "put" | "patch" | "delete";
  /** With `{name}` for each parameter. */
  path: Path;
  summary: string;
  access: Who;
  rate?: Rate;
  query?: z.ZodType<Query> & z.ZodObject;
  body?: z.ZodType<Body>;
  bodyLimit?: number;
  /** The media type of a body that is not JSON. The handler reads it. */
  consumes?: string;
  /** 200 by default, and 204 for DELETE. */
  status?: 200 | 201 | 204 | 302;
  response?: z.ZodType<Result>;
  /** Media types besides JSON that the handler may answer with, by returning a Response. */
  produces?: string[];
}

type ParamNames<Path> = Path extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never;

interface Input<Path, Who, Query, Body> {
  c: Context<ApiEnv>;
  env: Env;
  user: Who extends "public" ? User | null : User;
  params: Record<ParamNames<Path>, string>;
  query: Query;
  body: Body;
}

const declarations = new WeakMap<object, Route>();

export function createApi(): Api {
  return new Hono<ApiEnv>();
}

/** What `serve` was told of each route of an app, and of the apps mounted at its root. */
export function declaredRoutes(api: Api): Route[] {
  return api.routes.flatMap(({ handler }) => declarations.get(handler) ?? []);
}

export function statusOf({ status, method }: Route): NonNullable<Route["status"]> {
  return status ?? (method === "delete" ? 204 : 200);
}

/** Adds a route. Access is checked first, then the rate, then the input. */
export function serve<Path extends string, Who extends Access, Query = undefined, Body = undefined, Result = void>(
  api: Api,
  route: Route<Path, Who, Query, Body, Result>,
  handle: (input: Input<Path, Who, Query, Body>) => Promise<NoInfer<Result> | Response>,
): void {
  const status = statusOf(route);
  const handler: Handler<ApiEnv> = async (c) => {
    const user = c.get("caller") ?? null;
    authorize(user, route.access);
    if (route.rate) await limitRate(c.env, route.rate, user?.id ?? c.req.header("cf-connecting-ip") ?? "unknown");
    const query = route.query && validate(route.query, filledIn(c.req.query()));
    const body = route.body && validate(route.body, decodeJson(await readBytes(c.req.raw, route.bodyLimit)));
    // The checks above are what make the route's declaration true of these values.
    const input = { c, env: c.env, user, params: c.req.param(), query, body } as Input<Path, Who, Query, Body>;
    const result = await handle(input);
    if (result instanceof Response) return result;
    return status === 204
      ? c.body(null, 204)
      : c.body(JSON.stringify(result), status, { "content-type": "application/json" });
  };
  declarations.set(handler, route);
  api.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), handler);
}

/** Forms and URL templates send `?sort=` for a parameter that was not given. */
function filledIn(query: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ""));
}

export function hasRole(user: User | null, role: Role): boolean {
  return user !== null && Role.options.indexOf(user.role) >= Role.options.indexOf(role);
}

function authorize(user: User | null, access: Access): void {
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
