import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { expect, onTestFinished, test } from "vitest";
import { migrate } from "../../../cli/serve/migrate.ts";
import { registryItem, startRegistry } from "../../../test/fixtures/registry.ts";
import { ROOT } from "../../../test/support/command.ts";
import { signedIn } from "../../../test/support/principals.ts";
import { measureDatabase } from "../../platform/storage/sizes.ts";
import { searchCatalog } from "./entries.ts";
import { addSource, readSource } from "./sources.ts";
import { syncSources } from "./sync.ts";

const ENTRIES = 20_000;

/** Makes an `env` with workerd's D1, which notes the number of parameters of each statement that is prepared. */
async function openCountedEnv() {
  const options = { modules: true, script: "export default {}", d1Databases: ["DB"], cf: false };
  const miniflare = new Miniflare(convertV4MiniflareOptions(options));
  onTestFinished(() => miniflare.dispose());
  const real = await miniflare.getD1Database("DB");
  await migrate(real, join(ROOT, "migrations"));
  const statements: number[] = [];
  function prepare(sql: string) {
    statements.push(sql.split("?").length - 1);
    return real.prepare(sql);
  }
  const settings = { MADANG_SECRET: "s".repeat(16), PUBLIC_URL: "https://madang.example", SETUP_TOKEN: "t" };
  const env = { ...settings, ALLOW_LOCAL_SERVERS: "true", DB: { prepare, batch: (batch) => real.batch(batch) } };
  return { env, statements };
}

test("a source of 20,000 entries is synced within an invocation's limits", { timeout: 600_000 }, async () => {
  const { env, statements } = await openCountedEnv();
  // Every page also has a server without a remote, and so needs its delete statement.
  const items = Array.from({ length: ENTRIES * 1.25 }, (_, index) =>
    registryItem(`com.example/s${index}`, index % 5 === 0 ? { remotes: [] } : {}, {
      updatedAt: new Date(index * 1000).toISOString(),
    }),
  );
  const registry = await startRegistry(items);
  onTestFinished(registry.close);
  const { id } = await addSource(env, signedIn("admin"), { url: registry.url });
  async function invoke() {
    statements.length = registry.queries.length = 0;
    await syncSources(env);
    expect(Math.max(...statements), "parameters").toBeLessThanOrEqual(100);
    const used = { statements: statements.length, requests: registry.queries.length };
    return { ...used, ...(await readSource(env, id)) };
  }

  expect(await invoke()).toMatchObject({ requests: 200, statements: 601, syncing: true, entries: 16_000 });
  expect(await invoke()).toMatchObject({ requests: 50, statements: 152, syncing: false, entries: ENTRIES });
  expect(await invoke()).toMatchObject({ requests: 1, statements: 3, entries: ENTRIES });
  expect((await searchCatalog(env, { q: "s24999", limit: 50 })).items).toHaveLength(1);

  const [largest] = (await measureDatabase(env)).tables;
  expect(largest).toMatchObject({ name: "catalog_entries", rows: ENTRIES, estimated: true });
});
