// Runs the suite's server scenarios against a server of our own: directly, and through its transparent endpoint.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { basename } from "node:path";
import { startScenarioServer } from "../fixtures/scenario-server/server.ts";
import { signUp } from "../support/caller.ts";
import { judge, runSuite, scoredScenariosOf } from "./suite.ts";

/** The suite sends no token, so this adds one. All else is passed on as it came, the `Host` header too. */
async function startTokenProxy(target: string, token: string) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const forwarded = request(target, { method: incoming.method, headers }, (response) => {
      outgoing.writeHead(response.statusCode, response.headers).flushHeaders();
      response.on("error", () => outgoing.destroy()).pipe(outgoing);
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
    outgoing.on("close", () => outgoing.writableFinished || forwarded.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${proxy.address().port}/mcp`, close: () => proxy.close().closeAllConnections() };
}

async function runScenarios(url: string, revision: string) {
  const { results } = await runSuite(["server", "--url", url, "--requirements", revision]);
  return new Map(
    results.map(({ folder, checks }) => [/^server-(.+)-\d{4}-\d\d-\d\dT/.exec(basename(folder))[1], checks]),
  );
}

/** Returns a line of totals, and whether all is well: each scored scenario passes directly, and none passes only so. */
export async function compareWithGateway(product: { url: string }, revision: string) {
  // Each run has a server to itself, since a server announces a change to all its clients.
  const [alone, behind] = await Promise.all([startScenarioServer("both"), startScenarioServer("both")]);
  const user = await signUp(product);
  const { slug } = (await user.post("/servers", { url: behind.url })).body;
  const { token } = (await user.post("/tokens", { name: "conformance", scope: "mcp" })).body;
  const proxy = await startTokenProxy(`${product.url}/mcp/default/${slug}`, token);
  const [direct, relayed] = await Promise.all([runScenarios(alone.url, revision), runScenarios(proxy.url, revision)]);
  await Promise.all([proxy.close(), alone.close(), behind.close()]);

  const scored = scoredScenariosOf(revision, "server");
  const wanted = [
    ...new Set([...scored, ...[...direct.keys()].filter((name) => judge(direct.get(name)).passed)]),
  ].sort();
  const passing = wanted.filter((name) => {
    const [own, through] = [direct, relayed].map((run) => run.get(name) ?? []);
    const { passed, checks } = judge(through);
    const isFine = passed && judge(own).passed;
    console.log(`${isFine ? "pass" : "FAIL"}  ${revision}  gateway ${name} (${checks} checks)`);
    for (const [where, run] of isFine
      ? []
      : [
          ["directly", own],
          ["through Madang", through],
        ]) {
      for (const { id, errorMessage } of run.filter((check) => check.errorMessage))
        console.log(`      ${where}: ${id}: ${errorMessage}`);
    }
    return isFine;
  });
  const checks = passing.reduce((sum, name) => sum + judge(relayed.get(name)).checks, 0);
  return {
    passed: passing.length === wanted.length,
    total: `${revision} gateway: ${passing.length} of ${wanted.length} server scenarios (${scored.length} are scored), ${checks} checks`,
  };
}
