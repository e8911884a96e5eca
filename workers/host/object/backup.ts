import type { AuditOutbox } from "../../audit/outbox.ts";
import type { StoreEntry, StorePage } from "../../contract/backup/steps.ts";
import { parseJson } from "../../contract/json.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { type ReadPosition, takePage } from "../../platform/storage/backed-up-store.ts";
import { type JsonStore, listStoredForm } from "../../platform/storage/json-store.ts";
import { runQueries } from "../../platform/storage/queries.ts";
import { setDialogueStatusQuery } from "../database/dialogues.ts";
import { deleteRecordsAfterQuery, drainQueries } from "../database/records.ts";
import { endTurn } from "../loop/endings.ts";
import { loadJournal } from "../store/journal.ts";
import {
  clearTranscriptIfDrained,
  markDrained,
  readOutbox,
  readTranscriptTail,
  replaceTranscript,
  type TranscriptTail,
} from "../store/transcript.ts";
import { markStatusDrained } from "./outbox.ts";
import { loadHistory } from "./start-turn.ts";

// A backup carries the object's keys that are listed here. Traces, MCP sessions and cached records are left out.

/** The keys whose values never change. They may be many, so they are read in pages, as they are stored. */
const SETTLED_PREFIXES = ["file:", "past:"];
/** The keys that change with a turn. They are read at one moment, as the entry `LATEST_TURN`. */
const CHANGING_PREFIXES = ["checkpoint", "events:", "instructions", "loaded-tools", "app-contexts"];
const LATEST_TURN = "latest-turn";

interface LatestTurn {
  values: [key: string, value: unknown][];
  /** The records that the backup's copy of D1 may lack. */
  tail: TranscriptTail;
}

/** How long a record may take to reach D1 while D1 is up: several heartbeats. */
const DRAIN_LAG_MS = 60_000;

/** The latest turn comes first, so the pages after it have every file that it names. */
export function backUpDialogue(kv: SyncKvStorage, store: JsonStore, { cursor, tablesReadAt }: ReadPosition): StorePage {
  function* entries(): Iterable<StoreEntry> {
    if (cursor === null) {
      const values = CHANGING_PREFIXES.flatMap((prefix) =>
        Array.from(store.list({ prefix }), ({ key, value }): [string, unknown] => [key, value]),
      );
      const tail = readTranscriptTail(store, tablesReadAt - DRAIN_LAG_MS);
      if (values.length > 0) yield { key: LATEST_TURN, value: JSON.stringify({ values, tail } satisfies LatestTurn) };
    }
    yield* listStoredForm(kv, SETTLED_PREFIXES, cursor === LATEST_TURN ? null : cursor);
  }
  return takePage(entries());
}

interface RestoreContext {
  env: Env;
  kv: SyncKvStorage;
  store: JsonStore;
  audit: AuditOutbox;
}

export async function restoreDialogue(context: RestoreContext, entries: StoreEntry[]): Promise<void> {
  for (const { key, value } of entries) {
    if (key === LATEST_TURN) await restoreLatestTurn(context, parseJson(String(value)));
    else context.kv.put(key, value);
  }
}

/**
 * Restores the latest turn, and makes D1 agree with it. A turn that was running is ended before the first wait, because
 * a restart would otherwise carry it on, and send calls that the original has sent too.
 */
async function restoreLatestTurn({ env, store, audit }: RestoreContext, { values, tail }: LatestTurn): Promise<void> {
  for (const prefix of CHANGING_PREFIXES) store.clear(prefix);
  for (const [key, value] of values) store.put(key, value);
  replaceTranscript(store, tail);
  const journal = loadJournal({ store, traceDays: 0, onClose() {}, onAuditEntry: (entry) => audit.add(entry) });
  if (!journal) return;
  // Ending a turn adds a record for each of these.
  const unfinishedCalls = journal.turn.calls.length;
  if (journal.active || journal.status === "running") {
    endTurn(journal, { ...explain("turn_not_restored"), retryable: true });
  }

  const { key, status } = journal;
  const outbox = readOutbox(store, {
    limit: tail.records.length + unfinishedCalls || 1,
    characters: Number.POSITIVE_INFINITY,
  });
  await runQueries(env, [
    setDialogueStatusQuery(env, { ...key, status }),
    deleteRecordsAfterQuery(env, { ...key, after: tail.after }),
    ...drainQueries(env, key, outbox),
  ]);
  markDrained(store, outbox);
  markStatusDrained(store, status);
  clearTranscriptIfDrained(store);
  // A new turn loads the history by itself, but an answer to a paused one does not.
  if (status === "waiting") await loadHistory(env, store, key);
}
