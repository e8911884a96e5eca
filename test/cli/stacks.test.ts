import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../cli/paths.ts";
import { workerModules } from "../../cli/serve/manifest.ts";
import { applySourceMaps } from "../../cli/serve/stacks.ts";

test.each([
  ["a module read at start-up", "There is no route"],
  ["a lazy module", "madang.session_token"],
])("a logged place in %s names the source's file and line", (_, sought) => {
  const { path } = workerModules().find(({ path }) => readFileSync(path, "utf8").includes(`\`${sought}`));
  const lines = readFileSync(path, "utf8").split("\n");
  const line = lines.findIndex((text) => text.includes(sought));
  const place = `${relative(ROOT, path)}:${line + 1}:${lines[line].indexOf(sought)}`;
  const [, file, number] =
    /^at a \((workers\/\S+\.ts):(\d+)\)$/.exec(applySourceMaps(`at a (file:///bundle/${place})`)) ?? [];
  expect(readFileSync(file, "utf8").split("\n")[Number(number) - 1]).toContain(sought);
});
