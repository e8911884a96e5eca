import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Server } from "../../../workers/contract/market/servers.ts";
import { invalidate } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { listingPath } from "../../app/paths.ts";
import { Button, buttonClass } from "../../ui/button.tsx";
import { type Submit, useSubmit } from "../../ui/forms/submit.ts";
import { ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { t } from "./messages.ts";

type RefreshMutation = Submit<{ server: Server; changed: boolean }>;

/** Lets the owner list the server again, for example after a deploy. */
export function useRefresh({ slug, revision }: Server): RefreshMutation {
  return useSubmit({
    mutationFn: async () => {
      const server = await callApi("POST /servers/{slug}/refresh", { params: { slug } });
      return { server, changed: server.revision !== revision };
    },
    onSettled: () => invalidate("/servers", "/toolbox", "prompts", "resources"),
  });
}

export function RefreshButton({ refresh }: { refresh: RefreshMutation }): ReactNode {
  return (
    <Button icon={RefreshCw} busy={refresh.isPending} onClick={() => refresh.mutate()}>
      {t.refresh}
    </Button>
  );
}

export function RefreshOutcome({ refresh: { data, error } }: { refresh: RefreshMutation }): ReactNode {
  if (!data) return <ErrorNotice error={error} />;
  if (!data.changed) return <Notice>{t.unchanged}</Notice>;
  const seeChanges = (
    <Link href={`${listingPath(data.server.slug)}/revisions`} className={buttonClass({ size: "small" })}>
      {t.seeChanges}
    </Link>
  );
  return (
    <Notice tone="accent" action={seeChanges}>
      {t.changed(data.server.revision)}
    </Notice>
  );
}
