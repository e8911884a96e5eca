import type { ReactNode } from "react";

interface TableProps {
  label: string;
  head: string[];
  /** The first cell of a row is its header, and the others are its values. */
  rows: ReactNode[][];
}

export function Table({ label, head, rows }: TableProps): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div tabIndex={0} className="card overflow-x-auto">
      <table aria-label={label} className="w-full text-right whitespace-nowrap tabular-nums">
        <thead className="text-xs text-muted">
          <tr>
            {head.map((name) => (
              <th key={name} scope="col" className="px-3 py-2 font-medium first:text-left">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...values], index) => (
            <tr key={index} className="border-t *:px-3 *:py-2">
              <th scope="row" className="min-w-36 text-left font-normal whitespace-normal">
                {name}
              </th>
              {values.map((value, column) => (
                <td key={column}>{value}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
