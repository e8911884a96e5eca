import { PageQuery, pageOf } from "../../common.ts";
import {
  DeploymentUsage,
  ModelKey,
  ModelKeyChanges,
  ModelKeyTest,
  ModelOption,
  UsageQuery,
  UsageReport,
} from "../../models.ts";
import type { RouteTable } from "../declaration.ts";

/** The routes for models, model keys and token usage. */
export const MODEL_ROUTES = {
  "GET /models": {
    summary: "List the models that you can use",
    access: "user",
    query: PageQuery,
    response: pageOf(ModelOption),
  },
  "GET /model-keys": {
    summary: "List your own model keys",
    access: "user",
    query: PageQuery,
    response: pageOf(ModelKey),
  },
  "PUT /model-keys/{provider}": {
    summary: "Add or change your key for a provider",
    access: "user",
    body: ModelKeyChanges,
    response: ModelKey,
  },
  "POST /model-keys/{provider}/test": {
    summary: "Try your key, or changes to it, without storing them",
    access: "user",
    rate: "inspections",
    body: ModelKeyChanges,
    response: ModelKeyTest,
  },
  "DELETE /model-keys/{provider}": { summary: "Remove your key for a provider", access: "user" },
  "GET /usage": {
    summary: "Show your tokens by day and model",
    access: "user",
    query: UsageQuery,
    response: UsageReport,
  },
  "GET /usage/deployment": {
    summary: "Show everyone's tokens by day, model and user",
    access: "admin",
    query: UsageQuery,
    response: DeploymentUsage,
  },
} satisfies RouteTable;
