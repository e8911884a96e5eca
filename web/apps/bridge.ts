import "./zod-without-eval.ts";
import { type BaseContext, isJSONRPCRequest, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import type { JsonObject } from "../../workers/contract/common.ts";
import { withDoubles } from "../../workers/contract/numbers.ts";
import { DARK_THEME, readHostContext } from "./host-context.ts";
import { MAX_MESSAGE_CHARACTERS, openMessageBudget } from "./message-budget.ts";
import type { AppHost, AppMethod, ShownCall } from "./types.ts";

/** An app gives up on a request after a minute without news of it, which is less than a person or a tool may take. */
const KEEP_ALIVE_MS = 20_000;

const CAPABILITIES = {
  serverTools: {},
  serverResources: {},
  openLinks: {},
  logging: {},
  message: { text: {} },
  updateModelContext: { text: {}, resource: {}, resourceLink: {}, structuredContent: {} },
};

/** What a bridge needs of the component that shows its frame. Each is read when it is used, so it may change. */
export interface FrameControls {
  call(): ShownCall | undefined;
  host(): AppHost | undefined;
  isFullScreen(): boolean;
  isLayoutLocked(): boolean;
  setFullScreen(isOn: boolean): void;
  onReady(): void;
  onHeight(pixels: number): void;
  onCloseRequest(): void;
  onFlood(): void;
}

export interface AppConnection {
  /** Tells the app what has changed in its call and around its frame. */
  update(): void;
  close(): void;
}

/** Speaks MCP Apps with the page that `frame` is about to load. */
export async function connectApp(frame: HTMLIFrameElement, controls: FrameControls): Promise<AppConnection> {
  const { contentWindow } = frame;
  if (!contentWindow) throw new Error("The frame is not in the page.");
  const closed = new AbortController();
  const readContext = (): JsonObject => {
    const call = controls.call();
    const toolInfo = call && { id: call.callId, tool: { name: call.tool, inputSchema: { type: "object" } } };
    return { ...readHostContext(frame, controls.isFullScreen()), ...(toolInfo && { toolInfo }) };
  };
  // Given a client, AppBridge would forward every call to the server unchecked.
  const bridge = new AppBridge(null, { name: "Madang", version: "1" }, controls.host() ? CAPABILITIES : {}, {
    hostContext: readContext(),
  });
  let sent: "nothing" | "input" | "result" | undefined;

  function update(): void {
    if (!sent || closed.signal.aborted) return;
    bridge.setHostContext(readContext());
    const call = controls.call();
    if (!call || sent === "result") return;
    // `postMessage` cannot carry a raw number, and the app would read it as a double anyway.
    if (sent === "nothing") void bridge.sendToolInput({ arguments: withDoubles(call.arguments) });
    if (call.result) void bridge.sendToolResult({ content: [], ...withDoubles(call.result) });
    sent = call.result ? "result" : "input";
  }

  bridge.oninitialized = () => {
    sent = "nothing";
    controls.onReady();
    update();
  };
  bridge.onsizechange = ({ height }) => height !== undefined && controls.onHeight(height);
  bridge.onrequestteardown = controls.onCloseRequest;
  bridge.onrequestdisplaymode = async ({ mode }) => {
    // Only a press inside the app lets it cover the page.
    const isPressed = navigator.userActivation.isActive && document.activeElement === frame;
    const mayChange = !controls.isLayoutLocked() && (isPressed || mode !== "fullscreen");
    const isFullScreen = mayChange ? mode === "fullscreen" : controls.isFullScreen();
    controls.setFullScreen(isFullScreen);
    return { mode: isFullScreen ? "fullscreen" : "inline" };
  };
  forwardRequests(bridge, controls.host, closed.signal);

  const resizes = new ResizeObserver(update);
  resizes.observe(frame);
  DARK_THEME.addEventListener("change", update, { signal: closed.signal });
  limitMessages(contentWindow, controls.onFlood, closed.signal);
  await bridge.connect(new PostMessageTransport(contentWindow, contentWindow));
  return {
    update,
    close() {
      closed.abort();
      resizes.disconnect();
      // The frame is removed without waiting for the answer, which some apps never give.
      if (sent) bridge.teardownResource({}).catch(() => {});
      void bridge.close();
    },
  };
}

function forwardRequests(bridge: AppBridge, currentHost: FrameControls["host"], closed: AbortSignal): void {
  async function forward(method: AppMethod, params: object | undefined, { mcpReq }: BaseContext): Promise<JsonObject> {
    const host = currentHost();
    if (!host) throw new Error(`This is a preview of the app, in which ${method} is not answered.`);
    const progressToken = mcpReq._meta?.progressToken;
    let progress = 0;
    const keepAlive = setInterval(() => {
      if (progressToken === undefined || mcpReq.signal.aborted) return;
      void mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress: ++progress } });
    }, KEEP_ALIVE_MS);
    return withDoubles(await host(method, { ...params }, mcpReq.signal).finally(() => clearInterval(keepAlive)));
  }

  bridge.oncalltool = async (...request) => ({ content: [], ...(await forward("tools/call", ...request)) });
  bridge.onreadresource = async (...request) => ({ contents: [], ...(await forward("resources/read", ...request)) });
  bridge.onlistresources = async (...request) => ({ resources: [], ...(await forward("resources/list", ...request)) });
  bridge.onlistresourcetemplates = async (...request) => ({
    resourceTemplates: [],
    ...(await forward("resources/templates/list", ...request)),
  });
  bridge.onmessage = (...request) => forward("ui/message", ...request);
  bridge.onopenlink = (...request) => forward("ui/open-link", ...request);
  bridge.onupdatemodelcontext = (...request) => forward("ui/update-model-context", ...request);
  bridge.onloggingmessage = (params) => void currentHost()?.("notifications/message", params, closed).catch(() => {});
}

/** Keeps messages that are over an app's budget from the transport, whose listener must be added after this one. */
function limitMessages(app: Window, onFlood: () => void, closed: AbortSignal): void {
  const judge = openMessageBudget();
  let isFlooded = false;
  function onMessage(event: MessageEvent): void {
    if (event.source !== app) return;
    const verdict = isFlooded ? "too_many" : judge(event.data);
    if (verdict === "allowed") return;
    event.stopImmediatePropagation();
    if (verdict === "too_many") {
      isFlooded = true;
      onFlood();
    } else if (isJSONRPCRequest(event.data)) {
      const message = `A message must be JSON of at most ${MAX_MESSAGE_CHARACTERS} characters.`;
      const error = { code: ProtocolErrorCode.InvalidRequest, message };
      app.postMessage({ jsonrpc: "2.0", id: event.data.id, error }, "*");
    }
  }
  addEventListener("message", onMessage, { signal: closed });
}
