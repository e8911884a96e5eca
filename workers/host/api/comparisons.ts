import type { UserPrincipal } from "../../access/principal.ts";
import { listModelChoices } from "../../accounts/model-keys/model-choices.ts";
import type { Comparison, NewComparison } from "../../contract/comparisons.ts";
import { LIMITS } from "../../contract/limits.ts";
import { apiError, invalidField } from "../../platform/errors.ts";
import { enforceRateLimit } from "../../platform/rate-limits.ts";
import { keyOfFirstTurn } from "../database/dialogue-key.ts";
import { findDialogues } from "../database/dialogues.ts";
import { startFirstTurn } from "./first-turn.ts";
import { withLiveStatus } from "./live-reads.ts";

// A comparison is only its dialogues. Their first turns' ids follow from its id, and their own ids from those.

const turnIdOf = (comparisonId: string, column: number): string => `${comparisonId}.${column}`;

/** Starts one dialogue for each model. Only the models differ, so once those are checked, a refusal holds for all. */
export async function startComparison(
  env: Env,
  principal: UserPrincipal,
  { id = crypto.randomUUID(), models, ...common }: NewComparison,
): Promise<Comparison> {
  const userId = principal.user.id;
  const usable = (await listModelChoices(env, userId)).map((choice) => choice.id);
  for (const [column, model] of models.entries()) {
    if (!usable.includes(model)) {
      throw invalidField(`models.${column}`, "model_not_yours", { model, models: usable.join(", ") });
    }
  }
  // The route has counted the first turn.
  await Promise.all(models.slice(1).map(() => enforceRateLimit(env, "turns", userId)));
  const starts = models.map((model, column) =>
    startFirstTurn(env, principal, { ...common, model, id: turnIdOf(id, column) }, id),
  );
  // A refusal is not answered until every column has taken its row back.
  await Promise.allSettled(starts);
  await Promise.all(starts);
  return findComparison(env, userId, id);
}

export async function findComparison(env: Env, userId: string, id: string): Promise<Comparison> {
  const ids = Array.from(
    { length: LIMITS.modelsPerComparison },
    (_, column) => keyOfFirstTurn(userId, turnIdOf(id, column)).dialogueId,
  );
  const dialogues = await findDialogues(env, userId, ids);
  if (dialogues.length === 0) throw apiError("comparison_not_found");
  return { id, dialogues: await Promise.all(dialogues.map((dialogue) => withLiveStatus(env, dialogue))) };
}
