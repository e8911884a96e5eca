import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { CliError, rootCauseMessage } from "./errors.ts";
import { tryLock } from "./lock.ts";
import { binScriptPath, DIST, ROOT } from "./paths.ts";
import { writeManifest } from "./serve/manifest.ts";

export interface BuildTarget {
  /** The name of the target's folder under dist/. */
  name: string;
  sources: string[];
  build(): Promise<unknown>;
}

const WEB_TARGET: BuildTarget = {
  name: "web",
  sources: ["web/**", "workers/contract/**"],
  build: () => runVite("web/vite.config.ts"),
};

export const WORKER_TARGET: BuildTarget = {
  name: "worker",
  sources: ["workers/**", "wrangler.toml", "cli/serve/manifest.ts"],
  build() {
    // Wrangler wants the folder of assets to exist, though the manifest does not depend on it.
    mkdirSync(join(DIST, WEB_TARGET.name), { recursive: true });
    return Promise.all([runVite("workers/vite.config.ts"), writeManifest()]);
  },
};

export async function buildCommand(): Promise<number> {
  await build();
  return 0;
}

/** Builds the targets whose sources have changed. If another process is building, this waits for it first. */
export async function build(targets = [WEB_TARGET, WORKER_TARGET]): Promise<void> {
  if (targets.every((target) => isBuilt(target, hashSources(target)))) return;
  const release = await waitForLock();
  try {
    for (const target of targets) {
      const hash = hashSources(target);
      if (isBuilt(target, hash)) continue;
      console.error(`Building dist/${target.name}`);
      const folder = join(DIST, target.name);
      for (const stale of [hashFileOf(target), folder]) rmSync(stale, { recursive: true, force: true });
      mkdirSync(folder);
      await target.build().catch((error: unknown) => {
        throw new CliError(`The build of dist/${target.name} failed. ${rootCauseMessage(error)}`);
      });
      writeFileSync(hashFileOf(target), hash);
    }
  } finally {
    release();
  }
}

async function waitForLock(): Promise<() => void> {
  mkdirSync(DIST, { recursive: true });
  for (;;) {
    const release = tryLock(join(DIST, "build.lock"));
    if (release) return release;
    await sleep(100);
  }
}

function hashFileOf({ name }: BuildTarget): string {
  return join(DIST, `${name}.sha256`);
}

function isBuilt(target: BuildTarget, hash: string): boolean {
  const hashFile = hashFileOf(target);
  return existsSync(join(DIST, target.name)) && existsSync(hashFile) && readFileSync(hashFile, "utf8") === hash;
}

function hashSources({ sources }: BuildTarget): string {
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const hash = createHash("sha256").update(JSON.stringify(dependencies));
  for (const path of globSync(sources, { cwd: ROOT }).sort()) {
    const file = join(ROOT, path);
    if (/\.test\.tsx?$/.test(path) || !statSync(file).isFile()) continue;
    hash.update(`${path}\0`).update(readFileSync(file));
  }
  return hash.digest("hex");
}

async function runVite(config: string): Promise<void> {
  const env = { ...process.env, NODE_ENV: "production" };
  await promisify(execFile)(process.execPath, [binScriptPath("vite"), "build", "--config", config], { cwd: ROOT, env });
}
