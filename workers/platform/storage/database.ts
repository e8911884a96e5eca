import type { BatchItem, BatchResponse } from "drizzle-orm/batch";
import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";

/** A write that has been built but not yet run, so that it can share one batch with the writes of other parts. */
export type Statement = BatchItem<"sqlite">;

export function database(env: Env): DrizzleD1Database {
  return drizzle(env.DB);
}

/** Runs the statements as one transaction: all of them take effect, or none. */
export async function commitBatch(env: Env, statements: Statement[]): Promise<void> {
  const [first, ...rest] = statements;
  if (first) await database(env).batch([first, ...rest]);
}

/** Runs `before` and then `statements` as one transaction, and gives the results of `statements` alone. */
export async function commitAfter<const Statements extends [Statement, ...Statement[]]>(
  env: Env,
  before: Statement[],
  statements: Statements,
): Promise<BatchResponse<Statements>> {
  const [first = statements[0], ...rest] = [...before, ...statements];
  const results = await database(env).batch([first, ...rest]);
  // The cast is safe because a batch gives one result for each statement, in order.
  return results.slice(before.length) as BatchResponse<Statements>;
}

/**
 * The D1 errors that pass by themselves. An overloaded D1 is not among them. Nor is a reset for exceeding a limit on
 * memory, CPU or time: the same query would cause it again, and each reset fails everyone else's queries too.
 */
const TRANSIENT_ERROR = /^(?!.*exceeded).*(connection lost|\breset\b|transient issue|replica disconnected)/is;

/** Runs an idempotent query, and retries it after a transient D1 error. */
export async function retryQuery<T>(query: () => PromiseLike<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await query();
    } catch (error) {
      if (attempt === 3 || !rootCauseMatches(error, TRANSIENT_ERROR)) throw error;
    }
  }
}

export function isUniqueViolation(error: unknown): boolean {
  return rootCauseMatches(error, /UNIQUE constraint failed/);
}

/** This happens when a write refers to a row that has been deleted in the meantime. */
export function isForeignKeyViolation(error: unknown): boolean {
  return rootCauseMatches(error, /FOREIGN KEY constraint failed/);
}

export function isNotNullViolation(error: unknown, column: string): boolean {
  return rootCauseMatches(error, new RegExp(`NOT NULL constraint failed: ${column}\\b`));
}

/** Only the innermost cause is tested, because the outer message quotes the query and its values. */
function rootCauseMatches(error: unknown, pattern: RegExp): boolean {
  if (!(error instanceof Error)) return false;
  return error.cause instanceof Error ? rootCauseMatches(error.cause, pattern) : pattern.test(error.message);
}
