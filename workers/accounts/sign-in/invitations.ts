import { and, desc, eq, gt, isNull, lte, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { type Actor, auditStatement, IF_CHANGED } from "../../audit/entries.ts";
import type { Invitation, IssuedInvitation, NewInvitation } from "../../contract/accounts.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import { LIMITS } from "../../contract/limits.ts";
import { randomToken, sha256 } from "../../platform/bytes.ts";
import { apiError } from "../../platform/errors.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";
import { settingsOf } from "../../platform/settings.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { DAY_MS } from "../../platform/time.ts";
import { invitations } from "../tables.ts";

/** Marks an invitation as used by `email`. The same address may redeem it again, so a failed sign-up can be retried. */
export async function redeemInvitation(env: Env, email: string, token: string): Promise<boolean> {
  const usable = and(
    eq(invitations.hash, await sha256(token)),
    gt(invitations.expiresAt, new Date()),
    or(isNull(invitations.usedBy), eq(invitations.usedBy, email)),
  );
  const { meta } = await retryQuery(() => database(env).update(invitations).set({ usedBy: email }).where(usable));
  return meta.changes > 0;
}

export async function issueInvitation(
  env: Env,
  actor: Actor,
  { note, days }: NewInvitation,
): Promise<IssuedInvitation> {
  const { SIGNUP, PUBLIC_URL } = settingsOf(env);
  if (SIGNUP === "closed") {
    throw apiError("invitations_off");
  }
  const token = randomToken();
  const row = {
    id: crypto.randomUUID(),
    hash: await sha256(token),
    note,
    usedBy: null,
    issuedBy: actor.user?.id ?? null,
    createdAt: new Date(),
    expiresAt: new Date(Date.now() + days * DAY_MS),
  };
  const db = database(env);
  const isUnused = isNull(invitations.usedBy);
  const isFull = sql`${db.$count(invitations, isUnused)} >= ${LIMITS.unusedInvitations}`;
  const [, { meta }] = await db.batch([
    db.delete(invitations).where(and(isUnused, lte(invitations.expiresAt, row.createdAt), isFull)),
    db.insert(invitations).select(
      sql`select ${row.id}, ${row.hash}, ${note}, null, ${row.createdAt.getTime()}, ${row.expiresAt.getTime()},
        ${row.issuedBy} where not (${isFull})`,
    ),
    auditStatement(env, actor, { action: "invitation.created", target: row.id }, { where: IF_CHANGED }),
  ]);
  if (!meta.changes) throw apiError("too_many_invitations", { limit: LIMITS.unusedInvitations });
  return { ...toInvitation(row), token, url: `${PUBLIC_URL}/sign-up?invite=${token}` };
}

export async function listInvitations(env: Env, query: PageQuery): Promise<Page<Invitation>> {
  const after = readCursor(query, z.tuple([z.number(), z.string()]));
  const rows = await retryQuery(() =>
    database(env)
      .select()
      .from(invitations)
      .where(after && sql`(${invitations.createdAt}, ${invitations.id}) < (${after[0]}, ${after[1]})`)
      .orderBy(desc(invitations.createdAt), desc(invitations.id))
      .limit(query.limit + 1),
  );
  return toPage(rows.map(toInvitation), query, ({ createdAt, id }) => [Date.parse(createdAt), id]);
}

export async function withdrawInvitation(env: Env, actor: Actor, id: string): Promise<void> {
  const [, { meta }] = await database(env).batch(withdrawStatements(env, actor, eq(invitations.id, id)));
  if (!meta.changes) throw apiError("invitation_not_found");
}

/** Withdraws a leaver's unused invitations, if `condition` holds. With one that they had kept, they could sign up again. */
export function withdrawIssuedByStatements(
  env: Env,
  actor: Actor | null,
  userId: string,
  condition?: SQL,
): Statement[] {
  return [
    ...withdrawStatements(env, actor, and(eq(invitations.issuedBy, userId), isNull(invitations.usedBy), condition)),
  ];
}

function withdrawStatements(env: Env, actor: Actor | null, where: SQL | undefined) {
  return [
    auditStatement(
      env,
      actor,
      { action: "invitation.withdrawn", target: invitations.id },
      { from: invitations, where },
    ),
    database(env).delete(invitations).where(where),
  ] as const;
}

function toInvitation({ id, note, usedBy, createdAt, expiresAt }: typeof invitations.$inferSelect): Invitation {
  return { id, note, usedBy, createdAt: createdAt.toISOString(), expiresAt: expiresAt.toISOString() };
}
