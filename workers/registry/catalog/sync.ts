import { eq } from "drizzle-orm";
import { LIMITS } from "../../contract/limits.ts";
import { ApiError, apiError, logFailure } from "../../platform/errors.ts";
import { addressRulesOf } from "../../platform/settings.ts";
import {
  commitBatch,
  database,
  isForeignKeyViolation,
  retryQuery,
  type Statement,
} from "../../platform/storage/database.ts";
import { DAY_MS } from "../../platform/time.ts";
import { applyItemsStatements, countEntries, deleteEntriesStatement } from "./entries.ts";
import { fetchRegistryPage } from "./pages.ts";
import { readRegistryItem } from "./server-json.ts";
import { readSourceRows, type SourceRow } from "./sources.ts";
import { catalogSources, type SyncProgress } from "./tables.ts";

// A sync reads a source's list one page at a time, and stores each page with the cursor of the next. So it can stop after
// any page and go on in a later invocation. Two syncs of one source need no lock: each deletes only the entries that
// nobody has read since it began.

/** A source's whole list is read this often, since a registry can drop an entry without reporting a change. */
const FULL_SYNC_MS = DAY_MS;
/** Each sync asks again for the changes of the last few minutes before the previous one, in case the clocks differ. */
const OVERLAP_MS = 5 * 60_000;

/** An invocation may run 1,000 D1 statements. A page takes two or three of them, and one subrequest. */
const STATEMENTS_PER_INVOCATION = 600;
const SCHEDULED_MS = 10 * 60_000;
const BY_HAND_MS = 60_000;

/** What is left of one invocation's allowance. */
interface Budget {
  statements: number;
  deadline: number;
}

const budgetOf = (ms: number): Budget => ({ statements: STATEMENTS_PER_INVOCATION, deadline: Date.now() + ms });
const isSpent = ({ statements, deadline }: Budget): boolean => statements <= 0 || Date.now() > deadline;

/** Syncs the sources as far as one invocation can, starting with the one that has waited longest. */
export async function syncSources(env: Env): Promise<void> {
  const budget = budgetOf(SCHEDULED_MS);
  const sources = (await readSourceRows(env)).sort((a, b) => Number(a.triedAt) - Number(b.triedAt));
  for (const source of sources) {
    await syncWithin(env, source, budget).catch((error: unknown) => logFailure("A source's sync failed", error));
  }
}

/** Syncs one source as far as one request can. A failure of the source is stored with it, and is not thrown. */
export function syncSource(env: Env, source: SourceRow, { full }: { full: boolean }): Promise<void> {
  return syncWithin(env, full ? { ...source, progress: startProgress(null) } : source, budgetOf(BY_HAND_MS));
}

async function syncWithin(env: Env, source: SourceRow, budget: Budget): Promise<void> {
  let progress: SyncProgress | null = currentProgress(source);
  try {
    while (progress && !isSpent(budget)) progress = await syncPage(env, source, progress, budget);
  } catch (error) {
    // The source was removed meanwhile.
    if (isForeignKeyViolation(error)) return;
    if (!(error instanceof ApiError)) throw error;
    // After an outage the sync goes on where it was. After any other failure its cursor may be the cause.
    const isOutage = error.code === "unreachable" || error.code === "timeout";
    await commitBatch(env, [
      saveStatement(env, source, { progress: isOutage ? progress : null, error: error.explanation }),
    ]);
  }
}

function startProgress(since: number | null): SyncProgress {
  return { startedAt: Date.now(), since, cursor: null, pages: 0, entries: 0, newest: since };
}

function currentProgress({ progress, fullySyncedAt, changesSince }: SourceRow): SyncProgress {
  const isRecent = (time: number) => Date.now() - time < FULL_SYNC_MS;
  if (progress && isRecent(progress.startedAt)) return progress;
  return startProgress(changesSince && isRecent(Number(fullySyncedAt)) ? changesSince.getTime() : null);
}

/** Reads and stores one page. Returns how the sync goes on, or null at its end. */
async function syncPage(
  env: Env,
  source: SourceRow,
  before: SyncProgress,
  budget: Budget,
): Promise<SyncProgress | null> {
  if (before.pages >= LIMITS.sourcePages || before.entries >= LIMITS.sourceEntries) {
    throw apiError("source_too_long", { entries: LIMITS.sourceEntries, pages: LIMITS.sourcePages });
  }
  const page = await fetchRegistryPage(env, source.url, before);
  const rules = addressRulesOf(env);
  const items = page.items.map((item) => readRegistryItem(item, rules));
  const progress = {
    ...before,
    cursor: page.nextCursor,
    pages: before.pages + 1,
    entries: before.entries + items.length,
    newest: Math.max(before.newest ?? 0, ...items.map(({ updatedAt }) => updatedAt ?? 0)) || null,
  };
  const statements = [
    ...(await applyItemsStatements(env, source.id, items)),
    ...(progress.cursor ? [saveStatement(env, source, { progress })] : finishStatements(env, source, progress)),
  ];
  budget.statements -= statements.length;
  await retryQuery(() => commitBatch(env, statements));
  if (progress.cursor) return progress;
  // Another Madang reports no change for a server that was deleted or limited to teams, but it says how many it lists.
  const isMiscounted =
    progress.since !== null && page.listed !== undefined && page.listed !== (await countAll(env, source));
  return isMiscounted ? startProgress(null) : null;
}

async function countAll(env: Env, { id }: SourceRow): Promise<number> {
  const { entries = 0, skipped = 0 } = (await countEntries(env, id)).get(id) ?? {};
  return entries + skipped;
}

function finishStatements(env: Env, source: SourceRow, { startedAt, since, newest }: SyncProgress): Statement[] {
  // The newest change that was seen is a time on the source's own clock, however far that is behind.
  const changesSince = new Date(Math.min(startedAt - OVERLAP_MS, newest ?? startedAt));
  const changes = { progress: null, syncedAt: new Date(), changesSince };
  if (since !== null) return [saveStatement(env, source, changes)];
  return [
    deleteEntriesStatement(env, source.id, new Date(startedAt)),
    saveStatement(env, source, { ...changes, fullySyncedAt: new Date() }),
  ];
}

function saveStatement(env: Env, { id }: SourceRow, changes: Partial<SourceRow>): Statement {
  return database(env)
    .update(catalogSources)
    .set({ triedAt: new Date(), error: null, ...changes })
    .where(eq(catalogSources.id, id));
}
