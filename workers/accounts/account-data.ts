import { eq, inArray, ne } from "drizzle-orm";
import { isOwnedBy } from "../access/sql.ts";
import { type Actor, auditStatement, IF_CHANGED } from "../audit/entries.ts";
import { database, type Statement } from "../platform/storage/database.ts";
import { listModelKeys } from "./model-keys/model-keys.ts";
import { exportNotifications } from "./notifications.ts";
import { withdrawIssuedByStatements } from "./sign-in/invitations.ts";
import { ledgerOf } from "./spending/ledger.ts";
import { invitations, logins, sessions, users } from "./tables.ts";
import { exportMemberships } from "./teams/members.ts";
import { listApiTokens } from "./tokens.ts";
import { changeUser, deleteResetLinksStatement, getUser } from "./users.ts";

/** Collects everything that the accounts part stores about a user, without secrets. */
export async function exportAccountData(env: Env, userId: string): Promise<Record<string, unknown>> {
  const db = database(env);
  const [profile, apiTokens, modelKeys, { days }, teams, signInMethods, sessionRows, notifications] = await Promise.all(
    [
      getUser(env, userId),
      listApiTokens(env, userId),
      listModelKeys(env, userId),
      ledgerOf(env).report(userId),
      exportMemberships(env, userId),
      db
        .select({ provider: logins.providerId, accountId: logins.accountId, createdAt: logins.createdAt })
        .from(logins)
        .where(isOwnedBy(logins.userId, userId)),
      db
        .select({ userAgent: sessions.userAgent, createdAt: sessions.createdAt, expiresAt: sessions.expiresAt })
        .from(sessions)
        .where(isOwnedBy(sessions.userId, userId)),
      exportNotifications(env, userId),
    ],
  );
  return { ...profile, teams, signInMethods, sessions: sessionRows, apiTokens, modelKeys, usage: days, notifications };
}

/**
 * Takes the admin role from a user who is leaving. The change is atomic, so two admins who leave at once cannot both
 * succeed. It throws for the last admin while there are other users.
 */
export async function demoteBeforeDeletion(env: Env, actor: Actor, userId: string): Promise<void> {
  const db = database(env);
  if ((await db.$count(users, ne(users.id, userId))) > 0) await changeUser(env, actor, userId, { role: "user" });
}

/** Sessions, logins, memberships, API tokens, model keys and notifications are deleted with the user's row, by cascade. */
export function deleteAccountStatements(env: Env, actor: Actor, userId: string): Statement[] {
  const db = database(env);
  const email = db.select({ email: users.email }).from(users).where(eq(users.id, userId));
  return [
    db.delete(invitations).where(inArray(invitations.usedBy, email)),
    ...withdrawIssuedByStatements(env, actor, userId),
    db.update(invitations).set({ issuedBy: null }).where(eq(invitations.issuedBy, userId)),
    deleteResetLinksStatement(env, userId),
    db.delete(users).where(eq(users.id, userId)),
    auditStatement(env, actor, { action: "user.deleted", subject: userId }, { where: IF_CHANGED }),
  ];
}

export async function anonymizeUsage(env: Env, userId: string): Promise<void> {
  await ledgerOf(env).forget(userId);
}
