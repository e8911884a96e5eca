import { Inbox, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Review, ReviewStatus } from "../../../workers/contract/market/reviews.ts";
import { usePagedList } from "../../api/pagination.ts";
import { listingPath } from "../../app/paths.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { formatRelative } from "../../i18n/format.ts";
import { t as publishing } from "../../publishing/messages.ts";
import { ReinstateButton } from "../../publishing/reinstate-button.tsx";
import { ReviewLog } from "../../publishing/review-log.tsx";
import { ReviewerNote } from "../../publishing/reviewer-note.tsx";
import { t as servers } from "../../servers/messages.ts";
import { buttonClass } from "../../ui/button.tsx";
import { SegmentedControl } from "../../ui/forms/segmented-control.tsx";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { PageLayout, Tabs } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { ListRow } from "../../ui/layout/rows.tsx";
import { Badge } from "../../ui/status/notice.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { t } from "./messages.ts";

const TABS = [
  { path: "", label: t.queue, Panel: Queue },
  { path: "suspended", label: t.suspended, Panel: Suspensions },
  { path: "log", label: publishing.log, Panel: ReviewLog },
];

const STATUSES: ReviewStatus[] = ["pending", "approved", "rejected", "withdrawn", "superseded"];

export default function Reviews({ tab = "" }: { tab: string | undefined }): ReactNode {
  const current = TABS.find(({ path }) => path === tab);
  const tabs = TABS.map(({ path, label }) => ({ href: `/reviews${path && `/${path}`}`, label, current: path === tab }));
  return (
    <PageLayout title={t.title} description={t.description} width="medium">
      <Tabs label={t.title} tabs={tabs} />
      <div className="grid gap-3">{current && <current.Panel />}</div>
    </PageLayout>
  );
}

function Queue(): ReactNode {
  const [statusInUrl, setStatus] = useSearchParam("status");
  const status = STATUSES.find((each) => each === statusInUrl) ?? "pending";
  const reviews = usePagedList("/reviews", "GET /reviews", { query: { status } });
  const options = STATUSES.map((value) => ({ value, label: t.statuses[value] }));
  const empty = <EmptyState icon={Inbox} title={status === "pending" ? t.nothingWaits : t.noReviews} />;
  return (
    <>
      <SegmentedControl label={t.status} options={options} value={status} onChange={setStatus} />
      <QueryList query={reviews} empty={empty}>
        {(review) => <ReviewRow key={review.id} review={review} />}
      </QueryList>
    </>
  );
}

function ReviewRow({ review }: { review: Review }): ReactNode {
  const { id, name, publisher, revision, baseRevision, toolCount, createdAt, closedAt } = review;
  const title = (
    <>
      <Link href={`/reviews/${id}`} className="hover:underline">
        {name}
      </Link>
      <Badge tone={baseRevision === null ? "accent" : "neutral"}>{baseRevision === null ? t.new : t.update}</Badge>
      {review.serverStatus === "suspended" && <Badge tone="bad">{servers.status.suspended}</Badge>}
      {review.mine && <Badge>{t.yours}</Badge>}
    </>
  );
  const open = (
    <Link href={`/reviews/${id}`} aria-label={`${t.open}: ${name}`} className={buttonClass({ size: "small" })}>
      {t.open}
    </Link>
  );
  const facts = [
    publisher,
    servers.revision(revision),
    servers.tools(toolCount),
    formatRelative(closedAt ?? createdAt),
  ];
  return (
    <ListRow title={title} facts={facts} actions={open}>
      <ReviewerNote text={review.note} />
    </ListRow>
  );
}

function Suspensions(): ReactNode {
  const suspensions = usePagedList("/suspensions", "GET /suspensions");
  const empty = (
    <EmptyState icon={ShieldCheck} title={t.noSuspensions}>
      {t.noSuspensionsHint}
    </EmptyState>
  );
  return (
    <QueryList query={suspensions} empty={empty}>
      {({ server, name, publisher, note }) => (
        <ListRow
          key={server}
          title={
            <Link href={listingPath(server)} className="link">
              {name}
            </Link>
          }
          facts={[server, publisher]}
          actions={<ReinstateButton slug={server} name={name} />}
        >
          <ReviewerNote text={note} />
          <Disclosure summary={publishing.log}>
            <ReviewLog slug={server} />
          </Disclosure>
        </ListRow>
      )}
    </QueryList>
  );
}
