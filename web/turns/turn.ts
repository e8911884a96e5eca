import type { TurnEnding } from "../../workers/contract/chat/dialogues.ts";
import type {
  AttachmentContent,
  DialogueRecord,
  PromptContent,
  ToolCallContent,
  ToolResultContent,
  Usage,
} from "../../workers/contract/chat/records.ts";
import { type NoticeStage, replayTurn } from "../../workers/contract/chat/turns.ts";
import type {
  ClosingEvent,
  InputRequest,
  ProgressStage,
  ReplacedCall,
  TurnEvent,
} from "../../workers/contract/events.ts";
import type { LogLine } from "../../workers/contract/protocol/mcp.ts";

type TurnProgressEvent = Extract<TurnEvent, { type: "progress" }>;

export interface DisplayCall extends ToolCallContent {
  /** The newest report of a call that is running. */
  progress?: TurnProgressEvent;
  /** The newest status of a call that goes on as a task. */
  task?: TurnProgressEvent;
  /** The server's log messages so far. The result has them all. */
  logs?: LogLine[];
  /** Set while the call has a request that the turn has not paused for yet. */
  waiting?: true;
  result?: ToolResultContent;
}

export type DisplayPart = { key: string } & (
  | { type: "text" | "reasoning"; recordId: string; text: string }
  | ({ type: "notice"; stage: NoticeStage; message: string } & Pick<TurnProgressEvent, "reason" | "values">)
  | DisplayCall
);

/** An attachment that is still being sent has only its name. */
export type DisplayAttachment = AttachmentContent | { name: string; server?: string; url?: undefined };

export interface DisplayMessage {
  text: string;
  imageUrls: string[];
  attachments?: DisplayAttachment[];
  prompt?: Omit<PromptContent, "type">;
  /** Set while the prompt and the attachments are shown as they were sent, and not as Madang has read them. */
  isIncomplete?: boolean;
}

/** A turn as the screen shows it. It is built from stored records, or from streamed events. */
export interface DisplayTurn {
  id: string;
  /** The user's message, or null for a tool call made by hand. */
  message: DisplayMessage | null;
  parts: DisplayPart[];
  model: string | null;
  /** What the turns that this one replaces may have changed. */
  replacedCalls: ReplacedCall[];
  /** How far a running turn has come. */
  stage?: ProgressStage;
  /** The input requests that the user has yet to answer. */
  requests: InputRequest[];
  /** The event that ended or paused the turn, or null while it runs. */
  ending: ClosingEvent | null;
}

export function createDisplayTurn(id: string, message: DisplayTurn["message"], model: string | null): DisplayTurn {
  return { id, message, parts: [], model, replacedCalls: [], requests: [], ending: null };
}

export function isRunning(turn: DisplayTurn | undefined): boolean {
  return turn?.ending === null;
}

export function callsOf(turn: DisplayTurn): DisplayCall[] {
  return turn.parts.filter((part) => part.type === "tool_call");
}

export function turnsFromRecords(records: DialogueRecord[], endings: TurnEnding[] = []): DisplayTurn[] {
  const endingsById = new Map(endings.map((ending) => [ending.id, ending]));
  return [...Map.groupBy(records, (record) => record.turnId)].map(([id, turnRecords]) => {
    const sent = turnRecords.filter(({ role }) => role === "user").flatMap(({ content }) => content);
    const attachments = sent.filter((item) => item.type === "attachment");
    const message = {
      text: sent.flatMap((item) => (item.type === "text" ? item.text : [])).join("\n"),
      imageUrls: sent.flatMap((item) => (item.type === "image" ? item.url : [])),
      attachments: attachments.length > 0 ? attachments : undefined,
      prompt: sent.find((item) => item.type === "prompt"),
    };
    const byHand = sent.some(({ type }) => type === "tool_call");
    const turn = createDisplayTurn(
      id,
      byHand ? null : message,
      turnRecords.findLast(({ model }) => model)?.model ?? null,
    );
    // A turn has no stored ending while it runs, when its event stream gives the rest, or after a restore of D1 alone.
    const { last, ...notes }: Omit<TurnEnding, "id"> = endingsById.get(id) ?? {
      last: { type: "complete", turnId: id, reason: "done", usage: totalUsage(turnRecords) },
    };
    return [...replayTurn(id, turnRecords, notes), last].reduce(applyEvent, turn);
  });
}

export function totalUsage(records: DialogueRecord[]): Usage | null {
  const known = records.flatMap(({ usage }) => usage ?? []);
  const sum = (kind: keyof Usage): number => known.reduce((total, usage) => total + usage[kind], 0);
  return known.length > 0 ? { inputTokens: sum("inputTokens"), outputTokens: sum("outputTokens") } : null;
}

/** Clears what a call has only while its turn runs. */
const AT_REST = { progress: undefined, waiting: undefined };

export function applyEvent(before: DisplayTurn, event: TurnEvent): DisplayTurn {
  const turn = { ...before, ending: null };
  switch (event.type) {
    case "progress":
      return applyProgress(turn, event);
    case "delta": {
      const { recordId, kind, text } = event;
      const last = turn.parts.at(-1);
      if (last?.type === kind && last.recordId === recordId) {
        return { ...turn, parts: turn.parts.with(-1, { ...last, text: last.text + text }) };
      }
      return withPart(turn, { key: `${recordId} ${turn.parts.length}`, type: kind, recordId, text });
    }
    case "discard":
      return { ...turn, parts: turn.parts.filter((part) => !("recordId" in part && part.recordId === event.recordId)) };
    case "tool_call":
      return turn.parts.some(({ key }) => key === event.callId)
        ? turn
        : withPart(turn, { ...event, key: event.callId, waiting: event.needsApproval });
    case "tool_result":
      return updateCall(withoutRequests(turn, event.callId), event.callId, {
        ...AT_REST,
        task: undefined,
        logs: event.logs,
        result: event,
      });
    default: {
      const parts = turn.parts.map((part) => (part.type === "tool_call" ? { ...part, ...AT_REST } : part));
      const requests = event.type === "input_required" ? event.requests : [];
      return { ...turn, parts, requests, stage: undefined, ending: event };
    }
  }
}

function applyProgress(turn: DisplayTurn, event: TurnProgressEvent): DisplayTurn {
  const { stage, callId, message = "", reason, values, replacedCalls = [], waiting } = event;
  switch (stage) {
    // All of the turn's events follow this one, so what is already shown of the turn is cleared.
    case "accepted":
      return { ...createDisplayTurn(turn.id, turn.message, turn.model), replacedCalls };
    case "refreshing":
    case "model":
      return { ...turn, stage };
    case "tool":
      if (waiting) return updateCall(turn, callId, { waiting });
      if (event.progress !== undefined) return updateCall({ ...turn, stage }, callId, { progress: event });
      // The call starts or goes on, so its requests were answered, perhaps in another tab, or have lapsed.
      return updateCall({ ...withoutRequests(turn, callId), stage }, callId, { progress: event, waiting: undefined });
    case "task":
      return updateCall(withoutRequests(turn, callId), callId, {
        progress: undefined,
        task: event,
        waiting: undefined,
      });
    case "log": {
      const { level = "info", logger } = event;
      const logs = callsOf(turn).find((call) => call.callId === callId)?.logs ?? [];
      return updateCall(turn, callId, { logs: [...logs, { level, logger, message }] });
    }
    default: {
      const key = `${stage} ${message}`;
      return turn.parts.some((part) => part.key === key)
        ? turn
        : withPart(turn, { key, type: "notice", stage, message, reason, values });
    }
  }
}

function withoutRequests(turn: DisplayTurn, callId: string | undefined): DisplayTurn {
  return { ...turn, requests: turn.requests.filter((request) => request.callId !== callId) };
}

function withPart(turn: DisplayTurn, part: DisplayPart): DisplayTurn {
  return { ...turn, parts: [...turn.parts, part] };
}

function updateCall(
  turn: DisplayTurn,
  callId: string | undefined,
  changes: Pick<DisplayCall, "progress" | "task" | "logs" | "waiting" | "result">,
): DisplayTurn {
  const parts = turn.parts.map((part) =>
    part.type === "tool_call" && part.callId === callId ? { ...part, ...changes } : part,
  );
  return { ...turn, parts };
}
