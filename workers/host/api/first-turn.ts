import type { UserPrincipal } from "../../access/principal.ts";
import { modelIdFromSettings } from "../../accounts/model-keys/model-choices.ts";
import { actorOf } from "../../audit/entries.ts";
import type { FirstTurn } from "../../contract/chat/dialogues.ts";
import { packNumbers, unwrapRpcResult } from "../../platform/storage/rpc.ts";
import { keyOfFirstTurn } from "../database/dialogue-key.ts";
import { checkChoices, describeNewDialogue } from "../database/dialogues.ts";
import { type TurnPosition, withDialogueObject } from "../object/dialogue-object.ts";

/**
 * Makes a dialogue and starts its first turn, in one call of its object. D1 is read here only if no model is named and
 * the default depends on the user's keys.
 */
export async function startFirstTurn(
  env: Env,
  principal: UserPrincipal,
  { title, model: named, servers, toolbox, instructions, id = crypto.randomUUID(), ...message }: FirstTurn,
  comparisonId?: string,
): Promise<TurnPosition & { dialogueId: string }> {
  const key = keyOfFirstTurn(principal.user.id, id);
  const model = named ?? modelIdFromSettings(env, undefined) ?? (await checkChoices(env, key.userId, {}));
  const dialogue = describeNewDialogue(key.dialogueId, { title, model, servers, toolbox, instructions, comparisonId });
  const turn = packNumbers({ ...message, id });
  const started = await withDialogueObject(env, key.dialogueId, (object) =>
    object.start(key, turn, dialogue, actorOf(principal)),
  );
  return { ...unwrapRpcResult(started), dialogueId: key.dialogueId };
}
