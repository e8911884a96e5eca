import { type LucideIcon, X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../../ui/button.tsx";
import { t } from "./messages.ts";

interface ChipProps {
  icon: LucideIcon;
  name: string;
  /** A few words after the name, such as a size or a server. */
  detail?: string | undefined;
  onOpen?: (() => void) | undefined;
  onRemove?: () => void;
}

/** A file, a resource or a prompt, in a message or in the composer. */
export function Chip({ icon: Icon, name, detail, onOpen, onRemove }: ChipProps): ReactNode {
  const Label = onOpen ? "button" : "span";
  return (
    <span className="flex h-8 max-w-full items-center rounded-md border bg-surface text-xs">
      <Label
        type={onOpen && "button"}
        title={name}
        onClick={onOpen}
        className="flex h-full items-center gap-1.5 rounded-md px-2 enabled:hover:bg-sunken"
      >
        <Icon className="size-3.5 text-muted" />
        <span className="max-w-64 truncate font-medium">{name}</span>{" "}
        {detail && <span className="max-w-40 shrink-[100] truncate text-muted">{detail}</span>}
      </Label>
      {onRemove && <IconButton icon={X} label={t.remove(name)} className="-ml-1" onClick={onRemove} />}
    </span>
  );
}
