import { startMcpServerForTest } from "../../support/market.ts";
import { ECHO, KEY, type WriteRow } from "./row.ts";

async function configOf(...names: string[]) {
  const { url } = await startMcpServerForTest(ECHO);
  const entries = names.map((name) => [name, { url: `${url}?name=${name}`, headers: KEY }]);
  return JSON.stringify({ mcpServers: Object.fromEntries(entries) });
}

export const REGISTER_ROWS: WriteRow[] = [
  {
    name: "inspect",
    routes: ["POST /inspections"],
    arrange: async () => ({
      path: "/register",
      typed: { "Server URL": (await startMcpServerForTest(ECHO)).url },
      secret: ["Server URL"],
      press: "Inspect",
    }),
  },
  {
    name: "inspect with a key",
    routes: ["POST /inspections"],
    async arrange() {
      const { url } = await startMcpServerForTest({ ...ECHO, key: { authorization: "a secret key" } });
      return {
        path: "/register",
        open: [(page) => page.getByLabel("Server URL").fill(url), "Inspect", "API key"],
        typed: { "Your own value": "a secret key", Description: "Mine" },
        secret: ["Your own value"],
        press: "Inspect with this key",
      };
    },
  },
  {
    name: "register",
    routes: ["POST /servers"],
    trait: "reloads",
    async arrange() {
      const { url } = await startMcpServerForTest(ECHO);
      return {
        path: "/register",
        open: [(page) => page.getByLabel("Server URL").fill(url), "Inspect"],
        typed: { Description: "Mine", Tags: "a, b" },
        press: "Register",
      };
    },
  },
  {
    name: "read a config",
    routes: ["POST /imports/parse"],
    arrange: async () => ({
      path: "/import",
      typed: { Config: await configOf("one") },
      secret: ["Config"],
      press: "Find servers",
    }),
  },
  {
    name: "register an imported server",
    routes: ["POST /servers"],
    async arrange() {
      const config = await configOf("one", "two");
      return {
        path: "/import",
        open: [(page) => page.getByLabel("Config").fill(config), "Find servers"],
        press: "Register: one",
      };
    },
  },
];
