import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readEvents } from "../../../test/support/turns.ts";
import { EventLog, START_CURSOR } from "./event-log.ts";
import { eventResponse } from "./sse.ts";

const DONE = { type: "complete", turnId: "turn", reason: "done", usage: null };
const newLog = () => new EventLog(3, { nextSerial: 1, closing: null });
const delta = (text, recordId = "a", kind = "text") => ({ type: "delta", recordId, kind, text });

/** Splits deltas into single characters, so that events compare equal however their deltas were merged or split. */
const spelledOut = (events) =>
  events.flatMap((event) => (event.type === "delta" ? [...event.text].map((text) => ({ ...event, text })) : [event]));

const anyEvent = fc.oneof(
  fc
    .tuple(
      fc.string({ unit: "grapheme", minLength: 1 }),
      fc.constantFrom("a", "b"),
      fc.constantFrom("text", "reasoning"),
    )
    .map((fields) => delta(...fields)),
  fc.constant({ type: "discard", recordId: "a" }),
  fc.nat().map((progress) => ({ type: "progress", stage: "tool", callId: "call", progress })),
);

test("a reader who resumes from any id, at any time, gets every event once", async () => {
  const step = fc.record({ event: anyEvent, commit: fc.boolean(), reads: fc.nat(3) });
  await fc.assert(
    fc.property(fc.array(step), (steps) => {
      const log = newLog();
      const got = [];
      let id = null;
      const read = (count) => {
        for (const next of log.after(log.cursorOf(id)).take(count)) {
          got.push(structuredClone(next.event));
          id = log.idOf(next.cursor);
        }
      };
      for (const { event, commit, reads } of steps) {
        log.append(event);
        if (commit) log.takeUnsaved();
        read(reads);
      }
      log.close(DONE);
      read(Infinity);
      expect(spelledOut(got)).toEqual(spelledOut([...steps.map(({ event }) => event), DONE]));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each(["2.1.0", "3.99.0", "nonsense", ""])(
  "the id %j, which this turn never gave out, leads to its start",
  (id) => {
    const log = newLog();
    log.append(delta("hello"));
    expect(log.cursorOf(id)).toEqual(START_CURSOR);
  },
);

test("a server that reports progress without end costs a bounded number of entries, and its last report is kept", () => {
  const log = newLog();
  for (let progress = 1; progress <= 10_000; progress++)
    log.append({ type: "progress", stage: "tool", callId: "call", progress });
  const reports = [...log.after(START_CURSOR)].map(({ event }) => event.progress);
  expect(reports).toHaveLength(201);
  expect(reports.at(-1)).toBe(10_000);
});

test("nothing queues up for a reader who does not read: they catch up in one piece", async () => {
  const log = newLog();
  const response = eventResponse(log, START_CURSOR);
  for (let count = 0; count < 5000; count++) {
    log.append(delta("x"));
    await Promise.resolve();
  }
  log.close(DONE);
  const events = await readEvents(response).all();
  expect(events.map(({ type, text }) => [type, text?.length])).toEqual([
    ["delta", 5000],
    ["complete", undefined],
  ]);
});

test("a reader who has had the closing event is told that there is nothing to send", async () => {
  const log = newLog();
  log.close(DONE);
  const [{ id }] = await readEvents(eventResponse(log, START_CURSOR)).all();
  expect(eventResponse(log, log.cursorOf(id)).status).toBe(204);
});
