import type { HistoryTurn, StepPart } from "./history.ts";
import { type MessageBody, truncateBody } from "./results.ts";
import { estimateTextTokens, IMAGE_TOKENS, sumBy } from "./tokens.ts";

/** The tokens that a provider adds around each message or call, with room for Madang's own notes. */
const MESSAGE_OVERHEAD_TOKENS = 40;
/** The tool results of an oversized turn are cut to each of these lengths in order, until the turn fits. */
const RESULT_LENGTHS = [16_000, 8000, 4000, 2000, 1000, 500];
const MIN_USER_MESSAGE_CHARACTERS = 500;

export interface FittedHistory {
  turns: HistoryTurn[];
  tokens: number;
  /** A notice for the user, if the model does not get the whole dialogue. */
  notice: string | null;
}

export function estimateTurnTokens({ userMessage, steps }: HistoryTurn): number {
  return estimateBodyTokens(userMessage) + sumBy(steps.flat(), estimatePartTokens);
}

function estimateBodyTokens({ text, images }: MessageBody): number {
  return MESSAGE_OVERHEAD_TOKENS + estimateTextTokens(text) + images.length * IMAGE_TOKENS;
}

function estimatePartTokens(part: StepPart): number {
  if (part.kind !== "call") return estimateTextTokens(part.text);
  return estimateTextTokens(JSON.stringify(part.call.arguments)) + estimateBodyTokens(part.result);
}

/**
 * Keeps the newest whole turns that fit in `budget` tokens. The current turn is always kept, shortened if necessary.
 */
export function fitHistory(turns: HistoryTurn[], budget: number, hasOlder: boolean): FittedHistory {
  let tokens = 0;
  let kept = 0;
  for (const turn of turns.toReversed()) {
    const size = estimateTurnTokens(turn);
    if (tokens + size > budget) break;
    tokens += size;
    kept++;
  }

  const current = turns.at(-1);
  if (current && kept === 0) {
    const turn = shrinkTurn(current, budget);
    const notice =
      "This turn alone is too long for the model's context window, so the model got a shortened copy of it and nothing earlier.";
    return { turns: [turn], tokens: estimateTurnTokens(turn), notice };
  }
  const seen = kept === 1 ? "only this turn" : `only the last ${kept} turns`;
  const notice = `The dialogue is longer than the model's context window, so the model got ${seen}.`;
  return { turns: turns.slice(turns.length - kept), tokens, notice: hasOlder || kept < turns.length ? notice : null };
}

/**
 * Shortens a turn to fit `budget`, dropping the least valuable parts first: the ends of tool results, then the earliest
 * steps, then the end of the user's message.
 */
function shrinkTurn(whole: HistoryTurn, budget: number): HistoryTurn {
  let { userMessage, steps } = whole;
  const excess = () => estimateTurnTokens({ userMessage, steps }) - budget;
  const cutResults = (length: number) =>
    steps.map((step) =>
      step.map((part) => (part.kind === "call" ? { ...part, result: truncateBody(part.result, length) } : part)),
    );

  // A user message that fills the window is cut first. It would otherwise push out the tool results, which the model
  // needs to make progress.
  while (
    estimateBodyTokens(userMessage) > (steps.length > 0 ? budget / 2 : budget) &&
    userMessage.text.length > MIN_USER_MESSAGE_CHARACTERS
  ) {
    userMessage = truncateBody(
      userMessage,
      Math.max(MIN_USER_MESSAGE_CHARACTERS, Math.floor(userMessage.text.length * 0.8)),
    );
  }
  for (const length of RESULT_LENGTHS) if (excess() > 0) steps = cutResults(length);
  while (excess() > 0 && steps.length > 1) steps = steps.slice(1);
  if (excess() > 0) userMessage = truncateBody(userMessage, MIN_USER_MESSAGE_CHARACTERS);
  return { userMessage, steps };
}
