import { useQuery } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ReviewDetail } from "../../../workers/contract/market/reviews.ts";
import { callApi } from "../../api/client.ts";
import { useInstance } from "../../api/session.ts";
import { listingPath } from "../../app/paths.ts";
import { formatRelative } from "../../i18n/format.ts";
import { ReviewerNote } from "../../publishing/reviewer-note.tsx";
import { DiffView } from "../../revisions/diff.tsx";
import { t as revisions } from "../../revisions/messages.ts";
import { PinnedApp } from "../../revisions/pinned-app.tsx";
import { countParts } from "../../servers/facts.tsx";
import { Findings } from "../../servers/findings.tsx";
import { ServerIcon } from "../../servers/icon.tsx";
import { t as servers } from "../../servers/messages.ts";
import { LatestTestReport } from "../../tool-tests/latest-report.tsx";
import { buttonClass } from "../../ui/button.tsx";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { PageLayout, Section } from "../../ui/layout/page.tsx";
import { Notice } from "../../ui/status/notice.tsx";
import { Loading, QueryView } from "../../ui/status/states.tsx";
import { Json } from "../../ui/text/code.tsx";
import { DecisionForm, TrialSection } from "./decision.tsx";
import { EarlierRounds, OwnLastNote } from "./earlier.tsx";
import { t } from "./messages.ts";

const TONES = {
  pending: "accent",
  approved: "good",
  rejected: "warn",
  withdrawn: "neutral",
  superseded: "neutral",
} as const;

/** One review, for a reviewer or the server's owner. */
export default function ReviewScreen({ id }: { id: string }): ReactNode {
  const review = useQuery({
    queryKey: ["/reviews", id],
    queryFn: () => callApi("GET /reviews/{id}", { params: { id } }),
  });
  if (review.data) return <ReviewPage review={review.data} />;
  if (!review.error) return <Loading />;
  return (
    <PageLayout title={t.title} width="medium">
      <QueryView query={review}>{() => null}</QueryView>
    </PageLayout>
  );
}

function ReviewPage({ review }: { review: ReviewDetail }): ReactNode {
  const { snapshot, findings, diff, status, mine } = review;
  const role = useInstance().user?.role;
  const isReviewer = role !== "user";
  const canDecide = status === "pending" && (mine ? role === "admin" : isReviewer);
  const facts = [
    servers.revision(review.revision),
    review.publisher,
    servers.tools(review.toolCount),
    ...countParts(snapshot),
    servers.auth[snapshot.auth.type],
    t.asked(formatRelative(review.createdAt)),
  ];
  const description = (
    <>
      <p>{facts.filter(Boolean).join(" · ")}</p>
      <code className="text-xs">{snapshot.url}</code>
    </>
  );
  const back = (
    <Link href={isReviewer ? "/reviews" : `${listingPath(review.server)}/manage`} className={buttonClass()}>
      <ArrowLeft />
      {isReviewer ? t.toQueue : t.toServer}
    </Link>
  );
  return (
    <PageLayout
      title={review.name}
      icon={<ServerIcon server={snapshot} size="large" />}
      description={description}
      actions={back}
    >
      {!canDecide && (
        <Notice tone={TONES[status]}>
          <p className="font-medium">{t.outcomes[status]}</p>
          <ReviewerNote text={review.note} />
        </Notice>
      )}
      <div className="flex items-start gap-8 max-lg:flex-col max-lg:items-stretch">
        <div className="grid flex-1 gap-8">
          {canDecide && <OwnLastNote review={review} />}
          <Section title={t.findings} description={findings.length === 0 && t.noFindings}>
            {findings.length > 0 && <Findings findings={findings} />}
          </Section>
          {review.pinsToolsOnly && <Notice tone="warn">{t.pinsToolsOnly}</Notice>}
          {snapshot.apps.length > 0 && (
            <Section title={t.apps} description={t.appsHint}>
              {snapshot.apps.map((app) => (
                <PinnedApp
                  key={app.uri}
                  app={app}
                  slug={review.server}
                  revision={review.revision}
                  snapshot={snapshot}
                />
              ))}
            </Section>
          )}
          <Section title={diff.from === null ? t.everything : t.changesSince(diff.from)}>
            <DiffView diff={diff} />
            <Disclosure summary={revisions.whole}>
              <Json value={snapshot} />
            </Disclosure>
          </Section>
          {status === "pending" && <LatestTestReport slug={review.server} revision={review.revision} />}
          <EarlierRounds review={review} />
        </div>
        {canDecide && (
          <div className="grid gap-8 lg:sticky lg:top-6 lg:w-80">
            {!mine && <TrialSection review={review} />}
            <DecisionForm review={review} />
          </div>
        )}
      </div>
    </PageLayout>
  );
}
