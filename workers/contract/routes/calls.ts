// What the web app and the CLI need to call a route. The web app imports this at run time, so it must not load zod.
import type { z } from "zod";
import type { SIGN_IN_ROUTES } from "./accounts/sign-in.ts";
import { type ParamNames, pathOf, type RouteKey } from "./declaration.ts";
import type { API_ROUTES } from "./index.ts";

export type ApiRoute = keyof typeof API_ROUTES;
export type SignInRoute = keyof typeof SIGN_IN_ROUTES;
type Routes = typeof API_ROUTES & typeof SIGN_IN_ROUTES;

type ParamsPart<Key> = [ParamNames<Key>] extends [never]
  ? { params?: never }
  : { params: Record<ParamNames<Key>, string | number> };

/** A query is typed as the Worker parses it, so that a caller passes numbers and booleans, not their text. */
type QueryPart<Route> = Route extends { query: infer Schema }
  ? { query?: Partial<z.output<Schema>> }
  : { query?: never };

type BodyPart<Route> = Route extends { body: infer Schema }
  ? { body: z.input<Schema> }
  : Route extends { consumes: string }
    ? { body: Blob }
    : { body?: never };

/** The `params`, `query` and `body` that a route takes. */
export type RequestOf<Key extends keyof Routes> = ParamsPart<Key> & QueryPart<Routes[Key]> & BodyPart<Routes[Key]>;

/** The arguments that follow the route in a call: its request, which may be left out if no part of it is required. */
export type RequestArgs<Key extends keyof Routes> =
  Record<string, never> extends RequestOf<Key> ? [request?: RequestOf<Key>] : [request: RequestOf<Key>];

/** The JSON that a route answers with. */
export type ResponseOf<Key extends keyof Routes> = Routes[Key] extends { response: infer Schema }
  ? z.output<Schema>
  : unknown;

/** The routes under /api/v1 whose declaration has this shape. */
export type RoutesWith<Shape> = { [Key in ApiRoute]: Routes[Key] extends Shape ? Key : never }[ApiRoute];

/** A request to any route, for the code that sends it once its caller's types have been checked. */
export interface RouteRequest {
  params?: Record<string, string | number>;
  query?: object;
  body?: unknown;
}

/** Appends a query string to the path, leaving out parameters whose value is falsy. */
export function withQuery(path: string, query: object = {}): string {
  const entries = Object.entries(query).flatMap<[string, string]>(([name, value]) =>
    value ? [[name, String(value)]] : [],
  );
  return entries.length > 0 ? `${path}?${new URLSearchParams(entries)}` : path;
}

/** Returns a route's path with its parameters filled in and URL-encoded, followed by its query. */
export function fillPath(route: RouteKey, { params = {}, query }: RouteRequest = {}): string {
  const path = pathOf(route).replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(params[name] ?? ""));
  return withQuery(path, query);
}

/** Returns the URL of a GET route under /api/v1 from the site's root, for a link, a download or a WebSocket. */
export function apiUrl<Key extends ApiRoute & `GET ${string}`>(route: Key, ...[request]: RequestArgs<Key>): string {
  return `/api/v1${fillPath(route, request)}`;
}
