import { not } from "drizzle-orm";
import type { UserPrincipal } from "../access/principal.ts";
import { findNewOwner } from "../accounts/teams/owners.ts";
import { revokeDeletedTeamTokensStatement } from "../accounts/teams/team-tokens.ts";
import { deleteTeamStatement, findTeam } from "../accounts/teams/teams.ts";
import { auditStatement, IF_CHANGED } from "../audit/entries.ts";
import { deleteTeamToolboxesStatements, eraseTeamCredentials } from "../bindings/deletion.ts";
import type { Transfer } from "../contract/teams.ts";
import { transferCasesStatement } from "../evals/cases.ts";
import { eraseDeletedTeamApprovalsStatement } from "../gateway/approvals/store.ts";
import { revokeDeletedTeamClientsStatement } from "../gateway/oauth/authorizations.ts";
import { apiError } from "../platform/errors.ts";
import { commitBatch, database } from "../platform/storage/database.ts";
import { retryOnConflict } from "../registry/conflicts.ts";
import { forgetDeletedTeamStatements } from "../registry/listings/audience.ts";
import { findOwnServerWithLatest } from "../registry/listings/listings.ts";
import { ownsServers } from "../registry/listings/own-servers.ts";
import { transitionStatements } from "../registry/transitions.ts";

/** Gives a server to a team or a person, with its revisions, test cases and usage. */
export function transferServer(env: Env, slug: string, actor: UserPrincipal, transfer: Transfer): Promise<void> {
  return retryOnConflict(async () => {
    const { server, latest } = await findOwnServerWithLatest(env, slug, actor, "server.assign");
    const ownerId = await findNewOwner(env, actor, transfer);
    await commitBatch(env, [
      ...(await transitionStatements(env, { type: "transfer", server, actor, latest, ownerId })),
      transferCasesStatement(env, [server.id], ownerId),
    ]);
  });
}

/** Deletes a team that owns no server, with its toolboxes, its shared credentials, and all that opens those. */
export async function deleteTeam(env: Env, actor: UserPrincipal, slug: string): Promise<void> {
  const { id } = await findTeam(env, actor, "team.manage", slug);
  const [deleted] = await database(env).batch([
    deleteTeamStatement(env, id, not(ownsServers(id))),
    auditStatement(env, actor, { action: "team.deleted", team: slug }, { where: IF_CHANGED }),
    ...forgetDeletedTeamStatements(env, id),
    ...deleteTeamToolboxesStatements(env, id),
    revokeDeletedTeamTokensStatement(env, slug),
    revokeDeletedTeamClientsStatement(env, slug),
    eraseDeletedTeamApprovalsStatement(env, slug),
  ]);
  if (deleted.length > 0) return eraseTeamCredentials(env, id);
  // A second request may have deleted the team since it was read, and this then answers 404.
  await findTeam(env, actor, "team.manage", slug);
  throw apiError("team_owns_servers");
}
