import { createApi, defineRoute } from "../api/define-route.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { downloadResponse } from "../platform/download.ts";
import { deleteAccount, exportAccount } from "./accounts.ts";

export const ownAccountRoutes = createApi(API_ROUTES);

defineRoute(ownAccountRoutes, "GET /me/export", async ({ env, principal }) =>
  downloadResponse("madang-account.json", "application/json", exportAccount(env, principal.user.id)),
);

defineRoute(ownAccountRoutes, "DELETE /me", ({ env, principal }) => deleteAccount(env, principal.user.id));
