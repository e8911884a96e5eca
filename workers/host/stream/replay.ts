import type { TurnSummary } from "../../contract/dialogues.ts";
import { EventLog } from "./event-log.ts";

/** Rebuilds the events of an earlier turn from its records, because only the latest turn's log is kept. */
export function rebuildEventLog(turn: { id: string; number: number }, { last, records }: TurnSummary): EventLog {
  const log = new EventLog(turn.number, { nextSerial: 1, closing: null });
  log.append({ type: "progress", stage: "accepted", turnId: turn.id });
  for (const { id: recordId, role, content } of records) {
    for (const part of content) {
      if (part.type === "tool_call" || part.type === "tool_result") log.append(part);
      else if (part.type !== "image" && role === "assistant") {
        log.append({ type: "delta", recordId, kind: part.type, text: part.text });
      }
    }
  }
  log.close(last);
  return log;
}
