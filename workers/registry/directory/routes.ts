import { cors } from "hono/cors";
import { createApi, defineRoute } from "../../api/define-route.ts";
import { DirectoryEntry, DirectoryEntryQuery, DirectoryPage, DirectoryQuery } from "../../contract/directory.ts";
import { ApiError, toErrorResponse } from "../../platform/errors.ts";
import { listDirectoryEntries, readDirectoryEntry } from "./entries.ts";

/** The official MCP Registry's read API, to be mounted at /v0.1. */
export const directoryRoutes = createApi();

// Code editors read a registry from their own origin. Any origin is allowed, since no answer depends on the caller.
directoryRoutes.use(cors({ allowMethods: ["GET"] }));

// The MCP Registry's specification has `error` as a string, where Madang's own API has an object.
directoryRoutes.onError((error) => {
  const answer = toErrorResponse(error);
  return error instanceof ApiError ? Response.json({ error: error.message }, { status: answer.status }) : answer;
});

defineRoute(
  directoryRoutes,
  {
    method: "get",
    path: "/servers",
    summary: "List the published servers",
    access: "public",
    query: DirectoryQuery,
    response: DirectoryPage,
  },
  ({ env, query }) => listDirectoryEntries(env, query),
);

defineRoute(
  directoryRoutes,
  {
    method: "get",
    path: "/servers/{name}/versions",
    summary: "List a server's versions",
    access: "public",
    query: DirectoryEntryQuery,
    response: DirectoryPage,
  },
  async ({ env, params, query }) => ({
    servers: [await readDirectoryEntry(env, params.name, "latest", query.include_deleted)],
    metadata: { count: 1 },
  }),
);

defineRoute(
  directoryRoutes,
  {
    method: "get",
    path: "/servers/{name}/versions/{version}",
    summary: "Read one version of a server",
    access: "public",
    query: DirectoryEntryQuery,
    response: DirectoryEntry,
  },
  ({ env, params, query }) => readDirectoryEntry(env, params.name, params.version, query.include_deleted),
);
