import { logFailure } from "../platform/errors.ts";
import { stopLogIfUnused } from "./change-log.ts";
import { deleteExpiredSessions } from "./sessions.ts";

/** Removes what a backup left behind when its command was killed. It never rejects. */
export async function endAbandonedBackups(env: Env): Promise<void> {
  try {
    await deleteExpiredSessions(env);
    await stopLogIfUnused(env);
  } catch (error) {
    logFailure("An abandoned backup is left for the next sweep", error);
  }
}
