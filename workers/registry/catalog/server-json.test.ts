import { expect, test } from "vitest";
import { registryItem } from "../../../test/fixtures/registry.ts";
import { fillUrlVariables } from "../../contract/credentials/url-variables.ts";
import { readRegistryItem } from "./server-json.ts";

const read = (item) => readRegistryItem(item, { allowLocal: false });
const withRemotes = (...remotes) => read(registryItem("com.example/a", { remotes }));
const http = (url, fields = {}) => ({ type: "streamable-http", url, ...fields });

test("a header's value is a template without a variable, as Smithery's entries have it", () => {
  const header = { name: "Authorization", value: "Bearer {smithery_api_key}", isRequired: true, isSecret: true };
  expect(withRemotes(http("https://server.smithery.ai/@a/b/mcp", { headers: [header] })).server).toMatchObject({
    url: "https://server.smithery.ai/@a/b/mcp",
    variables: [],
    auth: { type: "header", headers: [{ name: "Authorization", description: 'Starts with "Bearer" and a space' }] },
  });
});

test("variables of the address are asked for, and those of the query become each user's parameters", () => {
  const variables = {
    region: { description: "Where", default: "eu", choices: ["eu", "us"] },
    format: { default: "json" },
    id: { description: "Your project" },
  };
  const url = "https://{region}.example.com:{port}/{tenant}/mcp?format={format}&project={id}&api_key={key}";
  const { server } = withRemotes(http(url, { variables }));
  expect(server.url).toBe("https://{region}.example.com:{port}/{tenant}/mcp?format=json");
  expect(server.variables).toMatchObject([
    { name: "region", ...variables.region },
    { name: "port" },
    { name: "tenant" },
  ]);
  expect(server.auth.parameters).toEqual([
    { name: "project", description: "Your project" },
    { name: "api_key", description: "" },
  ]);
  const values = new Map(Object.entries({ port: "8443", tenant: " a?b " }));
  expect(fillUrlVariables(server, values)).toBe("https://eu.example.com:8443/a%3Fb/mcp?format=json");
});

test("a variable may stand for the whole origin", () => {
  expect(withRemotes(http("{baseUrl}/mcp")).server.url).toBe("{baseUrl}/mcp");
});

test("the first usable remote is taken, and Streamable HTTP before HTTP+SSE", () => {
  const sse = { type: "sse", url: "https://example.com/sse" };
  const socket = { type: "websocket", url: "wss://example.com" };
  expect(withRemotes(sse, socket, http("https://example.com/mcp")).server.url).toBe("https://example.com/mcp");
  expect(withRemotes(http("http://localhost/mcp"), sse).server.url).toBe(sse.url);
});

test("no key that an entry gives away is kept", () => {
  const key = "sk-live-4f9a8b7c6d5e4f3a2b1c";
  const headers = [{ name: "X-API-Key", value: key, description: `Use ${key}` }];
  const variables = { token: { isSecret: true, default: key } };
  const item = withRemotes(http(`https://example.com/{token}?api_key=${key}`, { headers, variables }));
  expect(item.server.url).toBe("https://example.com/{token}");
  expect(JSON.stringify(item)).not.toContain(key);
});

test("an older registry's item has the server's fields at the top", () => {
  const item = { name: "a/b", status: "deprecated", remotes: [{ url: "https://example.com/mcp" }] };
  expect(read(item).server).toMatchObject({ name: "a/b", deprecated: true, version: "", description: "" });
});

test.each([[undefined], [null], [[]]])("a server whose remotes are %j is neither listed nor skipped", (remotes) => {
  const { server, skipped } = read(registryItem("a/b", { remotes, packages: [{ registryType: "npm" }] }));
  expect([server, skipped]).toEqual([undefined, undefined]);
});

test.each([
  [read(null), "entry_has_no_name"],
  [read({ server: { name: 7 } }), "entry_has_no_name"],
  [read(registryItem("a".repeat(201))), "entry_has_no_name"],
  [read(registryItem("a/b", { remotes: "https://example.com" })), "entry_remotes_unusable"],
  [withRemotes({ type: "sse" }), "entry_has_no_url"],
  [withRemotes(http("https://example.com/\u202epcm")), "entry_url_invalid"],
  [withRemotes(http("javascript:alert(1)")), "entry_url_invalid"],
  [withRemotes(http("https://me:secret@{host}/mcp")), "entry_url_invalid"],
  [withRemotes(http("http://localhost:3000/mcp")), "address_local"],
  [
    withRemotes(http("https://example.com/{a}", { variables: { a: { choices: Array(9000).fill("a") } } })),
    "entry_too_large",
  ],
])("a bad item is skipped with its reason (%#)", ({ server, skipped }, reason) => {
  expect([server, skipped?.reason]).toEqual([undefined, reason]);
});
