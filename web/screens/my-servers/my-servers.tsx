import { FileInput, Plus, Server } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ServerSummary } from "../../../workers/contract/servers.ts";
import { usePages } from "../../api/pages.ts";
import { listingPath } from "../../app/places.ts";
import { NextStep, ReviewButton, StandingBadges } from "../../publishing/next-step.tsx";
import { ServerIcon } from "../../servers/icon.tsx";
import { t as servers } from "../../servers/messages.ts";
import { buttonClass } from "../../ui/button.tsx";
import { Page } from "../../ui/page.tsx";
import { Row, Rows } from "../../ui/rows.tsx";
import { Empty, Loaded, ShowMore } from "../../ui/states.tsx";
import { t } from "./messages.ts";

export default function MyServers(): ReactNode {
  const mine = usePages<ServerSummary>("/servers", { mine: true });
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
    <Empty icon={Server} title={t.empty}>
      {t.emptyHint}
    </Empty>
  );
  return (
    <Page title={t.title} description={t.description} actions={actions} width="medium">
      <Loaded query={mine}>
        {(items) => (
          <Rows items={items} empty={empty}>
            {(server) => <ServerRow key={server.slug} server={server} />}
          </Rows>
        )}
      </Loaded>
      <ShowMore query={mine} />
    </Page>
  );
}

function ServerRow({ server }: { server: ServerSummary }): ReactNode {
  const { slug, name, revision, toolCount, calls } = server;
  const title = (
    <>
      <Link href={listingPath(slug)} className="hover:underline">
        {name}
      </Link>
      <StandingBadges server={server} />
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
  const facts = [slug, servers.revision(revision), servers.tools(toolCount), calls > 0 && t.calls(calls)];
  return (
    <Row icon={<ServerIcon server={server} />} title={title} facts={facts} actions={actions}>
      <div className="sm:pl-12">
        <NextStep server={server} />
      </div>
    </Row>
  );
}
