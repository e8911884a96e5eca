import { type ReactNode, useMemo } from "react";
import type { DialogueRecord } from "../../../../workers/contract/chat/records.ts";
import { turnsFromRecords } from "../../../turns/turn.ts";
import { ReadOnlyTurn } from "../transcript/turn-view.tsx";

/** A share's records, drawn in the same way for its readers and in its preview. */
export function SnapshotView({ records }: { records: DialogueRecord[] }): ReactNode {
  const turns = useMemo(() => turnsFromRecords(records), [records]);
  return (
    <div className="grid gap-6">
      {turns.map((turn) => (
        <ReadOnlyTurn key={turn.id} turn={turn} />
      ))}
    </div>
  );
}
