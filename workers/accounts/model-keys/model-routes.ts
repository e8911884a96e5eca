import { z } from "zod";
import { createApi, defineRoute, validate } from "../../api/define-route.ts";
import { KeyProvider } from "../../contract/models.ts";
import { API_ROUTES } from "../../contract/routes/index.ts";
import { slicePage } from "../../platform/pagination.ts";
import { getDeploymentUsage, getUserUsage } from "../spending/usage.ts";
import { listModelChoices, testModelKey, toModelOption } from "./model-choices.ts";
import { deleteModelKey, listModelKeys, prepareModelKey, storeModelKey } from "./model-keys.ts";

export const modelRoutes = createApi(API_ROUTES);

const KeyParams = z.object({ provider: KeyProvider });

defineRoute(modelRoutes, "GET /models", async ({ env, principal, query }) =>
  slicePage((await listModelChoices(env, principal.user.id)).map(toModelOption), query),
);

defineRoute(modelRoutes, "GET /model-keys", async ({ env, principal, query }) =>
  slicePage(await listModelKeys(env, principal.user.id), query),
);

defineRoute(modelRoutes, "PUT /model-keys/{provider}", async ({ env, principal, params, body }) =>
  storeModelKey(
    env,
    principal,
    await prepareModelKey(env, principal.user.id, validate(KeyParams, params).provider, body),
  ),
);

defineRoute(modelRoutes, "POST /model-keys/{provider}/test", async ({ env, principal, params, body }) =>
  testModelKey(env, await prepareModelKey(env, principal.user.id, validate(KeyParams, params).provider, body)),
);

defineRoute(modelRoutes, "DELETE /model-keys/{provider}", ({ env, principal, params }) =>
  deleteModelKey(env, principal, validate(KeyParams, params).provider),
);

defineRoute(modelRoutes, "GET /usage", ({ env, principal, query }) => getUserUsage(env, principal.user.id, query.days));

defineRoute(modelRoutes, "GET /usage/deployment", ({ env, query }) => getDeploymentUsage(env, query.days));
