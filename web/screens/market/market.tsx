import { SearchX, Store } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import type { ServerSummary } from "../../../workers/contract/servers.ts";
import { usePages } from "../../api/pages.ts";
import { useCategories } from "../../api/servers.ts";
import { useParam } from "../../app/use-param.ts";
import { buttonClass } from "../../ui/button.tsx";
import { SearchInput } from "../../ui/field.tsx";
import { Page } from "../../ui/page.tsx";
import { Segments } from "../../ui/segments.tsx";
import { Empty, Loaded, ShowMore } from "../../ui/states.tsx";
import { useSettled } from "../../ui/use-settled.ts";
import { ServerCard } from "./card.tsx";
import { t } from "./messages.ts";

const SORTS = [
  { value: "popular", label: t.popular },
  { value: "newest", label: t.newest },
];

export function Market(): ReactNode {
  const [linkedQuery, setLinkedQuery] = useParam("q");
  const [category, setCategory] = useParam("category");
  const [sort, setSort] = useParam("sort");
  const [typed, setTyped] = useState(linkedQuery);
  const q = useSettled(typed.trim());
  const servers = usePages<ServerSummary>("/servers", { q, category, sort, limit: 48 });

  useEffect(() => setLinkedQuery(q), [q, setLinkedQuery]);
  // A link or the Back button can change the address while the market stays open.
  useEffect(() => {
    if (linkedQuery !== q) setTyped(linkedQuery);
  }, [linkedQuery]);

  return (
    <Page title={t.title} description={t.description}>
      <search className="grid gap-3">
        <SearchInput
          label={t.search}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          className="h-10"
        />
        <div className="flex flex-wrap items-start justify-between gap-3">
          <Categories value={category} onChange={setCategory} />
          <Segments
            label={t.sort}
            options={q ? [{ value: "", label: t.relevant }, ...SORTS] : SORTS}
            value={sort || (q ? "" : "popular")}
            onChange={setSort}
          />
        </div>
      </search>
      <Loaded query={servers}>
        {(items) =>
          items.length === 0 ? (
            <NoServers filtered={Boolean(q || category)} />
          ) : (
            <ul className="grid gap-3 sm:grid-cols-2 lg:grid-cols-3">
              {items.map((server) => (
                <ServerCard key={server.slug} server={server} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <ShowMore query={servers} />
    </Page>
  );
}

function Categories({ value, onChange }: { value: string; onChange: (category: string) => void }): ReactNode {
  const categories = [{ name: "", servers: null }, ...useCategories()];
  return (
    <fieldset aria-label={t.categories} className="flex flex-1 basis-72 gap-1.5 overflow-x-auto sm:flex-wrap">
      {categories.map(({ name, servers }) => (
        <button
          key={name}
          type="button"
          aria-pressed={name === value}
          onClick={() => onChange(name)}
          className="h-7 shrink-0 rounded-full border bg-surface px-3 text-xs font-medium -outline-offset-2 hover:bg-sunken aria-pressed:border-accent aria-pressed:bg-accent-soft aria-pressed:text-accent"
        >
          {name || t.all} <span className="font-normal text-muted">{servers}</span>
        </button>
      ))}
    </fieldset>
  );
}

function NoServers({ filtered }: { filtered: boolean }): ReactNode {
  const register = (
    <Link href="/register" className={buttonClass()}>
      {t.register}
    </Link>
  );
  return (
    <Empty icon={filtered ? SearchX : Store} title={filtered ? t.noMatch : t.empty} action={register}>
      {filtered ? t.noMatchHint : t.emptyHint}
    </Empty>
  );
}
