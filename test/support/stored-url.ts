import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Product } from "./product.ts";

/** Changes a stored URL in the database's own file, since only the first release could store one with a key. */
export function storeUrl({ dataDir }: Product, from: string, to: string) {
  const [file] = globSync("**/d1/**/*.sqlite", { cwd: dataDir }).filter((name) => !name.includes("metadata"));
  using database = new DatabaseSync(join(dataDir, file), { timeout: 5000 });
  database.prepare("update revisions set url = ? where url = ?").run(to, from);
}
