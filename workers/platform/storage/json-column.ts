import { customType } from "drizzle-orm/sqlite-core";
import { parseJson } from "../../contract/json.ts";

/** A text column for JSON of users or servers. Drizzle's own JSON mode would round its numbers on reading. */
export const jsonColumn = customType<{ data: unknown; driverData: string }>({
  dataType: () => "text",
  toDriver: (value) => JSON.stringify(value),
  fromDriver: parseJson,
});
