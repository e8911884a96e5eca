import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { anonymousCaller, signUp } from "../support/caller.ts";
import { ROOT, startNpm } from "../support/command.ts";
import { READY_LINE } from "../support/product.ts";
import { scratchFolder } from "../support/scratch.ts";

test("a fresh clone starts with one command, twice at once, and reloads in development", async () => {
  const cwd = scratchFolder();
  execFileSync("git", ["clone", "--quiet", ROOT, cwd]);
  const edit = (path, from, to) =>
    writeFileSync(join(cwd, path), readFileSync(join(cwd, path), "utf8").replace(from, to));
  async function run(script, data) {
    const npm = startNpm(["run", script, "--", "--port", "0", "--data", join(".data", data)], cwd);
    onTestFinished(npm.kill);
    return { ...npm, url: (await npm.waitFor(READY_LINE))[1] };
  }

  const both = await Promise.all([run("start", "one"), run("start", "two")]);
  const log = both.map((npm) => npm.log()).join("");
  expect(log.match(/^(Installing|Building).*/gm).sort()).toEqual([
    "Building dist/web",
    "Building dist/worker",
    "Installing dependencies",
  ]);
  for (const npm of both) expect((await anonymousCaller(npm).get("/health")).body).toEqual({ ok: true });
  await Promise.all(both.map((npm) => npm.stop()));
  expect(execFileSync("git", ["status", "--porcelain"], { cwd, encoding: "utf8" })).toBe("");

  const dev = await run("dev", "one");
  expect(dev.log()).not.toMatch(/Installing|Building/);
  const user = await signUp(dev);
  expect(await (await user.fetch("/")).text()).toContain("/@vite/client");
  expect((await user.fetch("/api/client.ts")).headers.get("content-type")).toContain("javascript");

  edit("workers/contract/reasons/requests.ts", "There is no route", "Nothing answers");
  await dev.waitFor(/Reloaded the Worker/);
  expect((await user.get("/nothing")).body.error.message).toContain("Nothing answers");

  edit("workers/index.ts", "export default", "export defau lt");
  await dev.waitFor(/The build of dist\/worker failed/);
  expect((await user.get("/me")).status).toBe(200);
  expect(await dev.stop()).toBe(0);
});
