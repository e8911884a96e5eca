import { createApi, defineRoute } from "../../api/define-route.ts";
import { API_ROUTES } from "../../contract/routes/index.ts";
import { slicePage } from "../../platform/pagination.ts";
import { findCandidate, listTeamMembers, putTeamMember, removeTeamMember } from "./members.ts";
import { listTeamTokens } from "./team-tokens.ts";
import { changeTeam, createTeam, listTeams, readTeam } from "./teams.ts";

export const teamRoutes = createApi(API_ROUTES);

defineRoute(teamRoutes, "POST /teams", async ({ env, principal, body }) => {
  await createTeam(env, principal, body);
  return readTeam(env, principal, body.slug);
});

defineRoute(teamRoutes, "GET /teams", ({ env, principal, query }) => listTeams(env, principal, query));

defineRoute(teamRoutes, "GET /teams/{team}", ({ env, principal, params }) => readTeam(env, principal, params.team));

defineRoute(teamRoutes, "PATCH /teams/{team}", async ({ env, principal, params, body }) => {
  await changeTeam(env, principal, params.team, body);
  return readTeam(env, principal, params.team);
});

defineRoute(teamRoutes, "GET /teams/{team}/candidate", ({ env, principal, params, query }) =>
  findCandidate(env, principal, params.team, query.email),
);

defineRoute(teamRoutes, "POST /teams/{team}/members", ({ env, principal, params, body }) =>
  putTeamMember(env, principal, params.team, body),
);

defineRoute(teamRoutes, "GET /teams/{team}/members", ({ env, principal, params, query }) =>
  listTeamMembers(env, principal, params.team, query),
);

defineRoute(teamRoutes, "DELETE /teams/{team}/members/{userId}", ({ env, principal, params }) =>
  removeTeamMember(env, principal, params.team, params.userId),
);

defineRoute(teamRoutes, "GET /teams/{team}/tokens", async ({ env, principal, params, query }) =>
  slicePage(await listTeamTokens(env, principal, params.team), query),
);
