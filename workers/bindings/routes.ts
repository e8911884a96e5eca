import { createApi, defineRoute } from "../api/define-route.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import {
  completeArgument,
  getPrompt,
  listPrompts,
  listResources,
  readResource,
} from "../mcp/methods/prompts-and-resources.ts";
import { slicePage } from "../platform/pagination.ts";
import { requireConnection } from "./connections.ts";
import { refreshToolbox } from "./refresh/refresh.ts";
import { readFromServer } from "./request.ts";
import { disconnect, putItem, removeItem } from "./toolbox/changes.ts";
import { listToolbox } from "./toolbox/items.ts";
import {
  changeToolbox,
  createToolbox,
  listToolboxes,
  resolveToolbox,
  type ToolboxRouteInput,
  toApiToolbox,
  toolboxOfRoute,
} from "./toolbox/toolboxes.ts";
import type { Connection } from "./types.ts";

export const toolboxRoutes = createApi(API_ROUTES);

defineRoute(toolboxRoutes, "POST /toolboxes", async ({ env, principal, body }) =>
  toApiToolbox(env, await createToolbox(env, principal, body)),
);

defineRoute(toolboxRoutes, "GET /toolboxes", async ({ env, principal, query }) => {
  const toolboxes = (await listToolboxes(env, principal.user.id)).map((toolbox) => toApiToolbox(env, toolbox));
  return slicePage(toolboxes, query);
});

defineRoute(toolboxRoutes, "GET /toolboxes/{toolbox}", async ({ env, principal, params }) =>
  toApiToolbox(env, await resolveToolbox(env, principal, params.toolbox)),
);

defineRoute(toolboxRoutes, "PATCH /toolboxes/{toolbox}", async ({ env, principal, params, body }) =>
  toApiToolbox(env, await changeToolbox(env, principal, await resolveToolbox(env, principal, params.toolbox), body)),
);

defineRoute(toolboxRoutes, ["GET /toolbox", "GET /toolboxes/{toolbox}/servers"], async (input) =>
  slicePage(await listToolbox(input.env, await toolboxOfRoute(input)), input.query),
);

defineRoute(toolboxRoutes, ["POST /toolbox/refresh", "POST /toolboxes/{toolbox}/refresh"], async (input) => ({
  items: await refreshToolbox(input.env, await toolboxOfRoute(input)),
  nextCursor: null,
}));

defineRoute(toolboxRoutes, ["PUT /toolbox/{slug}", "PUT /toolboxes/{toolbox}/servers/{slug}"], async (input) =>
  putItem(input.env, input.principal, await toolboxOfRoute(input), input.params.slug, input.body),
);

defineRoute(toolboxRoutes, ["DELETE /toolbox/{slug}", "DELETE /toolboxes/{toolbox}/servers/{slug}"], async (input) =>
  removeItem(input.env, input.principal, await toolboxOfRoute(input), input.params.slug),
);

defineRoute(
  toolboxRoutes,
  ["DELETE /toolbox/{slug}/credentials", "DELETE /toolboxes/{toolbox}/servers/{slug}/credentials"],
  async (input) => disconnect(input.env, input.principal, await toolboxOfRoute(input), input.params.slug),
);

defineRoute(
  toolboxRoutes,
  ["GET /toolbox/{slug}/resources", "GET /toolboxes/{toolbox}/servers/{slug}/resources"],
  async (input) => readFromServer(input.env, await connectionOfRoute(input), listResources),
);

defineRoute(
  toolboxRoutes,
  ["POST /toolbox/{slug}/resources/read", "POST /toolboxes/{toolbox}/servers/{slug}/resources/read"],
  async (input) =>
    readFromServer(input.env, await connectionOfRoute(input), (request) => readResource(request, input.body.uri)),
);

defineRoute(
  toolboxRoutes,
  ["GET /toolbox/{slug}/prompts", "GET /toolboxes/{toolbox}/servers/{slug}/prompts"],
  async (input) => readFromServer(input.env, await connectionOfRoute(input), listPrompts),
);

defineRoute(
  toolboxRoutes,
  ["POST /toolbox/{slug}/prompts/get", "POST /toolboxes/{toolbox}/servers/{slug}/prompts/get"],
  async (input) =>
    readFromServer(input.env, await connectionOfRoute(input), (request) => getPrompt(request, input.body)),
);

defineRoute(
  toolboxRoutes,
  ["POST /toolbox/{slug}/completions", "POST /toolboxes/{toolbox}/servers/{slug}/completions"],
  async (input) =>
    readFromServer(input.env, await connectionOfRoute(input), (request) => completeArgument(request, input.body)),
);

async function connectionOfRoute(input: ToolboxRouteInput & { params: { slug: string } }): Promise<Connection> {
  return requireConnection(input.env, await toolboxOfRoute(input), input.params.slug);
}
