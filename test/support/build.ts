import { startCli } from "./command.ts";

/** Builds once, before any test starts the product. */
export async function setup() {
  const build = startCli(["build"]);
  if ((await build.exited) !== 0) throw new Error(build.log());
}
