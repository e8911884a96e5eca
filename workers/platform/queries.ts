import { fillPlaceholders, type Placeholder, type SQL, sql } from "drizzle-orm";
import type { PreparedQueryConfig, SQLitePreparedQuery } from "drizzle-orm/sqlite-core";
import { retrying } from "./database.ts";

// For the reads that every turn makes. Drizzle takes longer to write their SQL than SQLite takes to run it.

/** A read that has not been sent yet, so that it can share a request with those of other parts. */
export interface Query<Result> {
  statement: D1PreparedStatement;
  read(result: D1Result): Result;
}

/** A value, or the slot of a template that it will fill. */
export type Slotted<Value> = Value | Placeholder;

type Template<Rows> = <Result>(env: Env, values: object, shape: (rows: Rows) => Result) => Query<Result>;
type Results<Queries> = { [Index in keyof Queries]: Queries[Index] extends Query<infer Result> ? Result : never };

export const slot = sql.placeholder;

/** A list as one parameter, since a statement takes only a hundred. */
export function listOf(values: string[]): SQL {
  return sql`(select value from json_each(${JSON.stringify(values)}))`;
}

/** A select whose SQL is written once, with a `slot` for each value. No two of its columns may share a name. */
export function template<Rows>(
  build: (env: Env) => PromiseLike<Rows> & { prepare(): SQLitePreparedQuery<PreparedQueryConfig & { type: "async" }> },
): Template<Rows> {
  let prepared: ReturnType<ReturnType<typeof build>["prepare"]> | undefined;
  return (env, values, shape) => {
    prepared ??= build(env).prepare();
    const select = prepared;
    const { sql, params } = select.getQuery();
    return {
      statement: env.DB.prepare(sql).bind(...fillPlaceholders(params, { ...values })),
      // Drizzle's own `batch` maps its results in the same way, and as untyped.
      read: (result) => shape(select.mapResult(result, true) as Rows),
    };
  };
}

export async function read<Result>(query: Query<Result>): Promise<Result> {
  return query.read(await retrying(() => query.statement.all()));
}

/** One request to D1, and so one consistent view of it. */
export async function readTogether<const Queries extends Query<unknown>[]>(
  env: Env,
  queries: Queries,
): Promise<Results<Queries>> {
  const results = await retrying(() => env.DB.batch(queries.map(({ statement }) => statement)));
  return results.map((result, index) => queries[index]?.read(result)) as Results<Queries>;
}
