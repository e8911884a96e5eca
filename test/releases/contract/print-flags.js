// Preloaded into `madang`. When a command parses its arguments, this prints the flags that it declares and ends it.
import { writeSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import util from "node:util";

const { parseArgs } = util;

util.parseArgs = (config) => {
  if (!config?.args?.includes("--print-flags")) return parseArgs(config);
  writeSync(1, JSON.stringify({ takesArguments: config.allowPositionals ?? false, flags: config.options }));
  process.exit(0);
};
syncBuiltinESMExports();
