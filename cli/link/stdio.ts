import { spawn } from "node:child_process";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { type OpenChannel, parseBridgeMessage } from "./channel.ts";
import type { LinkLogger, LinkTarget } from "./local-server.ts";

const GRACE_MS = 2000;

/** Runs a server as a child process, with a message on each line of its stdin and stdout. */
export function stdioChannel(
  { command, args, env, cwd }: LinkTarget & { kind: "stdio" },
  log: LinkLogger,
): OpenChannel {
  return (receive) => {
    const { MADANG_TOKEN, ...inherited } = process.env;
    // The child gets its own process group, so that whatever a wrapper such as npx starts is ended with it.
    const child = spawn(command, args, { cwd, env: { ...inherited, ...env }, detached: true });
    const signal = (name: NodeJS.Signals) => {
      try {
        if (child.pid) process.kill(-child.pid, name);
      } catch {
        // The group has no process left.
      }
    };
    const kill = () => signal("SIGKILL");
    process.on("exit", kill);
    child.on("exit", kill);

    readLines(child.stderr, log);
    readLines(child.stdout, (line) => {
      const message = parseBridgeMessage(line);
      if (message) receive(message);
      else if (line.trim())
        log(`Its stdout held something that is not JSON-RPC. Log to stderr instead: ${line.slice(0, 200)}`);
    });
    // A write fails only when the child has gone, which `ended` reports.
    child.stdin.on("error", () => {});

    const ended = new Promise<string>((resolve) => {
      child.on("error", (error) => resolve(`${command} could not be started: ${error.message}`));
      child.on("close", (code, name) => resolve(`${command} ended with ${name ?? `exit code ${code}`}.`));
    }).finally(() => process.off("exit", kill));

    return {
      ended,
      send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`),
      async close() {
        child.stdin.end();
        signal("SIGTERM");
        if (!(await Promise.race([ended, sleep(GRACE_MS)]))) kill();
      },
    };
  };
}

/** Splits a stream at newlines only. Node's `readline` also splits at a carriage return and U+2028, which JSON may hold. */
function readLines(stream: Readable, receive: (line: string) => void): void {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const [first, ...others] = chunk.split("\n");
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? "";
    for (const line of lines) receive(line.replace(/^\ufeff|\r$/g, ""));
  });
  stream.on("end", () => unfinished && receive(unfinished));
}
