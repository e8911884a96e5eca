import { expect, test } from "vitest";
import { findConfigEntries } from "../../../../workers/contract/configs/entries.ts";
import { parseConfig } from "../../../../workers/contract/configs/syntax.ts";
import { Auth } from "../../../../workers/contract/credentials/auth.ts";
import { MCP_CLIENTS } from "../../../toolboxes/mcp-clients.ts";
import { buildClientConfigs } from "./client-configs.ts";

const url = "https://weather.example/mcp";
const auth = Auth.parse({ type: "header", headers: [{ name: "X-Key" }] });
const configs = buildClientConfigs({ slug: "weather", url, auth });

test("a listing has a config for each client that a toolbox has one for", () => {
  expect(configs.map(({ client }) => client)).toEqual(MCP_CLIENTS);
});

test.for(configs)("the config for $client can be imported, and has a placeholder for the key", ({ text }) => {
  const { value } = parseConfig({ text, linesBefore: 0 });
  expect(findConfigEntries(value)).toMatchObject([{ name: "weather", fields: { url } }]);
  expect(text).toMatch(/"X-Key"(:| =) "(\$\{|\$\{env:|\$\{input:|\{env:)?MCP_WEATHER_X_KEY\}?"/);
});
