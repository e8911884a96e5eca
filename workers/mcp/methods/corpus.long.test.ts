import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connectToNewServer } from "../../../test/fixtures/mcp-client.ts";
import { inspect } from "../inspection/inspect.ts";

const corpus = process.env.TOOL_CORPUS;

test.skipIf(!corpus)("every tool of the corpus survives an inspection, with its own schema", async () => {
  const { endpoint, server } = await connectToNewServer({ kind: "raw" });
  for (const line of readFileSync(corpus, "utf8").trim().split("\n")) {
    const { name, tools } = JSON.parse(line);
    server.options.tools = tools;
    const expected = tools.map((tool) => ({ inputSchema: { type: "object" }, ...tool }));
    const inspected = await inspect(endpoint);
    expect([inspected.problem, inspected.findings, inspected.tools], name).toEqual([null, [], expected]);
  }
});
