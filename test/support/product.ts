import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { type Command, type EnvVars, startCli, tempFolder } from "./command.ts";

/** Matches the line that `madang serve` prints once it listens, and captures its URL. */
export const READY_LINE = /Madang is ready at (\S+)\n/;

export type Product = Awaited<ReturnType<typeof startProduct>>;

/** Starts Madang as `npm start` does, on a free port with an empty data folder and no .dev.vars. */
export async function startProduct(settings: EnvVars = {}, checkout?: string) {
  const folder = tempFolder();
  const dataDir = join(folder, "data");
  let launcher: Command;
  let earlierLog = "";

  async function launch(port: string) {
    launcher = startCli(["serve", "--port", port, "--data", dataDir], { cwd: folder, env: settings }, checkout);
    const [, url] = await launcher.waitFor(READY_LINE);
    return url;
  }
  const url = await launch("0");

  return {
    url,
    dataDir,
    setupToken:
      settings.SETUP_TOKEN ?? String(parseEnv(readFileSync(join(dataDir, "secrets.env"), "utf8")).SETUP_TOKEN),
    /** Gives the id of the product's process group. */
    pid: () => launcher.pid,
    /** Gives all that the product has printed, across restarts. */
    log: () => earlierLog + launcher.log(),
    /** Runs the Worker's scheduled handler once for each cron trigger, and waits for it. */
    async runScheduled() {
      const done = launcher.waitFor(/Ran the scheduled jobs/, launcher.log().length);
      launcher.signal("SIGUSR2");
      await done;
    },
    /** Stops the product and removes its data. */
    async stop() {
      await launcher.stop();
      rmSync(folder, { recursive: true, force: true });
    },
    /** Sends SIGKILL to all of the product's processes at once. The data stays for `restart`. */
    kill: () => launcher.kill(),
    /**
     * Starts the product again on the same port and data, after stopping it if it runs. `changes` override settings.
     */
    async restart(changes: EnvVars = {}) {
      await launcher.stop();
      earlierLog += launcher.log();
      settings = { ...settings, ...changes };
      await launch(new URL(url).port);
    },
  };
}
