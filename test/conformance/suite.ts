import { globSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { ROOT, startCommand, tempFolder } from "../support/command.ts";

const SUITE = dirname(fileURLToPath(import.meta.resolve("@modelcontextprotocol/conformance/package.json")));

/** The scenarios that a revision requires of a client or of a server. */
export function scoredScenariosOf(revision: string, side: "client" | "server") {
  const requirements = readFileSync(join(SUITE, `requirements/${revision}.yaml`), "utf8");
  const [, list] = new RegExp(`^${side}:\\n((?: +[-#].*\\n)+)`, "m").exec(requirements) ?? [];
  return [...list.matchAll(/^ +- (\S+)/gm)].map(([, name]) => name);
}

/** Runs the suite's command. `results` has the checks of each scenario, and the folder that they were written to. */
export async function runSuite(args: string[]) {
  const folder = tempFolder();
  const node = [
    process.execPath,
    "--disable-warning=ExperimentalWarning",
    "--import",
    join(ROOT, "test/support/loopback-only.ts"),
  ];
  const suite = startCommand([...node, join(SUITE, "dist/index.js"), ...args, "--output-dir", folder], {
    cwd: import.meta.dirname,
  });
  const exitCode = await suite.exited;
  const find = (name: string) => globSync(join(folder, "**", name));
  const results = find("checks.json").map((path) => ({
    folder: dirname(path),
    checks: JSON.parse(readFileSync(path, "utf8")),
  }));
  const report = [...find("stdout.txt").map((path) => readFileSync(path, "utf8")), suite.log()].join("\n");
  rmSync(folder, { recursive: true });
  return { exitCode, results, report };
}

/** The suite is content with a scenario that triggers no check at all, so at least one must have succeeded. */
export function judge(checks: { status: string }[]) {
  const count = (...statuses: string[]) => checks.filter(({ status }) => statuses.includes(status)).length;
  return { passed: count("SUCCESS") > 0 && count("FAILURE", "WARNING") === 0, checks: count("SUCCESS") };
}
