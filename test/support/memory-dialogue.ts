import { randomUUID } from "node:crypto";
import { setImmediate as tick } from "node:timers/promises";
import { failedResult } from "../../workers/contract/protocol/mcp.ts";
import { TurnRunner } from "../../workers/host/loop/runner.ts";
import { readHistory } from "../../workers/host/store/transcript.ts";
import { openJsonStore } from "../../workers/platform/storage/json-store.ts";
import { whenAborted } from "../../workers/platform/waits.ts";
import { type CrashPoint, openMemoryStorage } from "../fixtures/memory-storage.ts";
import { partsOf } from "./turns.ts";

/** How long `until` waits before it reports a turn as stuck. Opening a real model may have to load a module first. */
const STUCK_MS = 30_000;
const KEY = { userId: "ann", dialogueId: "dialogue" };
const never = () => new Promise<never>(() => {});

export const textOutcome = (text: string) => ({
  kind: "result",
  result: { isError: false, content: [{ type: "text", text }] },
});

/** Builds the connection to a server that has these tools, given as definitions or by name. */
export function connectionTo(slug: string, tools: (string | object)[], fields = {}) {
  const definitions = tools.map((tool) => ({
    inputSchema: { type: "object" },
    ...(typeof tool === "string" ? { name: tool } : tool),
  }));
  return { slug, name: slug, instructions: null, tools: definitions, asks: [], ...fields };
}

/**
 * Makes a model that needs no provider. Its script returns text, or `{text, calls, end}`. A call is `{tool, server?,
 * arguments?, refusal?}`. With `end: "hang"`, the model says its text and then waits to be stopped.
 */
export function scriptedModel(script, { maxTools = 128 } = {}) {
  const requests = [];
  return {
    id: "scripted",
    contextTokens: 100_000,
    maxTools,
    fitsTools: ({ tools }) => tools.length <= maxTools,
    requests,
    async ask(request) {
      const reply = script(request, requests.push(request) - 1);
      const { text = "", calls = [], end = "done" } = typeof reply === "string" ? { text: reply } : reply;
      const said = text ? [{ type: "text", text }] : [];
      if (text) request.onEvent({ type: "delta", kind: "text", text });
      for (const { server = "lab" } of calls) request.onEvent({ type: "calling", server });
      await (end === "hang" ? whenAborted(request.signal) : tick());
      if (request.signal.aborted) return { content: said, replay: null, refusals: {}, usage: null, end: "stopped" };

      const refusals = {};
      const parts = calls.map(({ refusal, ...call }) => {
        const callId = randomUUID();
        if (refusal) refusals[callId] = refusal;
        return { type: "tool_call", callId, server: "lab", arguments: {}, ...call };
      });
      return { content: [...said, ...parts], replay: null, refusals, usage: { inputTokens: 10, outputTokens: 1 }, end };
    },
  };
}

interface MemoryDialogueOptions {
  /** The model, or a function that opens it anew for each run. */
  model?: object;
  /** The tools of the server "lab". Each takes the call's request and hooks, and returns text or a call's outcome. */
  tools?: Record<string, (request, hooks) => unknown>;
  /** The tools that need approval. */
  asks?: string[];
  /** The servers, in place of "lab". */
  connections?: object[];
  /** The commits at which the object dies, by their number. It is started again at once. */
  crashes?: Record<number, CrashPoint>;
  toolShare?: number;
}

/**
 * Runs a dialogue's turns in Node: the real runner, loop and journal over storage in memory, with a scripted toolbox.
 * A test may replace what is in `resources` and `ports` at any time.
 */
export function openMemoryDialogue(options: MemoryDialogueOptions) {
  const { model, tools = {}, asks = [], crashes = {}, toolShare = 0.4 } = options;
  const { connections = [connectionTo("lab", Object.keys(tools), { asks })] } = options;
  const disk = new Map<string, unknown>();
  let commits = 0;
  let lastEventId = null;
  let instance: ReturnType<typeof startInstance>;

  function openToolbox(isAlive: () => boolean, connections) {
    const toolbox = {
      connections,
      refresh: () => dialogue.ports.refresh(toolbox),
      warmUp: ({ slug }) => dialogue.warmedUp.push(slug),
      countInvalidArguments: (_connection, tool) => dialogue.invalid.push(tool),
      close: () => dialogue.closedToolboxes++,
      taskLimitMs: 3_600_000,
      cancelTask: async (_connection, callId) => void dialogue.cancelled.push(callId),
      async call(_connection, request, hooks) {
        // A request leaves an object only once the writes before it are durable.
        await tick();
        if (!isAlive()) return never();
        dialogue.sent.push(structuredClone(request));
        const stopped = { kind: "result", result: failedResult("The call was stopped.", "stopped") };
        const outcome = await Promise.race([
          tools[request.tool](request, hooks),
          whenAborted(hooks.signal).then(() => stopped),
        ]);
        return typeof outcome === "string" ? textOutcome(outcome) : outcome;
      },
    };
    return toolbox;
  }

  function startInstance() {
    const storage = openMemoryStorage(disk, (keys) => {
      if (keys.includes("checkpoint") && !disk.has("alarm")) dialogue.commitsWithoutAlarm++;
    });
    function put(key: string, value: unknown) {
      storage.kv.put(key, value);
      const crashPoint = key === "checkpoint" && storage.alive && crashes[++commits];
      if (crashPoint) storage.crash(crashPoint);
    }
    const store = openJsonStore({ ...storage.kv, put });
    const runner = new TurnRunner({
      store,
      traceDays: 7,
      toolShare,
      readResources: () => dialogue.ports.readResources(),
      async openModel() {
        const opened = await dialogue.ports.openModel();
        const ask = (request) => (storage.alive ? opened.ask(request) : never());
        return Object.create(opened, { ask: { value: ask } });
      },
      openToolbox: (_journal, connections) => openToolbox(() => storage.alive, connections),
      onActive: () => storage.kv.put("alarm", true),
      onSleep: () => storage.kv.put("alarm", true),
      onClose() {},
      onAuditEntry: (entry) => store.put(`audit:${entry.id}`, entry),
    });
    runner.recover();
    return { storage, store, runner };
  }

  /** Lets the loop take one turn of the event loop, starts a dead object again, and reads the new events. */
  async function advance() {
    await tick();
    while (!instance.storage.alive) {
      dialogue.restarts++;
      instance = startInstance();
      await tick();
    }
    const { journal } = instance.runner;
    if (!journal) return;
    // The real alarm also ends once a turn needs no run and has reached D1.
    if (!journal.active && journal.pollAt === null) disk.delete("alarm");
    // The real alarm also wakes a turn whose task is due.
    if (disk.has("alarm")) instance.runner.wake();
    for (const { event, cursor } of journal.log.after(journal.log.cursorOf(lastEventId))) {
      dialogue.events.push(structuredClone(event));
      lastEventId = journal.log.idOf(cursor);
    }
  }

  const dialogue = {
    disk,
    resources: { connections, modelChoices: [{ id: "scripted" }] },
    ports: {
      readResources: async () => dialogue.resources,
      openModel: async () => (typeof model === "function" ? model() : model),
      refresh: async (_toolbox): Promise<string[]> => [],
    },
    /** The events that a reader has received who reconnects after every restart. */
    events: [],
    /** The calls that reached a server. */
    sent: [],
    /** The ids of the calls whose tasks were cancelled. */
    cancelled: [],
    warmedUp: [],
    invalid: [],
    closedToolboxes: 0,
    restarts: 0,
    /** How many commits became durable while no alarm was set to wake the object after a crash. */
    commitsWithoutAlarm: 0,
    get runner() {
      return instance.runner;
    },
    get store() {
      return instance.store;
    },
    records: () => readHistory(instance.store, Number.POSITIVE_INFINITY).records,
    auditEntries: () => Array.from(instance.store.list({ prefix: "audit:" }), ({ value }) => value),
    results: () => partsOf(dialogue.records(), "tool_result"),
    notices: (stage: string) => dialogue.events.filter((event) => event.stage === stage).map(({ message }) => message),
    advance,
    async until(condition: () => unknown) {
      for (const started = performance.now(); performance.now() - started < STUCK_MS; ) {
        await advance();
        if (condition()) return;
      }
      throw new Error(`The turn is stuck: ${disk.get("checkpoint")}`);
    },
    /** Waits until the turn has ended or paused, and returns its closing event. */
    async closed() {
      await dialogue.until(() => instance.runner.journal.log.closing);
      return instance.runner.journal.log.closing;
    },
    begin(text = "Go", opening = {}) {
      const defaults = { id: randomUUID(), model: "scripted", servers: null, fresh: false, unavailable: [] };
      instance.runner.begin(KEY, { ...defaults, content: [{ type: "text", text }], ...opening }, dialogue.resources);
    },
    turn(text?: string, opening = {}) {
      dialogue.begin(text, opening);
      return dialogue.closed();
    },
    submit({ id }, action: string, fields = {}) {
      instance.runner.answer(instance.runner.journal, { requestId: id, action, ...fields }, dialogue.resources);
    },
    answer(request, action: string, fields = {}) {
      dialogue.submit(request, action, fields);
      return dialogue.closed();
    },
    async stop() {
      void instance.runner.stop();
      await dialogue.until(() => instance.runner.journal.status === "idle");
      return instance.runner.journal.log.closing;
    },
    /** Kills the object once what it has written is durable, and starts it again. */
    restart() {
      instance.storage.crash("after");
      return advance();
    },
  };
  instance = startInstance();
  return dialogue;
}
