import { createApi, defineRoute } from "../../api/define-route.ts";
import { actorOf } from "../../audit/entries.ts";
import { explainedResult } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { API_ROUTES } from "../../contract/routes/index.ts";
import { runQueries } from "../../platform/storage/queries.ts";
import { isRestart, packNumbers, unpackNumbers, unwrapRpcResult } from "../../platform/storage/rpc.ts";
import { storageRefusalQuery } from "../../quotas/room.ts";
import type { AppKey } from "../apps/app-requests.ts";
import { dialogueKeyOf } from "../database/dialogue-key.ts";
import { dialogueQuery } from "../database/dialogues.ts";
import { dialogueObject, withDialogueObject } from "../object/dialogue-object.ts";

export const appRequestRoutes = createApi(API_ROUTES);

defineRoute(appRequestRoutes, "POST /dialogues/{id}/apps/{callId}/calls", async (input) => {
  const key = await findAppKey(input);
  try {
    // This is not repeated after a restart of the object, because the tool may have run.
    const result = await dialogueObject(input.env, key.dialogueId).callFromApp(
      key,
      packNumbers(input.body),
      actorOf(input.principal),
    );
    return unwrapRpcResult(unpackNumbers(result));
  } catch (error) {
    if (!isRestart(error)) throw error;
    return explainedResult(explain("call_interrupted"), "outcome_unknown");
  }
});

defineRoute(appRequestRoutes, "POST /dialogues/{id}/apps/{callId}/reads", async (input) => {
  const key = await findAppKey(input);
  return unwrapRpcResult(
    await withDialogueObject(input.env, key.dialogueId, (object) => object.readFromApp(key, input.body)),
  );
});

defineRoute(appRequestRoutes, "PUT /dialogues/{id}/apps/{callId}/context", async (input) => {
  const key = await findAppKey(input);
  return unwrapRpcResult(
    await withDialogueObject(input.env, key.dialogueId, (object) => object.setAppContext(key, packNumbers(input.body))),
  );
});

defineRoute(appRequestRoutes, "POST /dialogues/{id}/apps/{callId}/events", async (input) => {
  const key = await findAppKey(input);
  unwrapRpcResult(
    await withDialogueObject(input.env, key.dialogueId, (object) => object.reportFromApp(key, packNumbers(input.body))),
  );
});

/** Checks that the dialogue is the caller's. Its object checks that the call has an app. */
async function findAppKey(
  input: Parameters<typeof dialogueKeyOf>[0] & { env: Env; params: { callId: string } },
): Promise<AppKey> {
  const key = dialogueKeyOf(input);
  const { env, params } = input;
  const [, refusal] = await runQueries(env, [dialogueQuery(env, key), storageRefusalQuery(env, key.userId)]);
  return { ...key, callId: params.callId, isUntraced: refusal !== undefined };
}
