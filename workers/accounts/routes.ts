import { access } from "../access/access.ts";
import { createApi, defineRoute } from "../api/define-route.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { apiError } from "../platform/errors.ts";
import { slicePage } from "../platform/pagination.ts";
import { settingsOf } from "../platform/settings.ts";
import { mayUsePassword } from "./sign-in/admission.ts";
import { issueInvitation, listInvitations, withdrawInvitation } from "./sign-in/invitations.ts";
import { becomeFirstAdmin } from "./sign-in/setup.ts";
import { configuredProviders } from "./sign-in/sign-in-providers.ts";
import { seesAnyTeam } from "./teams/teams.ts";
import { closeLinks, listLinks } from "./token-links.ts";
import { listApiTokens } from "./tokens.ts";
import { changeUser, getUser, hasPassword, listUsers, needsSetup } from "./users.ts";

export const accountRoutes = createApi(API_ROUTES);

defineRoute(accountRoutes, "GET /instance", async ({ env, principal }) => {
  const settings = settingsOf(env);
  const { user } = principal;
  const openRegistration = settings.REGISTRATION === "anyone";
  const [isUnclaimed, hasTeams, withPassword] = await Promise.all([
    needsSetup(env),
    seesAnyTeam(env, principal),
    user !== null && mayUsePassword(env, user) && hasPassword(env, user.id),
  ]);
  return {
    url: settings.PUBLIC_URL,
    signUp: settings.SIGNUP,
    signUpDomains: settings.SIGNUP_DOMAINS,
    market: settings.MARKET,
    providers: configuredProviders(settings).map(({ id, name }) => ({ id, name })),
    needsSetup: isUnclaimed,
    allowsLocalServers: settings.ALLOW_LOCAL_SERVERS,
    user,
    hasPassword: withPassword,
    hasTeams,
    mayRegister: user ? access(principal, "server.register", { openRegistration }).allowed : openRegistration,
  };
});

defineRoute(accountRoutes, "GET /me", async ({ principal }) => principal.user);

defineRoute(accountRoutes, "POST /setup", ({ env, principal, body }) => becomeFirstAdmin(env, principal, body.token));

defineRoute(accountRoutes, "GET /users", ({ env, query }) => listUsers(env, query));

defineRoute(accountRoutes, "PATCH /users/{id}", async ({ env, principal, params, body }) => {
  const member = await changeUser(env, principal, params.id, body);
  if (!member.active) await closeLinks(env, await listLinks(env, member.id), "Its account was deactivated.");
  return member;
});

defineRoute(accountRoutes, "POST /users/{id}/password-reset", async ({ env, principal, params }) => {
  const member = await getUser(env, params.id);
  if (!mayUsePassword(env, member)) throw apiError("passwords_off");
  const { issueResetLink } = await import("./sign-in/better-auth.ts");
  return issueResetLink(env, principal, member.id);
});

defineRoute(accountRoutes, "POST /invitations", ({ env, principal, body }) => issueInvitation(env, principal, body));

defineRoute(accountRoutes, "GET /invitations", ({ env, query }) => listInvitations(env, query));

defineRoute(accountRoutes, "DELETE /invitations/{id}", ({ env, principal, params }) =>
  withdrawInvitation(env, principal, params.id),
);

defineRoute(accountRoutes, "GET /tokens", async ({ env, principal, query }) =>
  slicePage(await listApiTokens(env, principal.user.id), query),
);
