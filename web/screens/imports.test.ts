import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const WEB = dirname(import.meta.dirname);

const screenOf = (path) => /^screens\/([^/]+)\//.exec(path)?.[1];

test("only the routes import from a screen's folder", () => {
  const importers = globSync("**/*.{ts,tsx}", { cwd: WEB }).filter((path) =>
    [...readFileSync(join(WEB, path), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)]
      .map(([, specifier]) => screenOf(join(dirname(path), specifier)))
      .some((screen) => screen && screen !== screenOf(path)),
  );
  expect(importers).toEqual(["app/routes.tsx"]);
});
