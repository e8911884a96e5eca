import { type Fact, inBrowser, type NewEntry, newEntry } from "../../audit/entries.ts";
import type { DialogueStatus, TurnEnding } from "../../contract/chat/dialogues.ts";
import type { NonClosingEvent, NoticeStage } from "../../contract/chat/turns.ts";
import type { ClosingEvent } from "../../contract/events.ts";
import type { Explanation } from "../../contract/reasons/explain.ts";
import { DEFAULT_TOOLBOX } from "../../contract/toolboxes/toolbox-handles.ts";
import { type JsonStore, sortableKey } from "../../platform/storage/json-store.ts";
import type { DialogueKey } from "../database/dialogue-key.ts";
import type { StoredRecord } from "../database/records.ts";
import { EventLog, type EventLogEntry } from "../stream/event-log.ts";
import { type Checkpoint, createCheckpoint, readCheckpoint, type TurnState } from "./checkpoint.ts";
import { type FileStore, openFiles } from "./files.ts";
import { type NewTraceEntry, openTrace } from "./traces.ts";
import { appendRecord, type History, nextPosition, readHistory } from "./transcript.ts";

export interface NewRecord
  extends Pick<StoredRecord, "role" | "content">,
    Partial<Pick<StoredRecord, "id" | "model" | "usage" | "replay">> {
  /** The id of a turn whose records are removed as this one is stored. */
  replaces?: string;
}

/** Identifies a tool by its server's slug and its own name. */
export type ToolRef = [server: string, tool: string];

/** Stores the state and the records of a dialogue's latest turn, and publishes its events. */
export interface Journal {
  readonly key: DialogueKey;
  readonly turn: TurnState;
  readonly log: EventLog;
  readonly files: FileStore;
  readonly status: DialogueStatus;
  /** Whether the turn needs a run. It does not if it has ended, is paused with no call in progress, or is asleep. */
  readonly active: boolean;
  /** When the next poll of a task is due, or null if none is. No task is polled while the turn is paused. */
  readonly pollAt: number | null;
  /** Publishes an event. The event is stored with the next commit, and is lost if no commit follows. */
  emit(event: NonClosingEvent): void;
  /** Emits a notice for the user. */
  notify(stage: NoticeStage, explanation: Explanation): void;
  /**
   * Stores the turn's state, its new events and `record` in one transaction. A paused turn is running again after it.
   */
  commit(record?: NewRecord): void;
  /** Commits, and closes the event stream because the turn has ended or paused. */
  close(event: ClosingEvent): void;
  trace(entry: NewTraceEntry): void;
  /** Adds to the audit record what the turn did, in one transaction with the next commit. */
  audit(fact: Fact): void;
  history(characters: number): History;
  /** The user's own system prompt, as it was when the turn began. */
  readonly instructions: string | undefined;
  /** The tools that searches have loaded in this dialogue, oldest first. */
  loadedTools: ToolRef[];
  /** Returns the context window that a recent refusal in this dialogue showed the turn's model to have, if any did. */
  learnedContext(): number | undefined;
  learnContext(tokens: number): void;
}

/** What stays stored of a turn once a newer one has begun. */
export interface PastTurn extends TurnEnding {
  number: number;
}

export interface JournalOptions {
  store: JsonStore;
  traceDays: number;
  onClose: () => void;
  onAuditEntry: (entry: NewEntry) => void;
}

/**
 * How many event serials are skipped after a restart. It is more than the previous instance can have issued since its
 * last commit, so no serial is reused.
 */
const SERIALS_SKIPPED_ON_RESTART = 1_000_000;

/** How long a learned context window is used. It may have been a guess, and a model's server can be given a larger one. */
const LEARNED_CONTEXT_MS = 86_400_000;

export function beginJournal(options: JournalOptions, key: DialogueKey, turn: TurnState, previous?: Journal): Journal {
  const last = previous?.log.closing;
  if (last) {
    options.store.add(`past:${previous.turn.id}`, {
      id: previous.turn.id,
      number: previous.turn.number,
      last,
      ...previous.log.notes(),
    } satisfies PastTurn);
    options.store.clear("events:");
  }
  return openJournal(options, createCheckpoint(key, turn), []);
}

export function loadJournal(options: JournalOptions): Journal | undefined {
  const checkpoint = readCheckpoint(options.store);
  if (!checkpoint) return undefined;
  if (isActive(checkpoint))
    checkpoint.log = { nextSerial: checkpoint.log.nextSerial + SERIALS_SKIPPED_ON_RESTART, closing: null };
  const batches = options.store.list<EventLogEntry<NonClosingEvent>[]>({ prefix: "events:" });
  return openJournal(options, checkpoint, Array.from(batches, ({ value }) => value).flat());
}

/** Keeps the instructions for the turn that is about to begin. They are apart from the checkpoint, which is written often. */
export function setInstructions(store: JsonStore, instructions: string | null): void {
  if (instructions === (store.get("instructions") ?? null)) return;
  if (instructions) store.put("instructions", instructions);
  else store.delete("instructions");
}

export function findPastTurn(store: JsonStore, turnId: string): PastTurn | undefined {
  return store.get(`past:${turnId}`);
}

/** Lists how each turn ended, oldest first. The latest turn is included unless it is running. */
export function listEndings(store: JsonStore, latest: Journal | undefined): TurnEnding[] {
  const past = Array.from(store.list<PastTurn>({ prefix: "past:" }), ({ value }) => value);
  const endings = past.sort((a, b) => a.number - b.number).map(({ number: _number, ...ending }) => ending);
  const last = latest?.log.closing;
  return last ? [...endings, { id: latest.turn.id, last, ...latest.log.notes() }] : endings;
}

function isActive({ turn, log }: Checkpoint): boolean {
  return (!log.closing && !isAsleep(turn)) || turn.calls.some(({ state }) => state === "started");
}

/** Whether a turn has nothing to do until a task's next poll, so that its object may leave memory. */
export function isAsleep({ calls, ending }: TurnState): boolean {
  return !ending && calls.length > 0 && calls.every(({ state }) => state === "sleeping");
}

function openJournal(
  options: JournalOptions,
  checkpoint: Checkpoint,
  saved: EventLogEntry<NonClosingEvent>[],
): Journal {
  const { store, traceDays, onClose, onAuditEntry } = options;
  const { key, turn } = checkpoint;
  const log = new EventLog(turn.number, checkpoint.log, saved);
  /** The position of the last record that this journal stored. No other stores any while its turn is the latest. */
  let position: number | undefined;

  // Nothing leaves an object until its earlier writes are durable, so readers never get ahead of a commit.
  function save(): void {
    const entries = log.takeUnsaved();
    if (entries[0]) store.add(`events:${sortableKey(entries[0].serial)}`, entries);
    store.put("checkpoint", checkpoint);
  }

  function append(record: NewRecord): void {
    const { id = crypto.randomUUID(), role, content, model = null, usage = null, replay = null } = record;
    const createdAt = new Date().toISOString();
    position = position ? position + 1 : nextPosition(store);
    const stored = { position, id, turnId: turn.id, role, content, model, usage, createdAt, replay };
    appendRecord(store, stored, record.replaces);
  }

  return {
    key,
    turn,
    log,
    files: openFiles(store, key.dialogueId),
    trace: openTrace(store, turn, traceDays),
    audit: (fact) =>
      onAuditEntry(
        newEntry(turn.actor ?? inBrowser(key.userId), { toolbox: turn.toolbox ?? DEFAULT_TOOLBOX, ...fact }),
      ),
    history: (characters) => readHistory(store, characters),
    emit(event) {
      // A call that is held open may report progress during the pause, when the stream has closed.
      if (!log.closing || event.type !== "progress") log.append(event);
    },
    notify(stage, { message, reason, values }) {
      this.emit({ type: "progress", stage, message, reason, values });
    },
    commit(record) {
      log.reopen();
      if (record) append(record);
      save();
    },
    close(event) {
      log.close(event);
      save();
      onClose();
    },
    get status() {
      if (!log.closing) return "running";
      return log.closing.type === "input_required" ? "waiting" : "idle";
    },
    get active() {
      return isActive(checkpoint);
    },
    get pollAt() {
      const times = turn.calls.flatMap(({ state, task }) => (state === "sleeping" && task ? task.pollAt : []));
      return log.closing || times.length === 0 ? null : Math.min(...times);
    },
    get instructions() {
      return store.get<string>("instructions");
    },
    get loadedTools() {
      return store.get<ToolRef[]>("loaded-tools") ?? [];
    },
    set loadedTools(names) {
      store.put("loaded-tools", names);
    },
    learnedContext() {
      const learned = store.get<{ tokens: number; expiresAt: number }>(`context:${turn.model}`);
      return learned && learned.expiresAt > Date.now() ? learned.tokens : undefined;
    },
    learnContext: (tokens) =>
      store.put(`context:${turn.model}`, { tokens, expiresAt: Date.now() + LEARNED_CONTEXT_MS }),
  };
}
