import { waitUntil } from "cloudflare:workers";
import type { TurnError } from "../../contract/events.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { estimateRequestTokens } from "../../models/prompt/prepare.ts";
import { estimateTextTokens } from "../../models/tokens.ts";
import type { Model, ModelAnswer } from "../../models/types.ts";
import { logFailure } from "../../platform/errors.ts";
import { settingsOf } from "../../platform/settings.ts";
import { type ExceededCap, ledgerOf, type MeteredCall, type TokenCaps } from "./ledger.ts";

/** The tokens that a reservation allows for the answer, on top of the prompt. */
const ANSWER_ALLOWANCE_TOKENS = 500;
/** How long recording uncapped usage waits, so that the step's tool calls or the turn's last event are sent first. */
const RECORD_DELAY_MS = { toolCalls: 20, lastEvent: 2 };

interface Payer {
  userId: string;
  ownKey: boolean;
  /** The cap that an admin gave this user, if any. */
  dailyTokens: number | null;
}

/** Returns the daily token caps for a user's calls, or null while limits are off. */
export function tokenCapsOf(env: Env, dailyTokens: number | null): TokenCaps | null {
  const { RATE_LIMITS, USER_DAILY_TOKENS, DEPLOYMENT_DAILY_TOKENS } = settingsOf(env);
  return RATE_LIMITS === "on" ? { user: dailyTokens ?? USER_DAILY_TOKENS, deployment: DEPLOYMENT_DAILY_TOKENS } : null;
}

/**
 * Wraps a model so that each call is recorded in the ledger. Only a capped call waits for the ledger, and only to
 * reserve tokens.
 */
export function withMetering(env: Env, model: Model, { userId, ownKey, dailyTokens }: Payer): Model {
  const caps = ownKey ? null : tokenCapsOf(env, dailyTokens);
  let recorded = Promise.resolve();
  return {
    ...model,
    get contextTokens() {
      return model.contextTokens;
    },
    async ask(request) {
      const call = { id: crypto.randomUUID(), userId, model: model.id, ownKey };
      const estimate = () => Math.min(estimateRequestTokens(request), model.contextTokens) + ANSWER_ALLOWANCE_TOKENS;
      if (caps) {
        // Without this wait, the previous step could still be counted at its estimate.
        await recorded;
        const end = await reserve(env, call, estimate(), caps);
        if (end) return failedAnswer(end);
      }
      const answer = await model.ask(request);
      const record = () => recordUsage(env, call, answer, estimate);
      const next = answer.content.some(({ type }) => type === "tool_call") ? "toolCalls" : "lastEvent";
      recorded = (caps ? record() : scheduler.wait(RECORD_DELAY_MS[next]).then(record)).catch((error) =>
        logFailure("A model call was not booked", error),
      );
      waitUntil(recorded);
      return answer;
    },
  };
}

/** Makes the answer for a call that failed before the model was asked. */
export function failedAnswer(end: TurnError): ModelAnswer {
  return { content: [], replay: null, refusals: {}, usage: null, end };
}

async function reserve(env: Env, call: MeteredCall, tokens: number, caps: TokenCaps): Promise<TurnError | null> {
  const attempt = () => ledgerOf(env).reserve(call, tokens, caps);
  try {
    // A deploy restarts the ledger, hence the retry. It is safe: reserving twice under one id holds the tokens once.
    const exceeded = await attempt().catch(attempt);
    return exceeded && quotaError(exceeded, tokens, caps);
  } catch (error) {
    logFailure("Tokens could not be reserved", error);
    return { ...explain("token_cap_unchecked"), retryable: true };
  }
}

function quotaError({ cap, used }: ExceededCap, tokens: number, caps: TokenCaps): TurnError {
  const format = (count: number) => count.toLocaleString("en");
  const values = { needed: format(tokens), used: format(used), limit: format(caps[cap]) };
  const reason = cap === "user" ? "user_token_cap_reached" : "deployment_token_cap_reached";
  return { ...explain(reason, values), retryable: false };
}

async function recordUsage(env: Env, call: MeteredCall, answer: ModelAnswer, estimate: () => number): Promise<void> {
  const ledger = ledgerOf(env);
  if (answer.usage) return ledger.settle(call, answer.usage);
  const failedUnanswered = typeof answer.end === "object" && answer.content.length === 0;
  if (failedUnanswered) return ledger.release(call);
  // The part of an answer that exceeds the allowance is counted too.
  const excess = Math.max(0, estimateTextTokens(JSON.stringify(answer.content)) - ANSWER_ALLOWANCE_TOKENS);
  return ledger.settle(call, { estimatedTokens: estimate() + excess });
}
