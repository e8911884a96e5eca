import { issueTeamToken, revokeTeamToken, revokeTeamTokensStatements } from "../accounts/teams/team-tokens.ts";
import { findTeam } from "../accounts/teams/teams.ts";
import { issueApiToken, revokeApiToken, revokeToolboxTokensStatements } from "../accounts/tokens.ts";
import { createApi, defineRoute } from "../api/define-route.ts";
import { auditStatement } from "../audit/entries.ts";
import { commitToolboxDeletion } from "../bindings/deletion.ts";
import { resolveToolbox, toolboxExists } from "../bindings/toolbox/toolboxes.ts";
import { API_ROUTES } from "../contract/routes/index.ts";
import { teamOfHandle } from "../contract/toolboxes/toolbox-handles.ts";
import { deleteApprovalsStatement, deleteToolboxApprovalsStatement } from "../gateway/approvals/store.ts";
import { revokeToolboxClientsStatements } from "../gateway/oauth/authorizations.ts";
import { invalidField } from "../platform/errors.ts";

/** The routes that join toolboxes to the tokens and clients that open them. */
export const toolboxAccessRoutes = createApi(API_ROUTES);

defineRoute(toolboxAccessRoutes, "POST /tokens", async ({ env, principal, body }) => {
  if (body.toolbox) await resolveToolbox(env, principal, body.toolbox);
  return issueApiToken(env, principal, body);
});

defineRoute(toolboxAccessRoutes, "POST /teams/{team}/tokens", async ({ env, principal, params, body }) => {
  const team = await findTeam(env, principal, "team.create", params.team);
  const toolbox = teamOfHandle(body.toolbox) === null ? `${team.slug}.${body.toolbox}` : body.toolbox;
  if (teamOfHandle(toolbox) !== team.slug) throw invalidField("toolbox", "toolbox_of_other_team", { team: team.slug });
  const { toolboxId } = await resolveToolbox(env, principal, toolbox);
  return issueTeamToken(env, principal, { ...body, toolbox, teamId: team.id, toolboxExists: toolboxExists(toolboxId) });
});

defineRoute(toolboxAccessRoutes, "DELETE /tokens/{id}", ({ env, principal, params: { id } }) =>
  revokeApiToken(env, principal, id, [deleteApprovalsStatement(env, principal.user.id, id)]),
);

defineRoute(toolboxAccessRoutes, "DELETE /teams/{team}/tokens/{id}", async ({ env, principal, params }) => {
  const team = await findTeam(env, principal, "team.manage", params.team);
  await revokeTeamToken(env, principal, team.id, params.id, [deleteApprovalsStatement(env, team.id, params.id)]);
});

// Tokens and clients name their toolbox by its handle. They are revoked, so that none opens a later toolbox of that name.
defineRoute(toolboxAccessRoutes, "DELETE /toolboxes/{toolbox}", async ({ env, principal, params }) => {
  const toolbox = await resolveToolbox(env, principal, params.toolbox);
  await commitToolboxDeletion(env, toolbox, [
    auditStatement(env, principal, { action: "toolbox.deleted", toolbox: params.toolbox }),
    ...revokeToolboxTokensStatements(env, principal, params.toolbox),
    ...revokeToolboxClientsStatements(env, principal, params.toolbox),
    ...(toolbox.teamId ? revokeTeamTokensStatements(env, principal, toolbox.teamId, params.toolbox) : []),
    deleteToolboxApprovalsStatement(env, toolbox.toolboxId),
  ]);
});
