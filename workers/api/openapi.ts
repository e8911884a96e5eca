import { OpenAPIRegistry, OpenApiGeneratorV31, type RouteConfig } from "@asteasolutions/zod-to-openapi";
import { ErrorBody } from "../contract/errors.ts";
import { IGNORED_FIELDS_HEADER } from "../contract/routes/lenient.ts";
import { type ServedRoute, successStatusOf } from "./define-route.ts";

const OPENAPI_METHODS = { GET: "get", POST: "post", PUT: "put", PATCH: "patch", DELETE: "delete" } as const;

const LENIENT_HEADERS = {
  [IGNORED_FIELDS_HEADER]: {
    description: "The body's fields that the route did not know, if any",
    schema: { type: "string" },
  },
} as const;

/** Builds the OpenAPI document for routes that are served under `url`. */
export function describeApi(routes: ServedRoute[], url: string): object {
  const registry = new OpenAPIRegistry();
  for (const route of routes) registry.registerPath(describeRoute(route));
  registry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  registry.registerComponent("securitySchemes", "cookie", {
    type: "apiKey",
    in: "cookie",
    name: "madang.session_token",
  });
  return new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: "3.1.0",
    info: { title: "Madang", version: "1" },
    servers: [{ url }],
  });
}

function describeRoute(route: ServedRoute): RouteConfig {
  const json = (schema: ServedRoute["body"]) => (schema ? { "application/json": { schema } } : {});
  const raw = (types: string[]) =>
    Object.fromEntries(types.map((type) => [type, { schema: { type: "string" as const } }]));
  const bodies = { ...json(route.body), ...raw(route.consumes ? [route.consumes] : []) };
  return {
    method: OPENAPI_METHODS[route.method],
    path: route.path,
    summary: route.summary,
    tags: route.path.split("/").slice(1, 2),
    security: route.access === "public" ? [] : [{ cookie: [] }, { token: [] }],
    "x-access": route.access,
    parameters: [...route.path.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => ({
      name,
      in: "path",
      required: true,
      schema: { type: "string" },
    })),
    request: { query: route.query, body: route.body || route.consumes ? { content: bodies } : undefined },
    responses: {
      [successStatusOf(route)]: {
        description: "Success",
        headers: route.isLenient ? LENIENT_HEADERS : undefined,
        content: { ...json(route.response), ...raw(route.produces ?? []) },
      },
      default: { description: "An error", content: json(route.error ?? ErrorBody) },
    },
  };
}
