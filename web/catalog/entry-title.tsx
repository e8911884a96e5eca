import type { ReactNode } from "react";
import type { CatalogEntry } from "../../workers/contract/market/catalog.ts";
import { Badge } from "../ui/status/notice.tsx";
import { t } from "./messages.ts";

/** An entry's name, with the marks that set it apart from a reviewed listing. */
export function EntryTitle({ entry }: { entry: CatalogEntry }): ReactNode {
  return (
    <>
      <span className={entry.title ? undefined : "font-mono"}>{entry.title ?? entry.name}</span>
      <Badge tone="warn">{t.unreviewed}</Badge>
      {entry.deprecated && <Badge>{t.deprecated}</Badge>}
    </>
  );
}

export function entryFacts({ title, name, version, source }: CatalogEntry): (string | null)[] {
  return [title && name, version, t.from(new URL(source).host)];
}
