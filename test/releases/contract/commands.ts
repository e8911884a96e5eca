import { join } from "node:path";
import { startCommand } from "../../support/command.ts";

/** By the command's name. A flag is declared as Node's `parseArgs` takes it. */
type Commands = Record<string, { takesArguments: boolean; flags: Record<string, Flag> }>;
type Flag = { type: string; multiple?: boolean; short?: string; default?: unknown };

/** The commands that `madang --help` gives no line of their own. */
const UNLISTED = ["dev", "help", "--help", "-h", "--version"];

/** Finds the commands of `checkout` and their flags, by starting each one with `print-flags.js` preloaded. */
export async function describeCommands(checkout: string): Promise<Commands> {
  async function run(name: string) {
    const preload = ["--import", join(import.meta.dirname, "print-flags.js")];
    // No command has this flag, so a parser that the preload does not know would refuse it and run nothing.
    const command = startCommand([process.execPath, ...preload, join(checkout, "cli/bin.js"), name, "--print-flags"]);
    return (await command.exited) === 0 ? command.stdout() : undefined;
  }

  const listed = (await run("--help"))?.match(/(?<=^ {2})[a-z][\w-]*/gm) ?? [];
  const commands: Commands = {};
  for (const name of new Set([...listed, ...UNLISTED])) {
    const printed = await run(name);
    if (printed === undefined) continue;
    commands[name] = printed.startsWith("{") ? JSON.parse(printed) : { takesArguments: false, flags: {} };
  }
  return commands;
}

/** Describes each way in which today's commands break a command line that the release took. */
export function commandBreaks(released: Commands, today: Commands): string[] {
  return Object.entries(released).flatMap(([name, old]) => {
    const now = today[name];
    if (!now) return `madang ${name} is gone`;
    const breaks = Object.entries(old.flags).flatMap(([flag, declared]) =>
      flagBreaks(declared, now.flags[flag]).map((what) => `--${flag} ${what}`),
    );
    if (old.takesArguments && !now.takesArguments) breaks.push("no longer takes arguments");
    return breaks.map((what) => `madang ${name} ${what}`);
  });
}

function flagBreaks(old: Flag, now?: Flag) {
  if (!now) return ["is gone"];
  const changed = ["type", "multiple", "short", "default"].filter(
    (key) => old[key] && String(old[key]) !== String(now[key]),
  );
  return changed.map((key) => `has ${key} ${now[key] ?? "none"}, and had ${old[key]}`);
}
