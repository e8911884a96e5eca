import { type Actor, type Fact, newEntry } from "../../audit/entries.ts";
import type { AuditOutbox } from "../../audit/outbox.ts";
import { callTool } from "../../bindings/call.ts";
import { callThrough, endingOf } from "../../bindings/call-entries.ts";
import { requireConnection } from "../../bindings/connections.ts";
import { requestViaConnection, type SessionOptions } from "../../bindings/request.ts";
import { allowTool } from "../../bindings/toolbox/changes.ts";
import type { CallOutcome, Connection } from "../../bindings/types.ts";
import type { AppCall, AppContext, AppEvent, AppRead } from "../../contract/chat/app-requests.ts";
import type { TraceEntry } from "../../contract/chat/trace.ts";
import type { JsonObject } from "../../contract/common.ts";
import { isVisibleTo } from "../../contract/protocol/app-rules.ts";
import { explainedResult, type ToolResult } from "../../contract/protocol/mcp.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { requestAnsweringRoots } from "../../mcp/methods/continuation.ts";
import { resultOf } from "../../mcp/methods/prompts-and-resources.ts";
import type { Sessions } from "../../mcp/session/sessions.ts";
import { ApiError, apiError } from "../../platform/errors.ts";
import type { JsonStore } from "../../platform/storage/json-store.ts";
import { runQuery } from "../../platform/storage/queries.ts";
import { truncate } from "../../platform/text.ts";
import type { DialogueKey } from "../database/dialogue-key.ts";
import { dialogueWithToolboxQuery } from "../database/dialogues.ts";
import { findCallRecord } from "../database/records.ts";
import { type NewTraceEntry, traceApp } from "../store/traces.ts";
import { findRecord } from "../store/transcript.ts";
import { keepAppContext } from "./model-context.ts";
import { openRequestBudget } from "./request-budget.ts";

/** Names an app by the call that it shows. */
export interface AppKey extends DialogueKey {
  callId: string;
  /** Set while the user's storage is full. The app then goes on working, and adds nothing to the trace. */
  isUntraced?: boolean;
}

interface AppRequestsOptions {
  env: Env;
  store: JsonStore;
  audit: AuditOutbox;
  traceDays: number;
  /** Gives the dialogue's sessions, which the caller closes. */
  openSessions(): Sessions;
  /** Returns a turn's number, unless the object has never known that turn, as after a restore of D1 alone. */
  findTurnNumber(turnId: string): number | undefined;
  /** Arranges that the new trace entry is counted, and deleted when it expires. */
  onTrace(): void;
}

interface ShownApp extends AppKey {
  server: string;
  uri: string;
  trace(entry: NewTraceEntry): void;
}

/**
 * Answers the requests of a dialogue's MCP Apps. They belong to no turn, so they change no record and can be made while
 * one runs. Each goes into the trace of the turn whose call the app shows.
 */
export class AppRequests {
  readonly #options: AppRequestsOptions;
  readonly #budget = openRequestBudget();
  readonly #stopped = new AbortController();

  constructor(options: AppRequestsOptions) {
    this.#options = options;
  }

  call(key: AppKey, actor: Actor, { tool, arguments: input, approved, always }: AppCall): Promise<ToolResult> {
    const { env, audit } = this.#options;
    return this.#serve(key, "tools/call", { name: tool, arguments: input }, async (app) => {
      const recordRefusal = (fact: Fact, detail = "tool_unavailable") =>
        audit.add(newEntry(actor, { ...fact, via: "app", outcome: "denied", detail }));
      const connection = await this.#connect(app).catch((error: unknown) => {
        if (error instanceof ApiError) recordRefusal({ action: "tool.called", server: app.server, tool });
        throw error;
      });
      if (!connection.tools.some((each) => each.name === tool && isVisibleTo("app", each))) {
        recordRefusal(callThrough(connection, tool));
        throw apiError("app_tool_not_found", { slug: app.server, tool: truncate(tool, 200) });
      }
      if (connection.asks.includes(tool) && !approved) {
        recordRefusal(callThrough(connection, tool), "approval_required");
        throw apiError("approval_required", { tool });
      }
      if (approved && always) await allowTool(env, actor, connection, tool);
      const entry = newEntry(actor, { ...callThrough(connection, tool), via: "app" });
      const finish = audit.begin(entry);
      const outcome = await this.#inSession(app, (options) =>
        callTool(env, connection, { tool, arguments: input }, options),
      );
      const result = resultForApp(outcome, connection);
      finish({ ...entry, ...endingOf(result), durationMs: Date.now() - entry.at });
      return result;
    });
  }

  read(key: AppKey, { method, ...params }: AppRead): Promise<JsonObject> {
    return this.#serve(key, method, params, async (app) => {
      const connection = await this.#connect(app);
      return resultOf(
        await this.#inSession(app, (options) =>
          requestAnsweringRoots(
            (name, sent) => requestViaConnection(this.#options.env, connection, name, sent, options),
            method,
            params,
          ),
        ),
      );
    });
  }

  setContext(key: AppKey, context: AppContext): Promise<{ text: string }> {
    const method = "ui/update-model-context";
    return this.#serve(key, method, context, async (app) => {
      const text = keepAppContext(this.#options.store, app, context);
      app.trace(pageEntry(app, method, context));
      return { text };
    });
  }

  report(key: AppKey, { method, params, outcome }: AppEvent): Promise<null> {
    return this.#serve(key, method, params, async (app) => {
      app.trace({ ...pageEntry(app, method, params), outcome });
      return null;
    });
  }

  /** Cancels the requests that are at a server, and all later ones. */
  stop(): void {
    this.#stopped.abort();
  }

  /** Answers a request within its app's budget, and traces it if it is refused. */
  async #serve<Result>(
    key: AppKey,
    method: string,
    params: JsonObject,
    answer: (app: ShownApp) => Promise<Result>,
  ): Promise<Result> {
    const app = await this.#findApp(key);
    return this.#budget(key.callId, () =>
      answer(app).catch((error: unknown) => {
        if (error instanceof ApiError) app.trace({ ...pageEntry(app, method, params), ...refusalOf(error) });
        throw error;
      }),
    );
  }

  async #findApp(key: AppKey): Promise<ShownApp> {
    const { env, store, traceDays, findTurnNumber, onTrace } = this.#options;
    const { callId } = key;
    const record =
      findRecord(store, ({ content }) => content.some((part) => part.type === "tool_call" && part.callId === callId)) ??
      (await findCallRecord(env, key, callId));
    const call = record?.content.filter((part) => part.type === "tool_call").find((part) => part.callId === callId);
    if (!record || !call?.app) throw apiError("app_call_not_found");
    const { server } = call;
    const { uri } = call.app;
    const { turnId } = record;
    const number = findTurnNumber(turnId);
    function trace(entry: NewTraceEntry): void {
      if (number === undefined || key.isUntraced) return;
      traceApp(store, { id: turnId, number }, traceDays, { ...entry, server, callId, app: uri });
      onTrace();
    }
    return { ...key, server, uri, trace };
  }

  /** The connection is read for each request, so the newest rules of the dialogue's toolbox apply. */
  async #connect({ userId, dialogueId, server }: ShownApp): Promise<Connection> {
    const { env } = this.#options;
    const { toolbox } = await runQuery(dialogueWithToolboxQuery(env, { userId, dialogueId }));
    return requireConnection(env, toolbox, server);
  }

  #inSession<Result>(
    app: ShownApp,
    send: (options: SessionOptions & { signal: AbortSignal }) => Promise<Result>,
  ): Promise<Result> {
    const sessions = this.#options.openSessions();
    return send({
      sessions,
      logLevel: "debug",
      signal: this.#stopped.signal,
      onExchange: (exchange) => app.trace({ ...exchange, kind: "mcp" }),
    }).finally(() => void sessions.close());
  }
}

/** An app's call has no turn to pause, so one that needs the user ends with an error that says what to do. */
function resultForApp(outcome: CallOutcome, { name }: Connection): ToolResult {
  if (outcome.kind === "result") return outcome.result;
  return explainedResult(
    outcome.kind === "auth" ? explain("app_call_needs_credential", { server: name }) : explain("app_call_needs_input"),
  );
}

/** Makes the trace entry of a message from an app that went no further than Madang. */
function pageEntry({ uri }: ShownApp, method: string, params: JsonObject): NewTraceEntry {
  return {
    kind: "app",
    label: method,
    startedAt: new Date().toISOString(),
    durationMs: 0,
    request: { method: "postMessage", url: uri, headers: {}, body: JSON.stringify(params) },
    response: null,
  };
}

function refusalOf({ code, explanation }: ApiError): Pick<TraceEntry, "outcome" | "error" | "reason" | "values"> {
  const { message, reason, values } = explanation;
  return code === "approval_required" ? { outcome: "asked" } : { error: message, reason, values };
}
