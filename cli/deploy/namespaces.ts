import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import { ROOT } from "../paths.ts";
import { readWranglerList } from "./wrangler.ts";

const WranglerConfig = z.looseObject({
  name: z.string(),
  kv_namespaces: z.array(z.looseObject({ binding: z.string(), id: z.string().optional() })),
});
const Namespace = z.object({ id: z.string(), title: z.string() });

/**
 * Calls `deploy` with the flags that bind a new Worker to the KV namespaces that an earlier, failed deploy made for it.
 * Wrangler finds such a database by its name, but it would make each namespace again, which Cloudflare refuses.
 */
export function withLeftoverNamespaces<Result>(deploy: (flags: string[]) => Result): Result {
  const config = WranglerConfig.parse(parse(readFileSync(join(ROOT, "wrangler.toml"), "utf8")));
  const existing = readWranglerList(["kv", "namespace", "list"], Namespace);
  const namespaces = config.kv_namespaces.map((namespace) => {
    const wranglersTitle = `${config.name}-${namespace.binding.toLowerCase().replaceAll("_", "-")}`;
    return { id: existing.find(({ title }) => title === wranglersTitle)?.id, ...namespace };
  });
  if (namespaces.every(({ id }, index) => id === config.kv_namespaces[index]?.id)) return deploy([]);

  // The copy lies beside wrangler.toml, because the paths in it are relative.
  const copy = join(ROOT, `wrangler.${process.pid}.json`);
  writeFileSync(copy, JSON.stringify({ ...config, kv_namespaces: namespaces }));
  try {
    return deploy(["--config", copy]);
  } finally {
    rmSync(copy);
  }
}
