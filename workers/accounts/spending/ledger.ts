import { DurableObject } from "cloudflare:workers";
import type { StoreEntry, StorePage } from "../../contract/backup/steps.ts";
import type { Usage } from "../../contract/chat/records.ts";
import type { DailyUsage, TokenTotals, UsageReport } from "../../contract/models.ts";
import { settingsOf } from "../../platform/settings.ts";
import { DAY_MS, daysAgo, formatDay } from "../../platform/time.ts";

const RETENTION_DAYS = 90;
/**
 * A reservation expires after this long, since a restart must have cut off its turn. If its call ends after all, the
 * usage is still recorded.
 */
const RESERVATION_TTL_MS = 15 * 60_000;

export interface MeteredCall {
  id: string;
  userId: string;
  model: string;
  ownKey: boolean;
}

export interface TokenCaps {
  user: number;
  deployment: number;
}

/** Names the cap that a call would exceed, and how many of its tokens are already used or reserved. */
export interface ExceededCap {
  cap: keyof TokenCaps;
  used: number;
}

const SCHEMA = `
  create table if not exists spending (
    day text, userId text, model text, ownKey integer,
    calls integer, inputTokens integer, outputTokens integer, estimatedTokens integer,
    primary key (day, userId, model, ownKey)
  ) without rowid;
  create table if not exists reservations (id text primary key, userId text, tokens integer, lapsesAt integer) without rowid`;

const BACKUP_PAGE_ROWS = 5000;

const SUMS = `sum(calls) as calls, sum(inputTokens) as inputTokens, sum(outputTokens) as outputTokens,
  sum(estimatedTokens) as estimatedTokens`;

export function ledgerOf(env: Env): DurableObjectStub<LedgerObject> {
  return env.LEDGER.getByName("deployment", { locationHint: settingsOf(env).LOCATION_HINT });
}

/**
 * Counts the model tokens that a deployment has used, by UTC day. There is one instance, and no method awaits, so each
 * method is atomic.
 */
export class LedgerObject extends DurableObject<Env> {
  readonly #sql = this.ctx.storage.sql;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    this.#sql.exec(SCHEMA);
  }

  /** Reserves `tokens` for a call and returns null, or returns the cap that they would exceed. */
  reserve({ id, userId }: MeteredCall, tokens: number, caps: TokenCaps): ExceededCap | null {
    this.#sql.exec("delete from reservations where id = ? or lapsesAt <= ?", id, Date.now());
    const used = { user: this.#usedToday(userId), deployment: this.#usedToday(null) };
    for (const cap of ["user", "deployment"] as const) {
      if (used[cap] + tokens > caps[cap]) return { cap, used: used[cap] };
    }
    this.#sql.exec("insert into reservations values (?, ?, ?, ?)", id, userId, tokens, Date.now() + RESERVATION_TTL_MS);
    return null;
  }

  /** Records what a call cost, in place of its reservation if it had one. */
  settle(call: MeteredCall, cost: Usage | { estimatedTokens: number }): void {
    this.release(call);
    const tokens = { inputTokens: 0, outputTokens: 0, estimatedTokens: 0, ...cost };
    this.#sql.exec(
      `insert into spending values (?, ?, ?, ?, 1, ?, ?, ?) on conflict do update set
        calls = calls + 1,
        inputTokens = inputTokens + excluded.inputTokens,
        outputTokens = outputTokens + excluded.outputTokens,
        estimatedTokens = estimatedTokens + excluded.estimatedTokens`,
      ...[formatDay(new Date()), call.userId, call.model, Number(call.ownKey)],
      ...[tokens.inputTokens, tokens.outputTokens, tokens.estimatedTokens],
    );
    this.#sql.exec("delete from spending where day <= ?", formatDay(daysAgo(RETENTION_DAYS)));
  }

  release({ id }: MeteredCall): void {
    this.#sql.exec("delete from reservations where id = ?", id);
  }

  /** Returns one user's usage, newest day first. With a null `userId`, it returns everyone's. */
  report(userId: string | null, days = RETENTION_DAYS): Omit<UsageReport["today"], "cap"> & { days: DailyUsage[] } {
    const rows = this.#sql.exec<TokenTotals & { day: string; model: string; ownKey: number }>(
      `select day, model, ownKey, ${SUMS} from spending where day > ?1 and (?2 is null or userId = ?2)
        group by day, model, ownKey order by day desc, model`,
      formatDay(daysAgo(days)),
      userId,
    );
    return {
      days: rows.toArray().map((row) => ({ ...row, ownKey: row.ownKey === 1 })),
      used: this.#usedToday(userId),
      reserved: this.#reserved(userId),
      resetsAt: `${formatDay(new Date(Date.now() + DAY_MS))}T00:00:00.000Z`,
    };
  }

  /** Lists the users who used the most tokens on the operator's keys. */
  spenders(days: number, limit: number): (TokenTotals & { id: string })[] {
    const rows = this.#sql.exec<TokenTotals & { id: string }>(
      `select userId as id, ${SUMS} from spending where day > ? and not ownKey
        group by userId order by sum(inputTokens + outputTokens + estimatedTokens) desc limit ?`,
      formatDay(daysAgo(days)),
      limit,
    );
    return rows.toArray();
  }

  /** Removes a user's usage. What they used on the operator's keys stays in the totals, under a random id. */
  forget(userId: string): void {
    this.#sql.exec("delete from spending where userId = ? and ownKey", userId);
    this.#sql.exec("update spending set userId = ? where userId = ?", crypto.randomUUID(), userId);
  }

  /** Reads a page of spending. An entry's key and value are JSON arrays: a row's primary key, and its counts. */
  backUp(cursor: string | null): StorePage {
    const rows = this.#sql.exec<{ key: string; value: string }>(
      `select json_array(day, userId, model, ownKey) as key,
          json_array(calls, inputTokens, outputTokens, estimatedTokens) as value
        from spending where (day, userId, model, ownKey) > (?, ?, ?, ?)
        order by day, userId, model, ownKey limit ${BACKUP_PAGE_ROWS}`,
      ...(cursor === null ? ["", "", "", 0] : JSON.parse(cursor)),
    );
    const entries = rows.toArray();
    return { entries, next: entries[BACKUP_PAGE_ROWS - 1]?.key ?? null };
  }

  restore(entries: StoreEntry[]): void {
    for (const { key, value } of entries) {
      const values = [key, value].flatMap((json) => JSON.parse(String(json)));
      this.#sql.exec("insert or replace into spending values (?, ?, ?, ?, ?, ?, ?, ?)", ...values);
    }
  }

  empty(): void {
    this.#sql.exec("delete from spending");
  }

  #usedToday(userId: string | null): number {
    const rows = this.#sql.exec<{ spent: number }>(
      `select total(inputTokens + outputTokens + estimatedTokens) as spent from spending
        where day = ?1 and not ownKey and (?2 is null or userId = ?2)`,
      formatDay(new Date()),
      userId,
    );
    return rows.one().spent + this.#reserved(userId);
  }

  #reserved(userId: string | null): number {
    const rows = this.#sql.exec<{ reserved: number }>(
      "select total(tokens) as reserved from reservations where lapsesAt > ?1 and (?2 is null or userId = ?2)",
      Date.now(),
      userId,
    );
    return rows.one().reserved;
  }
}
