import type { TurnEnding } from "../../workers/contract/dialogues.ts";
import type { ClosingEvent, InputRequest, ProgressStage, TurnEvent } from "../../workers/contract/events.ts";
import type { DialogueRecord, ToolCallContent, ToolResultContent, Usage } from "../../workers/contract/records.ts";

type TurnProgressEvent = Extract<TurnEvent, { type: "progress" }>;

export type NoticeStage = Exclude<ProgressStage, "accepted" | "refreshing" | "model" | "tool">;

export interface DisplayCall extends ToolCallContent {
  progress?: TurnProgressEvent;
  result?: ToolResultContent;
}

export type DisplayPart = { key: string } & (
  | { type: "text" | "reasoning"; recordId: string; text: string }
  | { type: "notice"; stage: NoticeStage; message: string }
  | DisplayCall
);

/** A turn as the screen shows it. It is built from stored records, or from streamed events. */
export interface DisplayTurn {
  id: string;
  /** The user's message, or null for a tool call made by hand. */
  message: { text: string; imageUrls: string[] } | null;
  parts: DisplayPart[];
  model: string | null;
  stage: ProgressStage;
  /** The input requests that the user has yet to answer. */
  requests: InputRequest[];
  /** The event that ended or paused the turn, or null while it runs. */
  ending: ClosingEvent | null;
}

export function createDisplayTurn(id: string, message: DisplayTurn["message"], model: string | null): DisplayTurn {
  return { id, message, parts: [], model, stage: "accepted", requests: [], ending: null };
}

export function isRunning(turn: DisplayTurn | undefined): boolean {
  return turn?.ending === null;
}

export function callsOf(turn: DisplayTurn): DisplayCall[] {
  return turn.parts.filter((part) => part.type === "tool_call");
}

export function turnsFromRecords(records: DialogueRecord[], endings: TurnEnding[] = []): DisplayTurn[] {
  // A stored pause is ignored, because it may be over by now. If it is not, the turn's event stream repeats it.
  const ended = new Map(endings.filter(({ last }) => last.type !== "input_required").map(({ id, last }) => [id, last]));
  return [...Map.groupBy(records, (record) => record.turnId)].map(([id, turnRecords]) => {
    const sent = turnRecords.filter(({ role }) => role === "user").flatMap(({ content }) => content);
    const message = {
      text: sent.flatMap((item) => (item.type === "text" ? item.text : [])).join("\n"),
      imageUrls: sent.flatMap((item) => (item.type === "image" ? item.url : [])),
    };
    const byHand = sent.some(({ type }) => type === "tool_call");
    const turn = createDisplayTurn(
      id,
      byHand ? null : message,
      turnRecords.findLast(({ model }) => model)?.model ?? null,
    );
    const ending: TurnEvent = ended.get(id) ?? {
      type: "complete",
      turnId: id,
      reason: "done",
      usage: totalUsage(turnRecords),
    };
    return [...turnRecords.flatMap(eventsFromRecord), ending].reduce(applyEvent, turn);
  });
}

function eventsFromRecord({ id, role, content }: DialogueRecord): TurnEvent[] {
  return content.flatMap((item): TurnEvent[] => {
    if (item.type === "tool_call" || item.type === "tool_result") return [item];
    if (item.type === "image" || role === "user") return [];
    return [{ type: "delta", recordId: id, kind: item.type, text: item.text }];
  });
}

function totalUsage(records: DialogueRecord[]): Usage | null {
  const known = records.flatMap(({ usage }) => usage ?? []);
  const sum = (kind: keyof Usage): number => known.reduce((total, usage) => total + usage[kind], 0);
  return known.length > 0 ? { inputTokens: sum("inputTokens"), outputTokens: sum("outputTokens") } : null;
}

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
        : withPart(turn, { ...event, key: event.callId });
    case "tool_result": {
      const requests = turn.requests.filter(({ callId }) => callId !== event.callId);
      return updateCall({ ...turn, requests }, event.callId, { result: event });
    }
    case "input_required":
      return { ...turn, requests: event.requests, ending: event };
    default:
      return { ...turn, requests: [], ending: event };
  }
}

function applyProgress(turn: DisplayTurn, event: TurnProgressEvent): DisplayTurn {
  const { stage, callId, message = "" } = event;
  switch (stage) {
    // All of the turn's events follow this one, so what is already shown of the turn is cleared.
    case "accepted":
      return createDisplayTurn(turn.id, turn.message, turn.model);
    case "refreshing":
    case "model":
      return { ...turn, stage };
    case "tool":
      return updateCall({ ...turn, stage }, callId, { progress: event });
    default: {
      const key = `${stage} ${message}`;
      return turn.parts.some((part) => part.key === key)
        ? turn
        : withPart(turn, { key, type: "notice", stage, message });
    }
  }
}

function withPart(turn: DisplayTurn, part: DisplayPart): DisplayTurn {
  return { ...turn, parts: [...turn.parts, part] };
}

function updateCall(
  turn: DisplayTurn,
  callId: string | undefined,
  changes: Pick<DisplayCall, "progress" | "result">,
): DisplayTurn {
  const parts = turn.parts.map((part) =>
    part.type === "tool_call" && part.callId === callId ? { ...part, ...changes } : part,
  );
  return { ...turn, parts };
}
