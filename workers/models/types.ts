import type { Content, DialogueRecord, Usage } from "../contract/chat/records.ts";
import type { Exchange, SystemPart } from "../contract/chat/trace.ts";
import type { NoticeStage } from "../contract/chat/turns.ts";
import type { TurnError } from "../contract/events.ts";
import type { Tool } from "../contract/protocol/mcp.ts";
import type { Explanation } from "../contract/reasons/explain.ts";

/** The parts of a dialogue record that are needed to send it to a model. */
export interface ModelMessage extends Pick<DialogueRecord, "role" | "content" | "model"> {
  /** The provider's opaque data for an assistant message, sent back to that provider only. */
  replay: string | null;
}

/** A tool that a model may call, with the slug of its server. */
export interface OfferedTool {
  server: string;
  tool: Tool;
}

export type ModelEvent =
  | { type: "delta"; kind: "text" | "reasoning"; text: string }
  /** The text so far is withdrawn, because the request is being sent again. */
  | { type: "discard" }
  /** The model has named a tool of this server and is still writing the arguments. */
  | { type: "calling"; server: string }
  | ({ type: "notice"; stage: NoticeStage } & Explanation)
  /** The provider refused a prompt as too long for its context, and then took one that was fitted to this size. */
  | { type: "context"; tokens: number }
  | { type: "exchange"; exchange: Exchange };

/** The tools that a model is sent, with the system prompt that goes with them. */
export interface ToolOffer {
  system: string;
  /** The system prompt by who wrote each part, for the trace. */
  systemParts?: SystemPart[];
  tools: OfferedTool[];
}

/** One step's request. All of its usable tools are sent, so they are chosen with `Model.fitsTools`. */
export interface ModelRequest extends ToolOffer {
  /** The messages are oldest first and start with a user message. Every tool call has its result. */
  messages: ModelMessage[];
  /** Whether the dialogue has older messages than these. */
  hasOlder: boolean;
  /** The most tokens that the answer may take. The model is then not asked to reason, which would use them up. */
  maxOutputTokens?: number;
  /** Chooses the tools again, before the request is sent again for a smaller context window. */
  reselectTools?: () => ToolOffer;
  /** Returns the base64 data behind the URL of an image or a resource link, if that is a file of this dialogue. */
  loadImage: (url: string) => string | null;
  /** Returns the text of an attachment. It is asked only for those that are sent. */
  loadText?: (url: string) => string | null;
  signal: AbortSignal;
  onEvent: (event: ModelEvent) => void;
}

export interface ModelAnswer {
  /** The text and reasoning here equal the deltas since the last `discard`. Tool calls have ids that Madang made. */
  content: Content[];
  replay: string | null;
  /** Calls that must not run, by call id, with the reason to give the model. */
  refusals: Record<string, string>;
  usage: Usage | null;
  /** After `stopped` or an error, `content` holds what was said so far and no call. */
  end: "done" | "length" | "stopped" | TurnError;
}

export interface Model {
  id: string;
  /** The size of the context window. It becomes smaller when the provider refuses a prompt as too long. */
  readonly contextTokens: number;
  maxTools: number;
  /** Lowers the context window to the size that an earlier `context` event gave. */
  limitContext(tokens: number): void;
  /**
   * Tells whether the model has room for these tools. They may take `share` of its context window, but never the room
   * that the system prompt, the messages and the answer need.
   */
  fitsTools(offer: ToolOffer, share: number): boolean;
  /** Gets the model's answer for one step of a turn. It never rejects: a failure is reported in `end`. */
  ask(request: ModelRequest): Promise<ModelAnswer>;
}
