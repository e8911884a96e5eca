import { describe, expect, test } from "vitest";
import { CORPUS, readCorpus } from "../support/corpus.ts";
import { expectSuccess, registerDraft } from "../support/market.ts";
import { useTestbed } from "../support/testbed.ts";
import { openDialogue } from "../support/turns.ts";

const REQUEST = "Which repos have I starred?";
const WANTED = { name: "list_starred_repositories", arguments: { sort: "created" } };

const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));

describe.skipIf(!CORPUS)("with the 50 largest servers of the corpus in the toolbox", () => {
  const testbed = useTestbed();

  test("a turn finds and calls a tool, and sends under a tenth of the definitions' bytes", async () => {
    const servers = [];
    for (const { name, tools } of readCorpus().slice(0, 50)) {
      const draft = await registerDraft(testbed.user, { kind: "raw", name, tools }, { slug: undefined });
      await expectSuccess(testbed.user.put(`/toolbox/${draft.slug}`, { approval: "never" }));
      servers.push(draft);
    }
    const tools = servers.flatMap(({ server }) => server.tools);
    // This counts only what a model would be sent, so no output schemas or annotations.
    const definitions = bytesOf(
      tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
    );

    const requests = testbed.scriptModel(({ text, results, tools }) => {
      if (results.length === 0) return { calls: [{ name: "madang__search_tools", arguments: { query: text } }] };
      if (results.length > 1) return `Done: ${results[1]}`;
      return {
        calls: [{ name: tools.find((name) => name.endsWith(`__${WANTED.name}`)), arguments: WANTED.arguments }],
      };
    });
    const { last } = await (await openDialogue(testbed.user)).turn({ text: REQUEST });

    expect(last).toMatchObject({ type: "complete", reason: "done" });
    expect(requests.map((request) => request.tools.length)).toEqual([1, 6, 6]);
    expect(servers.flatMap(({ mcp }) => mcp.calls())).toMatchObject([WANTED]);
    const sent = requests.reduce((sum, { body }) => sum + bytesOf(body), 0);
    console.log(`${requests.length} requests sent ${sent} bytes. The ${tools.length} definitions are ${definitions}.`);
    expect(sent).toBeLessThan(definitions / 10);
  });
});
