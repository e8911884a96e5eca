import { and, eq, isNull, not, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { isOwnedBy, isOwnedByAny } from "../../access/sql.ts";
import { selfAndTeamsOf } from "../../accounts/teams/owners.ts";
import { type NewEntry, storeEntriesStatement } from "../../audit/entries.ts";
import { commitBatch, database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { placeholder, queryTemplate, runQuery } from "../../platform/storage/queries.ts";
import { serverExists } from "../../registry/visibility.ts";
import { credentials, signIns, toolboxes, toolboxItems } from "../tables.ts";
import type { Connection, CredentialId } from "../types.ts";

// A `CredentialObject` can be found only through its row in `credentials`. Two rules see to it that no secret is ever
// left in an object without a row: the object drops a credential when `writeCredentialRow` refuses it, and a row is
// deleted only while it is empty, which means that it names no generation.

type CredentialRow = typeof credentials.$inferSelect;

export function isRowOf({ holderId, serverId }: Record<keyof CredentialId, SQLWrapper | string>): SQL {
  return sql`(${eq(credentials.holderId, holderId)} and ${eq(credentials.serverId, serverId)})`;
}

const selectGeneration = queryTemplate((env) =>
  database(env)
    .select({ generation: credentials.generation, hasServer: serverExists(placeholder("serverId")).as("has_server") })
    .from(credentials)
    .where(isRowOf({ holderId: placeholder("holderId"), serverId: placeholder("serverId") })),
);

/** Reads the generation in a credential's row, and whether its server still exists. It gives undefined without a row. */
export function readCurrentGeneration(env: Env, { holderId, serverId }: CredentialId) {
  return runQuery(selectGeneration(env, { holderId, serverId }, ([row]) => row));
}

/** Joins to the query's `toolbox_items` row the one credential that it uses. Without an item that is the caller's own. */
export function isCredentialOfItem(
  { callerId, teamId }: { callerId: SQLWrapper | string; teamId: SQLWrapper | string | null },
  serverId: SQLWrapper = toolboxItems.serverId,
): SQL {
  const holderId = sql`iif(${toolboxItems.credential} = 'shared', ${teamId}, ${callerId})`;
  return sql`(${eq(credentials.holderId, holderId)} and ${eq(credentials.serverId, serverId)})`;
}

/** The condition that the tokens of the query's `oauth_sign_ins` row will be this holder's. */
export function isSignInFor(holderId: string): SQL {
  return isOwnedBy(sql`coalesce(${signIns.teamId}, ${signIns.userId})`, holderId);
}

export function hasCredentialRow(id: CredentialId): SQL {
  return sql`exists (select 1 from ${credentials} where ${isRowOf(id)})`;
}

/**
 * Whether a credential's server or holder has been deleted. A holder owns a toolbox from their first credential until
 * they are deleted.
 */
export function isOrphaned({ holderId, serverId }: Record<keyof CredentialId, SQLWrapper | string>): SQL {
  const holderExists = sql`exists (select 1 from ${toolboxes} where ${isOwnedBy(toolboxes.ownerId, holderId)})`;
  return sql`not (${serverExists(serverId)} and ${holderExists})`;
}

/**
 * Whether a server is in any toolbox of a holder, other than the one whose id is `except`. A toolbox of a user's team
 * counts if it uses their own credential.
 */
export function isInToolboxOf(holderId: string, serverId: SQLWrapper | string, { except = "" } = {}): SQL {
  return sql`exists (select 1 from ${toolboxes} join ${toolboxItems} held on held.toolbox_id = ${toolboxes.id}
    where ${isOwnedByAny(toolboxes.ownerId, selfAndTeamsOf(holderId))} and held.server_id = ${serverId}
      and held.toolbox_id <> ${except} and (held.credential = 'own' or ${isOwnedBy(toolboxes.ownerId, holderId)}))`;
}

/**
 * Changes a credential's row, which is created if the server is in a toolbox of the holder. Returns false, and writes
 * nothing, when there is neither a row nor such an item, or when the credential would be orphaned.
 */
export async function writeCredentialRow(
  env: Env,
  id: CredentialId,
  changes: Pick<CredentialRow, "generation" | "scope" | "names"> | Pick<CredentialRow, "challenge">,
  auditEntries: NewEntry[] = [],
): Promise<boolean> {
  const db = database(env);
  const [, written] = await retryQuery(() =>
    db.batch([
      createEmptyRowStatement(env, id, isInToolboxOf(id.holderId, id.serverId)),
      db
        .update(credentials)
        .set(changes)
        .where(and(isRowOf(id), sql`not (${isOrphaned(id)})`))
        .returning({ serverId: credentials.serverId }),
      ...(auditEntries.length > 0
        ? [storeEntriesStatement(env, auditEntries, and(hasCredentialRow(id), not(isOrphaned(id))))]
        : []),
    ]),
  );
  return written.length > 0;
}

/** Notes who has just stored a team's credential, so that it can be found when they leave. */
export async function recordStorer(env: Env, connection: Connection): Promise<void> {
  if (connection.credential !== "shared") return;
  await retryQuery(() =>
    database(env).update(credentials).set({ storedBy: connection.callerId }).where(isRowOf(connection)),
  );
}

/** Records that the `CredentialObject` holds nothing. The challenge stays. */
export async function emptyCredentialRow(env: Env, id: CredentialId, auditEntries: NewEntry[]): Promise<void> {
  const empty = { generation: null, scope: null, names: null, verdict: null, storedBy: null };
  await retryQuery(() =>
    commitBatch(env, [
      database(env).update(credentials).set(empty).where(isRowOf(id)),
      storeEntriesStatement(env, auditEntries),
    ]),
  );
}

/** Creates a credential's row, if there is none and `condition` holds. */
export function createEmptyRowStatement(env: Env, id: CredentialId, condition: SQL = sql`true`): Statement {
  return database(env)
    .insert(credentials)
    .select(
      sql`select ${id.holderId}, ${id.serverId}, null, null, null, null, null, null where ${condition} and not (${isOrphaned(id)})`,
    )
    .onConflictDoNothing();
}

export function deleteEmptyRowsStatement(env: Env, condition: SQL | undefined): Statement {
  return database(env)
    .delete(credentials)
    .where(and(isNull(credentials.generation), condition));
}
