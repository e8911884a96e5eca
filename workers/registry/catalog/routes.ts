import { createApi, defineRoute } from "../../api/define-route.ts";
import { API_ROUTES } from "../../contract/routes/index.ts";
import { slicePage } from "../../platform/pagination.ts";
import { findCatalogEntry, listSkippedEntries, searchCatalog } from "./entries.ts";
import { addSource, findSourceRow, listSources, readSource, removeSource } from "./sources.ts";
import { syncSource } from "./sync.ts";

export const catalogRoutes = createApi(API_ROUTES);

defineRoute(catalogRoutes, "POST /sources", ({ env, principal, body }) => addSource(env, principal, body));

defineRoute(catalogRoutes, "GET /sources", async ({ env, query }) => slicePage(await listSources(env), query));

defineRoute(catalogRoutes, "DELETE /sources/{id}", ({ env, principal, params }) =>
  removeSource(env, principal, params.id),
);

defineRoute(catalogRoutes, "POST /sources/{id}/sync", async ({ env, params, body }) => {
  await syncSource(env, await findSourceRow(env, params.id), body);
  return readSource(env, params.id);
});

defineRoute(catalogRoutes, "GET /sources/{id}/skipped", async ({ env, params, query }) =>
  listSkippedEntries(env, (await findSourceRow(env, params.id)).id, query),
);

defineRoute(catalogRoutes, "GET /catalog", ({ env, query }) => searchCatalog(env, query));

defineRoute(catalogRoutes, "GET /catalog/{id}", ({ env, params }) => findCatalogEntry(env, params.id));
