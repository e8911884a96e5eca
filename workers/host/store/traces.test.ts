import { expect, test } from "vitest";
import { openMemoryStorage } from "../../../test/fixtures/memory-storage.ts";
import { openJsonStore } from "../../platform/storage/json-store.ts";
import { expireTraces, openTrace, traceApp } from "./traces.ts";

const DAY_MS = 86_400_000;
const [FIRST, SECOND] = [1, 2].map((number) => ({ id: `turn ${number}`, number }));
const OF_APP = { app: "ui://board", callId: "call" };

function entry(label, daysAgo, fields = {}, body = "") {
  const startedAt = new Date(Date.now() - daysAgo * DAY_MS).toISOString();
  return { label, startedAt, request: { body }, response: null, ...fields };
}

function openStore() {
  const store = openJsonStore(openMemoryStorage(new Map(), () => {}).kv);
  return { store, labels: () => Array.from(store.list({ prefix: "trace:" }), ({ value }) => value.label) };
}

test("an app that is used long after its turn keeps no later turn's trace from expiring", () => {
  const { store, labels } = openStore();
  openTrace(store, FIRST, 7)(entry("first turn", 10));
  traceApp(store, FIRST, 7, entry("app", 0, OF_APP));
  openTrace(store, SECOND, 7)(entry("second turn", 9));
  const soonest = entry("second turn, resumed", 6);
  openTrace(store, SECOND, 7)(soonest);
  expect(expireTraces(store)).toBe(Date.parse(soonest.startedAt) + 7 * DAY_MS);
  expect(labels()).toEqual(["app", "second turn, resumed"]);
});

test("an app's oldest entries give way by number and by size, and the turn's own stay", () => {
  const { store, labels } = openStore();
  openTrace(store, FIRST, 7)(entry("turn", 1));
  for (let count = 1; count <= 205; count++) traceApp(store, FIRST, 7, entry(count, 0, OF_APP));
  expect([labels().length, ...labels().slice(0, 2)]).toEqual([201, "turn", 6]);
  for (const label of "abc") traceApp(store, FIRST, 7, entry(label, 0, OF_APP, "x".repeat(8_100_000)));
  expect(labels()).toEqual(["turn", "b", "c"]);
});
