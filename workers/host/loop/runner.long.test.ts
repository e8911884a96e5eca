import { test } from "vitest";
import { checkTurnsUnderRestarts } from "../../../test/faults/loop-scenario.ts";

test("10,000 turns that restart at arbitrary commits end, run no tool twice and give each call one result", () =>
  checkTurnsUnderRestarts(2, 10_000));
