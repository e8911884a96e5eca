// The web app imports this file at run time, so it must not load zod.
import type { z } from "zod";
import type { Role } from "../accounts.ts";

export type RateLimitName = "sign-ins" | "inspections" | "completions" | "turns" | "writes" | "apps";

export type RouteMethod = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** A route's method and path, such as `GET /servers/{slug}`. The path has `{name}` for each parameter. */
export type RouteKey = `${RouteMethod} /${string}`;

/** What a route takes and answers. Its checks, its OpenAPI entry and the types of its callers all follow from this. */
export interface RouteDeclaration {
  summary: string;
  /** The lowest role that may call the route. A `public` route needs no sign-in. */
  access: "public" | Role;
  /** Marks a public route that needs a sign-in when the setting MARKET is `members`. */
  inMarket?: true;
  /** A POST, PUT or PATCH that names no rate has `writes`. `none` is for one that must get through, such as a stop. */
  rate?: RateLimitName | "none";
  query?: z.ZodObject;
  body?: z.ZodType;
  bodyLimit?: number;
  /** The media type of a body that is not JSON. The handler reads it. */
  consumes?: string;
  /** The status on success. It defaults to 200, or to 204 for DELETE. */
  status?: 200 | 201 | 204 | 302;
  response?: z.ZodType;
  /** The body of an error, if the route has codes besides the usual ones. */
  error?: z.ZodType;
  /** Media types besides JSON that the handler may answer with, by returning a Response. */
  produces?: string[];
}

export type RouteTable = Record<RouteKey, RouteDeclaration>;

/** The names of a route's path parameters: `"slug" | "id"` for `GET /servers/{slug}/tests/runs/{id}`. */
export type ParamNames<Key> = Key extends `${string}{${infer Name}}${infer Rest}` ? Name | ParamNames<Rest> : never;

export function methodOf(key: RouteKey): RouteMethod {
  // The cast is safe because a `RouteKey` starts with its method.
  return key.slice(0, key.indexOf(" ")) as RouteMethod;
}

export function pathOf(key: RouteKey): string {
  return key.slice(key.indexOf(" ") + 1);
}

export function rateOf(method: RouteMethod, { rate }: RouteDeclaration): RateLimitName | undefined {
  if (rate) return rate === "none" ? undefined : rate;
  return method === "GET" || method === "DELETE" ? undefined : "writes";
}
