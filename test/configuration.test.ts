import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseSettings, SETTING_NAMES } from "../workers/contract/settings.ts";
import { ROOT } from "./support/command.ts";

test("the configuration page has a row for every setting, and for nothing else", () => {
  const firstCells = readFileSync(join(ROOT, "docs/configuration.md"), "utf8").match(/^\|[^|]+/gm);
  expect(
    firstCells
      .join()
      .match(/\b[A-Z][A-Z_]+\b/g)
      .sort(),
  ).toEqual(SETTING_NAMES.toSorted());
});

test("LOCATION_HINT takes every hint that workerd's types have, and the page names each", () => {
  const types = readFileSync(join(ROOT, "node_modules/@cloudflare/workers-types/index.d.ts"), "utf8");
  const hints = types.match(/type DurableObjectLocationHint =([^;]+);/)[1].match(/[a-z-]+/g);
  const required = { MADANG_SECRET: "s".repeat(16), PUBLIC_URL: "https://madang.example", SETUP_TOKEN: "t" };
  expect(hints).toContain("apac-ne");
  for (const hint of hints) {
    expect(parseSettings({ ...required, LOCATION_HINT: hint }).LOCATION_HINT).toBe(hint);
    expect(readFileSync(join(ROOT, "docs/configuration.md"), "utf8")).toContain(`\`${hint}\``);
  }
});
