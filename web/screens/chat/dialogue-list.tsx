import { CirclePause, LoaderCircle, SquarePen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Dialogue } from "../../../workers/contract/chat/dialogues.ts";
import { useRecentDialogues } from "../../api/dialogues.ts";
import { shortModelName } from "../../api/models.ts";
import { usePagedList } from "../../api/pagination.ts";
import { formatTime } from "../../i18n/format.ts";
import { buttonClass } from "../../ui/button.tsx";
import { classNames } from "../../ui/class-names.ts";
import { SearchInput } from "../../ui/forms/field.tsx";
import { useDebounced } from "../../ui/forms/use-debounced.ts";
import { QueryView, ShowMore } from "../../ui/status/states.tsx";
import { DialogueMenu } from "./dialogue-menu.tsx";
import { t } from "./messages.ts";

interface DialogueListProps {
  currentId: string | undefined;
  onNavigate?: (() => void) | undefined;
}

export function DialogueList({ currentId, onNavigate }: DialogueListProps): ReactNode {
  const [searchText, setSearchText] = useState("");
  const q = useDebounced(searchText.trim());
  const dialogues = usePagedList("/dialogues", "GET /dialogues", { query: { q } });
  useRecentDialogues();
  return (
    <nav aria-label={t.dialogues} className="flex min-h-0 flex-1 flex-col gap-2">
      <Link href="/chat" onClick={onNavigate} className={buttonClass()}>
        <SquarePen />
        {t.newDialogue}
      </Link>
      <SearchInput label={t.search} value={searchText} onChange={({ target }) => setSearchText(target.value)} />
      <div className="relative min-h-0 flex-1 overflow-y-auto">
        <QueryView query={dialogues}>
          {(items) =>
            items.length === 0 ? (
              <p className="p-2 text-xs text-muted">{q ? t.noMatch : t.noDialogues}</p>
            ) : (
              <ul className="grid gap-px">
                {items.map((dialogue) => (
                  <DialogueRow key={dialogue.id} dialogue={dialogue} currentId={currentId} onNavigate={onNavigate} />
                ))}
              </ul>
            )
          }
        </QueryView>
        <ShowMore query={dialogues} />
      </div>
    </nav>
  );
}

function DialogueRow({ dialogue, currentId, onNavigate }: DialogueListProps & { dialogue: Dialogue }): ReactNode {
  const { id, title, model, comparisonId, status, updatedAt } = dialogue;
  const current = id === currentId;
  return (
    <li
      className={classNames("group flex items-center rounded-md hover:bg-sunken", current && "bg-sunken font-medium")}
    >
      <Link
        href={`/chat/${id}`}
        onClick={onNavigate}
        aria-current={current ? "page" : undefined}
        title={formatTime(updatedAt)}
        className="flex h-8 flex-1 items-center gap-1.5 rounded-md pl-2 -outline-offset-2"
      >
        <span className="flex-1 truncate">{title ?? t.newDialogue}</span>
        {/* A comparison's dialogues have the same title, so the model tells them apart. */}
        {comparisonId && <span className="max-w-2/5 truncate text-xs text-muted">{shortModelName(model)}</span>}
        {status === "running" && (
          <LoaderCircle role="img" aria-label={t.status.running} className="size-3.5 text-muted" />
        )}
        {status === "waiting" && (
          <CirclePause role="img" aria-label={t.status.waiting} className="size-3.5 text-warn" />
        )}
      </Link>
      <div className="flex opacity-0 group-focus-within:opacity-100 group-hover:opacity-100 has-aria-expanded:opacity-100 pointer-coarse:opacity-100">
        <DialogueMenu dialogue={dialogue} current={current} />
      </div>
    </li>
  );
}
