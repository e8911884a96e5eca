import { not } from "drizzle-orm";
import pMap from "p-map";
import { HAS_USERS, hasUsers } from "../accounts/users.ts";
import { startWebhooks } from "../activity/webhooks/webhook-object.ts";
import { auditStatement } from "../audit/entries.ts";
import {
  BACKUP_FORMAT,
  STEP_LIMITS,
  type StepInput,
  type StepName,
  type StepOutput,
  type StorePage,
} from "../contract/backup/steps.ts";
import { apiError, logFailure } from "../platform/errors.ts";
import { characterCountOf } from "../platform/storage/backed-up-store.ts";
import { commitBatch } from "../platform/storage/database.ts";
import { isRestoring, lockForRestoreStatement, unlockAfterRestoreStatement } from "../platform/storage/restore-lock.ts";
import { updateSamples } from "../registry/samples.ts";
import { readChanges, startLog, stopLogIfUnused } from "./change-log.ts";
import { requireStore, STORES } from "./coverage.ts";
import { deleteRowsUpTo, insertRows, readRows, storesOwnedBy } from "./rows.ts";
import { readSchema, requireTable } from "./schema.ts";
import { endOtherSessionsStatement, type Purpose, type Session, setPurposeStatement } from "./sessions.ts";

/** How many objects are called at once. Cloudflare lets a request wait for six. */
const CONCURRENCY = 5;

interface Step<Name extends StepName> {
  /** What the session must have begun. */
  needs?: Purpose;
  run(env: Env, input: StepInput<Name>, session: Session): Promise<StepOutput<Name>> | Promise<void>;
}

/** Every step can be repeated, because a command that gets no answer sends its step again. */
export const STEP_HANDLERS: { [Name in StepName]: Step<Name> } = {
  describe: {
    async run(env) {
      const stores = Object.entries(STORES).map(([name, { owner }]) => ({ name, hasOwner: owner !== undefined }));
      return { format: BACKUP_FORMAT, ...(await readSchema(env)), stores };
    },
  },

  beginBackup: { run: beginBackup },
  readRows: {
    needs: "backup",
    run: async (env, { table, after }) => readRows(env, await requireTable(env, table), after),
  },
  readObjects: { needs: "backup", run: readObjects },
  readChanges: { needs: "backup", run: (env, { after }) => readChanges(env, after) },
  endBackup: { run: endBackup },

  checkEmpty: { run: requireEmpty },
  beginRestore: { run: beginRestore },
  clear: { needs: "restore", run: (env, { table }) => (table === null ? clearUnowned(env) : clearPage(env, table)) },
  writeRows: {
    needs: "restore",
    run: async (env, { table, columns, rows }) =>
      insertRows(env, { ...(await requireTable(env, table)), columns }, rows),
  },
  writeObjects: {
    needs: "restore",
    async run(env, { store, objects }) {
      const { write } = requireStore(store);
      await pMap(objects, ({ name, entries }) => write(env, name, entries), { concurrency: CONCURRENCY });
    },
  },
  endRestore: { run: endRestore },
};

async function beginBackup(env: Env, _input: unknown, session: Session): Promise<StepOutput<"beginBackup">> {
  if (await isRestoring(env)) throw apiError("restore_unfinished");
  if (session.purpose !== "backup") {
    const entry = auditStatement(env, null, { action: "backup.started" });
    await commitBatch(env, [setPurposeStatement(env, session, "backup"), entry]);
  }
  return { position: await startLog(env) };
}

/** Objects are read one at a time, because a dialogue's latest turn can take a large part of the isolate's memory. */
async function readObjects(env: Env, { store, objects, tablesReadAt }: StepInput<"readObjects">) {
  const { read } = requireStore(store);
  const pages: StorePage[] = [];
  let size = 0;
  for (const { name, cursor } of objects) {
    const page = await read(env, name, { cursor, tablesReadAt });
    pages.push(page);
    size += characterCountOf(page.entries);
    if (size >= STEP_LIMITS.bytes) break;
  }
  return { pages };
}

async function endBackup(env: Env, _input: unknown, session: Session): Promise<void> {
  await commitBatch(env, [setPurposeStatement(env, session, null)]);
  await stopLogIfUnused(env);
}

/** The users of an unfinished restore do not count, so it can be run again. */
async function requireEmpty(env: Env): Promise<void> {
  if ((await hasUsers(env)) && !(await isRestoring(env))) throw apiError("restore_needs_empty_madang");
}

async function beginRestore(env: Env, _input: unknown, session: Session): Promise<void> {
  await commitBatch(env, [lockForRestoreStatement(env, not(HAS_USERS))]);
  if (!(await isRestoring(env))) throw apiError("restore_needs_empty_madang");
  await commitBatch(env, [endOtherSessionsStatement(env, session), setPurposeStatement(env, session, "restore")]);
  await stopLogIfUnused(env);
}

/** Deletes a table's first rows. Their objects go first, because nobody could find an object once its row is gone. */
async function clearPage(env: Env, name: string): Promise<StepOutput<"clear">> {
  const table = await requireTable(env, name);
  const maxRows = storesOwnedBy(table).length > 0 ? STEP_LIMITS.objects : STEP_LIMITS.rows;
  const { rows, objects } = await readRows(env, table, Number.MIN_SAFE_INTEGER, maxRows);
  const last = rows.at(-1);
  if (!last) return { isEmpty: true };
  await pMap(objects, ({ store, name }) => requireStore(store).clear(env, name), { concurrency: CONCURRENCY });
  await deleteRowsUpTo(env, table, last[0]);
  return { isEmpty: false };
}

async function clearUnowned(env: Env): Promise<StepOutput<"clear">> {
  for (const store of Object.values(STORES)) if (!store.owner) await store.clear(env, "");
  return { isEmpty: true };
}

async function endRestore(env: Env, { sequences }: StepInput<"endRestore">, session: Session): Promise<void> {
  if (session.purpose !== "restore") return;
  const raise = Object.entries(sequences).flatMap(([table, highest]) =>
    [
      "insert into sqlite_sequence select ?1, ?2 where not exists (select 1 from sqlite_sequence where name = ?1)",
      "update sqlite_sequence set seq = max(seq, cast(?2 as integer)) where name = ?1",
    ].map((statement) => env.DB.prepare(statement).bind(table, highest)),
  );
  if (raise.length > 0) await env.DB.batch(raise);
  await commitBatch(env, [
    unlockAfterRestoreStatement(env),
    setPurposeStatement(env, session, null),
    auditStatement(env, null, { action: "backup.restored" }),
  ]);
  await startWebhooks(env);
  await updateSamples(env).catch((error: unknown) => logFailure("The samples could not be published", error));
}
