import type { ReactNode } from "react";
import { Link } from "wouter";
import type { CatalogEntry } from "../../workers/contract/market/catalog.ts";
import { withQuery } from "../../workers/contract/routes/calls.ts";
import { usePagedList } from "../api/pagination.ts";
import { useInstance } from "../api/session.ts";
import { buttonClass } from "../ui/button.tsx";
import { Section } from "../ui/layout/page.tsx";
import { ListRow } from "../ui/layout/rows.tsx";
import { ShowMore } from "../ui/status/states.tsx";
import { EntryTitle, entryFacts } from "./entry-title.tsx";
import { t } from "./messages.ts";

/** The catalog's matches for the market's search. Without any, as on a Madang with no source, it shows nothing. */
export default function CatalogResults({ q }: { q: string }): ReactNode {
  const entries = usePagedList("/catalog", "GET /catalog", { query: { q, limit: 20 } });
  if (!entries.data?.length) return null;
  return (
    <div className="mt-4 border-t pt-8">
      <Section title={t.catalog} description={t.catalogHint}>
        <ul aria-label={t.catalog} className="card divide-y">
          {entries.data.map((entry) => (
            <EntryRow key={entry.id} entry={entry} />
          ))}
        </ul>
        <ShowMore query={entries} />
      </Section>
    </div>
  );
}

function EntryRow({ entry }: { entry: CatalogEntry }): ReactNode {
  const register = useInstance().mayRegister && (
    <Link
      href={withQuery("/register", { catalog: entry.id })}
      aria-label={t.registerNamed(entry.title ?? entry.name)}
      className={buttonClass({ size: "small" })}
    >
      {t.register}
    </Link>
  );
  return (
    <ListRow title={<EntryTitle entry={entry} />} facts={entryFacts(entry)} actions={register}>
      <div className="grid gap-0.5">
        <p className="line-clamp-2 empty:hidden">{entry.description}</p>
        <p className="font-mono text-xs text-muted">{entry.url}</p>
      </div>
    </ListRow>
  );
}
