import { createApi, defineRoute } from "../api/define-route.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { slicePage } from "../platform/pagination.ts";
import { settingsOf } from "../platform/settings.ts";
import { issueInvitation, listInvitations, withdrawInvitation } from "./sign-in/invitations.ts";
import { configuredProviders } from "./sign-in/sign-in-providers.ts";
import { listApiTokens, revokeApiToken } from "./tokens.ts";
import { becomeFirstAdmin, changeMember, getMember, hasPassword, listMembers, needsSetup } from "./users.ts";

export const accountRoutes = createApi(API_ROUTES);

defineRoute(accountRoutes, "GET /instance", async ({ env, principal }) => {
  const settings = settingsOf(env);
  const { user } = principal;
  const [isUnclaimed, withPassword] = await Promise.all([needsSetup(env), user !== null && hasPassword(env, user.id)]);
  return {
    url: settings.PUBLIC_URL,
    signUp: settings.SIGNUP,
    providers: configuredProviders(settings).map(({ id, name }) => ({ id, name })),
    needsSetup: isUnclaimed,
    allowsLocalServers: settings.ALLOW_LOCAL_SERVERS,
    user,
    hasPassword: withPassword,
  };
});

defineRoute(accountRoutes, "GET /me", async ({ principal }) => principal.user);

defineRoute(accountRoutes, "POST /setup", ({ env, principal, body }) =>
  becomeFirstAdmin(env, principal.user.id, body.token),
);

defineRoute(accountRoutes, "GET /users", ({ env, query }) => listMembers(env, query));

defineRoute(accountRoutes, "PATCH /users/{id}", ({ env, params, body }) => changeMember(env, params.id, body));

defineRoute(accountRoutes, "POST /users/{id}/password-reset", async ({ env, principal, params }) => {
  const member = await getMember(env, params.id);
  const { issueResetLink } = await import("./sign-in/better-auth.ts");
  return issueResetLink(env, member.id, principal.user.id);
});

defineRoute(accountRoutes, "POST /invitations", ({ env, body }) => issueInvitation(env, body));

defineRoute(accountRoutes, "GET /invitations", ({ env, query }) => listInvitations(env, query));

defineRoute(accountRoutes, "DELETE /invitations/{id}", ({ env, params }) => withdrawInvitation(env, params.id));

defineRoute(accountRoutes, "GET /tokens", async ({ env, principal, query }) =>
  slicePage(await listApiTokens(env, principal.user.id), query),
);

defineRoute(accountRoutes, "DELETE /tokens/{id}", ({ env, principal, params }) =>
  revokeApiToken(env, principal.user.id, params.id),
);
