// What the gateway must do for a client on any SDK. Each client in programs/ is started as `COMMAND URL REVISION CALLS`.
// It sends MADANG_TOKEN, or else signs in through the browser. It prints `{revision, tools, results}` as JSON.
import { describe, expect, test } from "vitest";
import { useTestbed } from "../../support/testbed.ts";
import { createHome } from "./home.ts";
import { createToolbox } from "./toolbox.ts";

export function describeSdkClient(command: string[]) {
  const testbed = useTestbed();

  describe.for(["2026-07-28", "2025-11-25"])("speaking %s", (revision) => {
    test.for(["a token", "OAuth"])("lists and calls with %s", async (way) => {
      const { user, url, token, calls, expectServed, authorizedClients } = await createToolbox(testbed.product);
      const home = await createHome(way === "OAuth" ? {} : { MADANG_TOKEN: token });
      const client = await home.run([...command, url, revision, JSON.stringify(calls)], user);
      const { revision: spoken, tools, results } = JSON.parse(client.stdout());

      expect(spoken).toBe(revision);
      expectServed({ tools, results: results.map(({ content }) => content[0].text) });
      expect(results.filter(({ isError }) => isError)).toMatchObject([{ content: [{ text: "It failed." }] }]);
      expect(results.at(-1).structuredContent).toEqual({ day: "tomorrow" });
      expect(await authorizedClients()).toHaveLength(way === "OAuth" ? 1 : 0);
    });
  });
}
