import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startCloudflare } from "../fixtures/cloudflare.ts";
import { startCli } from "../support/command.ts";
import { scratchFolder } from "../support/scratch.ts";

const { account, env, close } = await startCloudflare();
afterAll(close);

async function deploy(settings = "") {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "production.env"), settings);
  writeFileSync(join(cwd, ".dev.vars"), "ALLOW_LOCAL_SERVERS=true");
  account.changes.length = 0;
  const command = startCli(["deploy", "--settings", "production.env"], { cwd, env });
  return { code: await command.exited, log: command.log() };
}

test.each([
  ["SIGNUP=maybe", "The setting SIGNUP must be"],
  ["SINGUP=open", "SINGUP, which is not a setting"],
])("%s is refused before Cloudflare is asked", async (settings, message) => {
  expect(await deploy(settings)).toEqual({ code: 2, log: expect.stringContaining(message) });
  expect(account.changes).toEqual([]);
});

test("an empty account gets stores, tables and secrets, and an upgrade keeps them", async () => {
  const first = await deploy();
  expect(first.code, first.log).toBe(0);
  expect(account.changes.slice(-2)).toEqual(["migration", "secrets"]);
  expect(account.sqlite.prepare("select count(*) as count from servers").get()).toEqual({ count: 0 });
  const secrets = Object.fromEntries(account.secrets);
  expect(secrets).toEqual({
    MADANG_SECRET: expect.stringMatching(/^.{43}$/),
    SETUP_TOKEN: expect.stringMatching(/^.{43}$/),
    PUBLIC_URL: "https://madang.tester.workers.dev",
  });
  expect(first.log).toContain(`${secrets.PUBLIC_URL}/setup?token=${secrets.SETUP_TOKEN}`);

  const second = await deploy("OPENAI_API_KEY='sk-$HOME#1'\nMADANG_SECRET=another-secret-by-mistake");
  expect(second.code, second.log).toBe(0);
  expect(account.changes).toEqual(["upload", "secrets"]);
  expect(Object.fromEntries(account.secrets)).toEqual({ ...secrets, OPENAI_API_KEY: "sk-$HOME#1" });
  expect(second.log).not.toContain("sk-$HOME");
});

test("nothing changes while it is unknown which secrets exist", async () => {
  account.secretsAreDown = true;
  expect(await deploy()).toEqual({ code: 2, log: expect.stringContaining("Nothing was changed") });
  expect(account.changes).toEqual([]);
});
