import { createApi, defineRoute } from "../api/define-route.ts";
import {
  ApiToken,
  Instance,
  Invitation,
  IssuedApiToken,
  IssuedInvitation,
  Member,
  MemberChanges,
  MemberQuery,
  NewApiToken,
  NewInvitation,
  ResetLink,
  SetupRequest,
  User,
} from "../contract/accounts.ts";
import { PageQuery, pageOf } from "../contract/common.ts";
import { slicePage } from "../platform/pagination.ts";
import { settingsOf } from "../platform/settings.ts";
import { issueInvitation, listInvitations, withdrawInvitation } from "./invitations.ts";
import { configuredProviders } from "./sign-in-providers.ts";
import { issueApiToken, listApiTokens, revokeApiToken } from "./tokens.ts";
import { becomeFirstAdmin, changeMember, getMember, listMembers, needsSetup } from "./users.ts";

export const accountRoutes = createApi();

defineRoute(
  accountRoutes,
  { method: "get", path: "/instance", summary: "Describe this deployment", access: "public", response: Instance },
  async ({ env, principal }) => {
    const settings = settingsOf(env);
    return {
      url: settings.PUBLIC_URL,
      signUp: settings.SIGNUP,
      providers: configuredProviders(settings).map(({ id, name }) => ({ id, name })),
      needsSetup: await needsSetup(env),
      allowsLocalServers: settings.ALLOW_LOCAL_SERVERS,
      user: principal.user,
    };
  },
);

defineRoute(
  accountRoutes,
  { method: "get", path: "/me", summary: "Say who is calling", access: "user", response: User },
  async ({ principal }) => principal.user,
);

defineRoute(
  accountRoutes,
  {
    method: "post",
    path: "/setup",
    summary: "Become the first admin",
    access: "user",
    rate: "sign-ins",
    body: SetupRequest,
    response: User,
  },
  ({ env, principal, body }) => becomeFirstAdmin(env, principal.user.id, body.token),
);

defineRoute(
  accountRoutes,
  {
    method: "get",
    path: "/users",
    summary: "List or search the users",
    access: "admin",
    query: MemberQuery,
    response: pageOf(Member),
  },
  ({ env, query }) => listMembers(env, query),
);

defineRoute(
  accountRoutes,
  {
    method: "patch",
    path: "/users/{id}",
    summary: "Change a user's role or daily cap",
    access: "admin",
    body: MemberChanges,
    response: Member,
  },
  ({ env, params, body }) => changeMember(env, params.id, body),
);

defineRoute(
  accountRoutes,
  {
    method: "post",
    path: "/users/{id}/password-reset",
    summary: "Make a link that sets a user's password",
    access: "admin",
    status: 201,
    response: ResetLink,
  },
  async ({ env, params }) => {
    const member = await getMember(env, params.id);
    const { issueResetLink } = await import("./better-auth.ts");
    return issueResetLink(env, member.id);
  },
);

defineRoute(
  accountRoutes,
  {
    method: "post",
    path: "/invitations",
    summary: "Make an invitation, shown once",
    access: "admin",
    body: NewInvitation,
    status: 201,
    response: IssuedInvitation,
  },
  ({ env, body }) => issueInvitation(env, body),
);

defineRoute(
  accountRoutes,
  {
    method: "get",
    path: "/invitations",
    summary: "List the invitations",
    access: "admin",
    query: PageQuery,
    response: pageOf(Invitation),
  },
  ({ env, query }) => listInvitations(env, query),
);

defineRoute(
  accountRoutes,
  { method: "delete", path: "/invitations/{id}", summary: "Withdraw an invitation", access: "admin" },
  ({ env, params }) => withdrawInvitation(env, params.id),
);

defineRoute(
  accountRoutes,
  {
    method: "post",
    path: "/tokens",
    summary: "Make an API token, shown once",
    access: "user",
    body: NewApiToken,
    status: 201,
    response: IssuedApiToken,
  },
  ({ env, principal, body }) => issueApiToken(env, principal.user.id, body.name),
);

defineRoute(
  accountRoutes,
  {
    method: "get",
    path: "/tokens",
    summary: "List your API tokens",
    access: "user",
    query: PageQuery,
    response: pageOf(ApiToken),
  },
  async ({ env, principal, query }) => slicePage(await listApiTokens(env, principal.user.id), query),
);

defineRoute(
  accountRoutes,
  { method: "delete", path: "/tokens/{id}", summary: "Revoke an API token", access: "user" },
  ({ env, principal, params }) => revokeApiToken(env, principal.user.id, params.id),
);
