import { apiError } from "../platform/errors.ts";
import { isForeignKeyViolation, isUniqueViolation } from "../platform/storage/database.ts";

const MAX_ATTEMPTS = 10;

/**
 * Runs a change that reads, decides and then commits one batch. D1 has no interactive transactions, so each such
 * batch inserts a row that only one writer can: the slug, the next revision or the next log entry. The loser's batch
 * fails whole, and it decides again from what the winner left.
 */
export async function retryOnConflict<Result>(change: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    try {
      return await change();
    } catch (error) {
      if (!isUniqueViolation(error) && !isForeignKeyViolation(error)) throw error;
    }
  }
  throw apiError("server_contended");
}
