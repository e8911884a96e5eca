import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { anonymousCaller, signUp } from "../support/caller.ts";
import { ROOT, SYSTEM_PATH, startCommand, startNpm } from "../support/command.ts";
import { READY_LINE } from "../support/product.ts";
import { scratchFolder } from "../support/scratch.ts";

async function npm(cwd, ...args) {
  const command = startNpm(args, cwd);
  expect(await command.exited, command.log()).toBe(0);
  return command.stdout().trim();
}

test.each([
  ["tarball", async (folder) => `./${await npm(ROOT, "pack", "--silent", "--pack-destination", folder)}`],
  // This installs the last commit, which has no build in it.
  ["git URL", () => `git+file://${ROOT}`],
])("installed from a %s into an empty folder, it serves the web app and a tool turn", async (_source, specifierIn) => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "package.json"), "{}");
  await npm(cwd, "install", "--prefer-offline", "--no-audit", "--no-fund", await specifierIn(cwd));

  const launcher = startCommand([join(cwd, "node_modules/.bin/madang"), "serve", "--port", "0"], {
    cwd,
    env: { PATH: SYSTEM_PATH },
  });
  onTestFinished(launcher.kill);
  const [, url] = await launcher.waitFor(READY_LINE);

  const page = await (await anonymousCaller({ url }).fetch("/")).text();
  const styles = await (await fetch(new URL(/href="([^"]+\.css)"/.exec(page)[1], url))).text();
  expect(styles).toContain(".flex{");

  const user = await signUp({ url });
  await user.put("/toolbox/calculator", {});
  const dialogue = await user.post("/dialogues", {});
  const { body } = await user.post(`/dialogues/${dialogue.body.id}/turns`, { text: "128 곱하기 7" });
  expect(body.records.flatMap(({ content }) => content)).toContainEqual(
    expect.objectContaining({ type: "tool_result", content: [{ type: "text", text: expect.stringContaining("896") }] }),
  );
  expect(await launcher.stop()).toBe(0);
});
