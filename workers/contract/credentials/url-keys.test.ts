import * as fc from "fast-check";
import { expect, test } from "vitest";
import { addParameters, encodeValue, maskUrl, movableKeys, removeParameters, toUrlTemplate } from "./url-keys.ts";

const BASE = "https://example.com/mcp";
const UUID = "91168b48-47d0-49cc-9bba-15e8bed4fc56";
const HEX = "9f86d081884c7d659a2feaa0c55ad015";

test.each([
  "api_key=SECRET",
  "key=abc",
  "exaApiKey=abc",
  "access_token=abc",
  "x-auth=abc",
  "auth=abc123",
  "config[apiKey]=abc",
  "serviceKey=a%2Bb%2Fc%3D%3D",
  "code=long-enough",
  "password=password",
  "auth=sunshine",
  `appid=${HEX}`,
  `k=${UUID}`,
  "k=sk-0123456789abcdefghij",
  "k=Zm9vYmFy+YmF6cXV4MTIz/NDU2Nzg5MA==",
])("?%s is a key that can be moved", (query) => {
  const [name] = query.split("=");
  expect(movableKeys(`${BASE}?a=b&${query}`)).toMatchObject([{ name }]);
  expect(maskUrl({ url: `${BASE}?a=b&${query}` })).toBe(`${BASE}?a=b&${name}=[masked]`);
});

test.each([
  "/mcp?transport=sse&profile=work&tools=a,b&readonly",
  "/mcp?auth=oauth&oauth=google&use_token=false&api_key=",
  "/mcp?auth=disabled&use_token=enabled&a_rather_long_option_name=",
  "/mcp?auth=anonymous",
  "/token/price-feed/mcp",
  "/key/v1beta1/mcp",
  "/turkey/Ankara06/mcp",
  "/mcp?code=KR&sort_key=created&projectKey=ABCDEF",
  "/mcp?repo=modelcontextprotocol/servers2&model=text-embedding-3-large-v2",
  `/mcp?project_id=${UUID}&workspace=${HEX}`,
  "/modelcontextprotocol-server-v2/mcp?",
  `/accounts/${HEX}/mcp`,
])("%s has none", (end) => {
  const url = `https://example.com${end}`;
  expect([maskUrl({ url }), movableKeys(url)]).toEqual([url, []]);
});

test.each([
  [`/s/${HEX}/mcp`, "/s/[masked]/mcp"],
  ["/sk-0123456789abcdefghij/mcp", "/[masked]/mcp"],
  [`/mcp?${HEX}`, "/mcp?[masked]"],
  [`/mcp?${btoa(HEX)}`, "/mcp?[masked]"],
  [`/mcp?${btoa(HEX.slice(1))}&a=`, "/mcp?[masked]&a="],
  ["/token/a1b2c3d4e5f6/mcp", "/token/[masked]/mcp"],
  ["/key/SG.xxxx.yyyy/mcp", "/key/[masked]/mcp"],
  ["/api-keys/12345678/mcp", "/api-keys/[masked]/mcp"],
  ["/mcp?key=first&key=second", "/mcp?key=[masked]&key=[masked]"],
])("%s has one that can only be masked", (end, masked) => {
  const url = `https://example.com${end}`;
  expect([maskUrl({ url }), movableKeys(url)]).toEqual([`https://example.com${masked}`, []]);
});

test("a random segment is an id when the server has a sign-in", () => {
  const url = `https://example.com/t/${UUID}/mcp`;
  expect(maskUrl({ url, auth: { type: "oauth" } })).toBe(url);
});

test("a template has one variable for each key, whether it is masked, in the URL or declared", () => {
  const auth = { type: "query", parameters: [{ name: "api-key", description: "Yours", optional: true }] };
  expect(toUrlTemplate({ url: "https://example.com/[masked]/mcp?key=abc", auth }, (name) => `{${name}}`)).toEqual({
    url: "https://example.com/{key}/mcp?key={key_}&api-key={api_key}",
    variables: [
      { name: "key", description: "" },
      { name: "key_", description: "" },
      { name: "api_key", description: "Yours", optional: true },
    ],
  });
});

test("a key that is taken out of a URL and added again reads the same to the server", () => {
  const written = fc.string({ unit: fc.constantFrom(..."ab1=+/%", "%2B", "%26", "%20", "%EA%B0%80"), minLength: 2 });
  const property = fc.property(written, (value) => {
    const { href, searchParams } = new URL(`${BASE}?a=1,2&token=x${value}&b=%7E`);
    const [key] = movableKeys(href);
    const bare = removeParameters(href, ({ name }) => name === key.name);
    expect(bare).toBe(`${BASE}?a=1,2&b=%7E`);
    const sent = new URL(addParameters(bare, [key.name], () => encodeValue(key.value)));
    expect(sent.searchParams.get("token")).toBe(searchParams.get("token"));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
