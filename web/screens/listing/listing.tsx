import { MessageSquare } from "lucide-react";
import { type ReactNode, Suspense } from "react";
import { Link } from "wouter";
import type { Server } from "../../../workers/contract/market/servers.ts";
import { useBinding } from "../../api/bindings.ts";
import { hasReason } from "../../api/client.ts";
import { useServer } from "../../api/servers.ts";
import { useLoadedInstance } from "../../api/session.ts";
import { AUTO_SEND_STATE, chatPath, listingPath } from "../../app/paths.ts";
import { AddToToolboxButton } from "../../servers/add-to-toolbox.tsx";
import { serverNameOf, startersOf, summaryOf } from "../../servers/built-in-text.ts";
import { ConnectForm } from "../../servers/connect.tsx";
import { needsConnecting } from "../../servers/connection-state.tsx";
import { countParts, ServerFacts, StatusBadge } from "../../servers/facts.tsx";
import { ServerIcon } from "../../servers/icon.tsx";
import { t as servers } from "../../servers/messages.ts";
import { ToolboxPicker } from "../../toolboxes/toolbox-picker.tsx";
import { buttonClass } from "../../ui/button.tsx";
import { PageLayout, Section, Tabs } from "../../ui/layout/page.tsx";
import { Badge, Notice } from "../../ui/status/notice.tsx";
import { Loading, QueryView } from "../../ui/status/states.tsx";
import { t } from "./messages.ts";
import { RefreshButton, RefreshOutcome, useRefresh } from "./refresh.tsx";
import { SuspendedPage, SuspensionNotice } from "./suspension.tsx";
import { LISTING_TABS } from "./tabs.ts";
import { UrlKeyNotice } from "./url-key-notice.tsx";

export default function Listing({ slug, tab = "" }: { slug: string; tab: string | undefined }): ReactNode {
  const server = useServer(slug);
  // This comes before the data, which is still there if the server was suspended while its page was open.
  if (server.error && hasReason(server.error, "toolbox_server_suspended"))
    return <SuspendedPage slug={slug} error={server.error} />;
  if (server.data) return <ListingPage server={server.data} tab={tab} />;
  if (!server.error) return <Loading />;
  return (
    <PageLayout title={slug} width="medium">
      <QueryView query={server}>{() => null}</QueryView>
    </PageLayout>
  );
}

function ListingPage({ server, tab }: { server: Server; tab: string }): ReactNode {
  const binding = useBinding(server.slug);
  const { user, hasTeams = false } = useLoadedInstance() ?? {};
  const refresh = useRefresh(server);
  const tabs = LISTING_TABS.filter(({ shown }) => shown?.(server, binding, user?.role, hasTeams) ?? true);
  const current = tabs.find(({ path }) => path === tab) ?? tabs[0];
  const { usable } = server;
  const mustConnect = binding && (needsConnecting(binding) || Boolean(binding.verdict?.problem));
  const actions = usable && (
    <>
      <ToolboxPicker />
      {!mustConnect && <AddToToolboxButton server={server} />}
      {server.mine && <RefreshButton refresh={refresh} />}
      <Link href={chatPath(server.slug)} className={buttonClass({ variant: "primary" })}>
        <MessageSquare />
        {t.chat}
      </Link>
    </>
  );
  return (
    <PageLayout
      title={serverNameOf(server.slug, server.name)}
      icon={<ServerIcon server={server} size="large" />}
      description={<About server={server} />}
      actions={actions}
    >
      <RefreshOutcome refresh={refresh} />
      {server.status === "suspended" && <SuspensionNotice server={server} />}
      {server.trying && <TrialNotice />}
      {server.mine && <UrlKeyNotice server={server} />}
      {binding && mustConnect && (
        <div className="card max-w-xl p-4">
          <Section title={t.connectTitle}>
            <ConnectForm
              to={binding}
              onConnected={() => server.mine && server.tools.length === 0 && refresh.mutate()}
            />
          </Section>
        </div>
      )}
      {usable && <Starters server={server} />}
      <Tabs
        label={t.sections}
        tabs={tabs.map((each) => ({
          href: listingPath(server.slug) + (each.path && `/${each.path}`),
          label: each.label,
          current: each === current,
        }))}
      />
      <Suspense fallback={<Loading />}>{current && <current.Panel server={server} />}</Suspense>
    </PageLayout>
  );
}

function TrialNotice(): ReactNode {
  const back = (
    <Link href="/reviews" className={buttonClass({ size: "small" })}>
      {t.toReviews}
    </Link>
  );
  return (
    <Notice tone="accent" action={back}>
      {t.trying}
    </Notice>
  );
}

function About({ server }: { server: Server }): ReactNode {
  const byline = [
    ...countParts(server),
    server.publisher && t.by(server.publisher),
    server.category,
    servers.revision(server.revision),
  ];
  return (
    <div className="grid gap-2">
      {server.description && <p className="max-w-2xl whitespace-pre-line">{summaryOf(server)}</p>}
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 text-xs">
        {(server.mine || server.status !== "published") && <StatusBadge status={server.status} />}
        <ServerFacts server={server} />
        <p>{byline.filter(Boolean).join(" · ")}</p>
        <p className="flex flex-wrap gap-1 empty:hidden">
          {[...new Set(server.tags)].map((tag) => (
            <Badge key={tag}>{tag}</Badge>
          ))}
        </p>
      </div>
    </div>
  );
}

function Starters({ server }: { server: Server }): ReactNode {
  const starters = startersOf(server);
  if (starters.length === 0) return null;
  return (
    <nav aria-label={t.starters} className="flex flex-wrap gap-2">
      {starters.map((text) => (
        <Link
          key={text}
          href={chatPath(server.slug, text)}
          state={AUTO_SEND_STATE}
          className={buttonClass({ size: "small" })}
        >
          <MessageSquare className="text-muted" />
          <span className="truncate font-normal">{text}</span>
        </Link>
      ))}
    </nav>
  );
}
