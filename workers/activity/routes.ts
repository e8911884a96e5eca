import { listNotifications, markNotificationsRead } from "../accounts/notifications.ts";
import { createApi, defineRoute } from "../api/define-route.ts";
import { JSON_LINES } from "../contract/routes/activity.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { downloadResponse } from "../platform/download.ts";
import { exportEntries, listEntries } from "./audit.ts";

export const activityRoutes = createApi(API_ROUTES);

defineRoute(activityRoutes, "GET /audit", ({ env, principal, query }) => listEntries(env, principal, query));

defineRoute(activityRoutes, "GET /audit/export", async ({ env, principal, query }) =>
  downloadResponse("madang-audit.jsonl", JSON_LINES, exportEntries(env, principal, query)),
);

defineRoute(activityRoutes, "GET /notifications", ({ env, principal, query }) =>
  listNotifications(env, principal.user.id, query),
);

defineRoute(activityRoutes, "POST /notifications/read", ({ env, principal, body }) =>
  markNotificationsRead(env, principal.user.id, body.ids),
);
