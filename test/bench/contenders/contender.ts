import { type Era, expectedAnswer, type TurnSpec } from "../upstreams.ts";
import type { Workerd } from "../workerd.ts";

/** One of the chat hosts that the benchmark compares. */
export interface Contender {
  name: string;
  /** Opens a dialogue that is ready for its first turn, with the five servers of one protocol era. */
  open(era: Era): Promise<Conversation>;
  /** Like `open`, for a host on which the first turn's own request can make the dialogue. */
  openWithFirstTurn?(era: Era): Promise<Conversation>;
}

/** A contender that runs in a workerd of its own. */
export interface HostedContender extends Contender {
  workerd: Workerd;
  stop(): Promise<void>;
}

export interface Conversation {
  /** Resolves when the turn has ended. */
  send(message: string, onDelta: (text: string) => void): Promise<void>;
  /** Reads the text of the last answer back from storage. */
  stored(): Promise<string>;
  /** Tells the host that the user has begun to type. */
  prepare?(): Promise<void>;
  /** Keeps a host that holds connections from hibernating, and so from having to make them again. */
  keepAwake?(): void;
  close?(): void;
}

/** Times one turn, and fails unless it streamed the right answer. */
export async function timeTurn(conversation: Conversation, spec: TurnSpec) {
  const start = performance.now();
  let firstDeltaMs = 0;
  let answer = "";
  await conversation.send(JSON.stringify(spec), (text) => {
    firstDeltaMs ||= performance.now() - start;
    answer += text;
  });
  const wholeMs = performance.now() - start;
  checkAnswer("streamed", answer, spec);
  return { firstDeltaMs, wholeMs };
}

export async function checkStored(conversation: Conversation, spec: TurnSpec): Promise<void> {
  checkAnswer("stored", await conversation.stored(), spec);
}

function checkAnswer(how: string, answer: string, spec: TurnSpec): void {
  if (answer !== expectedAnswer(spec)) throw new Error(`A wrong answer was ${how}: "${answer.slice(0, 200)}"`);
}
