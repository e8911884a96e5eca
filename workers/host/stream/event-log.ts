import type { TurnNotes, TurnSummary } from "../../contract/chat/dialogues.ts";
import { isNoticeStage, type NonClosingEvent, replayTurn } from "../../contract/chat/turns.ts";
import type { ClosingEvent, ProgressStage, TurnEvent, TurnNotice } from "../../contract/events.ts";

export interface EventLogEntry<Event = TurnEvent> {
  /** The serial increases through a turn and is never reused, not even after a restart. */
  serial: number;
  event: Event;
}

/**
 * A reader's position in the log. The reader has received every entry up to `serial`. If that entry is a delta, which
 * may still grow, the reader has received its first `characters`.
 */
export interface LogCursor {
  serial: number;
  characters: number;
}

/** The part of a log that is stored in the checkpoint. */
export interface LogState {
  nextSerial: number;
  closing: EventLogEntry<ClosingEvent> | null;
}

export const START_CURSOR: LogCursor = { serial: 0, characters: 0 };

/**
 * How many progress reports of a call are kept. Later ones replace one another, so a chatty server costs bounded
 * memory.
 */
const KEPT_PROGRESS_REPORTS = 200;

/**
 * One turn's events. A reader holds only a cursor, so a slow reader costs nothing. Consecutive deltas are merged into
 * one entry, so a slow reader catches up with one event.
 */
export class EventLog {
  readonly #turnNumber: number;
  readonly #state: LogState;
  readonly #entries: EventLogEntry<NonClosingEvent>[];
  readonly #listeners = new Set<(event: TurnEvent) => void>();
  readonly #reports = new Map<string, { count: number; last: EventLogEntry<NonClosingEvent> }>();
  #unsaved: EventLogEntry<NonClosingEvent>[] = [];

  constructor(turnNumber: number, state: LogState, saved: EventLogEntry<NonClosingEvent>[] = []) {
    this.#turnNumber = turnNumber;
    this.#state = state;
    this.#entries = saved;
  }

  get closing(): ClosingEvent | null {
    return this.#state.closing?.event ?? null;
  }

  /** The cursor of a reader who has received everything so far. */
  get end(): LogCursor {
    const last = this.#entries.at(-1);
    return last ? cursorAfter(last) : START_CURSOR;
  }

  hasStage(stage: ProgressStage): boolean {
    return this.#entries.some(({ event }) => event.type === "progress" && event.stage === stage);
  }

  /** Collects what the events say that no record does, so that it can outlive the log. */
  notes(): TurnNotes {
    const notices: TurnNotice[] = [];
    let replacedCalls: TurnNotes["replacedCalls"];
    let afterCallId: string | undefined;
    for (const { event } of this.#entries) {
      if (event.type === "tool_call") afterCallId = event.callId;
      if (event.type !== "progress") continue;
      const { stage, message, reason, values } = event;
      replacedCalls ??= event.replacedCalls;
      if (isNoticeStage(stage)) notices.push({ stage, message, reason, values, afterCallId });
    }
    return { ...(notices.length > 0 && { notices }), ...(replacedCalls && { replacedCalls }) };
  }

  append(event: NonClosingEvent): void {
    const last = this.#unsaved.at(-1)?.event;
    if (
      event.type === "delta" &&
      last?.type === "delta" &&
      last.recordId === event.recordId &&
      last.kind === event.kind
    ) {
      last.text += event.text;
    } else {
      const entry = { serial: this.#state.nextSerial++, event: { ...event } };
      this.#entries.push(entry);
      this.#unsaved.push(entry);
      if (event.type === "progress" && event.stage === "tool" && event.callId)
        this.#limitProgressReports(event.callId, entry);
    }
    this.#notify(event);
  }

  close(event: ClosingEvent): void {
    this.#state.closing = { serial: this.#state.nextSerial++, event };
    this.#notify(event);
  }

  /** Removes the closing event of a pause, so later readers never see it. */
  reopen(): void {
    this.#state.closing = null;
  }

  /** Returns the entries that are not stored yet. They grow no more: the next delta starts a new entry. */
  takeUnsaved(): EventLogEntry<NonClosingEvent>[] {
    const unsaved = this.#unsaved;
    this.#unsaved = [];
    return unsaved;
  }

  /** Yields the events after `cursor`, each with the cursor that follows it. */
  *after(cursor: LogCursor): Generator<{ event: TurnEvent; cursor: LogCursor }> {
    const seen = this.#entries.findLastIndex((entry) => entry.serial <= cursor.serial);
    const current = this.#entries[seen];
    if (current?.serial === cursor.serial && current.event.type === "delta") {
      const text = current.event.text.slice(cursor.characters);
      if (text) yield { event: { ...current.event, text }, cursor: cursorAfter(current) };
    }
    const { closing } = this.#state;
    const rest = [...this.#entries.slice(seen + 1), ...(closing && closing.serial > cursor.serial ? [closing] : [])];
    for (const entry of rest) yield { event: entry.event, cursor: cursorAfter(entry) };
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: (event: TurnEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves with the closing event once the turn has ended or paused. */
  closed(): Promise<ClosingEvent> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (!this.closing) return;
        unsubscribe();
        resolve(this.closing);
      };
      const unsubscribe = this.subscribe(check);
      check();
    });
  }

  idOf({ serial, characters }: LogCursor): string {
    return `${this.#turnNumber}.${serial}.${characters}`;
  }

  /** Parses an event id. An id that this turn cannot have issued, such as an earlier turn's, gives the start. */
  cursorOf(id: string | null): LogCursor {
    const [, turnNumber, serial, characters] = /^(\d+)\.(\d+)\.(\d+)$/.exec(id ?? "") ?? [];
    const known = Number(turnNumber) === this.#turnNumber && Number(serial) < this.#state.nextSerial;
    return known ? { serial: Number(serial), characters: Number(characters) } : START_CURSOR;
  }

  #limitProgressReports(callId: string, entry: EventLogEntry<NonClosingEvent>): void {
    const reports = this.#reports.get(callId);
    this.#reports.set(callId, { count: (reports?.count ?? 0) + 1, last: entry });
    if (!reports || reports.count <= KEPT_PROGRESS_REPORTS || !this.#unsaved.includes(reports.last)) return;
    for (const list of [this.#entries, this.#unsaved]) list.splice(list.lastIndexOf(reports.last), 1);
  }

  #notify(event: TurnEvent): void {
    for (const listener of this.#listeners) listener(event);
  }
}

/** Rebuilds the events of an earlier turn from its records, because only the latest turn's log is kept. */
export function rebuildEventLog(
  turn: { id: string; number: number; dialogueId: string } & TurnNotes,
  { last, records }: TurnSummary,
): EventLog {
  const log = new EventLog(turn.number, { nextSerial: 1, closing: null });
  for (const event of replayTurn(turn.id, records, turn)) log.append(event);
  log.close(last);
  return log;
}

function cursorAfter({ serial, event }: EventLogEntry): LogCursor {
  return { serial, characters: event.type === "delta" ? event.text.length : 0 };
}
