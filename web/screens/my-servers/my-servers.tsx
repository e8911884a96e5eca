import { FileInput, Plus, Server } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ServerSummary } from "../../../workers/contract/market/servers.ts";
import { usePagedList } from "../../api/pagination.ts";
import { useInstance } from "../../api/session.ts";
import { listingPath } from "../../app/paths.ts";
import { NextStep, PublicationBadges, ReviewButton } from "../../publishing/next-step.tsx";
import { ServerIcon } from "../../servers/icon.tsx";
import { t as servers } from "../../servers/messages.ts";
import { buttonClass } from "../../ui/button.tsx";
import { PageLayout } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { ListRow } from "../../ui/layout/rows.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { t } from "./messages.ts";

export default function MyServers(): ReactNode {
  const { mayRegister } = useInstance();
  const mine = usePagedList("/servers", "GET /servers", { query: { mine: true } });
  const actions = (
    <>
      <Link href="/import" className={buttonClass()}>
        <FileInput />
        {t.import}
      </Link>
      <Link href="/register" className={buttonClass({ variant: "primary" })}>
        <Plus />
        {t.register}
      </Link>
    </>
  );
  const empty = (
    <EmptyState icon={Server} title={t.empty}>
      {t.emptyHint}
    </EmptyState>
  );
  return (
    <PageLayout title={t.title} description={t.description} actions={mayRegister && actions} width="medium">
      <QueryList query={mine} empty={empty}>
        {(server) => <ServerRow key={server.slug} server={server} />}
      </QueryList>
    </PageLayout>
  );
}

function ServerRow({ server }: { server: ServerSummary }): ReactNode {
  const { slug, name, revision, toolCount, calls, team, publisher } = server;
  const title = (
    <>
      <Link href={listingPath(slug)} className="hover:underline">
        {name}
      </Link>
      <PublicationBadges server={server} />
    </>
  );
  const actions = (
    <>
      <ReviewButton server={server} size="small" />
      <Link
        href={`${listingPath(slug)}/manage`}
        aria-label={`${t.manage}: ${name}`}
        className={buttonClass({ size: "small" })}
      >
        {t.manage}
      </Link>
    </>
  );
  const facts = [
    slug,
    team && publisher,
    servers.revision(revision),
    servers.tools(toolCount),
    calls > 0 && t.calls(calls),
  ];
  return (
    <ListRow icon={<ServerIcon server={server} />} title={title} facts={facts} actions={actions}>
      <div className="sm:pl-12">
        <NextStep server={server} />
      </div>
    </ListRow>
  );
}
