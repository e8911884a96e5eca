import { type Context, type Handler, Hono } from "hono";
import type { z } from "zod";
import { requireAccess } from "../access/access.ts";
import { ANONYMOUS, type Principal, type UserPrincipal } from "../access/principal.ts";
import { explain } from "../contract/reasons/explain.ts";
import {
  methodOf,
  type ParamNames,
  pathOf,
  type RouteDeclaration,
  type RouteKey,
  type RouteMethod,
  rateOf,
} from "../contract/routes/declaration.ts";
import { IGNORED_FIELDS_HEADER, LENIENT_ROUTES } from "../contract/routes/lenient.ts";
import { parseJsonBody, readRequestBody } from "../platform/body.ts";
import { ApiError, invalidFields, MAX_FIELD_ERRORS } from "../platform/errors.ts";
import { safeParseJson } from "../platform/json.ts";
import { auditRefusalOf, enforceRateLimit } from "../platform/rate-limits.ts";
import { settingsOf } from "../platform/settings.ts";
import { stopsAtAuditLimit } from "./audit-limit.ts";
import { toFieldError } from "./field-errors.ts";
import { findUnknownFields } from "./unknown-fields.ts";

/** The Hono environment of every route. The `identifyCaller` middleware sets `principal` once per request. */
export type ApiEnv = { Bindings: Env; Variables: { principal?: Principal } };

/** A Hono app that serves routes of `table`. */
export type Api<Table> = Hono<ApiEnv> & { table: Table };

/** A route's declaration, with the method and path of its key. */
export interface ServedRoute extends RouteDeclaration {
  method: RouteMethod;
  path: string;
  /** Whether the route takes a body with fields that it does not know. */
  isLenient: boolean;
}

/** The type that a route declares for its query, body or response, or `Otherwise` if it declares none. */
type Declared<Route, Part extends string, Otherwise> =
  Route extends Record<Part, infer Schema> ? z.output<Schema> : Otherwise;

interface HandlerInput<Key, Route> {
  c: Context<ApiEnv>;
  env: Env;
  principal: Route extends { access: "public" } ? Principal : UserPrincipal;
  params: Record<ParamNames<Key>, string>;
  query: Declared<Route, "query", undefined>;
  body: Declared<Route, "body", undefined>;
  /** The size of the JSON body as it was sent. */
  bodyBytes: number;
}

const routeOfHandler = new WeakMap<object, ServedRoute>();

export function createApi<Table>(table: Table): Api<Table> {
  return Object.assign(new Hono<ApiEnv>(), { table });
}

/** Returns the routes that have a handler in an app, or in the apps mounted at its root. */
export function servedRoutes(api: Hono<ApiEnv>): ServedRoute[] {
  return api.routes.flatMap(({ handler }) => routeOfHandler.get(handler) ?? []);
}

export function successStatusOf({ status, method }: ServedRoute): NonNullable<ServedRoute["status"]> {
  return status ?? (method === "DELETE" ? 204 : 200);
}

/**
 * Gives a route of `api`'s table its handler. Each request has its role checked first, then its limits, then its
 * input. Routes that differ only in their path may share a handler, which then must not count on a parameter that one of
 * them lacks.
 */
export function defineRoute<Table extends Record<Key, RouteDeclaration>, Key extends keyof Table & RouteKey>(
  api: Api<Table>,
  key: Key | Key[],
  handle: (input: HandlerInput<Key, Table[Key]>) => Promise<Declared<Table[Key], "response", void> | Response>,
): void {
  if (Array.isArray(key)) {
    for (const one of key) defineRoute(api, one, handle);
    return;
  }
  const isLenient = LENIENT_ROUTES.has(key);
  const route: ServedRoute = { ...api.table[key], method: methodOf(key), path: pathOf(key), isLenient };
  const status = successStatusOf(route);
  const rate = rateOf(route.method, route);
  const hasAuditLimit = stopsAtAuditLimit(key, rate);
  const handler: Handler<ApiEnv> = async (c) => {
    const principal = c.get("principal") ?? ANONYMOUS;
    if (route.access !== "public") requireAccess(principal, `route.${route.access}`, {});
    if (route.inMarket)
      requireAccess(principal, "market.read", { publicMarket: settingsOf(c.env).MARKET === "public" });
    if (rate) await enforceRateLimit(c.env, rate, principal.user?.id ?? c.req.header("cf-connecting-ip") ?? "unknown");
    const auditRefusal = hasAuditLimit && principal.user && auditRefusalOf(c.env, principal);
    if (auditRefusal) throw new ApiError(auditRefusal);
    const query = route.query && validate(route.query, withoutEmptyValues(c.req.query()));
    const bytes = route.body ? await readRequestBody(c.req.raw, route.bodyLimit) : new Uint8Array();
    const { body, ignored } = parseBody(route, bytes);
    const input = { c, env: c.env, principal, params: c.req.param(), query, body, bodyBytes: bytes.byteLength };
    // The cast is safe because the checks above have enforced the route's declaration.
    const result = await handle(input as HandlerInput<Key, Table[Key]>);
    if (result instanceof Response) return withIgnoredFields(result, ignored);
    const response =
      status === 204
        ? c.body(null, 204)
        : c.body(JSON.stringify(result), status, { "content-type": "application/json" });
    return withIgnoredFields(response, ignored);
  };
  routeOfHandler.set(handler, route);
  api.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), handler);
}

/** Parses a JSON body. A field that the route does not know is refused, unless the route is lenient. */
function parseBody({ body: schema, isLenient }: ServedRoute, bytes: Uint8Array): { body: unknown; ignored: string[] } {
  if (!schema) return { body: undefined, ignored: [] };
  const json = parseJsonBody(bytes);
  const unknown = findUnknownFields(schema, json);
  if (isLenient || unknown.length === 0) return { body: validate(schema, json), ignored: unknown };
  throw invalidFields(unknown.map((field) => ({ field, ...explain("unknown_fields", { names: field }) })));
}

function withIgnoredFields(response: Response, ignored: string[]): Response {
  if (ignored.length === 0) return response;
  // The headers of a response that came from a Durable Object cannot be changed.
  const copy = new Response(response.body, response);
  copy.headers.set(IGNORED_FIELDS_HEADER, ignored.map(encodeURIComponent).join(", "));
  return copy;
}

/** Forms and URL templates send `?sort=` for a parameter that was not given. */
function withoutEmptyValues(query: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ""));
}

/** Parses a caller's input, or refuses it with the name of each bad field. */
export function validate<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const parsed = safeParseJson(schema, input, { reportInput: true });
  if (parsed.success) return parsed.data;
  throw invalidFields(parsed.error.issues.slice(0, MAX_FIELD_ERRORS).map(toFieldError));
}
