// This is the child process that runs workerd. It is separate from the launcher so that it can end workerd when the
// launcher is killed.
import { once } from "node:events";
import { join } from "node:path";
import { Cron } from "croner";
import { convertV4MiniflareOptions, Miniflare, type V4SharedOptions } from "miniflare";
import { CliError, printError, rootCauseMessage } from "../errors.ts";
import { tryLock } from "../lock.ts";
import { ROOT } from "../paths.ts";
import type { LaunchOptions } from "./instance.ts";
import { readManifest, workerModules } from "./manifest.ts";
import { migrate } from "./migrate.ts";
import { applySourceMaps } from "./stacks.ts";

// V8 sizes each heap for a large machine, and does not count the native memory behind a request. Without these flags
// Miniflare's small isolates go without a full collection while the process grows by hundreds of MB.
process.env.MINIFLARE_WORKERD_V8_FLAGS ??= "--optimize-for-size --initial-old-space-size=1";
/** Matches workerd's harmless warning that its own scripts were precompiled under other V8 flags. */
const V8_FLAGS_WARNING = /bootstrap compile cache failed its compatibility check/;

// Miniflare ends workerd whenever this process exits.
process.on("disconnect", () => process.exit());
// The launcher may have gone while this module was loading.
if (!process.connected) process.exit();

try {
  const [launch] = await once(process, "message");
  await run(launch);
  process.send?.("ready");
} catch (error) {
  printError(error);
  process.exit(1);
}

async function run({ port, dataDir, settings }: LaunchOptions): Promise<void> {
  if (!tryLock(join(dataDir, "lock"))) {
    throw new CliError(`Another Madang is using ${dataDir}. Stop it, or choose another folder with --data.`);
  }
  const { worker, crons } = readManifest();
  const shared: V4SharedOptions = {
    rootPath: ROOT,
    host: "127.0.0.1",
    cf: false,
    // This is the layout of `wrangler --persist-to`, so that wrangler's own D1 and KV commands work on the folder.
    resourcePersistencePath: join(dataDir, "v3"),
    handleStructuredLogs({ level, message }) {
      if (!V8_FLAGS_WARNING.test(message)) (level === "error" ? console.error : console.log)(applySourceMaps(message));
    },
  };

  // Miniflare first starts with only D1 and migrates it, so that no request or alarm meets an old schema.
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({ ...shared, modules: true, script: "", d1Databases: worker.d1Databases }),
  );
  await migrate(await miniflare.getD1Database("DB"), join(ROOT, "migrations"));

  const bindings = { ...settings, LOCAL_START: true };
  await miniflare
    .setOptions(convertV4MiniflareOptions({ ...shared, ...worker, port, modules: workerModules(), bindings }))
    .catch((error: unknown) => {
      throw new CliError(`workerd could not start: ${rootCauseMessage(error)}`);
    });

  async function runScheduled(cron: string): Promise<void> {
    const { outcome } = await (await miniflare.getWorker()).scheduled({ cron });
    if (outcome !== "ok") console.error(`The scheduled job "${cron}" failed.`);
  }
  for (const cron of crons)
    new Cron(cron, { timezone: "UTC", protect: true, catch: printError }, () => runScheduled(cron));
  process.on("message", async () => {
    for (const cron of crons) await runScheduled(cron).catch(printError);
    console.log("Ran the scheduled jobs.");
  });
}
