import { createApi, defineRoute } from "../api/define-route.ts";
import { Inspection, NewInspection } from "../contract/inspections.ts";
import { NewServer, Server, ServerChanges } from "../contract/servers.ts";
import { inspectUrl } from "../registry/inspection.ts";
import { readServer } from "../registry/listings.ts";
import { changeServer, deleteServer, refreshServer, registerServer } from "./servers.ts";

export const serverRoutes = createApi();

defineRoute(
  serverRoutes,
  {
    method: "post",
    path: "/inspections",
    summary: "Find out what is at a URL, storing nothing",
    access: "user",
    rate: "inspections",
    body: NewInspection,
    response: Inspection,
  },
  ({ env, body }) => inspectUrl(env, body),
);

defineRoute(
  serverRoutes,
  {
    method: "post",
    path: "/servers",
    summary: "Register a server as a private draft",
    access: "user",
    rate: "inspections",
    body: NewServer,
    status: 201,
    response: Server,
  },
  async ({ env, principal, body }) => readServer(env, await registerServer(env, principal.user, body), principal.user),
);

defineRoute(
  serverRoutes,
  {
    method: "patch",
    path: "/servers/{slug}",
    summary: "Edit your server",
    access: "user",
    rate: "inspections",
    body: ServerChanges,
    response: Server,
  },
  async ({ env, principal, params, body }) => {
    await changeServer(env, params.slug, principal.user, body);
    return readServer(env, params.slug, principal.user);
  },
);

defineRoute(
  serverRoutes,
  {
    method: "post",
    path: "/servers/{slug}/refresh",
    summary: "List your server's tools again",
    access: "user",
    rate: "inspections",
    response: Server,
  },
  async ({ env, principal, params }) => {
    await refreshServer(env, params.slug, principal.user);
    return readServer(env, params.slug, principal.user);
  },
);

defineRoute(
  serverRoutes,
  { method: "delete", path: "/servers/{slug}", summary: "Delete your server", access: "user" },
  ({ env, principal, params }) => deleteServer(env, params.slug, principal.user),
);
