import type { CallOutcome, Connection } from "../../bindings/types.ts";
import type { JsonObject } from "../../contract/common.ts";
import type { ClosingEvent } from "../../contract/events.ts";
import type { CallHooks, Continuation, ElicitationAnswer } from "../../mcp/types.ts";
import type { Model } from "../../models/types.ts";
import type { StoredRecord } from "../records.ts";
import type { FileStore } from "../store/files.ts";
import type { NewTraceEntry } from "../store/traces.ts";
import type { History } from "../store/transcript.ts";
import type { NonClosingEvent } from "../stream/event-log.ts";
import type { TurnState } from "./turn-state.ts";

export type NewRecord = Pick<StoredRecord, "role" | "content"> &
  Partial<Pick<StoredRecord, "id" | "model" | "usage" | "replay">>;

/** Identifies a tool by its server's slug and its own name. */
export type ToolRef = [server: string, tool: string];

/** Stores a turn's state and records, and publishes its events. */
export interface Journal {
  readonly turn: TurnState;
  readonly files: FileStore;
  /** Publishes an event. The event is stored with the next commit, and is lost if no commit follows. */
  emit(event: NonClosingEvent): void;
  /**
   * Stores the turn's state, its new events and `record` in one transaction. A paused turn is running again after it.
   */
  commit(record?: NewRecord): void;
  /** Commits, and closes the event stream because the turn has ended or paused. */
  close(event: ClosingEvent): void;
  trace(entry: NewTraceEntry): void;
  history(characters: number): History;
  /** The tools that searches have loaded in this dialogue, oldest first. */
  loadedTools: ToolRef[];
}

export interface CallRequest {
  callId: string;
  tool: string;
  arguments: JsonObject;
  continuation?: Continuation;
}

/** The user's servers. The loop knows nothing of how they were chosen or how they are reached. */
export interface Toolbox {
  connections: Connection[];
  /** Lists every server again, and returns a sentence about each that cannot be used. */
  refresh(): Promise<string[]>;
  warmUp(connection: Connection): void;
  call(connection: Connection, request: CallRequest, hooks: CallHooks): Promise<CallOutcome>;
  countInvalidArguments(connection: Connection, tool: string): void;
}

export function findConnection({ connections }: Pick<Toolbox, "connections">, slug: string): Connection | undefined {
  return connections.find((connection) => connection.slug === slug);
}

/**
 * One uninterrupted execution of a turn. It begins with the turn's start, a user's answer or a restart, and lasts until
 * the turn ends or must wait for the user. It is never stored.
 */
export interface Run {
  journal: Journal;
  toolbox: Toolbox;
  model: Model | null;
  /** The share of the model's context that tool definitions may take before the search tool replaces them. */
  toolShare: number;
  /** This signal aborts when the turn is stopped. */
  signal: AbortSignal;
  /** For each elicitation that a pre-2026 server holds open, the function that delivers its answer, by request id. */
  heldElicitations: Map<string, (answer: ElicitationAnswer) => void>;
  /** Makes the loop check again which calls are ready. */
  wake: () => void;
}
