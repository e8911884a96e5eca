import type { ReactNode } from "react";
import { Button } from "../button.tsx";
import { t } from "../messages.ts";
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
