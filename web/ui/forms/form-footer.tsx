import type { ReactNode } from "react";
import { Button } from "../button.tsx";
import { t } from "../messages.ts";
import { ErrorNotice, Notice } from "../status/notice.tsx";
import type { Draft } from "./draft.ts";

/** Takes back a form's unsaved changes. It is shown only while there are some. */
export function DiscardButton({ draft }: { draft: Draft }): ReactNode {
  if (draft.edits.size === 0) return null;
  return (
    <Button variant="ghost" onClick={draft.discard}>
      {t.discard}
    </Button>
  );
}

interface FormFooterProps {
  draft: Draft;
  submit: { error: Error | null; isPending: boolean };
  /** The label of the button that saves. */
  label: string;
  /** What to say of the last save, if it succeeded. It is shown until the user changes something again. */
  saved: string | undefined;
}

/** The end of a form that stays open after it is saved: the outcome, and the buttons that save and discard. */
export function FormFooter({ draft, submit, label, saved }: FormFooterProps): ReactNode {
  return (
    <>
      <ErrorNotice error={submit.error} />
      {saved && draft.edits.size === 0 && <Notice tone="good">{saved}</Notice>}
      <div className="flex gap-2">
        <Button type="submit" busy={submit.isPending}>
          {label}
        </Button>
        <DiscardButton draft={draft} />
      </div>
    </>
  );
}
