import { type AriaAttributes, type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import { isComposing } from "./submit-on-enter.ts";

interface SuggestionOptions<Item> {
  items: Item[];
  /** What the items were found for. When it changes, the highlight starts over. */
  query: string;
  /** Whether the first item is highlighted from the start, so that Enter picks it. */
  highlightsFirst?: boolean;
  onPick: (item: Item) => void;
}

/** Suggestions for a text box, which keeps the focus while the user moves through them. */
export interface Suggestions<Item> extends Pick<SuggestionOptions<Item>, "items" | "onPick"> {
  id: string;
  /** The index of the highlighted item, or -1. */
  highlighted: number;
  boxProps: AriaAttributes;
  /** Handles the arrow keys, Enter and Tab. Returns false for a key that is the box's own. */
  handleKey: (event: KeyboardEvent) => boolean;
}

export function useSuggestions<Item>(options: SuggestionOptions<Item>): Suggestions<Item> {
  const { items, query, highlightsFirst, onPick } = options;
  const id = useId();
  const [moved, setMoved] = useState<{ query: string; index: number }>();
  const highlighted = Math.min(moved?.query === query ? moved.index : highlightsFirst ? 0 : -1, items.length - 1);
  const highlightedId = highlighted < 0 ? undefined : `${id}-${highlighted}`;

  useEffect(() => {
    if (highlightedId) document.getElementById(highlightedId)?.scrollIntoView({ block: "nearest" });
  }, [highlightedId]);

  function handleKey(event: KeyboardEvent): boolean {
    if (items.length === 0 || event.shiftKey) return false;
    if (isComposing(event)) return highlighted >= 0;
    const item = items[highlighted];
    if (event.key === "ArrowDown") setMoved({ query, index: (highlighted + 1) % items.length });
    else if (event.key === "ArrowUp") setMoved({ query, index: (highlighted > 0 ? highlighted : items.length) - 1 });
    else if ((event.key === "Enter" || event.key === "Tab") && item !== undefined) onPick(item);
    else return false;
    event.preventDefault();
    return true;
  }

  const boxProps: AriaAttributes = {
    "aria-autocomplete": "list",
    "aria-controls": items.length > 0 ? id : undefined,
    "aria-activedescendant": highlightedId,
  };
  return { id, items, highlighted, boxProps, handleKey, onPick };
}

interface SuggestionListProps<Item> {
  label: string;
  suggestions: Suggestions<Item>;
  className: string;
  children: (item: Item) => ReactNode;
}

export function SuggestionList<Item>({
  label,
  suggestions,
  className,
  children,
}: SuggestionListProps<Item>): ReactNode {
  const { id, items, highlighted, onPick } = suggestions;
  if (items.length === 0) return null;
  return (
    // Pressing the list must not take the focus from the box.
    <div
      id={id}
      role="listbox"
      aria-label={label}
      tabIndex={0}
      className={className}
      onMouseDown={(event) => event.preventDefault()}
    >
      {items.map((item, index) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the keys are handled in the text box
        <div
          key={index}
          id={`${id}-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={index === highlighted}
          onClick={() => onPick(item)}
          className="cursor-pointer rounded px-2 py-1.5 hover:bg-sunken aria-selected:bg-accent-soft"
        >
          {children(item)}
        </div>
      ))}
    </div>
  );
}
