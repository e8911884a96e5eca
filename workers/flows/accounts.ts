import type { UserPrincipal } from "../access/principal.ts";
import {
  anonymizeUsage,
  deleteAccountStatements,
  demoteBeforeDeletion,
  exportAccountData,
} from "../accounts/account-data.ts";
import { findNewOwner } from "../accounts/teams/owners.ts";
import { listTeamTokensMadeBy } from "../accounts/teams/team-tokens.ts";
import { closeLinks, listLinks } from "../accounts/token-links.ts";
import { getUser } from "../accounts/users.ts";
import { exportOwnEntries } from "../activity/audit.ts";
import { forgetWebhookCreatorStatement } from "../activity/webhooks/settings.ts";
import type { Actor } from "../audit/entries.ts";
import { listCredentialsStoredBy } from "../bindings/credentials/shared.ts";
import { commitAccountDeletion } from "../bindings/deletion.ts";
import { exportToolboxes } from "../bindings/toolbox/items.ts";
import { deleteOwnCasesStatement, exportTestCases, transferCasesStatement } from "../evals/cases.ts";
import { deleteTestRuns } from "../evals/runs.ts";
import { deleteApprovalsStatement, exportApprovals } from "../gateway/approvals/store.ts";
import { emptyGateway } from "../gateway/deletion.ts";
import { deleteAuthorizationStatements, listAuthorizations } from "../gateway/oauth/authorizations.ts";
import { deleteAllDialogues } from "../host/api/deletion.ts";
import { dialoguesAsJson } from "../host/api/export.ts";
import { exportShares } from "../host/database/shares.ts";
import { type Chunk, streamJsonArray } from "../platform/download.ts";
import { apiError, invalidField } from "../platform/errors.ts";
import { retryOnConflict } from "../registry/conflicts.ts";
import {
  deleteOwnServersStatements,
  exportOwnServers,
  handOverServersStatements,
  listServersOf,
} from "../registry/listings/own-servers.ts";

/** Streams one JSON object with everything that Madang stores about a user, except secrets and traces. */
export async function* exportAccount(env: Env, userId: string): AsyncGenerator<Chunk> {
  const [account, toolboxes, gatewayClients, approvals, teamTokens, sharedCredentials] = await Promise.all([
    exportAccountData(env, userId),
    exportToolboxes(env, userId),
    listAuthorizations(env, userId),
    exportApprovals(env, userId),
    listTeamTokensMadeBy(env, userId),
    listCredentialsStoredBy(env, userId),
  ]);
  // `toolbox` is the default toolbox's servers, where the first release put them.
  const toolbox = toolboxes[0]?.servers;
  yield `${JSON.stringify({ account, toolbox, toolboxes, gatewayClients, approvals, teamTokens, sharedCredentials }).slice(0, -1)},"servers":`;
  yield* streamJsonArray(exportOwnServers(env, userId));
  yield ',"testCases":';
  yield* streamJsonArray(exportTestCases(env, userId));
  yield ',"audit":';
  yield* streamJsonArray(exportOwnEntries(env, userId));
  yield `,"shares":${JSON.stringify(await exportShares(env, userId))},"dialogues":`;
  yield* dialoguesAsJson(env, userId);
  yield "}";
}

/** Deletes a user for an admin. `transferTo` is the slug of the team, or the address of the person, to get their servers. */
export function deleteUser(env: Env, admin: UserPrincipal, userId: string, transferTo?: string): Promise<void> {
  return retryOnConflict(async () => {
    const { email } = await getUser(env, userId);
    if (transferTo === undefined) {
      const count = (await listServersOf(env, userId)).filter(({ status }) => status === "published").length;
      if (count > 0) throw apiError("user_owns_published_servers", { count });
      return deleteAccount(env, admin, userId);
    }
    if (transferTo.toLowerCase() === email) throw invalidField("transferTo", "new_owner_is_deleted_user");
    const transfer = transferTo.includes("@") ? { email: transferTo } : { team: transferTo };
    return deleteAccount(env, admin, userId, await findNewOwner(env, admin, transfer));
  });
}

/**
 * Deletes a user and all their data. With `newOwnerId`, their servers are handed over instead, except the linked ones.
 * Data outside D1 goes first and the account last, so that after a failure the user can still sign in and try again.
 */
export async function deleteAccount(env: Env, actor: Actor, userId: string, newOwnerId?: string): Promise<void> {
  await demoteBeforeDeletion(env, actor, userId);
  await deleteActivity(env, userId);
  const [servers, links] = await Promise.all([listServersOf(env, userId), listLinks(env, userId)]);
  const { handedOver = [], deleted = [] } = Object.groupBy(servers, ({ isLinked }) =>
    newOwnerId && !isLinked ? "handedOver" : "deleted",
  );
  const [handedOverIds, serverIds] = [handedOver.map(({ id }) => id), deleted.map(({ id }) => id)];
  for (const serverId of serverIds) await deleteTestRuns(env, serverId);
  await commitAccountDeletion(env, { userId, serverIds }, [
    ...(newOwnerId
      ? [
          ...handOverServersStatements(env, actor, userId, handedOverIds, newOwnerId),
          transferCasesStatement(env, handedOverIds, newOwnerId),
        ]
      : []),
    deleteOwnCasesStatement(env, userId),
    ...deleteOwnServersStatements(env, actor, userId),
    ...deleteAuthorizationStatements(env, userId),
    deleteApprovalsStatement(env, userId),
    forgetWebhookCreatorStatement(env, userId),
    ...deleteAccountStatements(env, actor, userId),
  ]);
  await closeLinks(env, links, "Its account was deleted.");
  // Until the batch committed, the user could still start a turn or a call. From then on `commitForUser` refuses them.
  await deleteActivity(env, userId);
}

/** Stops a user's turns and calls, and deletes what those have stored. */
async function deleteActivity(env: Env, userId: string): Promise<void> {
  await deleteAllDialogues(env, userId);
  await emptyGateway(env, userId);
  await anonymizeUsage(env, userId);
}
