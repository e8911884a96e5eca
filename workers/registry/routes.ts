import { PageQuery, pageOf } from "../contract/common.ts";
import { HealthHistory, ServerUsage, ServerUsageQuery } from "../contract/health.ts";
import {
  Category,
  Diff,
  DiffQuery,
  Revision,
  RevisionSummary,
  Server,
  ServerQuery,
  ServerSummary,
} from "../contract/servers.ts";
import { createApi, defineRoute } from "../platform/api.ts";
import { ApiError } from "../platform/errors.ts";
import { listCategories } from "./categories.ts";
import { readHealthHistory } from "./health.ts";
import { findOwnServer, findVisibleServer, readServer } from "./listings.ts";
import { listMarket, listOwnServers } from "./market.ts";
import { listRevisions, readDiff, readRevision } from "./revision-history.ts";
import { readServerUsage } from "./usage.ts";

export const registryRoutes = createApi();

defineRoute(
  registryRoutes,
  {
    method: "get",
    path: "/servers",
    summary: "Browse or search the market, or your own servers",
    access: "public",
    query: ServerQuery,
    response: pageOf(ServerSummary),
  },
  async ({ env, user, query }) => {
    if (!query.mine) return listMarket(env, user, query);
    if (!user) throw new ApiError("unauthenticated", "Sign in to list your own servers.");
    return listOwnServers(env, user, query);
  },
);

defineRoute(
  registryRoutes,
  {
    method: "get",
    path: "/categories",
    summary: "List the market's categories, the largest first",
    access: "public",
    query: PageQuery,
    response: pageOf(Category),
  },
  ({ env, query }) => listCategories(env, query),
);

defineRoute(
  registryRoutes,
  { method: "get", path: "/servers/{slug}", summary: "Read a server", access: "public", response: Server },
  ({ env, user, params }) => readServer(env, params.slug, user),
);

defineRoute(
  registryRoutes,
  {
    method: "get",
    path: "/servers/{slug}/revisions",
    summary: "List a server's revisions, the newest first",
    access: "public",
    query: PageQuery,
    response: pageOf(RevisionSummary),
  },
  ({ env, user, params, query }) => listRevisions(env, params.slug, user, query),
);

defineRoute(
  registryRoutes,
  {
    method: "get",
    path: "/servers/{slug}/revisions/{revision}",
    summary: "Read one revision",
    access: "public",
    response: Revision,
  },
  ({ env, user, params }) => readRevision(env, params.slug, user, Number(params.revision)),
);

defineRoute(
  registryRoutes,
  {
    method: "get",
    path: "/servers/{slug}/revisions/{revision}/diff",
    summary: "Compare a revision with another",
    access: "public",
    query: DiffQuery,
    response: Diff,
  },
  ({ env, user, params, query }) => readDiff(env, params.slug, user, { ...query, to: Number(params.revision) }),
);

defineRoute(
  registryRoutes,
  {
    method: "get",
    path: "/servers/{slug}/health",
    summary: "Read a server's uptime and latency",
    access: "public",
    response: HealthHistory,
  },
  async ({ env, user, params }) => readHealthHistory(env, (await findVisibleServer(env, params.slug, user)).id),
);

defineRoute(
  registryRoutes,
  {
    method: "get",
    path: "/servers/{slug}/usage",
    summary: "Read how your server's tools are used",
    access: "user",
    query: ServerUsageQuery,
    response: ServerUsage,
  },
  async ({ env, user, params, query }) =>
    readServerUsage(env, (await findOwnServer(env, params.slug, user)).id, query.days),
);
