import { createApi, defineRoute } from "../api/define-route.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { downloadResponse } from "../platform/download.ts";
import { deleteAccount, deleteUser, exportAccount } from "./accounts.ts";
import { readHoldings, revokeSharedCredential } from "./offboarding.ts";
import { deleteTeam } from "./teams.ts";

export const accountFlowRoutes = createApi(API_ROUTES);

defineRoute(accountFlowRoutes, "GET /me/export", async ({ env, principal }) =>
  downloadResponse("madang-account.json", "application/json", exportAccount(env, principal.user.id)),
);

defineRoute(accountFlowRoutes, "DELETE /me", ({ env, principal }) => deleteAccount(env, principal, principal.user.id));

defineRoute(accountFlowRoutes, "DELETE /users/{id}", ({ env, principal, params, query }) =>
  deleteUser(env, principal, params.id, query.transferTo),
);

defineRoute(accountFlowRoutes, "DELETE /teams/{team}", ({ env, principal, params }) =>
  deleteTeam(env, principal, params.team),
);

defineRoute(accountFlowRoutes, "GET /users/{id}/holdings", ({ env, params }) => readHoldings(env, params.id));

defineRoute(accountFlowRoutes, "DELETE /teams/{team}/credentials/{slug}", ({ env, principal, params }) =>
  revokeSharedCredential(env, principal, params.team, params.slug),
);
