import { settingsOf } from "../../platform/settings.ts";
import { type ObjectStub, retryOnRestart } from "../../platform/storage/rpc.ts";
import type { DialogueObject } from "./dialogue-object.ts";

/** Calls a dialogue's object. `call` must be safe to repeat. */
export function withDialogueObject<Result>(
  env: Env,
  dialogueId: string,
  call: (object: ObjectStub<DialogueObject>) => Promise<Result>,
): Promise<Result> {
  const { LOCATION_HINT: locationHint } = settingsOf(env);
  return retryOnRestart(() => call(env.DIALOGUE.getByName(dialogueId, { locationHint })));
}
