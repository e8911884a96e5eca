// Runs the MCP conformance suite's scored client scenarios, one at a time, with a started Madang as the client.
// Arguments narrow the run to the scenarios whose "<revision> <name>" holds one of them.
import { globSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "../../cli/build.ts";
import { ROOT, startCommand, tempFolder } from "../support/command.ts";
import { startProduct } from "../support/product.ts";

const SUITE = dirname(fileURLToPath(import.meta.resolve("@modelcontextprotocol/conformance/package.json")));
const NODE = [process.execPath, "--disable-warning=ExperimentalWarning"];

const SCENARIOS = {
  "2025-03-26": ["auth/2025-03-26-oauth-metadata-backcompat", "auth/2025-03-26-oauth-endpoint-fallback"],
  "2025-11-25": scoredScenariosOf("2025-11-25"),
  "2026-07-28": scoredScenariosOf("2026-07-28"),
};

function scoredScenariosOf(revision: string) {
  const requirements = readFileSync(join(SUITE, `requirements/${revision}.yaml`), "utf8");
  const [, list] = /^client:\n((?: +[-#].*\n)+)/m.exec(requirements) ?? [];
  return [...list.matchAll(/^ +- (\S+)/gm)].map(([, name]) => name);
}

async function runScenario(productUrl: string, revision: string, scenario: string) {
  const folder = tempFolder();
  const suite = startCommand(
    [
      ...[...NODE, "--import", join(ROOT, "test/support/loopback-only.ts"), join(SUITE, "dist/index.js"), "client"],
      ...["--scenario", scenario, "--spec-version", revision, "--output-dir", folder, "--timeout", "60000"],
      ...["--command", `node --disable-warning=ExperimentalWarning user.ts ${productUrl}`],
    ],
    { cwd: import.meta.dirname },
  );
  const exitCode = await suite.exited;
  const read = (name: string) => globSync(join(folder, "**", name)).map((path) => readFileSync(path, "utf8"));
  const checks = read("checks.json").flatMap((text) => JSON.parse(text));
  const report = [...read("stdout.txt"), suite.log()].join("\n");
  rmSync(folder, { recursive: true });
  const count = (...statuses: string[]) => checks.filter(({ status }) => statuses.includes(status)).length;
  // The suite exits with 0 for a client that triggers no check at all, so at least one must have succeeded.
  const passed = exitCode === 0 && count("SUCCESS") > 0 && count("FAILURE", "WARNING") === 0;
  return { passed, checks: count("SUCCESS"), report };
}

const filters = process.argv.slice(2);
await build();
const product = await startProduct({
  OAUTH_CLIENT_METADATA_URL: "https://conformance-test.local/client-metadata.json",
});
const totals: string[] = [];
try {
  for (const [revision, all] of Object.entries(SCENARIOS)) {
    const chosen = all.filter(
      (name) => !filters.length || filters.some((part) => `${revision} ${name}`.includes(part)),
    );
    if (chosen.length === 0) continue;
    let [passes, checks] = [0, 0];
    for (const scenario of chosen) {
      const result = await runScenario(product.url, revision, scenario);
      console.log(`${result.passed ? "pass" : "FAIL"}  ${revision}  ${scenario} (${result.checks} checks)`);
      checks += result.checks;
      if (result.passed) passes++;
      else console.log(result.report);
    }
    if (passes < chosen.length) process.exitCode = 1;
    totals.push(`${revision}: ${passes} of ${chosen.length} scenarios, ${checks} checks`);
  }
} finally {
  await product.stop();
}
if (totals.length === 0) throw new Error(`No scenario matches ${filters.join(" or ")}.`);
console.log(totals.join("\n"));
