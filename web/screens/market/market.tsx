import { SearchX, Store } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useState } from "react";
import { Link } from "wouter";
import { categoryKey } from "../../../workers/contract/market/categories.ts";
import type { ServerQuery } from "../../../workers/contract/market/servers.ts";
import { usePagedList } from "../../api/pagination.ts";
import { useCategories } from "../../api/servers.ts";
import { useLoadedInstance } from "../../api/session.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { ToolboxPicker } from "../../toolboxes/toolbox-picker.tsx";
import { buttonClass } from "../../ui/button.tsx";
import { SearchInput } from "../../ui/forms/field.tsx";
import { SegmentedControl } from "../../ui/forms/segmented-control.tsx";
import { useDebounced } from "../../ui/forms/use-debounced.ts";
import { PageLayout } from "../../ui/layout/page.tsx";
import { EmptyState, QueryView, ShowMore } from "../../ui/status/states.tsx";
import { ServerCard } from "./card.tsx";
import { t } from "./messages.ts";

const CatalogResults = lazy(() => import("../../catalog/results.tsx"));

const SORTS = [
  { value: "popular", label: t.popular },
  { value: "newest", label: t.newest },
];

export function Market(): ReactNode {
  const [queryInUrl, setQueryInUrl] = useSearchParam("q");
  const [category, setCategory] = useSearchParam("category");
  const [sort, setSort] = useSearchParam("sort");
  const [searchText, setSearchText] = useState(queryInUrl);
  const q = useDebounced(searchText.trim());
  const user = useLoadedInstance()?.user;
  // The address may hold any `sort`. It is sent as it is, so that the API's error names a wrong one.
  const servers = usePagedList("/servers", "GET /servers", {
    query: { q, category, sort: sort as ServerQuery["sort"], limit: 48 },
  });

  useEffect(() => setQueryInUrl(q), [q, setQueryInUrl]);
  // A link or the Back button can change the URL while the market stays open.
  useEffect(() => {
    if (queryInUrl !== q) setSearchText(queryInUrl);
  }, [queryInUrl]);

  return (
    <PageLayout title={t.title} description={t.description} actions={<ToolboxPicker />}>
      <search className="grid gap-3">
        <SearchInput
          label={t.search}
          value={searchText}
          onChange={(event) => setSearchText(event.target.value)}
          className="h-10"
        />
        <div className="flex flex-wrap items-start justify-between gap-3">
          <Categories value={category} onChange={setCategory} />
          <SegmentedControl
            label={t.sort}
            options={q ? [{ value: "", label: t.relevant }, ...SORTS] : SORTS}
            value={sort || (q ? "" : "popular")}
            onChange={setSort}
          />
        </div>
      </search>
      <QueryView query={servers}>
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
      </QueryView>
      <ShowMore query={servers} />
      <Suspense>{user && !category && !servers.isPending && <CatalogResults q={q} />}</Suspense>
    </PageLayout>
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
          aria-pressed={categoryKey(name) === categoryKey(value)}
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
  const register = useLoadedInstance()?.mayRegister && (
    <Link href="/register" className={buttonClass()}>
      {t.register}
    </Link>
  );
  return (
    <EmptyState icon={filtered ? SearchX : Store} title={filtered ? t.noMatch : t.empty} action={register}>
      {filtered ? t.noMatchHint : t.emptyHint}
    </EmptyState>
  );
}
