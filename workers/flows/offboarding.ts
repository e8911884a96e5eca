import type { UserPrincipal } from "../access/principal.ts";
import { listTeamTokensMadeBy } from "../accounts/teams/team-tokens.ts";
import { findTeam, listTeamsOf } from "../accounts/teams/teams.ts";
import { listApiTokens } from "../accounts/tokens.ts";
import { getUser } from "../accounts/users.ts";
import { listWebhooks } from "../activity/webhooks/settings.ts";
import { newEntry } from "../audit/entries.ts";
import { listCredentialsStoredBy, requireSharedCredential } from "../bindings/credentials/shared.ts";
import { endCredential } from "../bindings/toolbox/changes.ts";
import { listToolboxes } from "../bindings/toolbox/toolboxes.ts";
import type { Holdings } from "../contract/teams.ts";
import { listAuthorizations } from "../gateway/oauth/authorizations.ts";
import { listServersOf } from "../registry/listings/own-servers.ts";

/** Lists all that a person owns or has made for others, for the admin who sees them off. */
export async function readHoldings(env: Env, userId: string): Promise<Holdings> {
  const user = await getUser(env, userId);
  const [servers, teams, teamTokens, sharedCredentials, webhooks, toolboxes, tokens, clients] = await Promise.all([
    listServersOf(env, userId),
    listTeamsOf(env, userId),
    listTeamTokensMadeBy(env, userId),
    listCredentialsStoredBy(env, userId),
    listWebhooks(env, userId),
    listToolboxes(env, userId),
    listApiTokens(env, userId),
    listAuthorizations(env, userId),
  ]);
  return {
    user,
    servers: servers.map(({ slug, name, status, isLinked }) => ({ slug, name, status, linked: isLinked })),
    teams,
    teamTokens,
    sharedCredentials,
    webhooks,
    personal: {
      toolboxes: toolboxes.filter(({ teamId }) => !teamId).length,
      tokens: tokens.length,
      clients: clients.length,
    },
  };
}

/** Erases a team's credential for a server. An admin may, without being able to use the team's toolboxes. */
export async function revokeSharedCredential(
  env: Env,
  actor: UserPrincipal,
  team: string,
  slug: string,
): Promise<void> {
  const { id } = await findTeam(env, actor, "team.manage", team);
  const entry = newEntry(actor, { action: "credential.erased", team, server: slug, credential: "shared" });
  await endCredential(env, await requireSharedCredential(env, id, slug), entry);
}
