import { readdirSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { STANDARD_TOOLS, startMcpServer } from "../fixtures/mcp-server.ts";
import { signUp, withToken } from "../support/caller.ts";
import { startCli } from "../support/command.ts";
import { startProduct } from "../support/product.ts";
import { scratchFolder } from "../support/scratch.ts";

const [echo] = STANDARD_TOOLS;
const [product, server] = await Promise.all([startProduct(), startMcpServer({ kind: "raw" })]);
const atProduct = { MADANG_URL: product.url, MADANG_TOKEN: (await withToken(await signUp(product))).token };
afterAll(() => Promise.all([product.stop(), server.close()]));

async function check(args, options = {}, env = atProduct) {
  Object.assign(server.options, { tools: [echo], key: {}, ...options });
  const command = startCli(["check", ...args], { cwd: scratchFolder(), env });
  return { code: await command.exited, stdout: command.stdout(), log: command.log() };
}

test("with no Madang named it starts its own, prints only the JSON, and leaves nothing behind", async () => {
  const TMPDIR = scratchFolder();
  const { code, stdout } = await check([server.url, "--json"], {}, { TMPDIR, MODELS: "openai:without-its-key" });
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ ok: true, tools: [{ name: "echo" }] });
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test("a warning fails only a strict check", async () => {
  const tools = [{ ...echo, description: "Echo" }];
  expect(await check([server.url], { tools })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("warning thin-description in echo"),
  });
  expect((await check([server.url, "--strict"], { tools })).code).toBe(1);
});

test("an error finding fails it, and the server's text can neither steer the terminal nor start a line", async () => {
  const { code, stdout } = await check([server.url], { tools: [{ ...echo, name: "bad\u001b[2J\rname\n0 errors" }] });
  expect(code).toBe(1);
  expect(stdout).toContain("error illegal-name");
  expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(stdout).not.toMatch(/^ *0 errors/m);
});

test("a problem is shown at its stage, and --header gets past it", async () => {
  const key = { "x-key": "a: b" };
  expect(await check([server.url], { key })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/✗ auth\s+auth_required/),
  });
  expect((await check([server.url, "--header", "X-Key: a: b"], { key })).code).toBe(0);
});

test("not being able to check is told apart from a failed check", async () => {
  expect(await check([server.url, "--token", "wrong"])).toMatchObject({
    code: 2,
    stdout: "",
    log: expect.stringContaining("token is wrong"),
  });
  expect(await check([server.url, "--madang", server.origin])).toMatchObject({
    code: 2,
    log: expect.stringContaining("did not answer"),
  });
  expect((await check([])).code).toBe(2);
});
