import { type ReactNode, useState } from "react";
import { useSearchParam } from "../../../app/use-search-param.ts";
import { SearchInput, Select } from "../../../ui/forms/field.tsx";
import { t } from "../messages.ts";

const MIN_ITEMS_FOR_FILTER = 9;

interface ItemBrowserProps<Item> {
  label: string;
  /** The name of the query parameter that holds the selected item's id. */
  param: string;
  items: Item[];
  idOf?: (item: Item) => string;
  children: (item: Item) => ReactNode;
}

/** A list of a server's tools, resources or prompts, beside the selected one. On a phone the list is a drop-down. */
export function ItemBrowser<Item extends { name: string; description?: string | undefined }>(
  props: ItemBrowserProps<Item>,
): ReactNode {
  const { label, param, items, idOf = (item) => item.name, children } = props;
  const [chosenId, choose] = useSearchParam(param);
  const [filter, setFilter] = useState("");
  const unique = [...new Map(items.map((item) => [idOf(item), item]))];
  const [currentId, current] = unique.find(([id]) => id === chosenId) ?? unique[0] ?? [];
  const searchText = filter.trim().toLowerCase();
  const matching = unique.filter(([, item]) =>
    `${item.name} ${item.description ?? ""}`.toLowerCase().includes(searchText),
  );

  return (
    <div className="grid items-start gap-x-6 gap-y-4 md:grid-cols-[15rem_1fr]">
      <Select
        aria-label={label}
        value={currentId}
        onChange={({ target }) => choose(target.value)}
        className="font-mono md:hidden"
      >
        {unique.map(([id, { name }]) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <div className="sticky top-4 grid gap-2 max-md:hidden">
        {items.length >= MIN_ITEMS_FOR_FILTER && (
          <SearchInput label={t.filter} value={filter} onChange={({ target }) => setFilter(target.value)} />
        )}
        <ul aria-label={label} className="grid max-h-[65dvh] gap-0.5 overflow-y-auto">
          {matching.map(([id, { name, description }]) => (
            <li key={id}>
              <button
                type="button"
                aria-current={id === currentId}
                title={name}
                onClick={() => choose(id)}
                className="grid w-full rounded-md px-2.5 py-1.5 text-left -outline-offset-2 hover:bg-sunken aria-[current=true]:bg-accent-soft"
              >
                <code className="truncate text-[13px] font-medium">{name}</code>{" "}
                <span className="truncate text-xs text-muted">{description?.slice(0, 120)}</span>
              </button>
            </li>
          ))}
        </ul>
        {matching.length === 0 && <p className="px-2.5 text-muted">{t.noMatch}</p>}
      </div>
      <div key={currentId} className="grid gap-4">
        {current && children(current)}
      </div>
    </div>
  );
}

export function ItemDescription({ text }: { text: string | undefined }): ReactNode {
  if (!text) return null;
  return (
    <p
      tabIndex={text.length > 300 ? 0 : undefined}
      className="-mt-2 max-h-60 overflow-y-auto whitespace-pre-wrap text-muted"
    >
      {text}
    </p>
  );
}

export function FormWithResult({ form, children }: { form: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="grid items-start gap-4 lg:grid-cols-2">
      <div className="card grid gap-3 p-4">{form}</div>
      <div className="grid gap-2 lg:sticky lg:top-4">
        {children || (
          <p className="rounded-lg border border-dashed border-edge p-8 text-center text-muted">{t.resultHere}</p>
        )}
      </div>
    </div>
  );
}
