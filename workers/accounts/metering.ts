import { waitUntil } from "cloudflare:workers";
import type { TurnError } from "../contract/events.ts";
import { estimateTokens } from "../models/open.ts";
import { tokensOf } from "../models/tokens.ts";
import type { Model, ModelAnswer } from "../models/types.ts";
import { logFailure } from "../platform/errors.ts";
import { settingsOf } from "../platform/settings.ts";
import { type Caps, ledgerOf, type ModelCall, type Shortfall } from "./ledger.ts";

/** What a reservation allows for the answer, on top of the prompt. */
const ANSWER_TOKENS = 500;
/** Lets a step's tool calls go on their way before any time is spent on booking it. */
const HEAD_START_MS = 20;

interface Payer {
  userId: string;
  ownKey: boolean;
  /** The cap that an admin gave this user, if any. */
  dailyTokens: number | null;
}

/** Null while limits are off. */
export function capsOf(env: Env, dailyTokens: number | null): Caps | null {
  const { RATE_LIMITS, USER_DAILY_TOKENS, DEPLOYMENT_DAILY_TOKENS } = settingsOf(env);
  return RATE_LIMITS === "on" ? { user: dailyTokens ?? USER_DAILY_TOKENS, deployment: DEPLOYMENT_DAILY_TOKENS } : null;
}

/** The same model, with each call booked in the ledger. Only a capped call waits for the ledger, and only to reserve. */
export function metered(env: Env, model: Model, { userId, ownKey, dailyTokens }: Payer): Model {
  const caps = ownKey ? null : capsOf(env, dailyTokens);
  let booked = Promise.resolve();
  return {
    ...model,
    async ask(request) {
      const call = { id: crypto.randomUUID(), userId, model: model.id, ownKey };
      const estimate = () => Math.min(estimateTokens(request), model.contextTokens) + ANSWER_TOKENS;
      if (caps) {
        // Otherwise the step before could still count at its estimate.
        await booked;
        const end = await reserve(env, call, estimate(), caps);
        if (end) return unasked(end);
      }
      const answer = await model.ask(request);
      const settle = () => book(env, call, answer, estimate);
      const canWait = !caps && answer.content.some(({ type }) => type === "tool_call");
      booked = (canWait ? scheduler.wait(HEAD_START_MS).then(settle) : settle()).catch((error) =>
        logFailure("A model call was not booked", error),
      );
      waitUntil(booked);
      return answer;
    },
  };
}

/** The answer of a model that was never asked. */
export function unasked(end: TurnError): ModelAnswer {
  return { content: [], replay: null, refusals: {}, usage: null, end };
}

async function reserve(env: Env, call: ModelCall, tokens: number, caps: Caps): Promise<TurnError | null> {
  const attempt = () => ledgerOf(env).reserve(call, tokens, caps);
  try {
    // A deploy restarts the ledger, and reserving twice under one id holds the tokens once.
    const shortfall = await attempt().catch(attempt);
    return shortfall && overCap(shortfall, tokens, caps);
  } catch (error) {
    logFailure("Tokens could not be reserved", error);
    return { code: "model_failed", message: "Madang could not check today's token cap.", retryable: true };
  }
}

function overCap({ cap, used }: Shortfall, tokens: number, caps: Caps): TurnError {
  const [limit, taken, needed] = [caps[cap], used, tokens].map((count) => count.toLocaleString("en"));
  const whose = cap === "user" ? "your" : "this deployment's";
  return {
    code: "quota_exceeded",
    message: `This step needs about ${needed} tokens, and ${taken} of ${whose} daily cap of ${limit} are used.`,
    hint: "The cap starts again at midnight UTC. A model key of your own, added in Settings, has no cap.",
    retryable: false,
  };
}

async function book(env: Env, call: ModelCall, answer: ModelAnswer, estimate: () => number): Promise<void> {
  const ledger = ledgerOf(env);
  if (answer.usage) return ledger.settle(call, answer.usage);
  const failedUnanswered = typeof answer.end === "object" && answer.content.length === 0;
  if (failedUnanswered) return ledger.release(call);
  // An answer longer than was allowed for is not free.
  const excess = Math.max(0, tokensOf(JSON.stringify(answer.content)) - ANSWER_TOKENS);
  return ledger.settle(call, { estimatedTokens: estimate() + excess });
}
