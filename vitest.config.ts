import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-plugin";
import { defineConfig, type Plugin } from "vitest/config";
import { SETTING_NAMES } from "./workers/contract/settings.ts";

const timeouts = { testTimeout: 60_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000 } } };
const LONG = "**/*.long.test.ts";
const LIVE = "test/live/*.test.ts";
const INTEROP = "test/interop/**/*.test.ts";
/** The tests that run only in a mode of their own. */
const ON_REQUEST = { long: LONG, live: LIVE, interop: INTEROP };
const WORKERD = "workers/**/*.workerd.test.ts";
const ENTRY = "test/support/workerd-entry.ts";
/** Matches `export { Name } from "./path";` and `export { Inner as Name } from "./path";`. */
const CLASS_EXPORT = /^export \{ (?:(\w+) as )?(\w+) \} from "\.\/(.+)";$/gm;
const globalSetup = "test/support/build.ts";

/** Gives the workerd tests' entry each class that the real entry exports, so that there is no second list to keep. */
const durableObjects: Plugin = {
  name: "durable-objects",
  transform(code, id) {
    if (!id.split("?")[0].endsWith(ENTRY)) return;
    const exported = readFileSync("workers/index.ts", "utf8").matchAll(CLASS_EXPORT);
    const lines = [...exported].map(
      ([, inner, name, path]) =>
        `import { ${inner ?? name} as Real${name} } from "../../workers/${path}"; export const ${name} = withFaults(Real${name});`,
    );
    return [code, ...lines].join("\n");
  },
};

const workerd = cloudflareTest({
  main: ENTRY,
  remoteBindings: false,
  wrangler: { configPath: "wrangler.toml" },
  miniflare: {
    bindings: {
      // An empty setting is an unset one, so this hides the developer's .dev.vars.
      ...Object.fromEntries(SETTING_NAMES.map((name) => [name, ""])),
      MADANG_SECRET: "a secret for the workerd tests",
      PUBLIC_URL: "http://127.0.0.1:8787",
      SETUP_TOKEN: "setup",
      SIGNUP: "open",
      MODELS: "offline",
      ALLOW_LOCAL_SERVERS: "true",
      RATE_LIMITS: "off",
    },
  },
});

process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";
process.env.WRANGLER_SEND_METRICS = "false";

export default defineConfig(async ({ mode }) => ({
  test: {
    // The tests mostly wait for servers, so two cores are worth two workers.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    // The interop suite's files install into one folder, so they take turns.
    fileParallelism: mode !== "interop",
    projects:
      mode in ON_REQUEST
        ? [{ test: { ...timeouts, name: mode, include: [ON_REQUEST[mode]], testTimeout: 900_000, globalSetup } }]
        : [
            {
              test: {
                ...timeouts,
                name: "node",
                include: ["{workers,web,cli}/**/*.test.{ts,tsx}", "test/*.test.ts", "test/fixtures/**/*.test.ts"],
                exclude: [LONG, WORKERD],
              },
            },
            {
              plugins: [durableObjects, workerd],
              test: {
                ...timeouts,
                name: "workerd",
                include: [WORKERD],
                setupFiles: ["test/support/workerd-setup.ts"],
                provide: { migrations: await readD1Migrations("migrations") },
              },
            },
            {
              test: {
                ...timeouts,
                name: "product",
                include: ["test/*/**/*.test.ts"],
                // The benchmark installs its contender under test/, and some of those packages come with tests.
                exclude: [LONG, LIVE, INTEROP, "test/fixtures/**", "**/node_modules/**"],
                globalSetup,
              },
            },
          ],
  },
}));
