import { useQuery } from "@tanstack/react-query";
import { AppWindow } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { Link } from "wouter";
import type { Snapshot } from "../../workers/contract/market/servers.ts";
import { allowedSources, appPagePath, CSP_FIELDS, toolUiOf } from "../../workers/contract/protocol/app-rules.ts";
import type { App } from "../../workers/contract/protocol/apps.ts";
import { fetchUrl } from "../api/client.ts";
import { useUser } from "../api/session.ts";
import { signInPath } from "../app/paths.ts";
import { formatBytes } from "../i18n/format.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { Disclosure } from "../ui/layout/disclosure.tsx";
import { Loading, QueryView } from "../ui/status/states.tsx";
import { Code } from "../ui/text/code.tsx";
import { TextWithInvisibles } from "./invisibles.tsx";
import { t } from "./messages.ts";

const AppFrame = lazy(async () => ({ default: (await import("../apps/app-frame.tsx")).AppFrame }));

interface PinnedAppProps {
  app: App;
  slug: string;
  revision: number;
  snapshot: Pick<Snapshot, "name" | "tools">;
}

/** Shows one of a revision's apps: its tools, the domains that it may reach, its HTML, and the app itself on request. */
export function PinnedApp({ app, slug, revision, snapshot }: PinnedAppProps): ReactNode {
  const url = appPagePath(slug, app.uri, { revision });
  const shownFor = snapshot.tools.filter((tool) => toolUiOf(tool).resourceUri === app.uri).map(({ name }) => name);
  const allowed = allowedSources(app.csp);
  const reachable = CSP_FIELDS.filter((field) => allowed[field].length > 0);
  return (
    <section aria-label={app.uri} className="card divide-y">
      <div className="grid gap-3 p-4">
        <p className="flex flex-wrap items-baseline gap-x-3">
          <code className="text-[13px] font-semibold">
            <TextWithInvisibles text={app.uri} />
          </code>
          <span className="text-xs text-muted">
            {formatBytes(app.bytes)} · {app.hash.slice(0, 8)}
          </span>
        </p>
        <dl className="grid items-baseline gap-x-3 gap-y-1 sm:grid-cols-[9rem_1fr]">
          <Names label={t.shownFor} names={shownFor} />
          {reachable.map((field) => (
            <Names key={field} label={t.reaches[field]} names={allowed[field]} />
          ))}
        </dl>
        {reachable.length === 0 && <p className="text-muted">{t.noNetwork}</p>}
      </div>
      {useUser() ? (
        <AppPage key={url} url={url} server={snapshot.name} />
      ) : (
        <div className="p-3">
          <Link href={signInPath()} className={buttonClass({ size: "small" })}>
            {t.signInToPreview}
          </Link>
        </div>
      )}
    </section>
  );
}

function Names({ label, names }: { label: string; names: string[] }): ReactNode {
  return (
    <>
      <dt className="text-xs text-muted">{label}</dt>
      <dd className="flex flex-wrap gap-x-3 font-mono text-[13px]">
        {names.map((name, index) => (
          <span key={index}>{name}</span>
        ))}
      </dd>
    </>
  );
}

/** The app runs only when asked, since it may contact its domains from the reader's browser. */
function AppPage({ url, server }: { url: string; server: string }): ReactNode {
  const [isStarted, setStarted] = useState(false);
  return (
    <>
      <div>
        <p className="px-4 pt-3 text-xs text-muted">{t.previewHint}</p>
        {isStarted ? (
          <Suspense fallback={<Loading />}>
            <AppFrame url={url} server={server} />
          </Suspense>
        ) : (
          <Button size="small" icon={AppWindow} className="m-3" onClick={() => setStarted(true)}>
            {t.preview}
          </Button>
        )}
      </div>
      <div className="px-3 py-2">
        <Disclosure summary={t.source}>
          <AppSource url={url} />
        </Disclosure>
      </div>
    </>
  );
}

function AppSource({ url }: { url: string }): ReactNode {
  const html = useQuery({ queryKey: ["app source", url], queryFn: async () => (await fetchUrl(url)).text() });
  return <QueryView query={html}>{(text) => <Code text={text} />}</QueryView>;
}
