import { findTeam } from "../accounts/teams/teams.ts";
import { createApi, defineRoute } from "../api/define-route.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { apiError } from "../platform/errors.ts";
import { serveAppPage } from "./apps/serve.ts";
import { readHealthHistory } from "./health/health.ts";
import { readServerUsage } from "./health/usage.ts";
import { explainAccess, limitServer } from "./listings/audience.ts";
import { listCategories } from "./listings/categories.ts";
import { findServer, readServer } from "./listings/listings.ts";
import { listMarket, listOwnServers, listTeamServers } from "./listings/market.ts";
import { listRevisions, readDiff, readRevision } from "./revisions/revision-history.ts";

export const registryRoutes = createApi(API_ROUTES);

defineRoute(registryRoutes, "GET /servers", async ({ env, principal, query }) => {
  if (!query.mine) return listMarket(env, principal, query);
  if (!principal.user) throw apiError("own_servers_need_sign_in");
  return listOwnServers(env, principal, query);
});

defineRoute(registryRoutes, "GET /categories", ({ env, principal, query }) => listCategories(env, principal, query));

defineRoute(registryRoutes, "GET /teams/{team}/servers", async ({ env, principal, params, query }) =>
  listTeamServers(env, principal, (await findTeam(env, principal, "team.read", params.team)).id, query),
);

defineRoute(registryRoutes, "PUT /servers/{slug}/access", async ({ env, principal, params, body }) => {
  await limitServer(env, params.slug, principal, body.teams);
  return readServer(env, params.slug, principal, "server.assign");
});

defineRoute(registryRoutes, "GET /servers/{slug}/access", ({ env, params, query }) =>
  explainAccess(env, params.slug, query.user),
);

defineRoute(registryRoutes, "GET /servers/{slug}/revisions", ({ env, principal, params, query }) =>
  listRevisions(env, params.slug, principal, query),
);

defineRoute(registryRoutes, "GET /servers/{slug}/revisions/{revision}", ({ env, principal, params }) =>
  readRevision(env, params.slug, principal, Number(params.revision)),
);

defineRoute(registryRoutes, "GET /servers/{slug}/revisions/{revision}/diff", ({ env, principal, params, query }) =>
  readDiff(env, params.slug, principal, { ...query, to: Number(params.revision) }),
);

defineRoute(registryRoutes, "GET /apps/{slug}", ({ c, env, principal, params, query }) => {
  // An app could otherwise send its frame, with data in the URL, to the page of an app that may reach more domains.
  if (c.req.header("sec-fetch-site") === "cross-site") throw apiError("app_opened_from_elsewhere");
  return serveAppPage(env, principal, params.slug, query);
});

defineRoute(registryRoutes, "GET /servers/{slug}/health", async ({ env, principal, params }) =>
  readHealthHistory(env, (await findServer(env, principal, "server.readHistory", params.slug)).server.id),
);

defineRoute(registryRoutes, "GET /servers/{slug}/usage", async ({ env, principal, params, query }) =>
  readServerUsage(env, (await findServer(env, principal, "server.manage", params.slug)).server.id, query.days),
);
