import { History } from "lucide-react";
import type { ReactNode } from "react";
import type { LogAction, LogEntry } from "../../workers/contract/market/reviews.ts";
import { usePagedList } from "../api/pagination.ts";
import { formatRelative } from "../i18n/format.ts";
import { t as servers } from "../servers/messages.ts";
import { Section } from "../ui/layout/page.tsx";
import { QueryList } from "../ui/layout/query-list.tsx";
import { ListRow } from "../ui/layout/rows.tsx";
import { Badge, type Tone } from "../ui/status/notice.tsx";
import { EmptyState } from "../ui/status/states.tsx";
import { t } from "./messages.ts";
import { ReviewerNote } from "./reviewer-note.tsx";

const TONES: Partial<Record<LogAction, Tone>> = {
  requested: "accent",
  approved: "good",
  reinstated: "good",
  rejected: "bad",
  suspended: "bad",
};

export function ReviewLogSection({ slug }: { slug: string }): ReactNode {
  return (
    <Section title={t.log}>
      <ReviewLog slug={slug} />
    </Section>
  );
}

/** The review log of one server, or of the whole market when there is no `slug`. */
export function ReviewLog({ slug = "" }: { slug?: string }): ReactNode {
  const log = usePagedList("/review-log", slug ? "GET /servers/{slug}/log" : "GET /review-log", { params: { slug } });
  return (
    <QueryList query={log} empty={<EmptyState icon={History} title={t.emptyLog} />}>
      {(entry) => <LogRow key={entry.id} entry={entry} namesServer={!slug} />}
    </QueryList>
  );
}

export function LogRow({ entry, namesServer }: { entry: LogEntry; namesServer?: boolean }): ReactNode {
  const { server, action, actor, revision, note, createdAt } = entry;
  return (
    <ListRow
      title={
        <>
          <Badge tone={TONES[action]}>{t.actions[action]}</Badge>
          {namesServer && <code className="text-[13px]">{server}</code>}
          {revision !== null && <span className="font-normal">{servers.revision(revision)}</span>}
        </>
      }
      facts={[actor ?? t.deletedAccount, formatRelative(createdAt)]}
    >
      <ReviewerNote text={note} />
    </ListRow>
  );
}
