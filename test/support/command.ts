import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");

export type EnvVars = Record<string, string>;
export type Command = ReturnType<typeof startCommand>;

const running = new Set<() => void>();
process.on("exit", () => {
  for (const kill of running) kill();
});

export function tempFolder() {
  return mkdtempSync(join(tmpdir(), "madang-test-"));
}

/** Starts a program in a process group of its own, with none of the developer's settings in its environment. */
export function startCommand([program, ...args]: string[], { cwd = tmpdir(), env = {} as EnvVars } = {}) {
  const { PATH, HOME, TMPDIR } = process.env;
  const child = spawn(program, args, { cwd, env: { PATH, HOME, TMPDIR, ...env }, detached: true });
  const changes = new EventEmitter().setMaxListeners(0);
  let [stdout, log, hasExited] = ["", "", false];
  child.stdout.setEncoding("utf8").on("data", (text) => {
    stdout += text;
  });
  for (const stream of [child.stdout, child.stderr.setEncoding("utf8")]) {
    stream.on("data", (text) => {
      log += text;
      changes.emit("change");
    });
  }

  function killGroup() {
    try {
      process.kill(-Number(child.pid), "SIGKILL");
    } catch {
      // The group has no process left.
    }
  }
  running.add(killGroup);
  /** Resolves to the exit code, once the program and every process that shares its output have ended. */
  const exited = once(child, "close").then(([code]) => {
    running.delete(killGroup);
    hasExited = true;
    changes.emit("change");
    return code as number | null;
  });

  return {
    /** The process id, which is also the id of the process group. */
    pid: Number(child.pid),
    exited,
    stdout: () => stdout,
    /** Gives stdout and stderr so far, interleaved. */
    log: () => log,
    /** Waits until the log matches, from the offset `from` on. */
    async waitFor(pattern: RegExp, from = 0) {
      for (;;) {
        const match = pattern.exec(log.slice(from));
        if (match) return match;
        if (hasExited) throw new Error(`The command ended without printing ${pattern}:\n${log}`);
        await once(changes, "change");
      }
    },
    /** Signals the program itself, and not the rest of its group. */
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    stop() {
      child.kill("SIGTERM");
      return exited;
    },
    async kill() {
      if (!hasExited) killGroup();
      await exited;
    },
  };
}

/** Runs `madang` from a checkout, by default this one. */
export function startCli(args: string[], options?: Parameters<typeof startCommand>[1], checkout = ROOT) {
  return startCommand([process.execPath, join(checkout, "cli/bin.js"), ...args], options);
}

/**
 * A PATH that finds the machine's own Node, which may be 20, and not the one that npm scripts get from node_modules.
 */
export const SYSTEM_PATH = String(process.env.PATH)
  .split(delimiter)
  .filter((folder) => !folder.includes("node_modules"))
  .join(delimiter);

/** Runs npm as from a user's shell. */
export function startNpm(args: string[], cwd: string) {
  const network = Object.entries(process.env).filter(([name]) =>
    /^(npm_config_registry|\w+_proxy|node_extra_ca_certs)$/i.test(name),
  );
  return startCommand(["npm", ...args], { cwd, env: { ...Object.fromEntries(network), PATH: SYSTEM_PATH } });
}
