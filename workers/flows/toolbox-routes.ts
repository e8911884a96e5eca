import { issueApiToken, revokeToolboxTokensStatement } from "../accounts/tokens.ts";
import { createApi, defineRoute } from "../api/define-route.ts";
import { commitToolboxDeletion } from "../bindings/deletion.ts";
import { resolveToolbox } from "../bindings/toolbox/toolboxes.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { revokeToolboxClientsStatement } from "../gateway/authorizations.ts";

/** The routes that join toolboxes to the tokens and clients that open them. */
export const toolboxAccessRoutes = createApi(API_ROUTES);

defineRoute(toolboxAccessRoutes, "POST /tokens", async ({ env, principal, body }) => {
  if (body.toolbox) await resolveToolbox(env, principal, body.toolbox);
  return issueApiToken(env, principal, body);
});

// Tokens and clients name their toolbox by its handle. They are revoked, so that none opens a later toolbox of that name.
defineRoute(toolboxAccessRoutes, "DELETE /toolboxes/{toolbox}", async ({ env, principal, params }) =>
  commitToolboxDeletion(env, await resolveToolbox(env, principal, params.toolbox), [
    revokeToolboxTokensStatement(env, principal.user.id, params.toolbox),
    revokeToolboxClientsStatement(env, principal.user.id, params.toolbox),
  ]),
);
