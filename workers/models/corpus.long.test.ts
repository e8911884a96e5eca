import { describe, expect, test } from "vitest";
import { openScriptedModel, PROVIDER_NAMES } from "../../test/fixtures/providers.ts";
import { CORPUS, readCorpus } from "../../test/support/corpus.ts";
import { askModel, userMessage } from "../../test/support/model-requests.ts";
import { openModel } from "./open.ts";

const offer = ({ tools }) => tools.map((tool) => ({ server: "real", tool }));

describe.skipIf(!CORPUS)("real tool lists", () => {
  test.each(PROVIDER_NAMES)("%s is sent every tool, and refuses none", async (provider) => {
    const { model, requests } = await openScriptedModel(provider, () => "Fine");
    for (const server of readCorpus()) {
      for (let from = 0; from < server.tools.length; from += model.maxTools) {
        const tools = offer(server).slice(from, from + model.maxTools);
        const { end, notices } = await askModel(model, { tools });
        expect([server.name, end, notices]).toEqual([server.name, "done", []]);
        expect(requests.splice(0)).toMatchObject([
          { tools: { length: new Set(tools.map(({ tool }) => tool.name)).size } },
        ]);
      }
    }
  });

  test("offline calls a tool or explains itself, whatever the tools", async () => {
    const model = await openModel({ id: "offline", allowLocal: false });
    for (const server of readCorpus().filter(({ tools }) => tools.length > 0)) {
      const messages = [userMessage(`${server.tools[0].name} "example" 3 tomorrow`)];
      const { end, content } = await askModel(model, { messages, tools: offer(server) });
      expect([server.name, end, content.length]).toEqual([server.name, "done", 1]);
    }
  });
});
