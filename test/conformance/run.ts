// Runs the MCP conformance suite: its scored client scenarios, two at a time, with a started Madang as the client, and
// then its server scenarios through the gateway. Arguments narrow the run to the client scenarios whose
// "<revision> <name>" holds one of them. The server scenarios of a revision run together, as "<revision> gateway".
import pMap from "p-map";
import { build } from "../../cli/build.ts";
import { startProduct } from "../support/product.ts";
import { compareWithGateway } from "./gateway.ts";
import { judge, runSuite, scoredScenariosOf } from "./suite.ts";

const SCENARIOS = {
  "2025-03-26": ["auth/2025-03-26-oauth-metadata-backcompat", "auth/2025-03-26-oauth-endpoint-fallback"],
  "2025-11-25": scoredScenariosOf("2025-11-25", "client"),
  "2026-07-28": scoredScenariosOf("2026-07-28", "client"),
  // The scenarios of an extension belong to no revision.
  extensions: ["auth/client-credentials-basic", "auth/client-credentials-jwt"],
};

/** This scenario times the client, so nothing runs beside it. */
const TIMED_SCENARIO = "sse-retry";

async function runScenario(productUrl: string, revision: string, scenario: string) {
  const { exitCode, results, report } = await runSuite([
    ...["client", "--scenario", scenario, "--timeout", "60000"],
    ...(revision === "extensions" ? [] : ["--spec-version", revision]),
    ...["--command", `node --disable-warning=ExperimentalWarning user.ts ${productUrl}`],
  ]);
  const { passed, checks } = judge(results.flatMap((result) => result.checks));
  return { passed: passed && exitCode === 0, checks, report };
}

const filters = process.argv.slice(2);
const isChosen = (name: string) => !filters.length || filters.some((part) => name.includes(part));
await build();
const product = await startProduct({
  OAUTH_CLIENT_METADATA_URL: "https://conformance-test.local/client-metadata.json",
});
const totals: string[] = [];
try {
  for (const [revision, all] of Object.entries(SCENARIOS)) {
    const chosen = all.filter((name) => isChosen(`${revision} ${name}`));
    if (chosen.length === 0) continue;
    let [passes, checks] = [0, 0];
    async function runAndCount(scenario: string) {
      const result = await runScenario(product.url, revision, scenario);
      console.log(`${result.passed ? "pass" : "FAIL"}  ${revision}  ${scenario} (${result.checks} checks)`);
      checks += result.checks;
      if (result.passed) passes++;
      else console.log(result.report);
    }
    const untimed = chosen.filter((name) => name !== TIMED_SCENARIO);
    await pMap(untimed, runAndCount, { concurrency: 2 });
    if (chosen.includes(TIMED_SCENARIO)) await runAndCount(TIMED_SCENARIO);
    if (passes < chosen.length) process.exitCode = 1;
    totals.push(`${revision}: ${passes} of ${chosen.length} scenarios, ${checks} checks`);
  }
  for (const revision of ["2025-11-25", "2026-07-28"].filter((revision) => isChosen(`${revision} gateway`))) {
    const { passed, total } = await compareWithGateway(product, revision);
    if (!passed) process.exitCode = 1;
    totals.push(total);
  }
} finally {
  await product.stop();
}
if (totals.length === 0) throw new Error(`No scenario matches ${filters.join(" or ")}.`);
console.log(totals.join("\n"));
