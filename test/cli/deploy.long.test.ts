import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startCloudflare } from "../fixtures/cloudflare.ts";
import { ROOT, startCli } from "../support/command.ts";
import { scratchFolder } from "../support/scratch.ts";

const cloudflare = await startCloudflare();
const { account } = cloudflare;
afterAll(cloudflare.close);

async function deploy(settings = "", { account, env } = cloudflare) {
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

test("a first deploy whose upload failed is repeated with the stores that it had made", async () => {
  const other = await startCloudflare();
  onTestFinished(other.close);
  const files = readdirSync(ROOT).filter((name) => name.includes("wrangler."));
  other.account.uploadsAreDown = true;
  expect(await deploy("", other)).toEqual({ code: 2, log: expect.stringContaining("safe to repeat") });
  expect(other.account.changes.toSorted()).toEqual(["database", "namespace", "namespace"]);

  other.account.uploadsAreDown = false;
  const repeated = await deploy("", other);
  expect(repeated.code, repeated.log).toBe(0);
  expect(other.account.changes.filter((change) => change !== "migration")).toEqual(["upload", "secrets"]);
  const titleOf = (id) => other.account.namespaces.find((namespace) => namespace.id === id).title;
  const bound = other.account.worker.bindings.filter(({ type }) => type === "kv_namespace");
  expect(Object.fromEntries(bound.map(({ name, namespace_id }) => [name, titleOf(namespace_id)]))).toEqual({
    KV: "madang-kv",
    OAUTH_KV: "madang-oauth-kv",
  });
  expect(readdirSync(ROOT).filter((name) => name.includes("wrangler."))).toEqual(files);
});

test("nothing changes while it is unknown which secrets exist", async () => {
  account.secretsAreDown = true;
  expect(await deploy()).toEqual({ code: 2, log: expect.stringContaining("Nothing was changed") });
  expect(account.changes).toEqual([]);
});
