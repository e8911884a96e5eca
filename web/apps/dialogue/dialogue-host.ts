import type { AppEvent, AppRead } from "../../../workers/contract/chat/app-requests.ts";
import type { JsonObject } from "../../../workers/contract/common.ts";
import { isJsonObject } from "../../../workers/contract/json.ts";
import { LIMITS } from "../../../workers/contract/limits.ts";
import type { ToolResult } from "../../../workers/contract/protocol/mcp.ts";
import { invalidate, queryClient } from "../../api/cache.ts";
import { callApi, hasReason } from "../../api/client.ts";
import { parseSafeUrl } from "../../markdown/links.tsx";
import type { AppHost } from "../types.ts";
import { coalesce, limitConcurrency } from "./pacing.ts";
import type { AskUser, Subject } from "./questions.ts";

/** A browser has six connections to an HTTP/1.1 origin, and the page needs some of them itself. */
const REQUESTS = { atOnce: 4, waiting: 100 };
/** An app may report its state at every step of a slider. Only the newest report of this long is sent. */
const CONTEXT_GAP_MS = 300;
const TRACE_GAP_MS = 1000;
const MAX_LOG_LINES = 50;
const MAX_URL_CHARACTERS = 8000;

interface DialogueHostOptions {
  dialogueId: string;
  callId: string;
  ask: AskUser;
  send(text: string): Promise<void>;
  /** Called with the text that the model will get from the app. */
  onContext(text: string): void;
}

export function toMcpResult({ content, structuredContent, isError, _meta }: ToolResult): JsonObject {
  return { content, isError, ...(structuredContent !== undefined && { structuredContent }), ...(_meta && { _meta }) };
}

/**
 * Answers the app of one call through the API, which applies the user's rules. No field of an app's request is copied
 * unless it is named here, so an app cannot choose a server or say that its call is approved.
 */
export function openDialogueHost({ dialogueId, callId, ask, send, onContext }: DialogueHostOptions): AppHost {
  const params = { id: dialogueId, callId };
  const inTurn = limitConcurrency(REQUESTS);
  const refreshTrace = coalesce(TRACE_GAP_MS, () => queryClient.invalidateQueries({ queryKey: ["trace", dialogueId] }));
  const request = <Result>(call: () => Promise<Result>): Promise<Result> =>
    inTurn(call).finally(() => void refreshTrace(undefined));
  let logLines = 0;

  /** The app is not kept waiting for its trace, and is not told if that fails. */
  function report(body: AppEvent): void {
    request(() => callApi("POST /dialogues/{id}/apps/{callId}/events", { params, body })).catch(() => {});
  }

  async function callTool(name: string, input: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    const post = (approval?: { approved: true; always: boolean }): Promise<ToolResult> =>
      request(() => {
        signal.throwIfAborted();
        const body = { tool: name, arguments: input, ...approval };
        return callApi("POST /dialogues/{id}/apps/{callId}/calls", { params, body });
      });
    try {
      return toMcpResult(await post());
    } catch (error) {
      if (!hasReason(error, "approval_required")) throw error;
    }
    const subject: Subject = { method: "tools/call", params: { name, arguments: input } };
    const result = await ask(
      subject,
      (always) => post({ approved: true, always }).finally(() => always && void invalidate("/toolbox")),
      signal,
    );
    if (result) return toMcpResult(result);
    if (!signal.aborted) report({ ...subject, outcome: "declined" });
    return { isError: true, content: [{ type: "text", text: "The user declined this call. The tool did not run." }] };
  }

  /** An offer stays open when its app stops waiting, since many apps wait only a few seconds. */
  async function offer(subject: Subject, act: () => unknown): Promise<JsonObject> {
    const answer = ask(subject, async () => {
      await act();
      return true;
    });
    report({ ...subject, outcome: "asked" });
    const isAccepted = await answer;
    report({ ...subject, outcome: isAccepted ? "accepted" : "declined" });
    return isAccepted ? {} : { isError: true };
  }

  const read = (body: AppRead): Promise<JsonObject> =>
    request(() => callApi("POST /dialogues/{id}/apps/{callId}/reads", { params, body }));

  const setContext = coalesce(CONTEXT_GAP_MS, async ({ content, structuredContent }: JsonObject) => {
    const body = {
      content: Array.isArray(content) ? content : [],
      structuredContent: isJsonObject(structuredContent) ? structuredContent : undefined,
    };
    onContext((await request(() => callApi("PUT /dialogues/{id}/apps/{callId}/context", { params, body }))).text);
  });

  return async (method, sent, signal) => {
    switch (method) {
      case "tools/call":
        return callTool(String(sent.name), isJsonObject(sent.arguments) ? sent.arguments : {}, signal);
      case "resources/read":
        return read({ method, uri: String(sent.uri) });
      case "resources/list":
      case "resources/templates/list":
        return read({ method, cursor: typeof sent.cursor === "string" ? sent.cursor : undefined });
      case "ui/message": {
        const text = messageText(sent.content);
        return offer({ method, params: { text } }, () => send(text));
      }
      case "ui/open-link": {
        const url = linkTarget(String(sent.url));
        return offer({ method, params: { url } }, () => window.open(url, "_blank", "noreferrer"));
      }
      case "ui/update-model-context":
        await setContext(sent);
        return {};
      case "notifications/message":
        if (++logLines <= MAX_LOG_LINES) report({ method, params: sent });
        return {};
    }
  };
}

function messageText(content: unknown): string {
  const blocks = Array.isArray(content) ? content.filter(isJsonObject) : [];
  const text = blocks.flatMap((block) => (block.type === "text" ? String(block.text) : [])).join("\n");
  if (text.trim() && text.length <= LIMITS.messageCharacters) return text;
  throw new Error(`A message needs text, of at most ${LIMITS.messageCharacters} characters.`);
}

function linkTarget(href: string): string {
  const url = parseSafeUrl(href);
  if (url && url.href.length <= MAX_URL_CHARACTERS) return url.href;
  throw new Error(`A link must be an http, https or mailto URL of at most ${MAX_URL_CHARACTERS} characters.`);
}
