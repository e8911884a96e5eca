import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The checkout, or the installed package. */
export const ROOT = dirname(import.meta.dirname);
export const DIST = join(ROOT, "dist");
export const BUNDLE = join(DIST, "worker");

const require = createRequire(import.meta.url);

/** The script behind a dependency's command. An installed package has no `node_modules/.bin` of its own. */
export function commandOf(name: "vite" | "wrangler"): string {
  return join(dirname(require.resolve(`${name}/package.json`)), "bin", `${name}.js`);
}
