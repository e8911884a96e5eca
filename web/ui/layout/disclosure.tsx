import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { classNames } from "../class-names.ts";

interface DisclosureProps {
  summary: ReactNode;
  defaultOpen?: boolean;
  children: ReactNode;
}

/** A collapsible section. Its content is not rendered, and so fetches nothing, until it is first opened. */
export function Disclosure({ summary, defaultOpen = false, children }: DisclosureProps): ReactNode {
  const [open, setOpen] = useState(defaultOpen);
  const [wasOpened, setWasOpened] = useState(defaultOpen);
  return (
    <details
      open={open}
      onToggle={(event) => {
        setOpen(event.currentTarget.open);
        setWasOpened(true);
      }}
    >
      <summary className="flex min-h-6 list-none items-center gap-1 rounded text-xs font-medium text-muted hover:text-ink">
        <ChevronRight className={classNames("size-3.5 transition-transform", open && "rotate-90")} />
        {summary}
      </summary>
      {wasOpened && <div className="mt-1.5 grid gap-3">{children}</div>}
    </details>
  );
}
