import { PageQuery, pageOf } from "../../common.ts";
import { Server, ServerSummary } from "../../market/servers.ts";
import {
  AccessExplanation,
  AccessQuery,
  Holdings,
  IssuedTeamToken,
  NewTeam,
  NewTeamMember,
  NewTeamToken,
  Person,
  PersonQuery,
  ServerAccess,
  Team,
  TeamChanges,
  TeamMember,
  TeamToken,
  Transfer,
} from "../../teams.ts";
import type { RouteTable } from "../declaration.ts";

/** The routes for teams and their members, and those that give a server to a team or limit it to some. */
export const TEAM_ROUTES = {
  "POST /teams": { summary: "Make a team", access: "admin", body: NewTeam, status: 201, response: Team },
  "GET /teams": {
    summary: "List your teams, or as an admin all teams",
    access: "user",
    query: PageQuery,
    response: pageOf(Team),
  },
  "GET /teams/{team}": { summary: "Read a team", access: "user", response: Team },
  "PATCH /teams/{team}": {
    summary: "Rename a team, or as an admin change its group",
    access: "user",
    body: TeamChanges,
    response: Team,
  },
  "DELETE /teams/{team}": { summary: "Delete a team that owns no server", access: "user" },
  "GET /teams/{team}/servers": {
    summary: "List the servers that a team owns",
    access: "user",
    query: PageQuery,
    response: pageOf(ServerSummary),
  },
  "GET /teams/{team}/candidate": {
    summary: "Look up an account by its address before adding it to a team",
    access: "user",
    query: PersonQuery,
    response: Person,
  },
  "POST /teams/{team}/members": {
    summary: "Add someone to a team, or change their role in it",
    access: "user",
    body: NewTeamMember,
    status: 201,
    response: TeamMember,
  },
  "GET /teams/{team}/members": {
    summary: "List a team's members",
    access: "user",
    query: PageQuery,
    response: pageOf(TeamMember),
  },
  "DELETE /teams/{team}/members/{userId}": { summary: "Remove someone from a team, or leave it", access: "user" },
  "POST /teams/{team}/tokens": {
    summary: "Make a token that opens one of a team's toolboxes, and belongs to no person",
    access: "user",
    body: NewTeamToken,
    status: 201,
    response: IssuedTeamToken,
  },
  "GET /teams/{team}/tokens": {
    summary: "List a team's tokens",
    access: "user",
    query: PageQuery,
    response: pageOf(TeamToken),
  },
  "DELETE /teams/{team}/tokens/{id}": { summary: "Revoke a team's token", access: "user" },
  "DELETE /teams/{team}/credentials/{slug}": {
    summary: "Erase the credential that a team shares for a server",
    access: "user",
  },
  "GET /users/{id}/holdings": {
    summary: "List all that a person owns, or has made for a team",
    access: "admin",
    response: Holdings,
  },
  "POST /servers/{slug}/transfer": {
    summary: "Give a server to a team, or as an admin to a person",
    access: "user",
    body: Transfer,
    response: Server,
  },
  "PUT /servers/{slug}/access": {
    summary: "Limit a server to some teams, or open it to everyone",
    access: "user",
    body: ServerAccess,
    response: Server,
  },
  "GET /servers/{slug}/access": {
    summary: "Say why someone may or may not use a server",
    access: "admin",
    query: AccessQuery,
    response: AccessExplanation,
  },
} satisfies RouteTable;
