import { requireCookieToDecide } from "../access/token-limits.ts";
import { createApi, defineRoute } from "../api/define-route.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { slicePage } from "../platform/pagination.ts";
import { countWaitingApprovals, decideApproval, getApproval, listWaitingApprovals } from "./approvals/store.ts";
import { listAuthorizations, revokeAuthorization } from "./oauth/authorizations.ts";

export const gatewayRoutes = createApi(API_ROUTES);

defineRoute(gatewayRoutes, "GET /gateway/requests/{id}", async ({ env, principal, params }) => {
  const { describeConsent } = await import("./oauth/consent.ts");
  return describeConsent(env, principal.user.id, params.id);
});

defineRoute(gatewayRoutes, "POST /gateway/requests/{id}/decision", async ({ env, principal, params, body }) => {
  const { decideConsent } = await import("./oauth/consent.ts");
  return { url: await decideConsent(env, principal, params.id, body) };
});

defineRoute(gatewayRoutes, "GET /gateway/clients", async ({ env, principal, query }) =>
  slicePage(await listAuthorizations(env, principal.user.id), query),
);

defineRoute(gatewayRoutes, "DELETE /gateway/clients/{id}", ({ env, principal, params }) =>
  revokeAuthorization(env, principal, params.id),
);

defineRoute(gatewayRoutes, "GET /approvals", async ({ env, principal, query }) =>
  slicePage(await listWaitingApprovals(env, principal), query),
);

defineRoute(gatewayRoutes, "GET /approvals/count", async ({ env, principal }) => ({
  waiting: await countWaitingApprovals(env, principal),
}));

defineRoute(gatewayRoutes, "GET /approvals/{id}", ({ env, principal, params }) =>
  getApproval(env, principal, params.id),
);

defineRoute(gatewayRoutes, "POST /approvals/{id}/decision", ({ env, principal, params, body }) => {
  requireCookieToDecide(principal);
  return decideApproval(env, principal, params.id, body);
});
