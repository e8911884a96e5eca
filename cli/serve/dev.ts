import { join, resolve } from "node:path";
import { createServer } from "vite";
import { build, WORKER_TARGET } from "../build.ts";
import { printError } from "../errors.ts";
import { ROOT } from "../paths.ts";
import { readUserSettings } from "../settings.ts";
import { waitForInterrupt } from "../signals.ts";
import { announceReady, parseServeOptions } from "./command.ts";
import { availablePort, startInstance } from "./instance.ts";
import { workerRoutes } from "./manifest.ts";

const WORKER_SOURCES = [
  ...["workers", "migrations", "wrangler.toml"].map((path) => join(ROOT, path)),
  resolve(".dev.vars"),
];

/** Vite serves the web app with hot reloading, in front of a Worker that is rebuilt and restarted on each change. */
export async function devCommand(args: string[]): Promise<number> {
  const { dataDir, ...wanted } = parseServeOptions(args);
  const [port, workerPort] = [await availablePort(wanted.port), await availablePort(0)];
  const url = `http://127.0.0.1:${port}`;
  const start = () =>
    startInstance({ port: workerPort, dataDir, settings: { PUBLIC_URL: url, ...readUserSettings() } }, [WORKER_TARGET]);
  let instance = await start();

  const vite = await createServer({
    configFile: join(ROOT, "web/vite.config.ts"),
    clearScreen: false,
    server: {
      host: "127.0.0.1",
      port,
      strictPort: true,
      // The app's own modules are served by their paths, which may begin as a route does.
      proxy: { [`^(?!.*\\.tsx?(\\?|$))(${workerRoutes().join("|")})(\\?|$)`]: { target: instance.url, ws: true } },
    },
  });
  await vite.listen();
  // Vite would exit on its own, without waiting for the Worker to stop.
  process.removeAllListeners("SIGTERM");

  let reloads = Promise.resolve();
  let queued = false;
  async function reload(): Promise<void> {
    queued = false;
    // The old Worker keeps serving unless the new one builds.
    await build([WORKER_TARGET]);
    await instance.stop();
    instance = await start();
    console.log("Reloaded the Worker.");
  }
  vite.watcher.add(WORKER_SOURCES).on("all", (_, path) => {
    if (queued || path.endsWith(".test.ts") || !WORKER_SOURCES.some((source) => path.startsWith(source))) return;
    queued = true;
    reloads = reloads.then(reload).catch(printError);
  });

  await announceReady({ url, settings: instance.settings });
  await waitForInterrupt();
  await Promise.all([vite.close(), instance.stop()]);
  return 0;
}
