import { readFileSync } from "node:fs";
import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { BUNDLE, ROOT } from "../../cli/paths.ts";
import { readManifest, workerModules } from "../../cli/serve/manifest.ts";
import { migrate } from "../../cli/serve/migrate.ts";
import { freePort } from "../support/loopback.ts";

/** Starts the production bundle on real stores. The result has a method for each control of faulty-worker.js. */
export async function startFaultyProduct(settings: Record<string, string>) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const wrapper = readFileSync(new URL("faulty-worker.js", import.meta.url), "utf8");
  const log: string[] = [];
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      ...readManifest().worker,
      rootPath: ROOT,
      host: "127.0.0.1",
      port,
      cf: false,
      handleStructuredLogs: ({ message }) => log.push(message),
      modules: [{ type: "ESModule", path: join(BUNDLE, "faulty-worker.js"), contents: wrapper }, ...workerModules()],
      bindings: {
        MADANG_SECRET: "a secret for the fault tests",
        PUBLIC_URL: url,
        SETUP_TOKEN: "setup",
        SIGNUP: "open",
        ALLOW_LOCAL_SERVERS: "true",
        RATE_LIMITS: "off",
        ...settings,
      },
    }),
  );
  await migrate(await miniflare.getD1Database("DB"), join(ROOT, "migrations"));

  const control =
    (name: string) =>
    async (...args: unknown[]) => {
      const response = await fetch(`${url}/api/faults`, { method: "POST", body: JSON.stringify([name, ...args]) });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    };

  return {
    url,
    log,
    setupToken: "setup",
    setFaultPlan: control("setFaultPlan"),
    operationCounts: control("operationCounts"),
    callObject: control("callObject"),
    restart: control("restart"),
    query: control("query"),
    kvKeys: control("kvKeys"),
    isBodyHeld: control("isBodyHeld"),
    releaseBody: control("releaseBody"),
    limitTrips: control("limitTrips"),
    takeReadCount: control("takeReadCount"),
    runScheduled: control("runScheduled"),
    heldRequests: control("heldRequests"),
    stop: () => miniflare.dispose(),
  };
}
