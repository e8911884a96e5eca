import { PageQuery, pageOf } from "../contract/common.ts";
import { AuthorizedClient, ConsentDecision, ConsentOutcome, ConsentRequest } from "../contract/gateway.ts";
import { createApi, defineRoute } from "../platform/api.ts";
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
  async ({ env, user, params, body }) => {
    const { decideConsent } = await import("./consent.ts");
    return { url: await decideConsent(env, user.id, params.id, body) };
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
  async ({ env, user, query }) => slicePage(await listAuthorizations(env, user.id), query),
);

defineRoute(
  gatewayRoutes,
  { method: "delete", path: "/gateway/clients/{id}", summary: "Revoke a client's access", access: "user" },
  ({ env, user, params }) => revokeAuthorization(env, user.id, params.id),
);
