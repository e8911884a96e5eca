import { cors } from "hono/cors";
import { identifyCallerIfKnown } from "../../accounts/identify.ts";
import { createApi, defineRoute } from "../../api/define-route.ts";
import { LISTED_SERVERS_HEADER } from "../../contract/market/directory.ts";
import { DIRECTORY_ROUTES } from "../../contract/routes/market/directory.ts";
import { ApiError, toErrorResponse } from "../../platform/errors.ts";
import { countDirectoryEntries, listDirectoryEntries, readDirectoryEntry } from "./entries.ts";

/** The official MCP Registry's read API, to be mounted at /v0.1. */
export const directoryRoutes = createApi(DIRECTORY_ROUTES);

// Code editors read a registry from their own origin. Any origin is allowed, since a browser gives such a page no answer
// to a request with a cookie.
directoryRoutes.use(cors({ allowMethods: ["GET"] }));

directoryRoutes.use(identifyCallerIfKnown, async (c, next) => {
  await next();
  if (c.get("principal")?.user) c.header("cache-control", "no-store");
});

// The MCP Registry's specification has `error` as a string, where Madang's own API has an object.
directoryRoutes.onError((error) => {
  const answer = toErrorResponse(error);
  return error instanceof ApiError ? Response.json({ error: error.message }, { status: answer.status }) : answer;
});

defineRoute(directoryRoutes, "GET /servers", async ({ c, env, principal, query }) => {
  const page = await listDirectoryEntries(env, principal, query);
  if (query.updated_since && !page.metadata.nextCursor) {
    c.header(LISTED_SERVERS_HEADER, String(await countDirectoryEntries(env, principal)));
  }
  return page;
});

defineRoute(directoryRoutes, "GET /servers/{name}/versions", async ({ env, principal, params, query }) => ({
  servers: [await readDirectoryEntry(env, principal, params.name, "latest", query.include_deleted)],
  metadata: { count: 1 },
}));

defineRoute(directoryRoutes, "GET /servers/{name}/versions/{version}", ({ env, principal, params, query }) =>
  readDirectoryEntry(env, principal, params.name, params.version, query.include_deleted),
);
