import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CliError, printError } from "./errors.ts";
import { ROOT } from "./paths.ts";

/** A command takes the arguments after its name, and returns the exit code. */
type Command = (args: string[]) => Promise<number>;

/** This is the exit code for errors. Code 1 is reserved for a command's own verdict, such as a failed check. */
const COULD_NOT_RUN = 2;

const COMMANDS = new Map<string, () => Promise<Command>>([
  ["serve", async () => (await import("./serve/command.ts")).serveCommand],
  ["dev", async () => (await import("./serve/dev.ts")).devCommand],
  ["build", async () => (await import("./build.ts")).buildCommand],
  ["check", async () => (await import("./check/command.ts")).checkCommand],
  ["test", async () => (await import("./test/command.ts")).testCommand],
  ["link", async () => (await import("./link/command.ts")).linkCommand],
  ["backup", async () => (await import("./backup/commands.ts")).backupCommand],
  ["restore", async () => (await import("./backup/commands.ts")).restoreCommand],
  ["deploy", async () => (await import("./deploy/command.ts")).deployCommand],
]);

const USAGE = `Usage: madang <command>

  serve [--port 8787] [--data .data]
      Run Madang on this machine. In a checkout, dev does the same and reloads on change.

  build
      Bring dist/ up to date. The other commands do so when they need it.

  check <url> [--header "Name: value"] [--strict] [--json]
      Inspect an MCP server. Exits with 1 on a problem or an error finding; with --strict, on a warning too.

  test <slug> [--cases FILE] [--model ID]... [--repeats 3] [--similar] [--refresh] [--threshold 1] [--json]
      Run your server's tool tests, or those of a YAML or JSON file.
      Exits with 1 if a case passes less often than the threshold.

  link [--name NAME] -- <command> [argument...]
  link [--name NAME] [--header "Name: value"] <url>
  link [--name NAME] --config <file>
      Make a server on this machine usable in your Madang, for as long as this runs.

  deploy [--url PUBLIC_URL] [--settings FILE] [--dry-run]
      Put Madang on your Cloudflare account, or upgrade it there.

  backup [--madang URL] <file>
      Save all that a running Madang keeps in one encrypted file. It needs MADANG_SECRET, and no token.

  restore [--madang URL] <file>
      Load such a file into a Madang that has the same MADANG_SECRET and no users.

Commands that talk to a Madang take:
  --madang URL     its address, or MADANG_URL
  --token TOKEN    an API token from its Settings, or MADANG_TOKEN`;

async function main([name = "help", ...args]: string[]): Promise<number> {
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (name === "help" || [name, ...own].some((arg) => arg === "--help" || arg === "-h")) {
    console.log(USAGE);
    return 0;
  }
  if (name === "--version") {
    console.log(JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).version);
    return 0;
  }
  const load = COMMANDS.get(name);
  if (!load) throw new CliError(`There is no command "${name}".\n\n${USAGE}`);
  return (await load())(args);
}

const code = await main(process.argv.slice(2)).catch((error: unknown) => {
  printError(error);
  return COULD_NOT_RUN;
});
// Exiting at once would cut off output that a pipe has not yet read.
process.stdout.write("", () => process.exit(code));
