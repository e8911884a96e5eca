import { z } from "zod";
import { JsonObject } from "../common.ts";
import { QuotaUse, StorageUse } from "../storage.ts";
import { ACCOUNT_ROUTES } from "./accounts/accounts.ts";
import { MODEL_ROUTES } from "./accounts/models.ts";
import { TEAM_ROUTES } from "./accounts/teams.ts";
import { ACTIVITY_ROUTES } from "./activity.ts";
import { BACKUP_ROUTES } from "./backup.ts";
import { DIALOGUE_ROUTES } from "./chat/dialogues.ts";
import { SHARE_ROUTES } from "./chat/shares.ts";
import type { RouteTable } from "./declaration.ts";
import { CATALOG_ROUTES } from "./market/catalog.ts";
import { TOOL_TEST_ROUTES } from "./market/evals.ts";
import { REVIEW_ROUTES } from "./market/reviews.ts";
import { SERVER_ROUTES } from "./market/servers.ts";
import { APPROVAL_ROUTES } from "./toolboxes/approvals.ts";
import { TOOLBOX_ROUTES } from "./toolboxes/toolbox.ts";
import { NAMED_TOOLBOX_ROUTES } from "./toolboxes/toolboxes.ts";

/** Every route under /api/v1. The Worker gives each a handler with `defineRoute`. */
export const API_ROUTES = {
  ...ACCOUNT_ROUTES,
  ...TEAM_ROUTES,
  ...MODEL_ROUTES,
  ...SERVER_ROUTES,
  ...REVIEW_ROUTES,
  ...CATALOG_ROUTES,
  ...TOOLBOX_ROUTES,
  ...NAMED_TOOLBOX_ROUTES,
  ...APPROVAL_ROUTES,
  ...DIALOGUE_ROUTES,
  ...SHARE_ROUTES,
  ...TOOL_TEST_ROUTES,
  ...ACTIVITY_ROUTES,
  ...BACKUP_ROUTES,
  "GET /health": {
    summary: "Check that the stores answer",
    access: "public",
    response: z.object({ ok: z.literal(true) }),
  },
  "GET /me/quota": { summary: "Read how much you store, and what is largest", access: "user", response: QuotaUse },
  "GET /teams/{team}/quota": {
    summary: "Read how much a team stores, and what is largest",
    access: "user",
    response: QuotaUse,
  },
  "GET /storage": {
    summary: "Read how full the database is, and what fills it",
    access: "admin",
    response: StorageUse,
  },
  "GET /openapi.json": { summary: "Describe this API", access: "public", response: JsonObject },
} satisfies RouteTable;
