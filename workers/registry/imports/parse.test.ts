import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ParsedImport } from "../../contract/market/imports.ts";
import { NewServer } from "../../contract/market/servers.ts";
import { ApiError } from "../../platform/errors.ts";
import { checkAddress, normalizeUrl } from "../../platform/outbound/address.ts";
import { isProtocolHeader } from "../registration/declared-auth.ts";
import { parseImport } from "./parse.ts";

const URL = "https://weather.example.com/mcp";
const MADANG = "https://madang.example.com";
const SECRET = "hunter2-Secret";
const headers = { "X-Key": SECRET };
const json = (value) => JSON.stringify(value, null, 2);
const parse = (file) =>
  parseImport(Buffer.from(typeof file === "string" || Buffer.isBuffer(file) ? file : json(file)), MADANG);
const parseEntry = (entry) => parse({ mcpServers: { weather: entry } });

function resultOrError(file) {
  try {
    return ParsedImport.parse(parse(file));
  } catch (error) {
    expect(error).toBeInstanceOf(ApiError);
    return error.toBody();
  }
}

const WEATHER = { name: "weather", url: URL, auth: { type: "header", headers: [{ name: "X-Key", description: "" }] } };
const CLAUDE_CODE = json({ mcpServers: { weather: { type: "http", url: URL, headers } } });
const CODEX = `# Codex\nmodel = "m"\n\n[mcp_servers.weather]\nurl = "${URL}"\nhttp_headers = { "X-Key" = "${SECRET}" }\n`;
const GOOSE = `GOOSE_MODEL: m\nextensions:\n  developer:\n    type: builtin\n  weather:\n    type: streamable_http\n    uri: ${URL}\n    headers:\n      X-Key: ${SECRET}\n`;
const COMMAND = `claude mcp add --transport http weather ${URL} \\\n  --header "X-Key: ${SECRET}"`;
const SERVER_JSON = {
  name: "weather",
  remotes: [
    { type: "sse", url: "https://weather.example.com/sse" },
    {
      type: "streamable-http",
      url: "https://{region}.example.com/mcp",
      variables: { region: { default: "weather" } },
      headers: [{ name: "X-Key", value: SECRET, isSecret: true }],
    },
  ],
};
const commandConfig = (command, ...args) => ({ mcpServers: { weather: { command, args } } });

describe("formats", () => {
  test.each(
    Object.entries({
      "Claude Code": CLAUDE_CODE,
      "Claude Code's projects": { projects: { "/a": JSON.parse(CLAUDE_CODE), "/b": JSON.parse(CLAUDE_CODE) } },
      "mcp-remote": commandConfig("npx", "-y", "mcp-remote@latest", URL, "--header", `X-Key: ${SECRET}`),
      "mcp-remote on Windows": commandConfig("cmd", "/c", "npx", "mcp-remote", `--header=X-Key:${SECRET}`, URL),
      "mcp-remote in one string": commandConfig(
        `npx mcp-remote --resource https://a.example ${URL} --header "X-Key: a b"`,
      ),
      "a command": COMMAND,
      "a command with its options last": `$ claude mcp add weather ${URL} -s user -H 'X-Key: ${SECRET}' -t sse`,
      "a command in PowerShell": `claude mcp add --scope=user weather "${URL}" \`\n --header="X-Key: ${SECRET}"`,
      "a command for mcp-remote": `claude mcp add weather -- npx mcp-remote ${URL} --header X-Key:${SECRET}`,
      "a command in colour": `\x1b[1;32m$\x1b(B\x1b[m \x1b[38:5:6m${COMMAND.replace("\n", "\x1b[K\n")}\x1b[0m`,
      "a command with a terminal's link": COMMAND.replace(URL, `\x1b]8;;${URL}\x1b\\${URL}\x1b]8;;\x07`),
      "a config in colour": CLAUDE_CODE.replace(/".*?"/g, "\x1b[34m$&\x1b[0m"),
      "a command beside its config": `\`\`\`sh\n${COMMAND}\n\`\`\`\nOr:\n\`\`\`json\n${CLAUDE_CODE}\n\`\`\``,
      "VS Code": { servers: { weather: { type: "http", url: URL, headers } } },
      "VS Code's settings": { "editor.tabSize": 2, mcp: { servers: { weather: { url: URL, headers } } } },
      Windsurf: { mcpServers: { weather: { serverUrl: URL, headers } } },
      "Gemini CLI": { mcpServers: { weather: { httpUrl: URL, headers: { ...headers, Accept: "text/event-stream" } } } },
      Codex: CODEX,
      "Codex with a variable": `[mcp_servers."weather"]\nurl = '${URL}'\n[mcp_servers.weather.env_http_headers]\nX-Key = "KEY"`,
      "Codex with a fence in a string": `notes = """\n\`\`\`json\n{\n\`\`\`\n"""\n${CODEX}`,
      opencode: { model: "m", mcp: { weather: { type: "remote", url: URL, headers, enabled: true } } },
      "opencode with a proxy": {
        mcp: { weather: { type: "local", command: ["npx", "mcp-remote", URL, "--header", `X-Key:${SECRET}`] } },
      },
      Zed: { context_servers: { weather: { url: URL, headers } } },
      "Zed with a proxy": {
        context_servers: { weather: { command: { path: "npx", args: ["mcp-remote", URL, "-H", `X-Key:${SECRET}`] } } },
      },
      Cline: { mcpServers: { weather: { transport: { type: "streamableHttp", url: URL, headers }, autoApprove: [] } } },
      Amp: { "amp.mcpServers": { weather: { url: URL, headers } } },
      "Cherry Studio": { mcpServers: { weather: { type: "streamableHttp", baseUrl: URL, headers } } },
      Goose: GOOSE,
      "Goose without a type": GOOSE.replace("    type: streamable_http\n", ""),
      "a header that is null": { mcpServers: { weather: { url: URL, headers: { "X-Key": null } } } },
      Continue: `# Mine\nname: Mine\nmcpServers:\n  - name: weather\n    url: ${URL}\n    requestOptions:\n      headers: { X-Key: "${SECRET}" }`,
      supergateway: commandConfig("npx", "-y", "supergateway", "--streamableHttp", URL, "--header", `X-Key: ${SECRET}`),
      "supergateway in Docker": commandConfig(
        ...`docker run -i --rm supercorp/supergateway:latest --header X-Key:${SECRET} --sse ${URL}`.split(" "),
      ),
      "mcp-proxy": commandConfig("uvx", "mcp-proxy", "--headers", "X-Key", SECRET, "--transport=streamablehttp", URL),
      "a proxy in a shell": commandConfig("bash", "-c", `npx mcp-remote ${URL} --header "X-Key: ${SECRET}"`),
      "a command of Gemini CLI": COMMAND.replace("claude", "gemini"),
      "a command below a line of prose": `Run:\n  ${COMMAND.replace(/X-Key: /, "X-Key:")}`,
      "server.json": SERVER_JSON,
      "a registry's entry": { server: SERVER_JSON, _meta: {} },
      "a registry's list": { servers: [{ server: SERVER_JSON }], metadata: { count: 1 } },
      "a section alone": CLAUDE_CODE.slice(1, -1),
      "a section's content": { weather: { url: URL, headers } },
      "a member with its comma": `// mine\n"weather": ${json({ url: URL, headers })}, // last`,
    }),
  )("%s", (_format, file) => expect(parse(file)).toEqual({ servers: [WEATHER], skipped: [] }));

  test.each([
    json({ url: URL }),
    `"url": "${URL}",`,
    `url = "${URL}"`,
    `claude mcp add -t http -e A=b ${SECRET} ${URL}`,
  ])("%s is named after its host", (file) => {
    expect(parse(file).servers).toEqual([{ name: "weather.example.com", url: URL, auth: { type: "none" } }]);
  });

  test("a header is described by its prompt and its scheme", () => {
    const inputs = [{ id: "key", description: "Your API key", password: true }];
    const { servers } = parse({
      inputs,
      servers: { a: { url: URL, headers: { Authorization: `Bearer \${input:key}` } } },
    });
    expect(servers[0].auth.headers).toEqual([
      { name: "Authorization", description: 'Your API key. Starts with "Bearer" and a space' },
    ]);
    const codex = parse(`[mcp_servers.a]\nurl = "${URL}"\nbearer_token_env_var = "TOKEN"`);
    expect(codex.servers[0].auth.headers.map(({ name }) => name)).toEqual(["Authorization"]);
  });

  test.each([
    commandConfig("npx", "supergateway", "--oauth2Bearer", `\${TOKEN}`, "--sse", URL),
    { mcpServers: { weather: { command: "mcp-proxy", args: [URL], env: { API_ACCESS_TOKEN: SECRET } } } },
    { mcpServers: [{ name: "weather", url: URL, apiKey: SECRET }] },
    `codex mcp add weather --url ${URL} --bearer-token-env-var TOKEN`,
  ])("the bearer token of %j gives an Authorization header", (file) => {
    const headers = [{ name: "Authorization", description: 'Starts with "Bearer" and a space' }];
    expect(parse(file).servers).toEqual([{ name: "weather", url: URL, auth: { type: "header", headers } }]);
  });

  test.each([
    `npx supergateway --stdio server --baseUrl ${URL}`,
    `mcp-proxy --port 8080 uvx server ${URL}`,
    `fastmcp run server.py --api ${URL}`,
  ])("%s is a local server", (command) => {
    expect(parse(commandConfig(command))).toMatchObject({
      servers: [],
      skipped: [{ reason: expect.stringContaining("stdio") }],
    });
  });

  test("OAuth keeps its scopes and drops the other client's id and secret", () => {
    const { servers } = parseEntry({ url: URL, oauth: { clientId: "id", clientSecret: SECRET, scopes: ["read"] } });
    expect(servers[0].auth).toEqual({ type: "oauth", scopes: ["read"] });
  });

  test("a server may have any name", () => {
    const file = `{"mcpServers": {"__proto__": {"url": "${URL}"}, "url": {"url": "${URL}"}, "날씨": {"url": "${URL}"}}}`;
    expect(parse(file).servers.map(({ name }) => name)).toEqual(["__proto__", "url", "날씨"]);
  });
});

describe.each([CLAUDE_CODE, CODEX, COMMAND, GOOSE])("files as people save them (%#)", (file) => {
  test.each(
    Object.entries({
      "a byte order mark": `\ufeff${file}`,
      "UTF-16": Buffer.from(`\ufeff${file}`, "utf16le"),
      "big-endian UTF-16": Buffer.from(`\ufeff${file}`, "utf16le").swap16(),
      "UTF-16 without a mark": Buffer.from(file, "utf16le"),
      "big-endian UTF-16 without a mark": Buffer.from(file, "utf16le").swap16(),
      CRLF: file.replaceAll("\n", "\r\n"),
      "no-break spaces": file.replaceAll(" ", "\u00a0"),
      "a README": `# Use\n\n\`\`\`sh\nnpm i\n\`\`\`\n\nThen add:\n\n\`\`\`\n${file}\n\`\`\`\nDone.`,
      "an open fence": `\`\`\`json\n${file}`,
    }),
  )("%s", (_variant, saved) => expect(parse(saved)).toEqual({ servers: [WEATHER], skipped: [] }));
});

test("comments and trailing commas", () => {
  const file = `/* "a */ {"mcpServers": { // [ {\n"weather": {"url": "${URL}", "headers": {"X-Key": "//",},},},}`;
  expect(parse(file).servers).toEqual([WEATHER]);
});

describe("what cannot be imported", () => {
  test.each([
    [{ name: "weather", packages: [{}] }, /stdio/],
    [{ command: "npx", args: ["mcp-remote"] }, /no http/],
    [{ url: `\${BASE}/mcp` }, /placeholder/],
    [{ url: "https://example.com/<api-key>/mcp" }, /placeholder/],
    [{ url: "wss://example.com" }, /not an http/],
    [{ url: "https://example.com/fc-0123456789abcdef0123/mcp" }, /key in the path/],
    [{ url: `https://example.com/${SECRET}/mcp`, headers }, /key in the path/],
    [{ url: 7 }, /no url/],
    [null, /not an object/],
  ])("%j is skipped with its reason", (entry, reason) => {
    expect(parseEntry(entry)).toEqual({
      servers: [],
      skipped: [{ name: "weather", reason: expect.stringMatching(reason), explanation: expect.any(Object) }],
    });
  });

  test.each([`-- npx some-server --transport http ${URL}`, `npx some-server ${URL}`])(
    "a command that adds %s is skipped",
    (rest) => {
      const skipped = [{ name: "weather", reason: expect.stringMatching(/stdio/), explanation: expect.any(Object) }];
      expect(parse(`claude mcp add weather ${rest}`)).toMatchObject({ servers: [], skipped });
    },
  );

  test.each([`me@host:~$ ${COMMAND}`, `echo -e "\\033[32mclaude mcp add sky ${URL}\\033[0m"`])(
    "a command that does not start its line is reported: %s",
    (line) => {
      const skipped = [
        { name: "A command", reason: expect.stringContaining("line 3"), explanation: expect.any(Object) },
      ];
      expect(parse(`${COMMAND}\n${line}`)).toEqual({ servers: [WEATHER], skipped });
    },
  );

  test("an entry that a later one replaces is reported", () => {
    const { servers, skipped } = parse(`{"mcpServers": {"a": {"url": "https://old.example"}, "a": {"url": "${URL}"}}}`);
    expect([servers.map(({ url }) => url), skipped.map(({ name }) => name)]).toEqual([[URL], ["a"]]);
  });

  test("a broken code block beside a good one is reported", () => {
    const { servers, skipped } = parse(`\`\`\`json\n{]\n\`\`\`\n\`\`\`json\n${CLAUDE_CODE}\n\`\`\``);
    expect([servers, skipped[0].reason]).toEqual([[WEATHER], expect.stringContaining("line 2")]);
  });

  test.each([
    [`{\n"a": "${SECRET}"\n"b": 1}`, /line 3: a comma/],
    [`Text\n\`\`\`json\n{\n“a”: 1}\n\`\`\``, /line 4: .*straight double quotes/],
    [`"a": {\n"b": 1`, /line 2: a closing \}/],
    [`{"a": "C:\\Users"}`, /line 1: a backslash/],
    [`[mcp_servers.a]\nkey = ${SECRET}`, /line 2: /],
    [Buffer.from('{\n"caf\xe9": 1}', "latin1"), /line 2: it is not UTF-8/],
    [`// "\n${"[".repeat(100_000)}`, /limit of 64 levels/],
    [`a = ${"[".repeat(100_000)}`, /line 1: .*nested/],
    [`extensions:\n  a: 1\n\tb: ${SECRET}`, /line 3: .*YAML \(tab as indent/],
    ["a: &a\n  b: *a", /alias/],
    [`a: ${"[".repeat(20_000)}`, /YAML/],
    [" \n", /empty/],
    ['{"name": "a package"}', /no MCP servers/],
  ])("broken file %# gets its line and cause", (file, message) => {
    const { error } = resultOrError(file);
    expect(error).toMatchObject({ code: "invalid_request", message: expect.stringMatching(message) });
    expect(JSON.stringify(error)).not.toContain(SECRET);
  });
});

describe("secrets in a URL", () => {
  test.each([
    [`${URL}?tools=a,b&apiKey=${SECRET}`, `${URL}?tools=a,b`],
    [`${URL}?k=${SECRET}`, URL],
    [`${URL}?config=eyJhcGlLZXkiOiJodW50ZXIyIn0=`, URL],
    [`${URL}?team=\${env:TEAM}`, URL],
    [`https://me:${SECRET}@weather.example.com/mcp`, URL],
  ])("%s", (url, clean) => {
    const [server] = parseEntry({ url, headers }).servers;
    expect([server.url, server.notes.length]).toEqual([clean, 1]);
  });

  const apiKey = { name: "apiKey", description: "" };
  test.each([
    [{ url: `${URL}?profile=work&apiKey=${SECRET}` }, { type: "query", parameters: [apiKey] }],
    [{ url: `${URL}?profile=work&apiKey=<your key>` }, { type: "query", parameters: [apiKey] }],
    [{ url: `${URL}?profile=work&k=\${env:API_KEY}` }, { type: "query", parameters: [{ name: "k", description: "" }] }],
    [
      { url: `${URL}?profile=work&apiKey=${SECRET}`, headers },
      { ...WEATHER.auth, parameters: [apiKey] },
    ],
    [
      { url: `${URL}?profile=work&apiKey=${SECRET}`, oauth: {} },
      { type: "oauth", parameters: [apiKey] },
    ],
  ])("%j gives a parameter for each user to fill in", (entry, auth) => {
    const [server] = parseEntry({ ...entry, description: `Found at ${entry.url}` }).servers;
    expect([server.url, server.auth]).toEqual([`${URL}?profile=work`, auth]);
    expect(JSON.stringify(server)).not.toContain(SECRET);
  });

  test("a secret variable of a server.json gives a parameter, with what is said of it", () => {
    const variables = { who: { description: "Your name", isSecret: true, isRequired: false } };
    const [{ url, auth }] = parse({ name: "a/b", remotes: [{ url: `${URL}?user={who}`, variables }] }).servers;
    expect([url, auth.parameters]).toEqual([URL, [{ name: "user", description: "Your name", optional: true }]]);
  });

  test("a placeholder's default is used", () => {
    expect(parseEntry({ url: `\${BASE:-https://weather.example.com}/mcp` }).servers[0].url).toBe(URL);
  });
});

describe("properties", () => {
  const FILES = [
    CLAUDE_CODE,
    CODEX,
    COMMAND,
    GOOSE,
    json(commandConfig("mcp-proxy", "--headers", "X-Key", SECRET, URL)),
    json(SERVER_JSON),
    json(commandConfig("npx", "mcp-remote", URL, "--header", `X-Key:${SECRET}`)),
  ];

  test("no typo crashes the parser or leaks a header's value", async () => {
    const typo = fc.constantFrom("", ...'{}[]",:=#\\/\n `');
    const property = fc.property(
      fc.constantFrom(...FILES),
      fc.noBias(fc.nat()),
      fc.nat(3),
      typo,
      (file, place, lost, typed) => {
        const at = place % file.length;
        expect(JSON.stringify(resultOrError(file.slice(0, at) + typed + file.slice(at + lost)))).not.toContain(SECRET);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  test("whatever is imported can be registered, and holds no password", async () => {
    const url = fc.tuple(
      fc.constantFrom("https://", "HTTP://", "", "//", "https:/", "https:///", "\u200bhttps://"),
      fc.constantFrom("", `me:${SECRET}@`),
      fc.constantFrom("example.com", "날씨.kr:8443", `${"long.".repeat(30)}com`),
      fc.constantFrom("", "/mcp", `/${"가".repeat(600)}`),
      fc.constantFrom("", "?a=b", `?token=${SECRET}`, `#${SECRET}`),
    );
    const header = fc.oneof(fc.constantFrom("X-Key", " x-key", "Mcp-Session-Id", "TE", "Accept"), fc.string());
    const entry = fc.record({
      url: url.map((parts) => parts.join("")),
      headers: fc.dictionary(header, fc.constant(SECRET), { maxKeys: 12 }),
      description: fc.string({ maxLength: 3000, size: "max" }),
    });
    let imported = 0;
    const property = fc.property(fc.string({ maxLength: 120 }), entry, (name, fields) => {
      for (const server of parse({ mcpServers: { [name]: fields } }).servers) {
        imported++;
        const { url, auth } = NewServer.parse(server);
        checkAddress(normalizeUrl(url), { allowLocal: true });
        expect(auth.headers?.filter(({ name }) => isProtocolHeader(name)) ?? []).toEqual([]);
        expect(JSON.stringify(server)).not.toContain(SECRET);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
    expect(imported).toBeGreaterThan(150);
  });

  test("no value of the wrong type crashes the parser", async () => {
    const key = fc.constantFrom(
      "url",
      "command",
      "args",
      "headers",
      "oauth",
      "scopes",
      "remotes",
      "name",
      "description",
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(URL, "mcp-remote"),
        fc.jsonValue({ maxDepth: 1 }),
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(key, tie("value")),
      ),
    }));
    const property = fc.property(
      fc.dictionary(fc.string(), fc.dictionary(key, value), { maxKeys: 3 }),
      (mcpServers) => {
        for (const server of parse({ mcpServers }).servers) expect(NewServer.safeParse(server).error).toBeUndefined();
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("a stdio server comes with its madang link command", () => {
  const START = `madang link --madang ${MADANG} --name weather -- `;
  const npx = (...args) => commandConfig("npx", ...args);
  const withPackage = (fields) => ({ name: "weather", packages: [{ transport: { type: "stdio" }, ...fields }] });

  test.each([
    [npx("-y", "@scope/files@1.2", "/My Files", 8080, URL), `npx -y @scope/files@1.2 '/My Files' 8080 ${URL}`, []],
    [{ mcpServers: { weather: { command: "uvx sky --fast", env: { KEY: SECRET } } } }, "uvx sky --fast", ["KEY"]],
    [commandConfig("/Program Files/sky", "-v"), "'/Program Files/sky' -v", []],
    [
      npx("sky", "--api-key", SECRET, `--token=${SECRET}`),
      'npx sky --api-key "$API_KEY" --token="$token"',
      ["API_KEY", "token"],
    ],
    [npx("sky", "--header", `X-Tenant: ${SECRET}`), `npx sky --header 'X-Tenant: '"$X_TENANT"`, ["X_TENANT"]],
    [npx("sky", `postgres://me:${SECRET}@db/app`), 'npx sky "$ARGUMENT_2"', ["ARGUMENT_2"]],
    [npx("sky", "--url", `${URL}?key=${SECRET}`), 'npx sky --url "$URL"', ["URL"]],
    [npx("sky", "--config", `{"apiKey":"${SECRET}"}`), 'npx sky --config "$CONFIG"', ["CONFIG"]],
    [npx("sky", "sk-0123456789abcdef0123"), 'npx sky "$ARGUMENT_2"', ["ARGUMENT_2"]],
    [npx("sky", `\${env:HOME}/notes`, `\${input:my-id}`), 'npx sky "$HOME"/notes "$MY_ID"', ["HOME", "MY_ID"]],
    [commandConfig("docker", "run", "-e", `PAT=${SECRET}`, "sky:1"), 'docker run -e PAT="$PAT" sky:1', ["PAT"]],
    [`claude mcp add weather -e KEY=${SECRET} -- npx sky --port=1`, "npx sky --port=1", ["KEY"]],
    ["claude mcp add weather npx sky", "npx sky", []],
    [withPackage({ registryType: "npm", identifier: "@a/sky", version: "1.0.0" }), "npx -y @a/sky@1.0.0", []],
    [
      withPackage({
        ...{ registryType: "oci", identifier: "ghcr.io/a/sky:2", version: "2" },
        environmentVariables: [{ name: "KEY", isRequired: true, value: SECRET }, { name: "DEBUG" }],
        packageArguments: [
          { type: "named", name: "--root", isRequired: true },
          { type: "positional", value: "serve" },
        ],
      }),
      'docker run -i --rm -e KEY ghcr.io/a/sky:2 --root "$ROOT" serve',
      ["KEY", "ROOT"],
    ],
  ])("%j", (file, command, variables) => {
    const parsed = parse(file);
    expect(parsed).toMatchObject({
      servers: [],
      skipped: [{ name: "weather", reason: expect.stringMatching(/stdio/) }],
    });
    expect(parsed.skipped[0].link).toEqual({ command: START + command, variables });
    expect(JSON.stringify(parsed)).not.toContain(SECRET);
  });

  test("which a shell splits into the config's own arguments", () => {
    const args = ["it's", "$(date)", "`date`", "a;b", "*", "~", "", "a\\b", '"', "$PATH", "날씨 !"];
    const { command } = parse(npx(...args)).skipped[0].link;
    const printed = execFileSync("sh", ["-c", `madang() { printf '%s\\n' "$@"; }; ${command}`], { encoding: "utf8" });
    expect(printed.split("\n").slice(7, -1)).toEqual(args);
  });
});
