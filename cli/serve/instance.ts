import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { type BuildTarget, build } from "../build.ts";
import { CliError, rootCauseMessage } from "../errors.ts";
import { buildLocalSettings, type RawSettings } from "../settings.ts";

export interface LaunchOptions {
  port: number;
  dataDir: string;
  settings: RawSettings;
}

/** A Madang instance that is running on this machine. */
export interface LocalInstance extends LaunchOptions {
  url: string;
  /** This resolves when the instance has ended, for whatever reason. */
  ended: Promise<unknown>;
  runScheduledJobs(): void;
  stop(): Promise<void>;
}

/** Builds Madang, migrates its database and serves it. Port 0 takes any free port. */
export async function startInstance(
  { dataDir, ...wanted }: LaunchOptions,
  targets?: BuildTarget[],
): Promise<LocalInstance> {
  const port = await availablePort(wanted.port);
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new CliError(`The data folder cannot be made: ${rootCauseMessage(error)}`);
  }
  const launch = { port, dataDir, settings: buildLocalSettings(wanted.settings, port, dataDir) };
  await build(targets);

  // The runtime's output goes to stderr, which leaves stdout to the command's own result.
  const runtime = fork(join(import.meta.dirname, "runtime.ts"), {
    execArgv: ["--import", import.meta.resolve("../preload.js")],
    stdio: ["ignore", 2, 2, "ipc"],
  });
  const ended = once(runtime, "exit");
  runtime.send(launch);
  const [message] = await Promise.race([once(runtime, "message"), ended]);
  if (message !== "ready") throw new CliError("Madang did not start.");
  return {
    ...launch,
    url: `http://127.0.0.1:${port}`,
    ended,
    runScheduledJobs: () => runtime.connected && runtime.send("scheduled"),
    async stop() {
      if (runtime.connected) runtime.disconnect();
      await ended;
    },
  };
}

export async function availablePort(port: number): Promise<number> {
  const probe = createServer().listen(port, "127.0.0.1");
  try {
    await once(probe, "listening");
  } catch (error) {
    const inUse = error instanceof Error && "code" in error && error.code === "EADDRINUSE";
    const cause = inUse ? "is in use" : `cannot be opened (${rootCauseMessage(error)})`;
    throw new CliError(`Port ${port} ${cause}. Choose another with --port.`);
  }
  const address = probe.address();
  await once(probe.close(), "close");
  return typeof address === "object" && address ? address.port : port;
}
