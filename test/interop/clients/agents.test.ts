import { describe, expect, test } from "vitest";
import { expectSuccess } from "../../support/market.ts";
import { useTestbed } from "../../support/testbed.ts";
import { startCodex, startOpencode } from "./agents.ts";
import { createToolbox } from "./toolbox.ts";

const testbed = useTestbed();

const AGENTS = [
  {
    name: "Codex",
    start: startCodex,
    config: (url: string, byToken: boolean) =>
      `[mcp_servers.madang]\nurl = "${url}"\n${byToken ? 'bearer_token_env_var = "MADANG_TOKEN"' : ""}`,
  },
  {
    name: "opencode",
    start: startOpencode,
    config(url: string, byToken: boolean) {
      const headers = byToken ? { Authorization: "Bearer {env:MADANG_TOKEN}" } : undefined;
      return JSON.stringify({ mcp: { madang: { type: "remote", url, headers } } });
    },
  },
];

describe.for(AGENTS)("$name", ({ start, config }) => {
  test("lists and calls with a token", async () => {
    const { url, token, calls, expectServed } = await createToolbox(testbed.product);
    const agent = await start(config(url, true), { env: { MADANG_TOKEN: token } });
    expectServed(await agent.run(calls));
  });

  test("lists and calls with OAuth, until the user revokes it", async () => {
    const { user, url, calls, expectServed, authorizedClients } = await createToolbox(testbed.product);
    const agent = await start(config(url, false));
    await agent.signIn(user);
    expectServed(await agent.run(calls));

    const [client] = await authorizedClients();
    await expectSuccess(user.delete(`/gateway/clients/${client.id}`));
    expect((await agent.run([])).tools).toEqual([]);
  });
});
