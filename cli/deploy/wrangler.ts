import { spawnSync } from "node:child_process";
import type { z } from "zod";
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

/**
 * Runs a wrangler command that prints a JSON list, and returns the list. A failure stops the deploy, unless its message
 * matches `meansNone`.
 */
export function readWranglerList<Item>(args: string[], item: z.ZodType<Item>, meansNone?: RegExp): Item[] {
  const { status, stdout, stderr } = spawnSync(process.execPath, [binScriptPath("wrangler"), ...args], {
    cwd: ROOT,
    encoding: "utf8",
  });
  if (status === 0) return item.array().parse(JSON.parse(stdout.slice(stdout.search(/^\[/m))));
  if (meansNone?.test(stderr)) return [];
  throw new CliError(
    `${stderr.trim()}\n\nNothing was changed. If you are not signed in to Cloudflare, run "npx wrangler login" or set ` +
      "CLOUDFLARE_API_TOKEN. With several accounts, also set CLOUDFLARE_ACCOUNT_ID.",
  );
}
