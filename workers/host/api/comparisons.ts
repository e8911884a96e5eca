import type { UserPrincipal } from "../../access/principal.ts";
import { listModelChoices } from "../../accounts/model-keys/model-choices.ts";
import type { Comparison, NewComparison } from "../../contract/chat/comparisons.ts";
import { LIMITS } from "../../contract/limits.ts";
import { apiError, invalidField } from "../../platform/errors.ts";
import { enforceRateLimit } from "../../platform/rate-limits.ts";
import { keyOfFirstTurn } from "../database/dialogue-key.ts";
import { findDialogues } from "../database/dialogues.ts";
import { deleteDialogues } from "./deletion.ts";
import { startFirstTurn } from "./first-turn.ts";
import { withLiveStatus } from "./live-reads.ts";

// A comparison is only its dialogues. Their first turns' ids follow from its id, and their own ids from those.

const turnIdOf = (comparisonId: string, column: number): string => `${comparisonId}.${column}`;

function dialogueIdsOf(userId: string, comparisonId: string): string[] {
  return Array.from(
    { length: LIMITS.modelsPerComparison },
    (_, column) => keyOfFirstTurn(userId, turnIdOf(comparisonId, column)).dialogueId,
  );
}

/** Starts one dialogue for each model, or leaves none. A repeated request joins the dialogues that are there. */
export async function startComparison(
  env: Env,
  principal: UserPrincipal,
  { id = crypto.randomUUID(), models, ...common }: NewComparison,
): Promise<Comparison> {
  const userId = principal.user.id;
  const ids = dialogueIdsOf(userId, id);
  const [choices, earlier] = await Promise.all([listModelChoices(env, userId), findDialogues(env, userId, ids)]);
  const usable = choices.map((choice) => choice.id);
  for (const [column, model] of models.entries()) {
    if (!usable.includes(model)) {
      throw invalidField(`models.${column}`, "model_not_yours", { model, models: usable.join(", ") });
    }
  }
  // The route has counted the first turn.
  await Promise.all(models.slice(1).map(() => enforceRateLimit(env, "turns", userId)));
  const isRepeat = earlier.length > 0;
  const starts = models.flatMap((model, column) =>
    isRepeat && !earlier.some((dialogue) => dialogue.id === ids[column])
      ? []
      : startFirstTurn(env, principal, { ...common, model, id: turnIdOf(id, column) }, id),
  );
  const outcomes = await Promise.allSettled(starts);
  const refusal = outcomes.find((outcome) => outcome.status === "rejected");
  if (!refusal) return findComparison(env, userId, id);
  // Each column reads the message's prompt and resources itself, so a server may have failed only some of them.
  if (!isRepeat) await deleteDialogues(env, userId, ids.slice(0, models.length));
  throw refusal.reason;
}

export async function findComparison(env: Env, userId: string, id: string): Promise<Comparison> {
  const dialogues = await findDialogues(env, userId, dialogueIdsOf(userId, id));
  if (dialogues.length === 0) throw apiError("comparison_not_found");
  return { id, dialogues: await Promise.all(dialogues.map((dialogue) => withLiveStatus(env, dialogue))) };
}
