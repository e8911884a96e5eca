import { EventSourceParserStream } from "eventsource-parser/stream";
import type { Caller } from "./caller.ts";

/** Reads an event stream at the test's own pace. Each event is its data, with the SSE `id` added. */
export function readEvents(response: Response) {
  const reader = response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  const seen = [];

  /** Reads up to and including the first event that matches, or else to the end. Returns all events read so far. */
  async function until(matches: (event) => boolean) {
    for (;;) {
      const { done, value } = (await reader?.read()) ?? { done: true };
      if (done) return seen;
      const event = { ...JSON.parse(value.data), id: value.id };
      if (event.type !== value.event) throw new Error(`The event ${value.event} carries the type ${event.type}`);
      seen.push(event);
      if (matches(event)) return seen;
    }
  }

  return { response, seen, until, all: () => until(() => false), drop: () => reader?.cancel() };
}

/** Gives the assistant's text as a client that follows the events would show it. */
export function shownText(events) {
  const texts = new Map<string, string>();
  for (const event of events) {
    if (event.type === "discard") texts.delete(event.recordId);
    if (event.type === "delta" && event.kind === "text") {
      texts.set(event.recordId, (texts.get(event.recordId) ?? "") + event.text);
    }
  }
  return [...texts.values()].join("");
}

export function partsOf(records, type: string) {
  return records.flatMap((record) => record.content).filter((part) => part.type === type);
}

/** Joins the text of the assistant's records. */
export function storedText(records) {
  const assistantRecords = records.filter((record) => record.role === "assistant");
  return partsOf(assistantRecords, "text")
    .map((part) => part.text)
    .join("");
}

/** Creates a dialogue for the caller, and returns methods for its routes. */
export async function openDialogue(caller: Caller, fields = {}) {
  const created = await caller.post("/dialogues", fields);
  if (created.status !== 201) throw new Error(`Making a dialogue answered ${JSON.stringify(created.body)}`);
  const path = `/dialogues/${created.body.id}`;

  async function stream(route: string, init: RequestInit) {
    const response = await caller.fetch(`/api/v1${path}/${route}`, init);
    if (!response.ok) throw new Error(`${route} answered ${response.status}: ${await response.text()}`);
    return readEvents(response);
  }

  return {
    id: String(created.body.id),
    path,
    /** Waits for the turn, and resolves to `{last, records}` or the error. */
    turn: async (body) => (await caller.post(`${path}/turns`, body)).body,
    answer: async (body) => (await caller.post(`${path}/answers`, body)).body,
    streamTurn: (body) => stream("turns", { method: "POST", body: JSON.stringify(body) }),
    streamAnswer: (body) => stream("answers", { method: "POST", body: JSON.stringify(body) }),
    events: (after?: string) => stream("events", { headers: after ? { "last-event-id": after } : {} }),
    status: async () => (await caller.get(path)).body.status,
    records: async () => (await caller.get(`${path}/records?limit=100`)).body.items,
    trace: async (query = "") => (await caller.get(`${path}/trace?${query}`)).body.items,
  };
}
