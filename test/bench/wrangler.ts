import { execFileSync } from "node:child_process";
import { binScriptPath, ROOT } from "../../cli/paths.ts";

/** Runs one of wrangler's local commands, and returns what it printed. */
export function wrangler(...args: string[]): string {
  const env = {
    ...process.env,
    WRANGLER_SEND_METRICS: "false",
    WRANGLER_HIDE_BANNER: "true",
    CLOUDFLARE_CF_FETCH_ENABLED: "false",
  };
  return execFileSync(process.execPath, [binScriptPath("wrangler"), ...args], { cwd: ROOT, env, encoding: "utf8" });
}
