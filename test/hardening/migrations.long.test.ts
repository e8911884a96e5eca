import { test } from "vitest";
import { expectWholeAfterUpgrade, MIGRATIONS } from "./upgrade.ts";

test.each(MIGRATIONS.slice(2, -1))("a data folder that was filled at %s holds the same after an upgrade", (name) =>
  expectWholeAfterUpgrade(name),
);
