import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { anonymousCaller, signUp, signUpAdmin } from "../support/caller.ts";
import { ROOT, startCli, startNpm } from "../support/command.ts";
import { listen } from "../support/loopback.ts";
import { READY_LINE, startProduct } from "../support/product.ts";
import { scratchFolder } from "../support/scratch.ts";

function isServing(url) {
  return fetch(`${url}/api/v1/health`).then(
    (response) => response.ok,
    () => false,
  );
}

function serve(args, options = {}) {
  const launcher = startCli(["serve", ...args], { cwd: scratchFolder(), ...options });
  onTestFinished(launcher.kill);
  return launcher;
}

test.each([
  [["--port", "0"], { SIGNUP: "sometimes" }, /The setting SIGNUP must be open, invite, closed or sso/],
  [["--port", "0"], { MODELS: "gpt" }, /The setting MODELS has "gpt"/],
  [["--port", "eighty"], {}, /--port must be a number/],
  [["--prot", "1"], {}, /Unknown option '--prot'/],
  [["--port", "0", "--data", join(ROOT, "package.json/data")], {}, /The data folder cannot be made/],
])("%j with %j stops the start and says why", async (args, env, message) => {
  const launcher = serve(args, { env });
  expect(await launcher.exited).toBe(2);
  expect(launcher.log()).toMatch(message);
  expect(launcher.log()).not.toMatch(/^\s+at /m);
});

test("a port in use is named", async () => {
  const other = await listen(() => new Response());
  onTestFinished(other.close);
  const { port } = new URL(other.url);
  const launcher = serve(["--port", port]);
  expect(await launcher.exited).toBe(2);
  expect(launcher.log()).toContain(`Port ${port} is in use`);
});

test("the environment wins over .dev.vars, which wins over the defaults; SIGINT ends it all", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, ".dev.vars"), '# Local\nSIGNUP=closed\nALLOW_LOCAL_SERVERS="false"\n');
  const launcher = serve(["--port", "0"], { cwd, env: { SIGNUP: "invite" } });
  const [, url] = await launcher.waitFor(READY_LINE);
  expect(launcher.log().trim().split("\n"), "the setup link and the address, and no noise").toHaveLength(2);
  expect((await anonymousCaller({ url }).get("/instance")).body).toMatchObject({
    url,
    signUp: "invite",
    allowsLocalServers: false,
  });
  expect(statSync(join(cwd, ".data/secrets.env")).mode & 0o777).toBe(0o600);

  launcher.signal("SIGINT");
  expect(await launcher.exited).toBe(0);
  expect(await isServing(url)).toBe(false);
  expect(readdirSync(cwd).sort()).toEqual([".data", ".dev.vars"]);
});

test("a killed launcher leaves nothing on the port", async () => {
  const launcher = serve(["--port", "0"]);
  const [, url] = await launcher.waitFor(READY_LINE);
  launcher.signal("SIGKILL");
  await expect.poll(() => isServing(url)).toBe(false);
});

test("SIGTERM to npm start ends it all", async () => {
  const npm = startNpm(["start", "--", "--port", "0", "--data", scratchFolder()], ROOT);
  onTestFinished(npm.kill);
  const [, url] = await npm.waitFor(READY_LINE);
  await npm.stop();
  expect(await isServing(url)).toBe(false);
});

test("two instances keep their own state, which outlives a crash", async () => {
  const [first, second] = await Promise.all([startProduct(), startProduct()]);
  onTestFinished(() => Promise.all([first.stop(), second.stop()]));
  expect(first.log()).toContain(`${first.url}/setup?token=${first.setupToken}`);
  expect(second.setupToken).not.toBe(first.setupToken);

  const admin = await signUpAdmin(first);
  await signUp(second, { email: admin.email });
  const duplicate = serve(["--port", "0", "--data", first.dataDir]);
  expect(await duplicate.exited).toBe(2);
  expect(duplicate.log()).toContain(`Another Madang is using ${first.dataDir}`);

  await first.kill();
  const before = first.log().length;
  await first.restart();
  expect((await admin.get("/me")).body.role).toBe("admin");
  expect(first.log().slice(before)).not.toContain("/setup");
});
