// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the config files' own placeholders.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/scratch.ts";
import { readClientConfig } from "./config.ts";

function read(name, text) {
  const file = join(scratchFolder(), name);
  writeFileSync(file, text);
  const skipped = [];
  return { targets: Object.fromEntries(readClientConfig(file, (line) => skipped.push(line), { KEY: "k" })), skipped };
}

test("placeholders are filled, and only the entries that cannot be used are skipped", () => {
  const { targets, skipped } = read(
    "mcp.json",
    `\ufeff{ // VS Code allows comments
      "servers": {
        "calc": { "command": "java", "args": ["-jar", "\${JAR:-calc.jar}"], "env": { "PORT": 1, "KEY": "\${env:KEY}" } },
        "old": { "url": "http://localhost:3000/sse" },
        "asks": { "command": "node", "args": ["\${input:path}"] },
        "off": { "command": "node", "disabled": true },
        "typo": { "url": "http://localhost:3000/mcp", "headers": { "X-Key": "secret\\nㅁ" } },
        "basic": { "url": "http://me:secret@localhost:3000/mcp" },
        "odd": { "command": "node", "args": "server.js" },
      } }`,
  );
  expect(targets).toEqual({
    calc: { kind: "stdio", command: "java", args: ["-jar", "calc.jar"], env: { PORT: "1", KEY: "k" } },
    old: { kind: "sse", url: "http://localhost:3000/sse", headers: {} },
  });
  expect(skipped).toEqual([
    "Skipping asks: ${input:path} has no value in the environment.",
    "Skipping off: it is switched off.",
    "Skipping typo: The name or the value of its header X-Key cannot be sent over HTTP.",
    "Skipping basic: Its address holds a user name or a password. Send them in an Authorization header.",
    "Skipping odd: its args is malformed.",
  ]);
});

test("TOML is read too", () => {
  expect(
    read("config.toml", '[mcp_servers.api]\nurl = "http://localhost:1/mcp"\nhttp_headers = { A = "b" }').targets,
  ).toEqual({
    api: { kind: "http", url: "http://localhost:1/mcp", headers: { A: "b" } },
  });
});

test.each([
  ["a.json", '{\n"key" "secret"}', /ColonExpected on line 2$/],
  ["a.toml", 'key = "secret', /bad TOML on line 1$/],
  ["a.json", "[]", /has no server to link/],
])("a bad %s is refused without being quoted", (name, text, message) => {
  expect(() => read(name, text)).toThrow(message);
});
