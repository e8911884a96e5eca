import { and, isNotNull, sql } from "drizzle-orm";
import type { Auth } from "../../contract/credentials/auth.ts";
import { hasKeyFields } from "../../contract/credentials/keys.ts";
import type { Verdict } from "../../contract/toolboxes/toolbox.ts";
import { logFailure } from "../../platform/errors.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { credentials } from "../tables.ts";
import type { Connection, StoredVerdict } from "../types.ts";
import { isRowOf } from "./rows.ts";

/**
 * What a server is known to make of one generation of a credential. With no verdict stored for it, a key is untried.
 * Tokens without a key count as accepted, because the server's own provider has issued them, and so refreshing them
 * stores nothing.
 */
export function verdictOf(
  { auth, verdict }: { auth: Auth; verdict: StoredVerdict | null },
  generation: number,
): Verdict {
  if (verdict?.generation === generation) return { status: verdict.status, problem: verdict.problem };
  return { status: hasKeyFields(auth) ? "untried" : "accepted", problem: null };
}

/**
 * Stores a verdict, in D1 and in the connection, unless the connection shows that it is already known. One about an
 * older generation never replaces one about a newer. It never rejects.
 */
export async function saveVerdict(env: Env, connection: Connection, verdict: StoredVerdict): Promise<void> {
  const known = verdictOf(connection, verdict.generation);
  if (known.status === verdict.status && known.problem?.code === verdict.problem?.code) return;
  connection.verdict = verdict;
  const isNewest = sql`coalesce(${credentials.verdict} ->> 'generation', 0) <= ${verdict.generation}`;
  await retryQuery(() =>
    database(env)
      .update(credentials)
      .set({ verdict })
      .where(and(isRowOf(connection), isNotNull(credentials.generation), isNewest)),
  ).catch((error: unknown) => logFailure("The verdict on a credential was not stored", error));
}
