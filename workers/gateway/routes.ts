import { createApi, defineRoute } from "../api/define-route.ts";
import { PageQuery, pageOf } from "../contract/common.ts";
import { AuthorizedClient, ConsentDecision, ConsentOutcome, ConsentRequest } from "../contract/gateway.ts";
import { slicePage } from "../platform/pagination.ts";
import { listAuthorizations, revokeAuthorization } from "./authorizations.ts";

export const gatewayRoutes = createApi();

defineRoute(
  gatewayRoutes,
  {
    method: "get",
    path: "/gateway/requests/{id}",
    summary: "Say which client asks to use your toolbox",
    access: "user",
    response: ConsentRequest,
  },
  async ({ env, params }) => {
    const { describeConsent } = await import("./consent.ts");
    return describeConsent(env, params.id);
  },
);

defineRoute(
  gatewayRoutes,
  {
    method: "post",
    path: "/gateway/requests/{id}/decision",
    summary: "Approve or deny a client",
    access: "user",
    body: ConsentDecision,
    response: ConsentOutcome,
  },
  async ({ env, principal, params, body }) => {
    const { decideConsent } = await import("./consent.ts");
    return { url: await decideConsent(env, principal.user.id, params.id, body) };
  },
);

defineRoute(
  gatewayRoutes,
  {
    method: "get",
    path: "/gateway/clients",
    summary: "List the clients that you authorized",
    access: "user",
    query: PageQuery,
    response: pageOf(AuthorizedClient),
  },
  async ({ env, principal, query }) => slicePage(await listAuthorizations(env, principal.user.id), query),
);

defineRoute(
  gatewayRoutes,
  { method: "delete", path: "/gateway/clients/{id}", summary: "Revoke a client's access", access: "user" },
  ({ env, principal, params }) => revokeAuthorization(env, principal.user.id, params.id),
);
