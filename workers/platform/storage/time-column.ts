import { integer } from "drizzle-orm/sqlite-core";

/** A column that is a `Date` in code, and milliseconds since 1970 in D1. */
export function timeColumn(name: string) {
  return integer(name, { mode: "timestamp_ms" });
}
