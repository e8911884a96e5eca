import * as fc from "fast-check";
import { expect, test } from "vitest";
import { checkAddress, normalizeUrl } from "./address.ts";

function checkResult(url, allowLocal = false) {
  try {
    checkAddress(url, { allowLocal });
    return "ok";
  } catch (error) {
    return error.code;
  }
}

test.each([
  ["  https://example.com/mcp\n", "https://example.com/mcp"],
  ["\u200bexample.com/mcp#tools", "https://example.com/mcp"],
  ["HTTPS://EXAMPLE.COM/MCP", "https://example.com/mcp"],
  ["HTTP://127.0.0.1:3000/MCP", "http://127.0.0.1:3000/mcp"],
  ["Https://Example.com/AbC/mcp/?Key=V", "https://example.com/AbC/mcp/?Key=V"],
  ["10.0.0.1/ABC", "http://10.0.0.1/ABC"],
  ["localhost:3000/mcp", "http://localhost:3000/mcp"],
  ["[::1]:3000", "http://[::1]:3000/"],
  ["example.com:8443/mcp", "https://example.com:8443/mcp"],
  ["example.com:443/mcp", "https://example.com/mcp"],
  ["example.com:80/mcp", "http://example.com/mcp"],
  ['"https://example.com/mcp",', "https://example.com/mcp"],
  ["<https://example.com/mcp>", "https://example.com/mcp"],
  ["//example.com/mcp", "https://example.com/mcp"],
])("%j is understood as %s", (input, url) => {
  expect(normalizeUrl(input)).toBe(url);
});

test.each([
  "",
  "hello",
  "two words",
  "/mcp",
  "ftp://example.com",
  "javascript:alert(1)",
  "https://",
  '"https://example.com/mcp',
  "https://{host}/mcp",
  "https://a:b@example.com",
])("%j is not a usable URL", (input) => expect(checkResult(normalizeUrl(input), true)).toBe("invalid_url"));

test.each(["example.com", "8.8.8.8", "[2606:4700::1]", "localhost.example.com", "172.32.0.1"])(
  "%s is public",
  (host) => {
    expect([checkResult(`https://${host}`), checkResult(`http://${host}`)]).toEqual(["ok", "forbidden_address"]);
  },
);

test.each([
  ...["localhost", "LOCALHOST.", "a.localhost", "nas", "printer.local", "db.internal", "ｌｏｃａｌｈｏｓｔ"],
  ...["127.1", "0", "0x7f000001", "192.168.0.1", "100.64.0.1", "[::1]", "[::]", "[fd00::1]", "[::ffff:10.0.0.1]"],
])("%s is local", (host) => {
  expect([checkResult(`https://${host}`), checkResult(`http://${host}`, true)]).toEqual(["forbidden_address", "ok"]);
});

test.each([
  "169.254.0.1",
  "[::ffff:169.254.0.1]",
  "[fe80::1]",
  "224.0.0.1",
  "[64:ff9b::a00:1]",
  "[2002:a00:1::]",
  "[::a00:1]",
])("%s is refused even where local addresses are allowed", (host) =>
  expect(checkResult(`https://${host}`, true)).toBe("forbidden_address"),
);

test("a host name with a million dots, as a redirect may give, is still checked", () => {
  expect(checkResult(`https://a${".".repeat(1_000_000)}local./`)).toBe("forbidden_address");
});

test("no spelling of a private address passes", async () => {
  const byte = fc.nat(255);
  const prefix = fc.constantFrom([10, 9], [127, 0], [172, 16], [172, 31], [192, 168], [169, 254]);
  await fc.assert(
    fc.property(prefix, byte, byte, ([a, b], c, d) => {
      const parts = [a, b, c, d];
      const number = parts.reduce((sum, part) => sum * 256 + part);
      const dotted = parts.join(".");
      const octal = parts.map((part) => `0${part.toString(8)}`).join(".");
      const hosts = [dotted, `${dotted}.`, number, `0x${number.toString(16)}`, octal, `${a}.${number % 2 ** 24}`];
      return [...hosts, `[::ffff:${dotted}]`].every((host) => checkResult(`https://${host}/`) === "forbidden_address");
    }),
    { seed: 1 },
  );
});

test("any input is accepted or refused with a known code, and normalizing a good URL again changes nothing", async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.string(), fc.domain(), fc.webUrl({ withQueryParameters: true })), (input) => {
      const url = normalizeUrl(input);
      expect(["ok", "invalid_url", "forbidden_address"]).toContain(checkResult(url));
      if (checkResult(url) === "ok") expect(normalizeUrl(url)).toBe(url);
    }),
    { seed: 1, numRuns: 300 },
  );
});
