import { resolve } from "node:path";
import { callMadang } from "../api.ts";
import { parseArguments } from "../arguments.ts";
import { CliError } from "../errors.ts";
import { readUserSettings, setupLink } from "../settings.ts";
import { waitForInterrupt } from "../signals.ts";
import { type LocalInstance, startInstance } from "./instance.ts";

export async function serveCommand(args: string[]): Promise<number> {
  const instance = await startInstance({ ...parseServeOptions(args), settings: readUserSettings() });
  const stopping = waitForInterrupt();
  process.on("SIGUSR2", instance.runScheduledJobs);
  await announceReady(instance);

  const wasInterrupted = await Promise.race([stopping.then(() => true), instance.ended.then(() => false)]);
  await instance.stop();
  if (!wasInterrupted) throw new CliError("Madang stopped unexpectedly.");
  return 0;
}

export function parseServeOptions(args: string[]): { port: number; dataDir: string } {
  const { values } = parseArguments({
    args,
    options: { port: { type: "string", default: "8787" }, data: { type: "string", default: ".data" } },
  });
  if (!/^\d+$/.test(values.port) || Number(values.port) > 65535) {
    throw new CliError(`--port must be a number up to 65535, not "${values.port}".`);
  }
  return { port: Number(values.port), dataDir: resolve(values.data) };
}

export async function announceReady({ url, settings }: Pick<LocalInstance, "url" | "settings">): Promise<void> {
  const info = await callMadang({ url }, "GET /instance");
  if (info.needsSetup && settings.SETUP_TOKEN)
    console.log(`Become its admin at ${setupLink(info.url, settings.SETUP_TOKEN)}`);
  console.log(`Madang is ready at ${url}`);
}
