import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type EnvVars, startCommand, tempFolder } from "../support/command.ts";

/**
 * Starts a program in an empty folder, and waits until it accepts connections on a loopback port. The folder is
 * removed when the program ends.
 */
export async function startListening(command: string[], port: number, env: EnvVars = {}) {
  const cwd = tempFolder();
  const program = startCommand(command, { cwd, env });
  const removed = program.exited.then(() => rmSync(cwd, { recursive: true, force: true }));
  while (!(await isListening(port))) {
    const hasExited = await Promise.race([removed.then(() => true), sleep(100, false)]);
    if (hasExited) throw new Error(`${command.join(" ")} ended before it listened:\n${program.log()}`);
  }
  return { ...program, url: `http://127.0.0.1:${port}` };
}

async function isListening(port: number) {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
