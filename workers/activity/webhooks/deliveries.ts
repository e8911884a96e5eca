import { z } from "zod";
import type { Delivery } from "../../contract/activity/webhooks.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import { readCursor, toPage } from "../../platform/pagination.ts";

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

/** The pause after each failed attempt. The attempt after the last pause is the last, about a day after the first. */
const PAUSES_MS = [5 * SECOND, 30 * SECOND, 2 * MINUTE, 10 * MINUTE, HOUR, 4 * HOUR, 8 * HOUR, 12 * HOUR];
/** A delivery fails at this age even with attempts left, so a receiver that is too slow cannot fill the object. */
const MAX_AGE_MS = 48 * HOUR;
/** How many of the newest deliveries stay listed once they have ended. */
const LISTED = 500;

/** A message that is to be sent. `attempts` counts the one that is about to be made. */
export type DueDelivery = { id: string; body: string; attempts: number };

export type AttemptResult = Pick<Delivery, "responseStatus" | "error">;

type Row = DueDelivery & {
  number: number;
  action: string;
  at: number;
  status: Delivery["status"];
  last_at: number | null;
  next_at: number | null;
  result: string | null;
};

/** One webhook's deliveries, in its Durable Object's database. Those with a `next_at` are its queue. */
export function openDeliveries(sql: SqlStorage) {
  sql.exec(`
    create table if not exists deliveries (
      number integer primary key, id text not null unique, action text not null, body text not null,
      at integer not null, status text not null default 'pending', attempts integer not null default 0,
      last_at integer, next_at integer, result text
    );
    create index if not exists queue on deliveries (next_at) where next_at is not null;
    create index if not exists ended on deliveries (number) where next_at is null`);

  return {
    /** Queues a message. A first attempt is due at time 0, so that it goes before every retry. */
    add({ id, action, body }: Pick<Row, "id" | "action" | "body">): void {
      const insert = "insert or ignore into deliveries (id, action, body, at, next_at) values (?, ?, ?, ?, 0)";
      sql.exec(insert, id, action, body, Date.now());
    },

    listDue(limit: number): string[] {
      const due = "select id from deliveries where next_at <= ? order by next_at, number limit ?";
      return Array.from(sql.exec<Pick<Row, "id">>(due, Date.now(), limit), ({ id }) => id);
    },

    /** Counts an attempt before it is made, so that one which a restart cuts off is repeated half a minute later. */
    begin(id: string): DueDelivery | undefined {
      const update = `update deliveries set attempts = attempts + 1, last_at = ?1, next_at = ?1 + ${MINUTE / 2}
        where id = ?2 returning id, body, attempts`;
      return sql.exec<DueDelivery>(update, Date.now(), id).toArray()[0];
    },

    finish({ id, attempts }: DueDelivery, result: AttemptResult, { retries }: { retries: boolean }): void {
      const pause = result.error && retries ? PAUSES_MS[attempts - 1] : undefined;
      const status = pause ? "pending" : result.error ? "failed" : "delivered";
      const update = "update deliveries set status = ?, next_at = ?, result = ? where id = ?";
      sql.exec(update, status, pause ? Date.now() + pause : null, JSON.stringify(result), id);
    },

    /** Fails the oldest deliveries that have waited too long, and deletes those that are no longer listed. */
    prune(): void {
      const oldest = "select number from deliveries order by number limit 1000";
      const expire = `update deliveries set status = 'failed', next_at = null
        where number in (${oldest}) and next_at is not null and at < ?`;
      sql.exec(expire, Date.now() - MAX_AGE_MS);
      sql.exec(
        `delete from deliveries where next_at is null and number <= (select max(number) from deliveries) - ${LISTED}`,
      );
    },

    nextDueAt(): number {
      const next = "select min(next_at) as time from deliveries where next_at is not null";
      return sql.exec<{ time: number | null }>(next).one().time ?? Number.POSITIVE_INFINITY;
    },

    get: (id: string): Delivery => toDelivery(sql.exec<Row>("select * from deliveries where id = ?", id).one()),

    list(query: PageQuery): Page<Delivery> {
      const before = readCursor(query, z.number()) ?? Number.MAX_SAFE_INTEGER;
      const newest = "select * from deliveries where number < ? order by number desc limit ?";
      const page = toPage(sql.exec<Row>(newest, before, query.limit + 1).toArray(), query, ({ number }) => number);
      return { ...page, items: page.items.map(toDelivery) };
    },
  };
}

function toDelivery({ id, action, at, status, attempts, last_at, next_at, result }: Row): Delivery {
  const { responseStatus = null, error = null }: Partial<AttemptResult> = JSON.parse(result ?? "{}");
  const timeOf = (ms: number | null) => (ms === null ? null : new Date(Math.max(ms, at)).toISOString());
  const times = { at: new Date(at).toISOString(), lastAttemptAt: timeOf(last_at), nextAttemptAt: timeOf(next_at) };
  return { id, action, status, attempts, ...times, responseStatus, error };
}
