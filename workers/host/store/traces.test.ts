import { expect, onTestFinished, test, vi } from "vitest";
import { openMemoryStorage } from "../../../test/fixtures/memory-storage.ts";
import { openJsonStore } from "../../platform/storage/json-store.ts";
import { expireTraces, openTrace, readTrace, traceApp } from "./traces.ts";

const DAY_MS = 86_400_000;
const [FIRST, SECOND] = [1, 2].map((number) => ({ id: `turn ${number}`, number }));
const OF_APP = { app: "ui://board", callId: "call" };

function entry(label, daysAgo, fields = {}, body = "") {
  const startedAt = new Date(Date.now() - daysAgo * DAY_MS).toISOString();
  return { label, startedAt, request: { body }, response: null, ...fields };
}

function openStore() {
  const { kv } = openMemoryStorage(new Map(), () => {});
  const store = openJsonStore(kv);
  const storedCharacters = () => [...kv.list({})].flat().join("").length;
  return {
    store,
    storedCharacters,
    labels: () => Array.from(store.list({ prefix: "trace:" }), ({ value }) => value.label),
  };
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

const TOOLS = Array.from({ length: 100 }, (_, n) => ({ name: `tool${n}`, description: `날씨 ${n} 😀 `.repeat(50) }));
const SYSTEM = [{ source: "user", text: "Be brief. ".repeat(2000) }];

/** A request to a model with the messages from `first` to `last`. */
function modelEntry(daysAgo, first, last) {
  const messages = Array.from({ length: last - first }, (_, n) => ({ content: `"${first + n}" `.repeat(200) }));
  const body = JSON.stringify({ system: SYSTEM[0].text, messages, tools: TOOLS });
  return entry("model", daysAgo, { kind: "model", system: SYSTEM, request: { headers: {}, body } });
}

test.each([
  ["grows", () => 0],
  ["loses its oldest messages", (step) => step * 2],
])("a prompt that %s is not stored again at each step, and each request reads as it was sent", (_how, firstAt) => {
  const { store, storedCharacters } = openStore();
  const sent = Array.from({ length: 40 }, (_, step) => modelEntry(0, firstAt(step), 200 + step * 2));
  for (const [number, each] of sent.entries()) openTrace(store, { id: "turn", number }, 7)(each);
  expect(storedCharacters()).toBeLessThan(5 * sent.at(-1).request.body.length);
  for (const [number, each] of sent.entries()) {
    const added = { id: expect.any(String), turnId: "turn", expiresAt: expect.any(String) };
    expect(readTrace(store, number, { limit: 50 }).items).toEqual([{ ...each, ...added }]);
  }
});

test("tools that differ in only a few digits are not stored again at each step either", () => {
  for (let family = 0; family < 50; family++) {
    const { store, storedCharacters } = openStore();
    const tools = Array.from({ length: 100 }, (_, n) => ({
      name: `find_${n % 10}_${Math.floor(n / 10)}`,
      description: `Searches archive ${n % 10}.`.padEnd(450 + family, "."),
    }));
    const [first, second] = ["One", "Two"].map((content, number) => {
      const body = JSON.stringify({ messages: [{ content }], tools });
      openTrace(store, { id: "turn", number }, 7)(entry("model", 0, { kind: "model" }, body));
      return storedCharacters();
    });
    expect(second - first, `family ${family}`).toBeLessThan(first / 2);
  }
});

test("a request that the first release stored whole reads as before", () => {
  const { store } = openStore();
  const stored = { ...modelEntry(0, 0, 20), id: "0000000001-1-0000000000", expiresAt: "9999-01-01T00:00:00.000Z" };
  store.put(`trace:${stored.id}`, stored);
  expect(readTrace(store, 1, { limit: 50 }).items).toEqual([stored]);
});

test("a prompt's text outlives the first entry that had it, and goes with the last", () => {
  const { store, storedCharacters } = openStore();
  openTrace(store, FIRST, 7)(modelEntry(9, 0, 20));
  const later = modelEntry(1, 0, 20);
  openTrace(store, SECOND, 7)(later);
  const before = storedCharacters();
  expireTraces(store);
  expect(storedCharacters()).toBeLessThan(0.6 * before);
  expect(readTrace(store, SECOND.number, { limit: 50 }).items).toMatchObject([later]);
  vi.setSystemTime(Date.now() + 6 * DAY_MS);
  onTestFinished(() => void vi.useRealTimers());
  expect(expireTraces(store)).toBeNull();
  expect([...store.list({})]).toEqual([]);
});
