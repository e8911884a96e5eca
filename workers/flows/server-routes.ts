import { createApi, defineRoute } from "../api/define-route.ts";
import { assembleCredential } from "../bindings/credentials/assembly.ts";
import { secretsToSend } from "../bindings/credentials/sealing.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { completeRegistration } from "../registry/catalog/registration.ts";
import { readServer } from "../registry/listings/listings.ts";
import { inspectUrl } from "../registry/registration/inspection.ts";
import { changeServer, deleteServer, readListing, refreshServer, registerServer, submitServer } from "./servers.ts";
import { transferServer } from "./teams.ts";

export const serverRoutes = createApi(API_ROUTES);

defineRoute(serverRoutes, "POST /inspections", ({ env, body }) =>
  inspectUrl(env, body, async (declared) => secretsToSend(await assembleCredential(env, declared))),
);

defineRoute(serverRoutes, "POST /servers", async ({ env, principal, body }) =>
  readServer(env, await registerServer(env, principal, await completeRegistration(env, body)), principal),
);

defineRoute(serverRoutes, "GET /servers/{slug}", ({ env, principal, params }) =>
  readListing(env, params.slug, principal),
);

defineRoute(serverRoutes, "PATCH /servers/{slug}", async ({ env, principal, params, body }) => {
  await changeServer(env, params.slug, principal, body);
  return readServer(env, params.slug, principal);
});

defineRoute(serverRoutes, "POST /servers/{slug}/refresh", async ({ env, principal, params }) => {
  await refreshServer(env, params.slug, principal);
  return readServer(env, params.slug, principal);
});

defineRoute(serverRoutes, "POST /servers/{slug}/review", ({ env, principal, params }) =>
  submitServer(env, params.slug, principal),
);

defineRoute(serverRoutes, "POST /servers/{slug}/transfer", async ({ env, principal, params, body }) => {
  await transferServer(env, params.slug, principal, body);
  return readServer(env, params.slug, principal, "server.assign");
});

defineRoute(serverRoutes, "DELETE /servers/{slug}", ({ env, principal, params }) =>
  deleteServer(env, params.slug, principal),
);
