import { sleep } from "../platform/waits.ts";
import { attempt, type Line } from "./attempt.ts";
import type { Remedy } from "./failures.ts";
import { type Abilities, type Prepared, prepare } from "./prepare.ts";
import type { ModelAnswer, ModelRequest } from "./types.ts";

const RETRIES = 2;
const ADJUSTMENTS = 6;
const BACKOFF_MS = 500;
/** A provider that asks for more is reported, so that the user can decide. */
const LONGEST_WAIT_MS = 30_000;
const SMALLEST_CONTEXT_TOKENS = 1000;

/** One step: attempts until there is an answer, waiting out passing failures and adjusting to what is refused. */
export async function ask(line: Line, request: ModelRequest): Promise<ModelAnswer> {
  const { signal, onEvent } = request;
  let retries = 0;
  let adjustments = 0;

  while (!signal.aborted) {
    const prepared = prepare(request, line);
    for (const notice of prepared.notices) {
      if (!line.told.has(notice.message)) onEvent(notice);
      line.told.add(notice.message);
    }

    const { draft, outcome } = await attempt(line, prepared, request);
    const { usage } = draft;
    if (outcome === "finished") return { ...draft.complete(), usage };
    const partial = { content: draft.said(), replay: null, refusals: {}, usage };
    if (outcome === "stopped") return { ...partial, end: "stopped" };
    if (outcome === "full") return { ...partial, end: "length" };

    const { error, remedy } = outcome;
    const waitMs = remedy?.kind === "wait" && retries < RETRIES ? backoff(retries++, remedy.afterMs) : null;
    const narrowed = remedy && adjustments < ADJUSTMENTS ? narrow(line.abilities, remedy, prepared) : null;
    if (waitMs === null && !narrowed) return { ...partial, end: error };

    if (partial.content.length > 0) onEvent({ type: "discard" });
    if (narrowed) {
      line.abilities = { ...line.abilities, ...narrowed };
      adjustments++;
    } else {
      onEvent({ type: "notice", stage: "retrying", message: `Trying again. ${error.message}` });
      await sleep(waitMs ?? 0, signal).catch(() => {});
    }
  }
  return { content: [], replay: null, refusals: {}, usage: null, end: "stopped" };
}

/** What to stop believing about the model, or null if that would not change the request. */
function narrow(abilities: Abilities, remedy: Remedy, sent: Prepared): Partial<Abilities> | null {
  switch (remedy.kind) {
    case "wait":
      return null;
    case "noImages":
      return sent.images.length > 0 ? { images: false } : null;
    case "noTools":
      return sent.tools.size > 0 ? { maxTools: 0 } : null;
    case "noReasoning":
      return abilities.reasoning ? { reasoning: false } : null;
    case "shorten": {
      const contextTokens = Math.min(remedy.contextTokens ?? Math.floor(sent.inputTokens * 0.7), sent.inputTokens);
      return contextTokens >= SMALLEST_CONTEXT_TOKENS && contextTokens < abilities.contextTokens
        ? { contextTokens }
        : null;
    }
  }
}

function backoff(retry: number, askedMs: number | null): number | null {
  if (askedMs === null) return BACKOFF_MS * 2 ** retry * (0.5 + Math.random());
  return askedMs > LONGEST_WAIT_MS ? null : askedMs + Math.random() * Math.min(askedMs / 4, BACKOFF_MS);
}
