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
  UserDeletionQuery,
} from "../../accounts.ts";
import { PageQuery, pageOf } from "../../common.ts";
import type { RouteTable } from "../declaration.ts";

/** The routes for users, invitations and API tokens. */
export const ACCOUNT_ROUTES = {
  "GET /instance": { summary: "Describe this deployment", access: "public", response: Instance },
  "GET /me": { summary: "Say who is calling", access: "user", response: User },
  "POST /setup": {
    summary: "Become the first admin",
    access: "user",
    rate: "sign-ins",
    body: SetupRequest,
    response: User,
  },
  "GET /users": { summary: "List or search the users", access: "admin", query: MemberQuery, response: pageOf(Member) },
  "PATCH /users/{id}": {
    summary: "Change a user's role or daily cap, deactivate them, or confirm their address",
    access: "admin",
    body: MemberChanges,
    response: Member,
  },
  "DELETE /users/{id}": {
    summary: "Delete a user, and hand their servers over",
    access: "admin",
    query: UserDeletionQuery,
  },
  "POST /users/{id}/password-reset": {
    summary: "Make a link that sets a user's password",
    access: "admin",
    status: 201,
    response: ResetLink,
  },
  "POST /invitations": {
    summary: "Make an invitation, shown once",
    access: "admin",
    body: NewInvitation,
    status: 201,
    response: IssuedInvitation,
  },
  "GET /invitations": {
    summary: "List the invitations",
    access: "admin",
    query: PageQuery,
    response: pageOf(Invitation),
  },
  "DELETE /invitations/{id}": { summary: "Withdraw an invitation", access: "admin" },
  "POST /tokens": {
    summary: "Make an API token, shown once",
    access: "user",
    body: NewApiToken,
    status: 201,
    response: IssuedApiToken,
  },
  "GET /tokens": { summary: "List your API tokens", access: "user", query: PageQuery, response: pageOf(ApiToken) },
  "DELETE /tokens/{id}": { summary: "Revoke an API token", access: "user" },
  "GET /me/export": { summary: "Export your account", access: "user", produces: ["application/json"] },
  "DELETE /me": { summary: "Delete your account with its servers, credentials and dialogues", access: "user" },
} satisfies RouteTable;
