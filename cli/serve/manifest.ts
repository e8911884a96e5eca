import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { V4WorkerOptionsShape } from "miniflare";
import { BUNDLE, ROOT } from "../paths.ts";

/** What wrangler.toml means for a local run. It is kept with the build because wrangler takes a second to load. */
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
    // Workers AI has no local form.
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

/** The built Worker's modules, the main one first. */
export function workerModules(): { type: "ESModule"; path: string }[] {
  const names = ["index.js", ...globSync("modules/*.js", { cwd: BUNDLE })];
  return names.map((name) => ({ type: "ESModule", path: join(BUNDLE, name) }));
}

/** The paths that go to the Worker and not to the web app, as regular expressions. */
export function workerRoutes(): string[] {
  const globs = readManifest().worker.assets?.routerConfig?.static_routing?.user_worker ?? [];
  return globs.map((glob) => glob.replaceAll(".", "\\.").replaceAll("*", ".*"));
}
