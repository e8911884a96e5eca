import { and, desc, eq, gt, inArray, lt, ne, notExists, or, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { z } from "zod";
import { isAllowed, isOwnedBy, type StoredPrincipal } from "../access/sql.ts";
import type { Notification, NotificationPage } from "../contract/activity/notifications.ts";
import type { PageQuery } from "../contract/common.ts";
import { LIMITS } from "../contract/limits.ts";
import { readCursor, toPage } from "../platform/pagination.ts";
import { database, retryQuery, type Statement } from "../platform/storage/database.ts";
import { sqlList } from "../platform/storage/queries.ts";
import { DAY_MS } from "../platform/time.ts";
import { isActive, storedPrincipal } from "./principals.ts";
import { notifications, teamMembers, users } from "./tables.ts";

const KEPT_DAYS = 90;
/** The most notifications that one run of the scheduled job deletes. */
const EXPIRED_PER_RUN = 5000;

interface Notice {
  action: Notification["action"];
  server: string | SQLWrapper;
  detail?: string;
  /** Who owns the server. */
  ownerId: string | SQLWrapper;
}

interface NoticeOptions {
  /** The user who acted, and so need not be told. */
  except?: string;
  /** Tells nobody who has not read the same notification yet, or got it in the last day. */
  once?: boolean;
  /** As for `auditStatement`. */
  from?: SQLWrapper;
  where?: SQL;
}

/** The query's `users` row as a principal, so that the rules pick who is told. */
const EACH_USER: StoredPrincipal = { ...storedPrincipal(users.id), user: { id: users.id, role: sql`${users.role}` } };

/** Builds the statement that tells the reviewers who may judge a server that it waits, or its owners of anything else. */
export function notifyStatement(
  env: Env,
  notice: Notice,
  { except = "", once, from, where }: NoticeOptions,
): Statement {
  const db = database(env);
  const { action, server, detail = null } = notice;
  const ownerId = sql`${notice.ownerId}`;
  const members = db.select({ id: teamMembers.userId }).from(teamMembers).where(eq(teamMembers.teamId, ownerId));
  // The first condition of each pair lets an index find the few users to whom the second is applied.
  const isTold =
    action === "review.requested"
      ? and(isAllowed(EACH_USER, "route.reviewer", {}), isAllowed(EACH_USER, "server.judge", { ownerId }))
      : and(or(eq(users.id, ownerId), inArray(users.id, members)), isAllowed(EACH_USER, "server.manage", { ownerId }));
  const now = Date.now();
  const isRepeat = and(
    eq(notifications.userId, users.id),
    eq(notifications.server, server),
    eq(notifications.action, action),
    or(eq(notifications.read, false), gt(notifications.at, now - DAY_MS)),
  );
  const isNew = once ? notExists(db.select({ id: notifications.id }).from(notifications).where(isRepeat)) : undefined;
  return db.insert(notifications).select(
    sql`select lower(hex(randomblob(16))), ${users.id}, ${action}, ${server}, ${detail}, ${now}, false
      from ${from && sql`${from} cross join`} ${users} where ${and(where, isTold, isActive, ne(users.id, except), isNew)}`,
  );
}

export async function listNotifications(env: Env, userId: string, query: PageQuery): Promise<NotificationPage> {
  const db = database(env);
  const { at, id, read } = notifications;
  const isOwn = isOwnedBy(notifications.userId, userId);
  const after = readCursor(query, z.tuple([z.number(), z.string()]));
  const [rows, [counted]] = await retryQuery(() =>
    db.batch([
      db
        .select()
        .from(notifications)
        .where(and(isOwn, after && sql`(${at}, ${id}) < (${after[0]}, ${after[1]})`))
        .orderBy(desc(at), desc(id))
        .limit(query.limit + 1),
      db
        .select({ unread: sql<number>`count(*)` })
        .from(notifications)
        .where(and(isOwn, eq(read, false))),
    ]),
  );
  const { items, nextCursor } = toPage(rows, query, (row) => [row.at, row.id]);
  return { items: items.map(toNotification), nextCursor, unread: counted?.unread ?? 0 };
}

export async function exportNotifications(env: Env, userId: string): Promise<Notification[]> {
  const isOwn = isOwnedBy(notifications.userId, userId);
  const rows = await retryQuery(() =>
    database(env).select().from(notifications).where(isOwn).orderBy(notifications.at),
  );
  return rows.map(toNotification);
}

export async function markNotificationsRead(env: Env, userId: string, ids?: string[]): Promise<void> {
  const isMarked = and(eq(notifications.read, false), ids && inArray(notifications.id, sqlList(ids)));
  await retryQuery(() =>
    database(env)
      .update(notifications)
      .set({ read: true })
      .where(and(isOwnedBy(notifications.userId, userId), isMarked)),
  );
}

/** Deletes the notifications that are too old, and those beyond each user's newest. */
export async function expireNotifications(env: Env): Promise<void> {
  const db = database(env);
  const isExpired = lt(notifications.at, Date.now() - KEPT_DAYS * DAY_MS);
  const expired = db.select({ id: notifications.id }).from(notifications).where(isExpired).limit(EXPIRED_PER_RUN);
  const { id, userId, at } = notifications;
  const ranked = sql`select ${id}, row_number() over (partition by ${userId} order by ${at} desc) as rank
    from ${notifications}`;
  const surplus = sql`(select id from (${ranked}) where rank > ${LIMITS.notificationsPerUser})`;
  await retryQuery(() =>
    db.batch([
      db.delete(notifications).where(inArray(id, expired)),
      db.delete(notifications).where(inArray(id, surplus)),
    ]),
  );
}

function toNotification({ id, action, server, detail, at, read }: typeof notifications.$inferSelect): Notification {
  return { id, action, server, detail: detail ?? undefined, at: new Date(at).toISOString(), read };
}
