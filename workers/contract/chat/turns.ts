// The Worker and the web app read a stored turn in the same way. The web app imports this file at run time, so it must
// not load zod.

import type { ClosingEvent, ProgressStage, TurnEvent } from "../events.ts";
import type { NewTurn, TurnNotes } from "./dialogues.ts";
import type { DialogueRecord, ToolResultContent } from "./records.ts";

/** The header of a stream from `POST /turns` that names the new dialogue, before any event has been read. */
export const DIALOGUE_ID_HEADER = "Madang-Dialogue-Id";

export type NonClosingEvent = Exclude<TurnEvent, ClosingEvent>;

const STEP_STAGES = ["accepted", "refreshing", "model", "tool", "task", "log"] as const;

export type NoticeStage = Exclude<ProgressStage, (typeof STEP_STAGES)[number]>;

export function isNoticeStage(stage: ProgressStage): stage is NoticeStage {
  return !STEP_STAGES.some((step) => step === stage);
}

/** Rebuilds a turn's events, all but the closing one, from what is stored of it. */
export function replayTurn(
  turnId: string,
  records: DialogueRecord[],
  { notices = [], replacedCalls, dialogueId }: TurnNotes & { dialogueId?: string },
): NonClosingEvent[] {
  const noticesAfter = (callId: string | undefined): NonClosingEvent[] =>
    notices.flatMap(({ afterCallId, ...notice }) => (afterCallId === callId ? { type: "progress", ...notice } : []));
  const stored = records.flatMap(({ id, role, content }) =>
    content.flatMap((part): NonClosingEvent[] => {
      if (part.type === "tool_call") return [part, ...noticesAfter(part.callId)];
      if (part.type === "tool_result") return [part];
      if (role === "user" || (part.type !== "text" && part.type !== "reasoning")) return [];
      return [{ type: "delta", recordId: id, kind: part.type, text: part.text }];
    }),
  );
  return [
    { type: "progress", stage: "accepted", turnId, dialogueId, replacedCalls },
    ...noticesAfter(undefined),
    ...stored,
  ];
}

/** Whether a new turn gives any part of a message, if only an empty one. A turn that retries another gives none. */
export function givesMessage({ text, images, attachments, prompt }: NewTurn): boolean {
  return [text, images, attachments, prompt].some((part) => part !== undefined);
}

/** Whether a call may have reached its server. A result of the first release does not say, so its cause decides. */
export function wasSent({ sent, cause }: ToolResultContent): boolean {
  return (
    sent ?? !(cause === "declined" || cause === "not_run" || cause === "tool_unavailable" || cause === "invalid_call")
  );
}

/** Whether a call may have changed something, which replacing its turn does not undo. */
export function mayHaveWritten(result: ToolResultContent): boolean {
  return wasSent(result) && !result.readOnly;
}
