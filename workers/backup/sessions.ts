import { and, eq, gt, lt, lte, ne } from "drizzle-orm";
import { randomToken } from "../platform/bytes.ts";
import { apiError } from "../platform/errors.ts";
import { database, retryQuery, type Statement } from "../platform/storage/database.ts";
import { backupSessions } from "./tables.ts";

export type Session = typeof backupSessions.$inferSelect;
export type Purpose = NonNullable<Session["purpose"]>;

/** How long a challenge waits for its answer, and a session for its next step. */
const IDLE_MS = 10 * 60_000;

const isLive = (challenge: string) =>
  and(eq(backupSessions.challenge, challenge), gt(backupSessions.expiresAt, Date.now()));

export async function issueChallenge(env: Env): Promise<string> {
  const challenge = randomToken();
  await database(env)
    .insert(backupSessions)
    .values({ challenge, step: 0, expiresAt: Date.now() + IDLE_MS });
  return challenge;
}

export async function requireSession(env: Env, challenge: string): Promise<Session> {
  const session = await retryQuery(() => database(env).select().from(backupSessions).where(isLive(challenge)).get());
  if (!session) throw apiError("backup_session_ended");
  return session;
}

/** Records that a step has come. It throws if that step or a later one has come before. */
export async function claimStep(env: Env, { challenge }: Session, step: number): Promise<void> {
  const { meta } = await database(env)
    .update(backupSessions)
    .set({ step, expiresAt: Date.now() + IDLE_MS })
    .where(and(isLive(challenge), lt(backupSessions.step, step)));
  if (!meta.changes) throw apiError("backup_session_ended");
}

export function setPurposeStatement(env: Env, { challenge }: Session, purpose: Purpose | null): Statement {
  return database(env).update(backupSessions).set({ purpose }).where(eq(backupSessions.challenge, challenge));
}

export function endOtherSessionsStatement(env: Env, { challenge }: Session): Statement {
  return database(env).delete(backupSessions).where(ne(backupSessions.challenge, challenge));
}

export async function deleteExpiredSessions(env: Env): Promise<void> {
  await database(env).delete(backupSessions).where(lte(backupSessions.expiresAt, Date.now()));
}
