import type { ReactNode } from "react";
import type { ToolCallContent } from "../../../workers/contract/chat/records.ts";
import { Explained } from "../../ui/text/explained.tsx";

/** Lists what Madang repaired in a model's answer. */
export function RepairList({ repairs }: { repairs: NonNullable<ToolCallContent["repairs"]> }): ReactNode {
  const distinct = new Map(repairs.map((repair) => [repair.message, repair]));
  return (
    <ul className="text-xs/5 text-muted">
      {[...distinct].map(([message, repair]) => (
        <li key={message}>
          <Explained of={repair} />
        </li>
      ))}
    </ul>
  );
}
