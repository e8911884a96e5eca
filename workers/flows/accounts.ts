import { accountData, deleteAccountStatements, forgetUsage, prepareToLeave } from "../accounts/account-data.ts";
import { deletePinsStatement, forgetOrphans, forgetUserCredentials } from "../bindings/erasure.ts";
import { deleteToolboxStatements, exportToolbox } from "../bindings/toolbox.ts";
import { deleteCasesStatement, exportCases } from "../evals/cases.ts";
import { forgetRuns } from "../evals/runs.ts";
import { deleteAuthorizationStatements, listAuthorizations } from "../gateway/authorizations.ts";
import { deleteAllDialogues } from "../host/deletion.ts";
import { dialoguesAsJson } from "../host/export.ts";
import { commit } from "../platform/database.ts";
import { jsonArray } from "../platform/download.ts";
import { deleteOwnServersStatements, exportOwnServers, ownServerIds } from "../registry/ownership.ts";

/** All that Madang holds of a user, but for secrets, traces and files: one JSON object, in pieces. */
export async function* exportAccount(env: Env, userId: string): AsyncGenerator<string> {
  const [account, toolbox, gatewayClients] = await Promise.all([
    accountData(env, userId),
    exportToolbox(env, userId),
    listAuthorizations(env, userId),
  ]);
  yield `${JSON.stringify({ account, toolbox, gatewayClients }).slice(0, -1)},"servers":`;
  yield* jsonArray(exportOwnServers(env, userId));
  yield ',"testCases":';
  yield* jsonArray(exportCases(env, userId));
  yield ',"dialogues":';
  yield* dialoguesAsJson(env, userId);
  yield "}";
}

/** What lives outside D1 goes first, and the account itself last: after a failure its owner can simply ask again. */
export async function deleteAccount(env: Env, userId: string): Promise<void> {
  await prepareToLeave(env, userId);
  await deleteAllDialogues(env, userId);
  await forgetUserCredentials(env, userId);
  const serverIds = await ownServerIds(env, userId);
  for (const serverId of serverIds) await forgetRuns(env, serverId);
  await forgetUsage(env, userId);
  await commit(env, [
    ...deleteToolboxStatements(env, userId),
    deletePinsStatement(env, serverIds),
    deleteCasesStatement(env, userId),
    ...deleteOwnServersStatements(env, userId),
    ...deleteAuthorizationStatements(env, userId),
    ...deleteAccountStatements(env, userId),
  ]);
  // Until the batch, the user could still begin one.
  await deleteAllDialogues(env, userId);
  await forgetOrphans(env, serverIds);
}
