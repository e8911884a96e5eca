import type { ReactNode } from "react";

/** A row of headline numbers that summarize a plot. */
export function Totals({ totals }: { totals: [label: string, value: string][] }): ReactNode {
  return (
    <dl className="card grid grid-cols-2 gap-4 p-4 sm:auto-cols-fr sm:grid-flow-col sm:grid-cols-none">
      {totals.map(([label, value]) => (
        <div key={label}>
          <dt className="text-xs text-muted">{label}</dt>
          <dd className="text-lg font-semibold tracking-tight tabular-nums">{value}</dd>
        </div>
      ))}
    </dl>
  );
}
