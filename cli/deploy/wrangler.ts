import { spawnSync } from "node:child_process";
import { CliError } from "../errors.ts";
import { binScriptPath, ROOT } from "../paths.ts";

interface WranglerOptions {
  input?: string;
  env?: Record<string, string>;
}

/** Runs wrangler in the user's terminal, where it may ask them questions. */
export function runWrangler(args: string[], { input, env }: WranglerOptions = {}): void {
  console.log(`\n$ wrangler ${args.join(" ")}`);
  const { status } = spawnSync(process.execPath, [binScriptPath("wrangler"), ...args], {
    cwd: ROOT,
    env: { ...process.env, ...env },
    input,
    stdio: [input === undefined ? "inherit" : "pipe", "inherit", "inherit"],
  });
  if (status !== 0)
    throw new CliError("That step failed. Once its cause is mended, deploy again: it is safe to repeat.");
}

/** Runs wrangler and captures its output. */
export function captureWrangler(args: string[]): { ok: boolean; stdout: string; stderr: string } {
  const { status, stdout, stderr } = spawnSync(process.execPath, [binScriptPath("wrangler"), ...args], {
    cwd: ROOT,
    encoding: "utf8",
  });
  return { ok: status === 0, stdout, stderr };
}
