import { type ComponentProps, type KeyboardEvent, type ReactNode, useState } from "react";
import { Spinner } from "../../../ui/button.tsx";
import { isComposing, submitOnEnter } from "../../../ui/forms/submit-on-enter.ts";
import { SuggestionList, useSuggestions } from "../../../ui/forms/suggestions.tsx";
import { Explained } from "../../../ui/text/explained.tsx";
import { t } from "../messages.ts";
import { type Offer, type OfferKind, useOffers } from "./offers.ts";

const MAX_SHOWN = 100;

/** What the user is looking for, and the range of the message's text that says so. */
interface Mention {
  kind: OfferKind;
  query: string;
  start: number;
  end: number;
}

/** Finds the word before the caret if it is a `/` that opens the message, or an `@` that opens a word. */
function findMention(text: string, caret: number): Mention | undefined {
  const [word = ""] = text
    .slice(Math.max(caret - 200, 0), caret)
    .split(/\s/)
    .slice(-1);
  const end = Math.min(caret, text.length);
  const start = end - word.length;
  const kind = word.startsWith("@") ? "resources" : word.startsWith("/") && start === 0 ? "prompts" : undefined;
  return kind && { kind, query: word.slice(1), start, end };
}

const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

function matches(offer: Offer, query: string): boolean {
  const { server, name, title = "" } = offer;
  return fold(`${server}/${name} ${title} ${"uri" in offer ? offer.uri : ""}`).includes(fold(query));
}

interface OfferMenuOptions {
  servers: Record<OfferKind, string[]>;
  text: string;
  onText: (text: string) => void;
  onPick: (offer: Offer) => void;
}

interface OfferMenu {
  /** The menu, to be placed above the message box. */
  popup: ReactNode;
  boxProps: ComponentProps<"textarea">;
  /** Opens the whole list with nothing typed, or closes it. The message box must have the focus. */
  toggle: (kind: OfferKind) => void;
}

/** The menu that `/` and `@` open in the message box. */
export function useOfferMenu({ servers, text, onText, onPick }: OfferMenuOptions): OfferMenu {
  const [caret, setCaret] = useState<number>();
  const [toggled, setToggled] = useState<OfferKind>();
  const [dismissedStart, setDismissedStart] = useState<number>();
  const typed = caret === undefined ? undefined : findMention(text, caret);
  if (dismissedStart !== undefined && dismissedStart !== typed?.start) setDismissedStart(undefined);
  const mention = toggled
    ? { kind: toggled, query: "", start: 0, end: 0 }
    : dismissedStart === undefined
      ? typed
      : undefined;

  const { items, isLoading, failures } = useOffers(mention ? { [mention.kind]: servers[mention.kind] } : {});
  const found = items.filter((offer) => matches(offer, mention?.query ?? ""));
  // A word that matches nothing is only text, such as a path or a person's handle.
  const isOpen =
    mention !== undefined && servers[mention.kind].length > 0 && (found.length > 0 || isLoading || !mention.query);
  const suggestions = useSuggestions({
    items: found.slice(0, MAX_SHOWN),
    query: `${mention?.kind} ${mention?.query}`,
    highlightsFirst: true,
    onPick(offer) {
      if (mention) onText(text.slice(0, mention.start) + text.slice(mention.end));
      setCaret(undefined);
      setToggled(undefined);
      onPick(offer);
    },
  });

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (suggestions.handleKey(event)) return;
    if (isOpen && event.key === "Escape" && !isComposing(event)) {
      setToggled(undefined);
      setDismissedStart(typed?.start);
    } else if (isOpen && isLoading && event.key === "Enter") event.preventDefault();
    else submitOnEnter(event);
  }

  const popup = isOpen && (
    <div className="popup absolute inset-x-0 bottom-full z-10 mb-1.5 grid">
      <SuggestionList
        label={t.offers[mention.kind]}
        suggestions={suggestions}
        className="max-h-[min(18rem,40dvh)] overflow-y-auto p-1"
      >
        {(offer) => <OfferLine offer={offer} />}
      </SuggestionList>
      <div role="status" className="grid max-h-24 gap-1 overflow-hidden px-3 py-2 text-xs text-muted empty:hidden">
        {isLoading && (
          <p className="flex gap-2">
            <Spinner />
            {t.listing}
          </p>
        )}
        {!isLoading && found.length + failures.length === 0 && <p>{t.noOffers[mention.kind]}</p>}
        {found.length > MAX_SHOWN && <p>{t.moreOffers(found.length - MAX_SHOWN)}</p>}
        {failures.map(({ server, error }) => (
          <p key={server} className="text-bad">
            <code>{server}</code>: <Explained of={error} />
          </p>
        ))}
      </div>
    </div>
  );

  return {
    popup,
    toggle: (kind) => setToggled(kind === toggled ? undefined : kind),
    boxProps: {
      ...suggestions.boxProps,
      onKeyDown,
      onSelect: ({ currentTarget }) => setCaret(currentTarget.selectionStart),
      onChange({ target }) {
        onText(target.value);
        setCaret(target.selectionStart);
        setToggled(undefined);
      },
      onBlur() {
        setCaret(undefined);
        setToggled(undefined);
      },
    },
  };
}

function OfferLine({ offer }: { offer: Offer }): ReactNode {
  const { server, name, title, description } = offer;
  const about = offer.type === "prompt" ? [title, description?.slice(0, 200)].filter(Boolean).join(" · ") : offer.uri;
  return (
    <>
      <span className="flex items-baseline justify-between gap-3">
        <code className="truncate text-[13px] font-medium">{offer.type === "prompt" ? name : (title ?? name)}</code>{" "}
        <span className="max-w-[40%] shrink-0 truncate text-xs text-muted">{server}</span>
      </span>{" "}
      <span className="block truncate text-xs text-muted">{about}</span>
    </>
  );
}
