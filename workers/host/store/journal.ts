import type { DialogueStatus, TurnEnding } from "../../contract/dialogues.ts";
import type { ClosingEvent } from "../../contract/events.ts";
import { type Shelf, sortable } from "../../platform/shelf.ts";
import type { DialogueKey } from "../key.ts";
import type { Journal, NewRecord, ToolName } from "../loop/ports.ts";
import type { Turn } from "../loop/turn.ts";
import { type Entry, EventLog, type LogState, type OpenEvent } from "../stream/event-log.ts";
import { openFiles } from "./files.ts";
import { openTrace } from "./traces.ts";
import { appendRecord, readHistory } from "./transcript.ts";

/** The journal of a dialogue's latest turn, as its object holds it. */
export interface StoredJournal extends Journal {
  readonly key: DialogueKey;
  readonly log: EventLog;
  readonly status: DialogueStatus;
  /** Whether the turn needs a run in order to go on, as opposed to an answer or nothing. */
  readonly active: boolean;
}

/** What is remembered of a turn once a newer one has begun. */
export interface PastTurn {
  id: string;
  number: number;
  last: ClosingEvent;
}

export interface JournalOptions {
  shelf: Shelf;
  traceDays: number;
  onClose: () => void;
}

interface Checkpoint {
  key: DialogueKey;
  turn: Turn;
  log: LogState;
}

/** Skipped after a restart: more serials than the instance before can have given out since its last commit. */
const LOST_SERIALS = 1_000_000;

export function beginJournal(
  options: JournalOptions,
  key: DialogueKey,
  turn: Turn,
  before?: StoredJournal,
): StoredJournal {
  const last = before?.log.closing;
  if (last) {
    options.shelf.put(`past:${before.turn.id}`, {
      id: before.turn.id,
      number: before.turn.number,
      last,
    } satisfies PastTurn);
    options.shelf.clear("events:");
  }
  return openJournal(options, { key, turn, log: { nextSerial: 1, closing: null } }, []);
}

export function loadJournal(options: JournalOptions): StoredJournal | undefined {
  const checkpoint = options.shelf.get<Checkpoint>("checkpoint");
  if (!checkpoint) return undefined;
  if (isActive(checkpoint)) checkpoint.log = { nextSerial: checkpoint.log.nextSerial + LOST_SERIALS, closing: null };
  const batches = options.shelf.list<Entry<OpenEvent>[]>({ prefix: "events:" });
  return openJournal(options, checkpoint, Array.from(batches, ({ value }) => value).flat());
}

export function findPastTurn(shelf: Shelf, turnId: string): PastTurn | undefined {
  return shelf.get(`past:${turnId}`);
}

/** Oldest first. The latest turn is among them unless it is running. */
export function listEndings(shelf: Shelf, latest: StoredJournal | undefined): TurnEnding[] {
  const past = Array.from(shelf.list<PastTurn>({ prefix: "past:" }), ({ value }) => value);
  const endings = past.sort((a, b) => a.number - b.number).map(({ id, last }) => ({ id, last }));
  const last = latest?.log.closing;
  return last ? [...endings, { id: latest.turn.id, last }] : endings;
}

function isActive({ turn, log }: Checkpoint): boolean {
  return !log.closing || turn.calls.some(({ state }) => state === "started");
}

function openJournal(options: JournalOptions, checkpoint: Checkpoint, saved: Entry<OpenEvent>[]): StoredJournal {
  const { shelf, traceDays, onClose } = options;
  const { key, turn } = checkpoint;
  const log = new EventLog(turn.number, checkpoint.log, saved);

  // Nothing leaves an object until its earlier writes are durable, so readers never get ahead of a commit.
  function save(): void {
    const entries = log.takeUnsaved();
    if (entries[0]) shelf.put(`events:${sortable(entries[0].serial)}`, entries);
    shelf.put("checkpoint", checkpoint);
  }

  function append(record: NewRecord): void {
    const { id = crypto.randomUUID(), role, content, model = null, usage = null, replay = null } = record;
    appendRecord(shelf, {
      id,
      turnId: turn.id,
      role,
      content,
      model,
      usage,
      createdAt: new Date().toISOString(),
      replay,
    });
  }

  return {
    key,
    turn,
    log,
    files: openFiles(shelf, key.dialogueId),
    trace: openTrace(shelf, turn, traceDays),
    history: (characters) => readHistory(shelf, characters),
    emit(event) {
      // A call that is held open may report progress during the pause, when the stream has closed.
      if (!log.closing || event.type !== "progress") log.append(event);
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
    get loadedTools() {
      return shelf.get<ToolName[]>("loaded-tools") ?? [];
    },
    set loadedTools(names) {
      shelf.put("loaded-tools", names);
    },
  };
}
