import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Server } from "../../../workers/contract/market/servers.ts";
import { useBinding } from "../../api/bindings.ts";
import { ReviewerNote } from "../../publishing/reviewer-note.tsx";
import { StatusBadge } from "../../servers/facts.tsx";
import { buttonClass } from "../../ui/button.tsx";
import { PageLayout } from "../../ui/layout/page.tsx";
import { ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { t } from "./messages.ts";

/** Tells a server's owner or a reviewer that it is suspended, and why. */
export function SuspensionNotice({ server }: { server: Server }): ReactNode {
  return (
    <Notice tone="warn">
      <p className="font-medium">{server.mine ? t.ownOutOfMarket : t.outOfMarket}</p>
      <ReviewerNote text={server.suspensionNote} />
    </Notice>
  );
}

/** Stands in for the listing of a suspended server that is in the user's toolbox, which they can no longer read. */
export function SuspendedPage({ slug, error }: { slug: string; error: Error }): ReactNode {
  const toToolbox = (
    <Link href="/settings" className={buttonClass({ size: "small" })}>
      {t.toToolbox}
    </Link>
  );
  return (
    <PageLayout title={useBinding(slug)?.name ?? slug} description={<StatusBadge status="suspended" />} width="medium">
      <ErrorNotice error={error} tone="warn" action={toToolbox} />
    </PageLayout>
  );
}
