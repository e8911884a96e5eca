import { test } from "vitest";
import { checkTurnsUnderRestarts } from "../../../test/faults/loop/check.ts";

const SEED = Number(process.env.LOOP_SEED ?? 2);

test("10,000 turns that restart at arbitrary commits end, run no tool twice and give each call one result", () =>
  checkTurnsUnderRestarts(SEED, 10_000));
