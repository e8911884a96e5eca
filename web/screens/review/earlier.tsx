import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ReviewDetail } from "../../../workers/contract/market/reviews.ts";
import { callApi } from "../../api/client.ts";
import { formatRelative } from "../../i18n/format.ts";
import { LogRow } from "../../publishing/review-log.tsx";
import { ReviewerNote } from "../../publishing/reviewer-note.tsx";
import { DiffView } from "../../revisions/diff.tsx";
import { t as servers } from "../../servers/messages.ts";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { t } from "./messages.ts";

export function EarlierRounds({ review: { earlier } }: { review: ReviewDetail }): ReactNode {
  if (earlier.length === 0) return null;
  return (
    <Section title={t.earlier}>
      <ul className="card divide-y">
        {earlier.map((entry) => (
          <LogRow key={entry.id} entry={entry} />
        ))}
      </ul>
    </Section>
  );
}

/** Shows the last note that this reviewer left on the server, and what its owner has changed since. */
export function OwnLastNote({ review }: { review: ReviewDetail }): ReactNode {
  const entry = review.earlier.find(({ mine, note }) => mine && note);
  if (!entry || entry.revision === null) return null;
  return (
    <Section title={t.ownNote} description={`${servers.revision(entry.revision)} · ${formatRelative(entry.createdAt)}`}>
      <ReviewerNote text={entry.note} />
      {entry.revision === review.revision ? (
        <p className="text-muted">{t.sameRevision}</p>
      ) : (
        <Disclosure summary={t.changesSinceNote}>
          <ChangesSince review={review} from={entry.revision} />
        </Disclosure>
      )}
    </Section>
  );
}

function ChangesSince({ review: { server: slug, revision }, from }: { review: ReviewDetail; from: number }): ReactNode {
  const diff = useQuery({
    queryKey: ["/reviews", slug, from, revision],
    queryFn: () =>
      callApi("GET /servers/{slug}/revisions/{revision}/diff", { params: { slug, revision }, query: { from } }),
  });
  return <QueryView query={diff}>{(changes) => <DiffView diff={changes} />}</QueryView>;
}
