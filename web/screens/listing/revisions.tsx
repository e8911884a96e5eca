import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { RevisionSummary, Server } from "../../../workers/contract/market/servers.ts";
import { callApi } from "../../api/client.ts";
import { getAllPages } from "../../api/pagination.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { formatRelative, formatTime } from "../../i18n/format.ts";
import { DiffView } from "../../revisions/diff.tsx";
import { t as diffs } from "../../revisions/messages.ts";
import { t as servers } from "../../servers/messages.ts";
import { Select } from "../../ui/forms/field.tsx";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { Badge } from "../../ui/status/notice.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { Json } from "../../ui/text/code.tsx";
import { t } from "./messages.ts";

export default function RevisionsTab({ server }: { server: Server }): ReactNode {
  const revisions = useQuery({
    queryKey: ["/servers", server.slug, "revisions"],
    queryFn: () => getAllPages("GET /servers/{slug}/revisions", { params: { slug: server.slug } }),
  });
  return <QueryView query={revisions}>{(list) => <RevisionHistory server={server} revisions={list} />}</QueryView>;
}

function RevisionHistory({ server, revisions }: { server: Server; revisions: RevisionSummary[] }): ReactNode {
  const [chosen, choose] = useSearchParam("revision");
  const [, setBase] = useSearchParam("from");
  const current = revisions.find(({ revision }) => String(revision) === chosen) ?? revisions[0];
  if (!current) return null;

  function open(revision: number): void {
    setBase("");
    choose(String(revision));
  }

  return (
    <div className="grid items-start gap-x-6 gap-y-4 md:grid-cols-[15rem_1fr]">
      <ul
        aria-label={t.revisions}
        className="grid max-h-44 gap-0.5 overflow-y-auto md:sticky md:top-4 md:max-h-[65dvh]"
      >
        {revisions.map(({ revision, toolCount, createdAt, approvedAt }) => (
          <li key={revision}>
            <button
              type="button"
              aria-current={revision === current.revision}
              onClick={() => open(revision)}
              className="grid w-full rounded-md px-2.5 py-1.5 text-left -outline-offset-2 hover:bg-sunken aria-[current=true]:bg-accent-soft"
            >
              <span className="flex items-center justify-between gap-2 font-medium">
                {servers.revision(revision)}{" "}
                <RevisionBadge server={server} revision={revision} approvedAt={approvedAt} />
              </span>{" "}
              <span className="text-xs text-muted">
                {servers.tools(toolCount)} · {formatRelative(createdAt)}
              </span>
            </button>
          </li>
        ))}
      </ul>
      <RevisionChanges key={current.revision} slug={server.slug} to={current} revisions={revisions} />
    </div>
  );
}

function RevisionBadge(props: { server: Server } & Pick<RevisionSummary, "revision" | "approvedAt">): ReactNode {
  const { server, revision, approvedAt } = props;
  if (server.status === "published" && server.approvedRevision === revision) {
    return <Badge tone="good">{servers.status.published}</Badge>;
  }
  if (server.review?.status === "pending" && server.review.revision === revision) {
    return <Badge tone="accent">{t.inReview}</Badge>;
  }
  return approvedAt && <Badge>{t.approved}</Badge>;
}

interface RevisionChangesProps {
  slug: string;
  to: RevisionSummary;
  revisions: RevisionSummary[];
}

function RevisionChanges({ slug, to, revisions }: RevisionChangesProps): ReactNode {
  const [base, setBase] = useSearchParam("from");
  const earlier = revisions.filter(({ revision }) => revision < to.revision);
  const from = (earlier.find(({ revision }) => String(revision) === base) ?? earlier[0])?.revision;
  const diff = useQuery({
    queryKey: ["/servers", slug, "diff", to.revision, from],
    queryFn: () =>
      callApi("GET /servers/{slug}/revisions/{revision}/diff", {
        params: { slug, revision: to.revision },
        query: { from },
      }),
  });
  const compare = earlier.length > 0 && (
    <div className="w-52">
      <Select aria-label={t.compareWith} value={from} onChange={({ target }) => setBase(target.value)}>
        {earlier.map(({ revision }) => (
          <option key={revision} value={revision}>
            {t.since(revision)}
          </option>
        ))}
      </Select>
    </div>
  );
  return (
    <Section
      title={servers.revision(to.revision)}
      description={`${formatTime(to.createdAt)} · ${to.hash.slice(0, 8)}`}
      actions={compare}
    >
      <QueryView query={diff}>{(changes) => <DiffView key={from} diff={changes} />}</QueryView>
      <Disclosure summary={diffs.whole}>
        <RevisionJson slug={slug} revision={to.revision} />
      </Disclosure>
    </Section>
  );
}

function RevisionJson({ slug, revision }: { slug: string; revision: number }): ReactNode {
  const query = useQuery({
    queryKey: ["/servers", slug, "revisions", revision],
    queryFn: () => callApi("GET /servers/{slug}/revisions/{revision}", { params: { slug, revision } }),
  });
  return <QueryView query={query}>{(value) => <Json value={value} />}</QueryView>;
}
