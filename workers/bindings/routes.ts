import { createApi, defineRoute } from "../api/define-route.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { getPrompt, listPrompts, listResources, readResource } from "../mcp/methods/prompts-and-resources.ts";
import { slicePage } from "../platform/pagination.ts";
import { requireConnection } from "./connections.ts";
import { refreshToolbox } from "./refresh.ts";
import { readFromServer } from "./request.ts";
import { disconnect, putItem, removeItem } from "./toolbox/changes.ts";
import { listToolbox } from "./toolbox/items.ts";
import { defaultToolboxOf } from "./toolbox/toolboxes.ts";

export const toolboxRoutes = createApi(API_ROUTES);

defineRoute(toolboxRoutes, "GET /toolbox", async ({ env, principal, query }) =>
  slicePage(await listToolbox(env, defaultToolboxOf(principal.user.id)), query),
);

defineRoute(toolboxRoutes, "PUT /toolbox/{slug}", ({ env, principal, params, body }) =>
  putItem(env, defaultToolboxOf(principal.user.id), params.slug, body),
);

defineRoute(toolboxRoutes, "DELETE /toolbox/{slug}", ({ env, principal, params }) =>
  removeItem(env, defaultToolboxOf(principal.user.id), params.slug),
);

defineRoute(toolboxRoutes, "DELETE /toolbox/{slug}/credentials", ({ env, principal, params }) =>
  disconnect(env, defaultToolboxOf(principal.user.id), params.slug),
);

defineRoute(toolboxRoutes, "POST /toolbox/refresh", async ({ env, principal }) => ({
  items: await refreshToolbox(env, defaultToolboxOf(principal.user.id)),
  nextCursor: null,
}));

defineRoute(toolboxRoutes, "GET /toolbox/{slug}/resources", async ({ env, principal, params }) =>
  readFromServer(env, await requireConnection(env, defaultToolboxOf(principal.user.id), params.slug), listResources),
);

defineRoute(toolboxRoutes, "POST /toolbox/{slug}/resources/read", async ({ env, principal, params, body }) =>
  readFromServer(env, await requireConnection(env, defaultToolboxOf(principal.user.id), params.slug), (request) =>
    readResource(request, body.uri),
  ),
);

defineRoute(toolboxRoutes, "GET /toolbox/{slug}/prompts", async ({ env, principal, params }) =>
  readFromServer(env, await requireConnection(env, defaultToolboxOf(principal.user.id), params.slug), listPrompts),
);

defineRoute(toolboxRoutes, "POST /toolbox/{slug}/prompts/get", async ({ env, principal, params, body }) =>
  readFromServer(env, await requireConnection(env, defaultToolboxOf(principal.user.id), params.slug), (request) =>
    getPrompt(request, body),
  ),
);
