import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The root folder of the checkout or of the installed package. */
export const ROOT = dirname(import.meta.dirname);
export const DIST = join(ROOT, "dist");
export const BUNDLE = join(DIST, "worker");

const require = createRequire(import.meta.url);

/** Returns the path of a dependency's executable script. An installed package has no `node_modules/.bin` of its own. */
export function binScriptPath(name: "vite" | "wrangler"): string {
  return join(dirname(require.resolve(`${name}/package.json`)), "bin", `${name}.js`);
}
