import { useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useWaitingApprovalCount } from "../../api/approvals.ts";
import { getAllPages } from "../../api/pagination.ts";
import { formatRelative } from "../../i18n/format.ts";
import { PageLayout } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { ListRow } from "../../ui/layout/rows.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { t } from "./messages.ts";

/** Lists the waiting calls. Each is decided on its own page, so that no other call's button can move under a finger. */
export default function Approvals(): ReactNode {
  // The list holds every call's arguments, so it is read again only when the header's count has changed.
  const approvals = useQuery({
    queryKey: ["/approvals", "list", useWaitingApprovalCount()],
    queryFn: () => getAllPages("GET /approvals"),
    placeholderData: (previous) => previous,
    staleTime: 0,
  });
  const empty = (
    <EmptyState icon={ShieldCheck} title={t.empty}>
      {t.emptyHint}
    </EmptyState>
  );
  return (
    <PageLayout title={t.title} description={t.description} width="medium">
      <QueryList query={approvals} empty={empty}>
        {({ id, server, tool, client, createdAt }) => (
          <ListRow
            key={id}
            title={
              <Link href={`/approvals/${id}`} className="link font-mono">
                {tool}
              </Link>
            }
            facts={[server, client, formatRelative(createdAt)]}
          />
        )}
      </QueryList>
    </PageLayout>
  );
}
