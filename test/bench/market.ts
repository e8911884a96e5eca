/** Times the market's pages and searches at two sizes, and counts the rows that each reads. */
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { build } from "../../cli/build.ts";
import { readManifest } from "../../cli/serve/manifest.ts";
import { ANONYMOUS } from "../../workers/access/principal.ts";
import { ServerQuery } from "../../workers/contract/market/servers.ts";
import { listMarket } from "../../workers/registry/listings/market.ts";
import { listen } from "../support/loopback.ts";
import { type Product, startProduct } from "../support/product.ts";
import { CATEGORIES, envWith, fillMarket } from "./listings.ts";

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [2_500, 25_000];
const RUNS = 41;

const SENTENCE = "Which server can put the weather forecast for my project into a calendar file with all its data?";

const QUERIES: Record<string, Record<string, string>> = {
  "First page": {},
  "Newest first": { sort: "newest" },
  "A category": { category: CATEGORIES[0] },
  "Search: a rare word": { q: "origami" },
  "Search: a middling word": { q: "weather" },
  "Search: the commonest word": { q: "data" },
  "Search: the same, newest in a category": { q: "data", sort: "newest", category: CATEGORIES[0] },
  "Search: three common words": { q: "project data file" },
  "Search: two letters": { q: "da" },
  "Search: Korean": { q: "오늘의 날씨" },
  "Search: a long sentence": { q: SENTENCE },
};

async function get({ url }: Product, query: Record<string, string>) {
  const response = await fetch(`${url}/api/v1/servers?${new URLSearchParams(query)}`);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}: ${await response.text()}`);
  return response.json();
}

async function cursorAfter(product: Product, listings: number) {
  let cursor = "";
  for (let seen = 0; seen < listings; seen += 100) cursor = (await get(product, { limit: "100", cursor })).nextCursor;
  return cursor;
}

async function time(product: Product, query: Record<string, string>) {
  const times = [];
  let items = 0;
  for (let run = 0; run < RUNS; run++) {
    const start = performance.now();
    items = (await get(product, query)).items.length;
    times.push(performance.now() - start);
  }
  return { items, "median ms": Number(times.sort((a, b) => a - b)[(RUNS - 1) / 2].toFixed(1)) };
}

/** Sums D1's own count of rows read over the statements that `GET /servers` sends. */
async function rowsRead(d1, query: Record<string, string>) {
  let rows = 0;
  const prepare = (sql: string) => ({
    bind(...params: unknown[]) {
      const statement = d1.prepare(sql).bind(...params);
      const all = async () => {
        const result = await statement.all();
        rows += result.meta.rows_read;
        return result;
      };
      // `raw` reports no count, so its statement runs twice.
      return { all, raw: () => all().then(() => statement.raw()) };
    },
  });
  await listMarket(envWith({ prepare }), ANONYMOUS, ServerQuery.parse(query));
  return rows;
}

async function measure(product: Product, size: number) {
  await product.kill();
  await fillMarket(product, size, notFoundServer.url);
  await product.restart();
  const queries = Object.entries({
    "A page four fifths in": { cursor: await cursorAfter(product, size * 0.8) },
    ...QUERIES,
  });
  const results = {};
  for (const [name, query] of queries) results[name] = await time(product, query);
  const load = loadavg()[0].toFixed(1);

  await product.kill();
  const { d1Databases } = readManifest().worker;
  const resourcePersistencePath = join(product.dataDir, "v3");
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({ cf: false, modules: true, script: "", d1Databases, resourcePersistencePath }),
  );
  try {
    const d1 = await miniflare.getD1Database("DB");
    for (const [name, query] of queries) results[name]["rows read"] = await rowsRead(d1, query);
  } finally {
    await miniflare.dispose();
  }
  console.log(`${size} listings, on ${cpus().length} cores of ${cpus()[0].model} under a load of ${load}`);
  console.table(results);
}

await build();
const notFoundServer = await listen(() => new Response(null, { status: 404 }));
for (const size of SIZES) {
  const product = await startProduct({ SAMPLES: "false" });
  await measure(product, size).finally(product.stop);
}
await notFoundServer.close();
