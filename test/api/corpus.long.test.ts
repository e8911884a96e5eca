import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { signUp } from "../support/caller.ts";
import { allPages, expectSuccess, startMcpServerForTest } from "../support/market.ts";
import { startProduct } from "../support/product.ts";

const { TOOL_CORPUS } = process.env;

test.skipIf(!TOOL_CORPUS)("every server of the corpus registers with all of its tools", async () => {
  const corpus = readFileSync(String(TOOL_CORPUS), "utf8").trim().split("\n");
  const product = await startProduct();
  onTestFinished(product.stop);
  const owner = await signUp(product);
  const mcp = await startMcpServerForTest({ kind: "raw", pageSize: 50 });

  let toolCount = 0;
  for (const { name, tools } of corpus.map((line) => JSON.parse(line))) {
    Object.assign(mcp.options, { name, tools });
    const server = await expectSuccess(owner.post("/servers", { url: mcp.url }));
    const comparedFields = (tool) => [tool.name, tool.description ?? null, tool.inputSchema ?? { type: "object" }];
    expect(server.tools.map(comparedFields), name).toEqual(tools.map(comparedFields));
    expect((await owner.post(`/servers/${server.slug}/refresh`)).body.revision, name).toBe(1);
    toolCount += tools.length;
  }

  const listed = await allPages(owner, "/servers?mine=true&limit=100");
  expect([listed.length, listed.reduce((sum, item) => sum + item.toolCount, 0)]).toEqual([corpus.length, toolCount]);
  console.log(`${corpus.length} servers registered with ${toolCount} tools.`);
});
