import { Library, Plus, RefreshCw } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { NewSource, Source } from "../../workers/contract/market/catalog.ts";
import { invalidateAfter } from "../api/cache.ts";
import { callApi } from "../api/client.ts";
import { usePagedList } from "../api/pagination.ts";
import { formatRelative } from "../i18n/format.ts";
import { Button } from "../ui/button.tsx";
import { useDraft } from "../ui/forms/draft.ts";
import { Field, Form, Input } from "../ui/forms/field.tsx";
import { useSubmit } from "../ui/forms/submit.ts";
import { Section } from "../ui/layout/page.tsx";
import { QueryList } from "../ui/layout/query-list.tsx";
import { ListRow } from "../ui/layout/rows.tsx";
import { ConfirmButton } from "../ui/overlays/confirm-button.tsx";
import { Dialog } from "../ui/overlays/dialog.tsx";
import { Badge, ErrorNotice } from "../ui/status/notice.tsx";
import { EmptyState, QueryView, ShowMore } from "../ui/status/states.tsx";
import { Explained } from "../ui/text/explained.tsx";
import { t } from "./messages.ts";

const COLLECTIONS = ["/sources", "/catalog"];

export default function Sources(): ReactNode {
  const sources = usePagedList("/sources", "GET /sources");
  const draft = useDraft("source");
  const add = useSubmit({
    draft,
    mutationFn: (body: NewSource) => invalidateAfter(callApi("POST /sources", { body }), "/sources"),
  });
  const empty = (
    <EmptyState icon={Library} title={t.noSources}>
      {t.noSourcesHint}
    </EmptyState>
  );
  return (
    <Section title={t.sources} description={t.sourcesHint}>
      <Form
        draft={draft}
        className="flex flex-wrap items-start gap-2"
        onSubmit={(field) => add.mutate({ url: field("url") })}
      >
        <Field label={t.url} className="flex-1 basis-48">
          <Input
            name="url"
            placeholder="https://registry.modelcontextprotocol.io"
            inputMode="url"
            autoCapitalize="none"
            spellCheck={false}
            required
            className="font-mono"
          />
        </Field>
        <Button type="submit" variant="primary" icon={Plus} busy={add.isPending} className="mt-6">
          {t.add}
        </Button>
      </Form>
      <ErrorNotice error={add.error} />
      <QueryList query={sources} empty={empty}>
        {(source) => <SourceRow key={source.id} source={source} isNew={source.id === add.data?.id} />}
      </QueryList>
    </Section>
  );
}

/** Syncs a source to the end of its list. One request reads only so many pages, and the counts are shown after each. */
async function syncToEnd(id: string): Promise<void> {
  const request = callApi("POST /sources/{id}/sync", { params: { id }, body: {} });
  const { syncing } = await invalidateAfter(request, ...COLLECTIONS);
  if (syncing) await syncToEnd(id);
}

function SourceRow({ source, isNew }: { source: Source; isNew: boolean }): ReactNode {
  const { id, url, entries, skipped, syncing, syncedAt, error } = source;
  const [showsSkipped, setShowsSkipped] = useState(false);
  const sync = useSubmit({ mutationFn: () => syncToEnd(id) });
  useEffect(() => {
    if (isNew) sync.mutate();
  }, [isNew]);

  const title = (
    <>
      <span className="font-mono">{url}</span>
      {error && <Badge tone="warn">{t.failed}</Badge>}
      {syncing && <Badge>{t.partlySynced}</Badge>}
    </>
  );
  const actions = (
    <>
      {skipped > 0 && (
        <Button size="small" onClick={() => setShowsSkipped(true)}>
          {t.skipped(skipped)}
        </Button>
      )}
      <Button size="small" icon={RefreshCw} busy={sync.isPending} onClick={() => sync.mutate()}>
        {t.sync}
      </Button>
      <ConfirmButton
        size="small"
        danger
        label={t.remove}
        title={t.removeTitle}
        description={t.removeHint}
        action={() => invalidateAfter(callApi("DELETE /sources/{id}", { params: { id } }), ...COLLECTIONS)}
      />
    </>
  );
  return (
    <ListRow
      title={title}
      facts={[t.entries(entries), syncedAt ? t.synced(formatRelative(syncedAt)) : t.notSynced]}
      actions={actions}
    >
      <ErrorNotice error={sync.error ?? error} tone={sync.error ? "bad" : "warn"} />
      {showsSkipped && (
        <Dialog title={t.skipped(skipped)} onClose={() => setShowsSkipped(false)}>
          <SkippedEntries id={id} />
        </Dialog>
      )}
    </ListRow>
  );
}

function SkippedEntries({ id }: { id: string }): ReactNode {
  const entries = usePagedList("/sources", "GET /sources/{id}/skipped", { params: { id } });
  return (
    <>
      <QueryView query={entries}>
        {(items) => (
          <ul className="grid gap-3">
            {items.map(({ name, explanation }) => (
              <li key={name}>
                <p className="font-mono text-[13px]">{name}</p>
                <p className="text-muted">
                  <Explained of={explanation} />
                </p>
              </li>
            ))}
          </ul>
        )}
      </QueryView>
      <ShowMore query={entries} />
    </>
  );
}
