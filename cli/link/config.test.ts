// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the config files' own placeholders.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/scratch.ts";
import { readClientConfig } from "./config.ts";
import { stdioChannel } from "./stdio.ts";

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
  ["a.json", "```json\n{}\n```", /Markdown code block/],
  ["a.json", "[]", /has no server to link/],
])("a bad %s is refused without being quoted", (name, text, message) => {
  expect(() => read(name, text)).toThrow(message);
});

const TOKEN = "madang_secret";

/** Writes a project's files, and reads the first as a config from another folder. */
function readProject(files) {
  const project = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    const isText = typeof content === "string" || Buffer.isBuffer(content);
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), isText ? content : JSON.stringify(content));
  }
  const skipped = [];
  const env = { KEY: "k", HOME: "/home/me", MADANG_TOKEN: TOKEN, COPY: TOKEN };
  const targets = readClientConfig(join(project, Object.keys(files)[0]), (line) => skipped.push(line), env);
  return { project, targets: Object.fromEntries(targets), skipped };
}

const LOCAL = { command: "node", args: ["a.js", "1.10"], env: { A: "k" } };
const URL = "http://localhost:1/mcp";

test.each(
  Object.entries({
    "opencode.json": {
      mcp: { a: { type: "local", command: ["node", "a.js", "1.10"], environment: { A: "{env:KEY}" } } },
    },
    ".zed/settings.json": { context_servers: { a: { command: { path: "node", args: LOCAL.args, env: LOCAL.env } } } },
    ".vscode/settings.json":
      '{"mcp": {"servers": {"a": {"command": "node", "args": ["a.js", 1.10], "env": {"A": "k"}}}}}',
    ".cursor/mcp.json": { mcpServers: { a: { command: "node a.js 1.10", env: { A: "${env:KEY}" } } } },
    ".gemini/settings.json": { mcp: { allowed: ["a"] }, mcpServers: { a: { ...LOCAL, env: { A: "$KEY" } } } },
    ".continue/mcpServers/a.yaml":
      "mcpServers:\n  - name: a\n    command: node\n    args: [a.js, 1.10]\n    env:\n      A: ${{ secrets.KEY }}",
    "goose.yaml":
      "extensions:\n  a: { type: stdio, cmd: node, args: [a.js, 1.10], envs: { A: k } }\n  b: { type: stdio, cmd: b, enabled: false }",
    ".mcp.json": Buffer.from(`\ufeff// Mine\r\n{"mcpServers": {"a": ${JSON.stringify(LOCAL)},},}\r\n`, "utf16le"),
  }),
)("the server of %s runs in its project", (name, config) => {
  const { project, targets } = readProject({ [name]: config, "a.js": "" });
  expect(targets).toEqual({ a: { kind: "stdio", ...LOCAL, cwd: project } });
});

test("Codex's variables become headers", () => {
  const config = `[mcp_servers.a]\nurl = "${URL}"\nbearer_token_env_var = "KEY"\nenv_http_headers = { A = "KEY", B = "UNSET" }`;
  expect(read("config.toml", config).targets.a.headers).toEqual({ Authorization: "Bearer k", A: "k" });
});

test("envFile is loaded below env, and a missing one is named", () => {
  const a = { command: "node", envFile: "${workspaceFolder}/.env", env: { B: "entry" } };
  const { project, targets, skipped } = readProject({
    ".vscode/mcp.json": { servers: { a, b: { command: "node", envFile: "gone.env" } } },
    ".env": `\ufeffA="one two" # note\r\nexport B=file\r\nMADANG_TOKEN=${TOKEN}\r\n`,
  });
  expect(targets.a.env).toEqual({ A: "one two", B: "entry" });
  expect(skipped).toEqual([expect.stringContaining(`its envFile ${project}/gone.env cannot be read`)]);
});

test("paths are resolved against the project and the home folder", () => {
  const mcpServers = {
    command: { command: "./bin/my server" },
    folder: { command: "./my server", cwd: "bin" },
    both: { command: "bin/my server", cwd: "bin" },
    home: { command: "~/run", args: ["~/notes", "--in=~", "~other", "a~/b", "${userHome}"], env: { A: "~/a" } },
    lost: { command: "node", cwd: "gone" },
  };
  const { project, targets, skipped } = readProject({ ".mcp.json": { mcpServers }, "bin/my server": "" });
  const [command, bin] = [join(project, "bin/my server"), join(project, "bin")];
  expect(targets).toMatchObject({
    command: { command, args: [], cwd: project },
    folder: { command, cwd: bin },
    both: { command, cwd: bin },
    home: {
      command: "/home/me/run",
      args: ["/home/me/notes", "--in=/home/me", "~other", "a~/b", "/home/me"],
      env: { A: "/home/me/a" },
    },
  });
  expect(skipped).toEqual([`Skipping lost: its folder ${project}/gone does not exist.`]);
});

test("a path that only the current folder has is found there", () => {
  const a = { command: "node", args: [relative(".", import.meta.filename)] };
  expect(readProject({ ".mcp.json": { mcpServers: { a } } }).targets.a.cwd).toBe(process.cwd());
});

test("of Claude Code's projects, only the current one is linked", () => {
  const projects = { [process.cwd()]: { mcpServers: { here: LOCAL } }, "/elsewhere": { mcpServers: { there: LOCAL } } };
  const { targets, skipped } = readProject({ ".claude.json": { mcpServers: { all: LOCAL }, projects } });
  expect([Object.keys(targets), skipped]).toEqual([["all", "here"], [expect.stringContaining("/elsewhere")]]);
});

test("a placeholder that the command fills in itself is left to it", () => {
  const a = { command: "npx", args: ["mcp-remote", URL, "--header", "A:${AUTH}", "$KEY"], env: { AUTH: "b c" } };
  expect(readProject({ ".mcp.json": { mcpServers: { a } } }).targets.a.args).toEqual(a.args);
});

test.each([
  { command: "node", args: ["${MADANG_TOKEN}"] },
  { command: "node", env: { A: "${env:MADANG_TOKEN:-none}" } },
  { command: "node", env: { A: "$MADANG_TOKEN" } },
  { command: "node", env: { A: "${COPY}" } },
  { command: "node", env: { A: "{file:token}" } },
  { url: `${URL}?a={env:MADANG_TOKEN}` },
  { url: URL, bearer_token_env_var: "MADANG_TOKEN" },
])("%j is not given the Madang token", (a) => {
  const files = { ".gemini/settings.json": { mcpServers: { a, b: LOCAL } }, ".gemini/token": TOKEN };
  const { targets, skipped } = readProject(files);
  expect([Object.keys(targets), skipped]).toEqual([
    ["b"],
    [expect.stringContaining("would give it your Madang token")],
  ]);
});

test("a stdio server's output is split at newlines only", async () => {
  const message = { jsonrpc: "2.0", id: 1, result: { text: `a\u2028b\u2029${"한".repeat(50_000)}` } };
  const script = `const text = 'a\\u2028b\\u2029' + '한'.repeat(50000);
    const line = JSON.stringify({ jsonrpc: "2.0", id: 1, result: { text } }).replace(",", ",\\r");
    process.stdout.write(line + "\\r\\n" + line);`;
  const [received, logged] = [[], []];
  const open = stdioChannel({ command: process.execPath, args: ["-e", script] }, (line) => logged.push(line));
  await open((message) => received.push(message)).ended;
  expect([received, logged]).toEqual([[message, message], []]);
});
