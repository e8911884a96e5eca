import { expect, test } from "vitest";
import { openMemoryStorage } from "../../../test/fixtures/memory-storage.ts";
import { openJsonStore } from "../../platform/storage/json-store.ts";
import {
  appendRecord,
  clearTranscriptIfDrained,
  markDrained,
  newestRecord,
  nextPosition,
  readOutbox,
} from "./transcript.ts";

test("the transcript is cleared only once D1 has all of it, and its positions are not used again", () => {
  const store = openJsonStore(openMemoryStorage(new Map()).kv);
  const append = () =>
    appendRecord(store, { position: nextPosition(store), turnId: "turn", role: "user", content: [] });
  const drainOneAndClear = () => {
    markDrained(store, readOutbox(store, { limit: 1 }));
    clearTranscriptIfDrained(store);
    return newestRecord(store)?.position;
  };
  append();
  append();
  expect([drainOneAndClear(), drainOneAndClear()]).toEqual([2, undefined]);
  append();
  expect(newestRecord(store).position).toBe(3);
});
