import { describe, expect, test } from "vitest";
import { parseImport } from "../../../../workers/registry/imports/parse.ts";
import { MCP_CLIENTS } from "../../../toolboxes/mcp-clients.ts";
import { buildClientSetup } from "./client-setups.ts";

const url = "https://madang.example/mcp/platform.work";

/** Reads a setup back with Madang's importer, which knows each of these clients' formats. */
const serversIn = (text) => parseImport(new TextEncoder().encode(text), "https://another.example").servers;

describe.each(MCP_CLIENTS)("the setup for %s", (client) => {
  test("names the toolbox's URL, and no header for OAuth", () => {
    const { text } = buildClientSetup(client, { id: "platform.work", url });
    expect(serversIn(text)).toMatchObject([{ name: "madang-platform-work", url, auth: { type: "none" } }]);
  });

  test("sends a token in the Authorization header, and asks for no sign-in", () => {
    const { text, signIn } = buildClientSetup(client, { id: "default", url }, "madang_secret");
    const auth = { type: "header", headers: [{ name: "Authorization" }] };
    expect(serversIn(text)).toMatchObject([{ name: "madang", url, auth }]);
    expect([text.includes('Bearer madang_secret"'), signIn]).toEqual([true, undefined]);
  });
});
