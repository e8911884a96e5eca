import { z } from "zod";
import { createApi, defineRoute, validate } from "../api/define-route.ts";
import { PageQuery, pageOf } from "../contract/common.ts";
import {
  DeploymentUsage,
  KeyProvider,
  ModelKey,
  ModelKeyChanges,
  ModelKeyTest,
  ModelOption,
  UsageQuery,
  UsageReport,
} from "../contract/models.ts";
import { slicePage } from "../platform/pagination.ts";
import { listModelChoices, testModelKey, toModelOption } from "./model-choices.ts";
import { deleteModelKey, listModelKeys, prepareModelKey, storeModelKey } from "./model-keys.ts";
import { getDeploymentUsage, getUserUsage } from "./usage.ts";

export const modelRoutes = createApi();

const KeyParams = z.object({ provider: KeyProvider });

defineRoute(
  modelRoutes,
  {
    method: "get",
    path: "/models",
    summary: "List the models that you can use",
    access: "user",
    query: PageQuery,
    response: pageOf(ModelOption),
  },
  async ({ env, principal, query }) =>
    slicePage((await listModelChoices(env, principal.user.id)).map(toModelOption), query),
);

defineRoute(
  modelRoutes,
  {
    method: "get",
    path: "/model-keys",
    summary: "List your own model keys",
    access: "user",
    query: PageQuery,
    response: pageOf(ModelKey),
  },
  async ({ env, principal, query }) => slicePage(await listModelKeys(env, principal.user.id), query),
);

defineRoute(
  modelRoutes,
  {
    method: "put",
    path: "/model-keys/{provider}",
    summary: "Add or change your key for a provider",
    access: "user",
    body: ModelKeyChanges,
    response: ModelKey,
  },
  async ({ env, principal, params, body }) =>
    storeModelKey(env, await prepareModelKey(env, principal.user.id, validate(KeyParams, params).provider, body)),
);

defineRoute(
  modelRoutes,
  {
    method: "post",
    path: "/model-keys/{provider}/test",
    summary: "Try your key, or changes to it, without storing them",
    access: "user",
    rate: "inspections",
    body: ModelKeyChanges,
    response: ModelKeyTest,
  },
  async ({ env, principal, params, body }) =>
    testModelKey(env, await prepareModelKey(env, principal.user.id, validate(KeyParams, params).provider, body)),
);

defineRoute(
  modelRoutes,
  { method: "delete", path: "/model-keys/{provider}", summary: "Remove your key for a provider", access: "user" },
  ({ env, principal, params }) => deleteModelKey(env, principal.user.id, validate(KeyParams, params).provider),
);

defineRoute(
  modelRoutes,
  {
    method: "get",
    path: "/usage",
    summary: "Show your tokens by day and model",
    access: "user",
    query: UsageQuery,
    response: UsageReport,
  },
  ({ env, principal, query }) => getUserUsage(env, principal.user.id, query.days),
);

defineRoute(
  modelRoutes,
  {
    method: "get",
    path: "/usage/deployment",
    summary: "Show everyone's tokens by day, model and user",
    access: "admin",
    query: UsageQuery,
    response: DeploymentUsage,
  },
  ({ env, query }) => getDeploymentUsage(env, query.days),
);
