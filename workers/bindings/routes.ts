import { createApi, defineRoute } from "../api/define-route.ts";
import { PageQuery, pageOf } from "../contract/common.ts";
import { FilledPrompt, PromptList, PromptRequest, ReadResourceResult, ResourceList } from "../contract/resources.ts";
import { Binding, BindingChanges, CheckedBinding, ResourceRequest } from "../contract/toolbox.ts";
import { getPrompt, listPrompts, listResources, readResource } from "../mcp/prompts-and-resources.ts";
import { slicePage } from "../platform/pagination.ts";
import { requireConnection } from "./connections.ts";
import { listToolbox } from "./items.ts";
import { refreshToolbox } from "./refresh.ts";
import { readFromServer } from "./request.ts";
import { disconnect, putBinding, removeBinding } from "./toolbox.ts";
import { defaultToolboxOf } from "./toolboxes.ts";

export const toolboxRoutes = createApi();

defineRoute(
  toolboxRoutes,
  {
    method: "get",
    path: "/toolbox",
    summary: "List your toolbox",
    access: "user",
    query: PageQuery,
    response: pageOf(Binding),
  },
  async ({ env, principal, query }) => slicePage(await listToolbox(env, defaultToolboxOf(principal.user.id)), query),
);

defineRoute(
  toolboxRoutes,
  {
    method: "put",
    path: "/toolbox/{slug}",
    summary: "Add a server to your toolbox, or change its settings or your keys",
    access: "user",
    body: BindingChanges,
    response: Binding,
  },
  ({ env, principal, params, body }) => putBinding(env, defaultToolboxOf(principal.user.id), params.slug, body),
);

defineRoute(
  toolboxRoutes,
  { method: "delete", path: "/toolbox/{slug}", summary: "Remove a server and your credential for it", access: "user" },
  ({ env, principal, params }) => removeBinding(env, defaultToolboxOf(principal.user.id), params.slug),
);

defineRoute(
  toolboxRoutes,
  {
    method: "delete",
    path: "/toolbox/{slug}/credentials",
    summary: "Disconnect: forget your credential, and keep the server and its settings",
    access: "user",
  },
  ({ env, principal, params }) => disconnect(env, defaultToolboxOf(principal.user.id), params.slug),
);

defineRoute(
  toolboxRoutes,
  {
    method: "post",
    path: "/toolbox/refresh",
    summary: "Contact every server in your toolbox, and give each one's state",
    access: "user",
    rate: "inspections",
    response: pageOf(CheckedBinding),
  },
  async ({ env, principal }) => ({
    items: await refreshToolbox(env, defaultToolboxOf(principal.user.id)),
    nextCursor: null,
  }),
);

defineRoute(
  toolboxRoutes,
  {
    method: "get",
    path: "/toolbox/{slug}/resources",
    summary: "List a server's resources and resource templates",
    access: "user",
    rate: "inspections",
    response: ResourceList,
  },
  async ({ env, principal, params }) =>
    readFromServer(env, await requireConnection(env, defaultToolboxOf(principal.user.id), params.slug), listResources),
);

defineRoute(
  toolboxRoutes,
  {
    method: "post",
    path: "/toolbox/{slug}/resources/read",
    summary: "Read a resource",
    access: "user",
    rate: "inspections",
    body: ResourceRequest,
    response: ReadResourceResult,
  },
  async ({ env, principal, params, body }) =>
    readFromServer(env, await requireConnection(env, defaultToolboxOf(principal.user.id), params.slug), (request) =>
      readResource(request, body.uri),
    ),
);

defineRoute(
  toolboxRoutes,
  {
    method: "get",
    path: "/toolbox/{slug}/prompts",
    summary: "List a server's prompts",
    access: "user",
    rate: "inspections",
    response: PromptList,
  },
  async ({ env, principal, params }) =>
    readFromServer(env, await requireConnection(env, defaultToolboxOf(principal.user.id), params.slug), listPrompts),
);

defineRoute(
  toolboxRoutes,
  {
    method: "post",
    path: "/toolbox/{slug}/prompts/get",
    summary: "Fill in a prompt",
    access: "user",
    rate: "inspections",
    body: PromptRequest,
    response: FilledPrompt,
  },
  async ({ env, principal, params, body }) =>
    readFromServer(env, await requireConnection(env, defaultToolboxOf(principal.user.id), params.slug), (request) =>
      getPrompt(request, body),
    ),
);
