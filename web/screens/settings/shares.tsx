import { Globe, Share2, UsersRound } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Share } from "../../../workers/contract/chat/shares.ts";
import { invalidateAfter } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { usePagedList } from "../../api/pagination.ts";
import { useInstance } from "../../api/session.ts";
import { formatRelative } from "../../i18n/format.ts";
import { tokens } from "../../tokens/messages.ts";
import { Section } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { ListRow } from "../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../ui/overlays/confirm-button.tsx";
import { Badge } from "../../ui/status/notice.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { CopyButton } from "../../ui/text/copy.tsx";
import { shares as t } from "./messages.ts";

export default function Shares(): ReactNode {
  const shares = usePagedList("/shares", "GET /shares");
  const empty = (
    <EmptyState icon={Share2} title={t.empty}>
      {t.emptyHint}
    </EmptyState>
  );
  return (
    <Section title={t.title} description={t.description}>
      <QueryList query={shares} empty={empty}>
        {(share) => <ShareRow key={share.id} share={share} />}
      </QueryList>
    </Section>
  );
}

function ShareRow({ share: { id, url, title, access, createdAt } }: { share: Share }): ReactNode {
  const name = title ?? t.untitled;
  const isPublic = useInstance().market === "public" && access === "public";
  return (
    <ListRow
      title={
        <>
          <Link href={`/shares/${id}`} className="link">
            {name}
          </Link>
          <Badge tone={isPublic ? "warn" : "neutral"} icon={isPublic ? Globe : UsersRound}>
            {isPublic ? t.access.public : t.access.members}
          </Badge>
        </>
      }
      facts={[tokens.created(formatRelative(createdAt))]}
      actions={
        <>
          <CopyButton text={url} label={t.copy} />
          <ConfirmButton
            size="small"
            danger
            label={tokens.revoke}
            title={t.revokeTitle(name)}
            description={t.revokeHint}
            action={() => invalidateAfter(callApi("DELETE /shares/{id}", { params: { id } }), "/shares")}
          />
        </>
      }
    />
  );
}
