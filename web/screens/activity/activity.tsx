import { Download, History, RefreshCw, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { withQuery } from "../../../workers/contract/routes/calls.ts";
import { usePagedList } from "../../api/pagination.ts";
import { useInstance } from "../../api/session.ts";
import { Button, buttonClass } from "../../ui/button.tsx";
import { PageLayout } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { EntryRow, personName } from "./entry-row.tsx";
import { Filters, useAuditFilter } from "./filters.tsx";
import { t } from "./messages.ts";

export default function Activity(): ReactNode {
  const { user } = useInstance();
  const [, navigate] = useLocation();
  const filter = useAuditFilter();
  const entries = usePagedList("/audit", "GET /audit", { query: filter });
  const [timesCleared, setTimesCleared] = useState(0);
  const isFiltered = Object.values(filter).some(Boolean);
  const actor = filter.actor && entries.data?.find(({ actor }) => actor?.id === filter.actor)?.actor;

  function clear(): void {
    navigate("/activity", { replace: true });
    setTimesCleared(timesCleared + 1);
  }

  const actions = (
    <>
      <Button icon={RefreshCw} busy={entries.isRefetching} onClick={() => entries.refetch()}>
        {t.refresh}
      </Button>
      <a href={withQuery("/api/v1/audit/export", filter)} download className={buttonClass()}>
        <Download />
        {t.export}
      </a>
    </>
  );
  return (
    <PageLayout title={t.title} description={user?.role === "admin" ? t.ofEveryone : t.ofOwn} actions={actions}>
      <div className="grid gap-3">
        <Filters key={timesCleared} />
        {isFiltered && (
          <div className="flex flex-wrap items-center gap-3">
            <Button size="small" icon={X} onClick={clear}>
              {t.clear}
            </Button>
            {actor && <p className="text-xs text-muted">{t.onlyBy(personName(actor))}</p>}
          </div>
        )}
      </div>
      <QueryList query={entries} empty={<EmptyState icon={History} title={isFiltered ? t.noMatch : t.empty} />}>
        {(entry) => <EntryRow key={entry.id} entry={entry} />}
      </QueryList>
    </PageLayout>
  );
}
