import { createApi, defineRoute } from "../api/define-route.ts";
import { downloadResponse } from "../platform/download.ts";
import { deleteAccount, exportAccount } from "./accounts.ts";

export const ownAccountRoutes = createApi();

defineRoute(
  ownAccountRoutes,
  { method: "get", path: "/me/export", summary: "Export your account", access: "user", produces: ["application/json"] },
  async ({ env, principal }) =>
    downloadResponse("madang-account.json", "application/json", exportAccount(env, principal.user.id)),
);

defineRoute(
  ownAccountRoutes,
  {
    method: "delete",
    path: "/me",
    summary: "Delete your account with its servers, credentials and dialogues",
    access: "user",
  },
  ({ env, principal }) => deleteAccount(env, principal.user.id),
);
