#!/usr/bin/env node
// This file is plain JavaScript, so that Node 20 can run it. Its only job is to run main.ts under a Node that is new
// enough.
import { fork } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const [major, minor] = process.versions.node.split(".").map(Number);

if (major > 22 || (major === 22 && minor >= 19)) {
  await import("./preload.js");
  await import("./main.ts");
} else {
  const child = fork(fileURLToPath(import.meta.url), process.argv.slice(2), { execPath: packagedNode() });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGUSR2"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (code) => process.exit(code ?? 1));
}

function packagedNode() {
  const manifest = createRequire(import.meta.url).resolve("node/package.json");
  const binary = ["node", "node.exe"].map((name) => join(dirname(manifest), "bin", name)).find(existsSync);
  if (binary) return binary;
  console.error(
    `Madang needs Node 22.19 or newer, and this is ${process.versions.node}. ` +
      'Use a newer Node, or install again and let the install script of the package "node" run.',
  );
  process.exit(2);
}
