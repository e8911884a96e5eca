import {
  Blocks,
  ChartColumn,
  Cpu,
  Database,
  Gauge,
  HardDrive,
  KeyRound,
  Library,
  MailPlus,
  Network,
  Share2,
  UserRound,
  UsersRound,
  Webhook,
} from "lucide-react";
import { Fragment, lazy, type ReactNode, Suspense } from "react";
import { Link } from "wouter";
import { useInstance } from "../../api/session.ts";
import { NotFound, RequireSignIn } from "../../app/guards.tsx";
import { PageLayout } from "../../ui/layout/page.tsx";
import { Loading } from "../../ui/status/states.tsx";
import { Connections } from "./connections.tsx";
import { t } from "./messages.ts";

const USER_TABS = [
  { path: "", label: t.connections, Icon: Blocks, Panel: Connections },
  { path: "models", label: t.modelKeys, Icon: Cpu, Panel: lazy(() => import("./model-keys.tsx")) },
  { path: "tokens", label: t.tokens, Icon: KeyRound, Panel: lazy(() => import("./tokens.tsx")) },
  { path: "gateway", label: t.gateway, Icon: Network, Panel: lazy(() => import("./gateway.tsx")) },
  { path: "shares", label: t.shares, Icon: Share2, Panel: lazy(() => import("./shares.tsx")) },
  { path: "usage", label: t.usage, Icon: ChartColumn, Panel: lazy(() => import("./usage.tsx")) },
  { path: "quota", label: t.quota, Icon: HardDrive, Panel: lazy(() => import("./quota/quota.tsx")) },
  { path: "account", label: t.account, Icon: UserRound, Panel: lazy(() => import("./account.tsx")) },
];

const ADMIN_TABS = [
  { path: "people", label: t.people, Icon: UsersRound, Panel: lazy(() => import("./admin/people.tsx")) },
  { path: "invitations", label: t.invitations, Icon: MailPlus, Panel: lazy(() => import("./admin/invitations.tsx")) },
  { path: "webhooks", label: t.webhooks, Icon: Webhook, Panel: lazy(() => import("./admin/webhooks/webhooks.tsx")) },
  { path: "deployment", label: t.deployment, Icon: Gauge, Panel: lazy(() => import("./admin/deployment.tsx")) },
  { path: "sources", label: t.sources, Icon: Library, Panel: lazy(() => import("../../catalog/sources.tsx")) },
  { path: "storage", label: t.storage, Icon: Database, Panel: lazy(() => import("./admin/storage.tsx")) },
];

export default function Settings({ tab = "" }: { tab: string | undefined }): ReactNode {
  const { user } = useInstance();
  const tabs = user?.role === "admin" ? [...USER_TABS, ...ADMIN_TABS] : USER_TABS;
  const current = tabs.find(({ path }) => path === tab);
  if (!current) {
    return (
      <RequireSignIn roles={ADMIN_TABS.some(({ path }) => path === tab) ? ["admin"] : undefined}>
        <NotFound />
      </RequireSignIn>
    );
  }
  return (
    <PageLayout title={t.title}>
      <div className="grid items-start gap-x-10 gap-y-6 md:grid-cols-[12rem_1fr]">
        <nav
          aria-label={t.title}
          className="flex flex-wrap gap-0.5 max-md:border-b max-md:pb-4 md:sticky md:top-6 md:grid"
        >
          {tabs.map((each) => (
            <Fragment key={each.path}>
              {each === ADMIN_TABS[0] && (
                <p className="mt-3 mb-1 w-full px-2.5 text-xs text-muted max-md:hidden">{t.administration}</p>
              )}
              <Link
                href={`/settings${each.path && `/${each.path}`}`}
                aria-current={each === current ? "page" : undefined}
                className="flex h-8 items-center gap-2 rounded-md px-2.5 font-medium text-muted hover:text-ink aria-[current]:bg-sunken aria-[current]:text-ink"
              >
                <each.Icon className="max-md:hidden" />
                {each.label}
              </Link>
            </Fragment>
          ))}
        </nav>
        <div className="grid max-w-3xl gap-10">
          <Suspense fallback={<Loading />}>
            <current.Panel />
          </Suspense>
        </div>
      </div>
    </PageLayout>
  );
}
