import { Inbox, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Review, ReviewStatus, Suspension } from "../../../workers/contract/reviews.ts";
import { changing, MARKET } from "../../api/changes.ts";
import { api } from "../../api/client.ts";
import { usePages } from "../../api/pages.ts";
import { useParam } from "../../app/use-param.ts";
import { formatRelative } from "../../i18n/format.ts";
import { Log } from "../../publishing/log.tsx";
import { t as publishing } from "../../publishing/messages.ts";
import { Note } from "../../publishing/note.tsx";
import { t as servers } from "../../servers/messages.ts";
import { AskButton } from "../../ui/ask-button.tsx";
import { buttonClass } from "../../ui/button.tsx";
import { Disclosure } from "../../ui/disclosure.tsx";
import { Badge } from "../../ui/notice.tsx";
import { Page, Tabs } from "../../ui/page.tsx";
import { Row, Rows } from "../../ui/rows.tsx";
import { Segments } from "../../ui/segments.tsx";
import { Empty, Loaded, ShowMore } from "../../ui/states.tsx";
import { t } from "./messages.ts";

const TABS = [
  { path: "", label: t.queue, Panel: Queue },
  { path: "suspended", label: t.suspended, Panel: Suspensions },
  { path: "log", label: publishing.log, Panel: Log },
];

const STATUSES: ReviewStatus[] = ["pending", "approved", "rejected", "withdrawn", "superseded"];

export default function Reviews({ tab = "" }: { tab: string | undefined }): ReactNode {
  const current = TABS.find(({ path }) => path === tab);
  const tabs = TABS.map(({ path, label }) => ({ href: `/reviews${path && `/${path}`}`, label, current: path === tab }));
  return (
    <Page title={t.title} description={t.description} width="medium">
      <Tabs label={t.title} tabs={tabs} />
      <div className="grid gap-3">{current && <current.Panel />}</div>
    </Page>
  );
}

function Queue(): ReactNode {
  const [asked, setStatus] = useParam("status");
  const status = STATUSES.find((each) => each === asked) ?? "pending";
  const reviews = usePages<Review>("/reviews", { status });
  const options = STATUSES.map((value) => ({ value, label: t.statuses[value] }));
  const empty = <Empty icon={Inbox} title={status === "pending" ? t.nothingWaits : t.noReviews} />;
  return (
    <>
      <Segments label={t.status} options={options} value={status} onChange={setStatus} />
      <Loaded query={reviews}>
        {(items) => (
          <Rows items={items} empty={empty}>
            {(review) => <ReviewRow key={review.id} review={review} />}
          </Rows>
        )}
      </Loaded>
      <ShowMore query={reviews} />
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
    <Row title={title} facts={facts} actions={open}>
      <Note text={review.note} />
    </Row>
  );
}

function Suspensions(): ReactNode {
  const suspensions = usePages<Suspension>("/suspensions");
  const empty = (
    <Empty icon={ShieldCheck} title={t.noSuspensions}>
      {t.noSuspensionsHint}
    </Empty>
  );
  return (
    <>
      <Loaded query={suspensions}>
        {(items) => (
          <Rows items={items} empty={empty}>
            {({ server, name, publisher, note }) => (
              <Row
                key={server}
                title={name}
                facts={[server, publisher]}
                actions={
                  <AskButton
                    size="small"
                    label={t.reinstate}
                    title={t.reinstateTitle(name)}
                    description={t.reinstateHint}
                    action={() => changing(api.post(`/servers/${server}/reinstate`), ...MARKET)}
                  />
                }
              >
                <Note text={note} />
                <Disclosure summary={publishing.log}>
                  <Log slug={server} />
                </Disclosure>
              </Row>
            )}
          </Rows>
        )}
      </Loaded>
      <ShowMore query={suspensions} />
    </>
  );
}
