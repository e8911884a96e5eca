import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Miniflare } from "miniflare";
import { CliError, rootCauseMessage } from "../errors.ts";

type Database = Awaited<ReturnType<Miniflare["getD1Database"]>>;

/** Applies the folder's new migrations, each atomically, and records them in the same table as wrangler does. */
export async function migrate(db: Database, folder: string): Promise<void> {
  const [, applied] = await db.batch<{ name: string }>([
    db.prepare(`create table if not exists d1_migrations (
      id integer primary key autoincrement, name text unique, applied_at timestamp default current_timestamp not null)`),
    db.prepare("select name from d1_migrations"),
  ]);
  const done = new Set(applied?.results.map((row: { name: string }) => row.name));
  for (const name of readdirSync(folder).sort()) {
    if (!name.endsWith(".sql") || done.has(name)) continue;
    // D1 refuses SQL that ends in a comment, so a statement is appended.
    const statements = db.prepare(`${readFileSync(join(folder, name), "utf8")}\n; select 1`);
    try {
      await db.batch([statements, db.prepare("insert into d1_migrations (name) values (?)").bind(name)]);
    } catch (error) {
      throw new CliError(`The migration ${name} failed and changed nothing: ${rootCauseMessage(error)}`);
    }
  }
}
