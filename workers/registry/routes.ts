import { createApi, defineRoute } from "../api/define-route.ts";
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
  async ({ env, principal, query }) => {
    if (!query.mine) return listMarket(env, principal.user, query);
    if (!principal.user) throw new ApiError("unauthenticated", "Sign in to list your own servers.");
    return listOwnServers(env, principal.user, query);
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
  ({ env, principal, params }) => readServer(env, params.slug, principal.user),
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
  ({ env, principal, params, query }) => listRevisions(env, params.slug, principal.user, query),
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
  ({ env, principal, params }) => readRevision(env, params.slug, principal.user, Number(params.revision)),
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
  ({ env, principal, params, query }) =>
    readDiff(env, params.slug, principal.user, { ...query, to: Number(params.revision) }),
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
  async ({ env, principal, params }) =>
    readHealthHistory(env, (await findVisibleServer(env, params.slug, principal.user)).id),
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
  async ({ env, principal, params, query }) =>
    readServerUsage(env, (await findOwnServer(env, params.slug, principal.user)).id, query.days),
);
