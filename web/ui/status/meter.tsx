import type { ReactNode } from "react";
import { classNames } from "../class-names.ts";

interface MeterProps {
  /** Says how much is used, in words. */
  label: string;
  /** The used part of the limit, from 0 to 1 or beyond. Without a limit there is no bar. */
  share: number | null;
  hint: string;
}

/** A card that shows how much of a limit is used. */
export function Meter({ label, share, hint }: MeterProps): ReactNode {
  return (
    <div className="card grid content-start gap-2 p-4">
      <p className="flex justify-between gap-4 font-medium tabular-nums">
        <span>{label}</span>
        {share !== null && <span>{(share * 100).toFixed(1)}%</span>}
      </p>
      {share !== null && (
        <div aria-hidden className="h-2 overflow-hidden rounded-full bg-sunken">
          <div
            className={classNames("h-full min-w-1", share >= 1 ? "bg-bad" : "bg-accent")}
            style={{ width: `${share * 100}%` }}
          />
        </div>
      )}
      <p className="text-xs text-muted">{hint}</p>
    </div>
  );
}
