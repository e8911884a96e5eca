import { fillPlaceholders, type SQL, sql } from "drizzle-orm";
import type { PreparedQueryConfig, SQLitePreparedQuery } from "drizzle-orm/sqlite-core";
import { retryQuery } from "./database.ts";

// Templates are for the statements that every turn sends: Drizzle takes longer to build their SQL than SQLite to run it.

/** A statement that has not been sent yet, so that it can share one D1 request with those of other parts. */
export interface PreparedQuery<Result> {
  statement: D1PreparedStatement;
  read(result: D1Result): Result;
}

type QueryTemplate<Rows> = <Result>(env: Env, values: object, mapRows: (rows: Rows) => Result) => PreparedQuery<Result>;
type Results<Queries> = {
  [Index in keyof Queries]: ResultOf<Queries[Index]>;
};
type ResultOf<Query> = Query extends PreparedQuery<infer Result> ? Result : undefined;

export const placeholder = sql.placeholder;

/** Makes a subquery for `in` that binds the list as one parameter, since a D1 statement takes at most a hundred. */
export function sqlList(values: string[]): SQL {
  return sql`(select value from json_each(${JSON.stringify(values)}))`;
}

/**
 * Defines a select whose SQL is built only once, with a `placeholder` for each value. No two of its columns may share a
 * name.
 */
export function queryTemplate<Rows>(
  build: (env: Env) => PromiseLike<Rows> & { prepare(): SQLitePreparedQuery<PreparedQueryConfig & { type: "async" }> },
): QueryTemplate<Rows> {
  let prepared: ReturnType<ReturnType<typeof build>["prepare"]> | undefined;
  let text: string | undefined;
  return (env, values, mapRows) => {
    prepared ??= build(env).prepare();
    const select = prepared;
    const { sql, params } = select.getQuery();
    text ??= hideValuesFromPlanner(sql);
    return {
      statement: env.DB.prepare(text).bind(...fillPlaceholders(params, { ...values })),
      // Drizzle's own `batch` maps its results in the same way, and also without types.
      read: (result) => mapRows(select.mapResult(result, true) as Rows),
    };
  };
}

/** Like `queryTemplate`, for a write whose result nobody reads. */
export function writeTemplate<Values extends object>(
  build: Parameters<typeof queryTemplate>[0],
): (env: Env, values: Values) => PreparedQuery<void> {
  const write = queryTemplate(build);
  return (env, values) => write(env, values, () => {});
}

/** A placeholder whose value is bound as it is. A column's own encoder would turn null into the JSON text "null". */
export function rawPlaceholder(name: string): SQL {
  return sql`${placeholder(name)}`;
}

/**
 * SQLite plans `column = ?` and `limit ?` by the bound value, and so compiles such a statement anew at every run. For
 * a toolbox's connections that takes a millisecond. Behind a unary plus, a value is the same but is not looked at.
 * So no bound value can satisfy the condition of a partial index.
 */
function hideValuesFromPlanner(sql: string): string {
  return sql.replace(/'[^']*'|\?/g, (token) => (token === "?" ? "+?" : token));
}

export async function runQuery<Result>(query: PreparedQuery<Result>): Promise<Result> {
  return query.read(await retryQuery(() => query.statement.all()));
}

/** Runs the queries as one transaction, in one request to D1. An undefined one gives undefined. */
export async function runQueries<const Queries extends (PreparedQuery<unknown> | undefined)[]>(
  env: Env,
  queries: Queries,
  /** Writes that go along, and had better be lost than repeated. A retry leaves them out. */
  atMostOnce: PreparedQuery<void>[] = [],
): Promise<Results<Queries>> {
  const sent = queries.filter((query) => query !== undefined);
  const unsent = [...atMostOnce];
  const results = await retryQuery(() => {
    const batch = [...sent, ...unsent.splice(0)];
    return batch.length > 0 ? env.DB.batch(batch.map(({ statement }) => statement)) : Promise.resolve<D1Result[]>([]);
  });
  return queries.map((query) => {
    const result = query && results.shift();
    return result && query?.read(result);
  }) as Results<Queries>;
}
