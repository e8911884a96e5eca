import type { CallOutcome, Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import type { Explanation } from "../../contract/reasons/explain.ts";
import type { ToolCallHooks } from "../../mcp/methods/call.ts";
import type { TaskOutcome } from "../../mcp/methods/tasks.ts";
import type { Continuation, ElicitationAnswer } from "../../mcp/types.ts";
import type { Model } from "../../models/types.ts";
import type { Journal } from "../store/journal.ts";

export interface CallRequest {
  callId: string;
  tool: string;
  arguments: JsonObject;
  continuation?: Continuation;
}

/** The user's servers. The loop knows nothing of how they were chosen or how they are reached. */
export interface TurnToolbox {
  connections: Connection[];
  /** Lists every server again, and explains each that cannot be used. */
  refresh(signal: AbortSignal): Promise<Explanation[]>;
  warmUp(connection: Connection): void;
  /** Calls a tool, or polls its task once if the request's continuation has one. */
  call(connection: Connection, request: CallRequest, hooks: ToolCallHooks): Promise<CallOutcome | TaskOutcome>;
  cancelTask(connection: Connection, callId: string, continuation: Continuation): Promise<void>;
  /** How long a task may run. */
  taskLimitMs: number;
  countInvalidArguments(connection: Connection, tool: string): void;
  close(): void;
}

export function findConnection(
  { connections }: Pick<TurnToolbox, "connections">,
  slug: string,
): Connection | undefined {
  return connections.find((connection) => connection.slug === slug);
}

/**
 * One uninterrupted execution of a turn. It begins with the turn's start, a user's answer, a poll that is due or a
 * restart. It lasts until the turn ends, or must wait for the user or a task. It is never stored.
 */
export class Run {
  readonly journal: Journal;
  readonly toolbox: TurnToolbox;
  /** The turn's model. A call made by hand has none, and neither has a turn whose model was taken away. */
  readonly model: Model | null;
  /** The share of the model's context that tool definitions may take before the search tool replaces them. */
  readonly toolShare: number;
  /** This signal aborts when the turn is stopped. */
  readonly signal: AbortSignal;
  /** Opens the dialogue's model for a server's sampling request, or gives null if the user no longer has it. */
  readonly openSamplingModel: () => Promise<Model | null>;
  /** Arranges for the turn to be woken when a task's next poll is due. */
  readonly onSleep: () => void;
  /** For each elicitation that a pre-2026 server holds open, the function that delivers its answer, by request id. */
  readonly #heldElicitations = new Map<string, (answer: ElicitationAnswer) => void>();
  readonly #sleepers: (() => void)[] = [];

  constructor(
    parts: Pick<Run, "journal" | "toolbox" | "model" | "toolShare" | "signal" | "openSamplingModel" | "onSleep">,
  ) {
    this.journal = parts.journal;
    this.toolbox = parts.toolbox;
    this.model = parts.model;
    this.toolShare = parts.toolShare;
    this.signal = parts.signal;
    this.openSamplingModel = parts.openSamplingModel;
    this.onSleep = parts.onSleep;
    this.signal.addEventListener("abort", () => this.wake());
  }

  /** Resolves at the next `wake`. */
  woken(): Promise<void> {
    return new Promise((resolve) => this.#sleepers.push(resolve));
  }

  /** Makes the loop check again which calls are ready, and whether the turn must pause. */
  wake(): void {
    for (const resolve of this.#sleepers.splice(0)) resolve();
  }

  /** Resolves with the user's answer to an elicitation that a pre-2026 server holds open. */
  awaitAnswer(requestId: string): Promise<ElicitationAnswer> {
    return new Promise((resolve) => this.#heldElicitations.set(requestId, resolve));
  }

  /** Passes an answer to the call that holds its request open, if one does, and wakes the loop. */
  deliverAnswer(requestId: string, answer: ElicitationAnswer): void {
    this.#heldElicitations.get(requestId)?.(answer);
    this.#heldElicitations.delete(requestId);
    this.wake();
  }
}
