import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { V4WorkerOptionsShape } from "miniflare";
import { BUNDLE, ROOT } from "../paths.ts";

/**
 * The Miniflare options and cron triggers derived from wrangler.toml. They are saved with the build, because wrangler
 * takes a second to load.
 */
export interface Manifest {
  worker: V4WorkerOptionsShape;
  crons: string[];
}

const FILE = join(BUNDLE, "manifest.json");

export async function writeManifest(): Promise<void> {
  const wrangler = await import("wrangler");
  const config = wrangler.unstable_readConfig({ config: join(ROOT, "wrangler.toml") });
  const options: V4WorkerOptionsShape = wrangler.unstable_getMiniflareWorkerOptions({
    ...config,
    // Workers AI cannot run locally.
    ai: undefined,
    // Wrangler looks for .dev.vars beside this path, and secrets must stay out of the build.
    userConfigPath: FILE,
  }).workerOptions;
  const { bindings, rootPath, assets, ...worker } = options;
  const manifest: Manifest = {
    worker: { ...worker, name: "madang", assets: { ...assets, directory: "dist/web" } },
    crons: config.triggers.crons ?? [],
  };
  writeFileSync(FILE, JSON.stringify(manifest, null, 2));
}

export function readManifest(): Manifest {
  return JSON.parse(readFileSync(FILE, "utf8"));
}

/** Lists the built Worker's modules, the main one first. */
export function workerModules(): { type: "ESModule"; path: string }[] {
  const names = ["index.js", ...globSync("modules/*.js", { cwd: BUNDLE })];
  return names.map((name) => ({ type: "ESModule", path: join(BUNDLE, name) }));
}

/** Returns regular expressions for the paths that the Worker serves instead of the web app. */
export function workerRoutes(): string[] {
  const globs = readManifest().worker.assets?.routerConfig?.static_routing?.user_worker ?? [];
  return globs.map((glob) => glob.replaceAll(".", "\\.").replaceAll("*", ".*"));
}
