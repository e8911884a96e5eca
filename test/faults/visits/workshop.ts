import { setTimeout as sleep } from "node:timers/promises";
import { InMemoryTaskStore as LegacyTaskStore } from "@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js";
import { McpServer as LegacyServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CreateMessageResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { sessionHandler } from "../../fixtures/mcp-sdk.ts";
import { type ReceivedMcpRequest, textResult } from "../../fixtures/mcp-server.ts";
import { SAMPLING_REQUEST } from "../../fixtures/mcp-tasks.ts";
import { startMcpServerForTest } from "../../support/market.ts";

const INFO = { name: "workshop", version: "1.0.0" };
const APP = { uri: "ui://workshop/view.html", mimeType: "text/html;profile=mcp-app" };
const POLL_MS = 500;
/** A task takes a few polls. */
const TASK_MS = 1200;

const define = (description: string, fields: object = {}) => ({
  description,
  inputSchema: z.object({ text: z.string().describe("The text to answer with") }),
  annotations: { readOnlyHint: true },
  ...fields,
});
const REPORT = define("Writes a report, as a task.", { execution: { taskSupport: "required" } });
const HAIKU = define("Has the client's model write a haiku.");

function withPlainTools(server, run) {
  server.registerTool("echo", define("Repeats the text that it is given."), run);
  server.registerTool("save_note", define("Saves a note, and so needs approval.", { annotations: {} }), run);
  server.registerTool("show", define("Shows a text in an app.", { _meta: { ui: { resourceUri: APP.uri } } }), run);
  server.registerResource("view", APP.uri, { mimeType: APP.mimeType }, () => ({
    contents: [{ ...APP, text: "<!doctype html><title>Workshop</title>" }],
  }));
  return server;
}

/** A task that has been cancelled meanwhile refuses its result. */
const finishLater = (finish: () => Promise<unknown>) =>
  void sleep(TASK_MS)
    .then(finish)
    .catch(() => {});

function modernHandler(run) {
  const store = new InMemoryTaskStore();
  onTestFinished(() => store.close());
  const { fetch } = createMcpHandler(() => {
    const tasks = new TasksExtension(store, { defaultPollIntervalMs: POLL_MS });
    const server = withPlainTools(new McpServer(INFO, { extensions: [tasks] }), run);
    server.registerTool("report", REPORT, async (input, context) => {
      const [result, task] = [run(input), await tasks.create(context)];
      finishLater(() => store.handle(task.taskId).complete(result));
      return task;
    });
    server.registerTool("haiku", HAIKU, (input, { mcpReq }) =>
      mcpReq.inputResponses ? run(input) : { resultType: "input_required", inputRequests: { poem: SAMPLING_REQUEST } },
    );
    return server;
  });
  return (request: Request) => fetch(request);
}

function legacyServerFactory(run) {
  const taskStore = new LegacyTaskStore();
  onTestFinished(() => taskStore.cleanup());
  const capabilities = { tasks: { cancel: {}, requests: { tools: { call: {} } } } };
  return () => {
    const server = withPlainTools(new LegacyServer(INFO, { capabilities, taskStore }), run);
    server.experimental.tasks.registerToolTask("report", REPORT, {
      async createTask(input, extra) {
        const [result, task] = [run(input), await extra.taskStore.createTask({ pollInterval: POLL_MS })];
        finishLater(() => taskStore.storeTaskResult(task.taskId, "completed", result));
        return { task };
      },
    });
    server.registerTool("haiku", HAIKU, async (input, { sendRequest }) => {
      const result = run(input);
      await sendRequest(SAMPLING_REQUEST, CreateMessageResultSchema);
      return result;
    });
    return server;
  };
}

/**
 * Starts a server with an app, a task and a sampling request: a `modern` one on SDK 2, or one with `session`s on SDK 1.
 * It takes any key in `x-key`. Each tool answers with its `text`, and `calls` lists only the calls whose tool ran, since
 * one that was refused before that may rightly be sent again. `fault` may answer in the server's place.
 */
export async function startWorkshop(kind: string, fault = (_received: ReceivedMcpRequest, _restart): unknown => {}) {
  const ran = [];
  function run(input) {
    ran.push({ arguments: input });
    return textResult(input.text);
  }
  const createServer = legacyServerFactory(run);
  const modern = modernHandler(run);
  const open = () => (kind === "modern" ? modern : sessionHandler({}, createServer));
  let handler = open();
  function restart() {
    handler = open();
  }
  const { url, requests } = await startMcpServerForTest({
    intercept: async (received, request) =>
      received.headers["x-key"]
        ? ((await fault(received, restart)) ?? handler(request))
        : new Response(null, { status: 401 }),
  });
  return { kind, url, requests, calls: () => ran };
}
