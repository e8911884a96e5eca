import type { ReactNode } from "react";

interface RowListProps<Item> {
  items: Item[];
  /** Shown instead of the list when there are no items. */
  empty: ReactNode;
  children: (item: Item) => ReactNode;
}

/** A card that holds a list of `ListRow`s. */
export function RowList<Item>({ items, empty, children }: RowListProps<Item>): ReactNode {
  if (items.length === 0) return <div className="card">{empty}</div>;
  return <ul className="card divide-y">{items.map((item) => children(item))}</ul>;
}

interface ListRowProps {
  icon?: ReactNode;
  title: ReactNode;
  /** The parts of a line of small text under the title. Empty parts are left out. */
  facts?: (string | false | null | undefined)[];
  actions?: ReactNode;
  /** Content shown under the row, at its full width. */
  children?: ReactNode;
}

export function ListRow({ icon, title, facts = [], actions, children }: ListRowProps): ReactNode {
  return (
    <li className="grid gap-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <div className="flex flex-1 basis-52 items-center gap-3">
          {icon}
          <div className="grid flex-1 gap-0.5">
            <div className="flex flex-wrap items-center gap-x-2 gap-y-1 font-medium">{title}</div>
            <p className="text-xs text-muted empty:hidden">{facts.filter(Boolean).join(" · ")}</p>
          </div>
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </li>
  );
}
