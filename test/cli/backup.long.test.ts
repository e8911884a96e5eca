// These tests hold what the manual says about a copy of D1, by running wrangler's own commands on local databases.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterAll, expect, test } from "vitest";
import { binScriptPath } from "../../cli/paths.ts";
import { startCloudflare } from "../fixtures/cloudflare.ts";
import { STANDARD_TOOLS } from "../fixtures/mcp-server.ts";
import { signUpAdmin } from "../support/caller.ts";
import { registerDraft } from "../support/market.ts";
import { startProduct } from "../support/product.ts";
import { scratchFolder } from "../support/scratch.ts";
import { callByHand } from "../support/toolbox.ts";

const cloudflare = await startCloudflare();
afterAll(cloudflare.close);
const product = await startProduct();
const admin = await signUpAdmin(product);
afterAll(() => product.stop());

/** Makes a wrangler project with one local database, which is empty or a copy of the data folder's. */
function project(dataDir?: string) {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, "wrangler.toml"),
    'name = "madang"\n[[d1_databases]]\nbinding = "DB"\ndatabase_name = "madang"',
  );
  if (dataDir) cpSync(join(dataDir, "v3/d1"), join(cwd, ".wrangler/state/v3/d1"), { recursive: true });
  function d1(command: string, ...flags: string[]) {
    const args = [binScriptPath("wrangler"), "d1", command, "DB", "--local", ...flags];
    const { status, stderr } = spawnSync(process.execPath, args, { cwd, env: { ...process.env, ...cloudflare.env } });
    return status === 0 ? "done" : String(stderr);
  }
  return {
    load: (file: string) => d1("execute", "--file", file),
    save(...flags: string[]) {
      const file = join(cwd, `${crypto.randomUUID()}.sql`);
      expect(d1("export", "--output", file, ...flags)).toBe("done");
      return file;
    },
  };
}

async function stoppedProject() {
  await product.kill();
  const copy = project(product.dataDir);
  await product.restart();
  return copy;
}

test("a copy loads as its schema and then its data, and not as one file", async () => {
  const { slug } = await registerDraft(admin);
  await callByHand(admin, slug, "echo", { text: "It's 날씨;\nnext" });
  const original = await stoppedProject();
  const whole = original.save();
  expect(project().load(whole)).toContain("no such table");

  const restored = project();
  expect(restored.load(original.save("--no-data"))).toBe("done");
  expect(restored.load(original.save("--no-schema"))).toBe("done");
  // SQLite's own counter for the migrations is inserted twice, which does no harm.
  const linesOf = (file) => readFileSync(file, "utf8").match(/^(?!.*sqlite_sequence).+/gm);
  expect(linesOf(restored.save())).toEqual(linesOf(whole));
});

test("a copy with a row over 100 KB does not load into D1, but SQLite reads it", async () => {
  const description = "Says it again. ".repeat(10_000);
  await registerDraft(admin, { tools: [{ ...STANDARD_TOOLS[0], description }] });
  const original = await stoppedProject();
  const [schema, data] = [original.save("--no-data"), original.save("--no-schema")];

  const restored = project();
  expect(restored.load(schema)).toBe("done");
  expect(restored.load(data)).toContain("statement too long");

  const sqlite = new DatabaseSync(":memory:", { enableForeignKeyConstraints: false });
  for (const file of [schema, data]) sqlite.exec(readFileSync(file, "utf8"));
  expect(sqlite.prepare("select count(*) as count from revisions where instr(tools, ?)").get(description).count).toBe(
    1,
  );
});
