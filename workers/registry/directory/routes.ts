import { cors } from "hono/cors";
import { createApi, defineRoute } from "../../api/define-route.ts";
import { DIRECTORY_ROUTES } from "../../contract/routes/directory.ts";
import { ApiError, toErrorResponse } from "../../platform/errors.ts";
import { listDirectoryEntries, readDirectoryEntry } from "./entries.ts";

/** The official MCP Registry's read API, to be mounted at /v0.1. */
export const directoryRoutes = createApi(DIRECTORY_ROUTES);

// Code editors read a registry from their own origin. Any origin is allowed, since no answer depends on the caller.
directoryRoutes.use(cors({ allowMethods: ["GET"] }));

// The MCP Registry's specification has `error` as a string, where Madang's own API has an object.
directoryRoutes.onError((error) => {
  const answer = toErrorResponse(error);
  return error instanceof ApiError ? Response.json({ error: error.message }, { status: answer.status }) : answer;
});

defineRoute(directoryRoutes, "GET /servers", ({ env, query }) => listDirectoryEntries(env, query));

defineRoute(directoryRoutes, "GET /servers/{name}/versions", async ({ env, params, query }) => ({
  servers: [await readDirectoryEntry(env, params.name, "latest", query.include_deleted)],
  metadata: { count: 1 },
}));

defineRoute(directoryRoutes, "GET /servers/{name}/versions/{version}", ({ env, params, query }) =>
  readDirectoryEntry(env, params.name, params.version, query.include_deleted),
);
