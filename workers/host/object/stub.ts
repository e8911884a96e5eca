import { acrossRestarts, type Remote } from "../../platform/objects.ts";
import { settingsOf } from "../../platform/settings.ts";
import type { Dialogue } from "./dialogue-object.ts";

/** Calls a dialogue's object. `call` must be safe to repeat. */
export function withObject<Result>(
  env: Env,
  dialogueId: string,
  call: (object: Remote<Dialogue>) => Promise<Result>,
): Promise<Result> {
  const { LOCATION_HINT: locationHint } = settingsOf(env);
  return acrossRestarts(() => call(env.DIALOGUE.getByName(dialogueId, { locationHint })));
}
