import { useQuery } from "@tanstack/react-query";
import { Network } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Auth } from "../../../workers/contract/auth.ts";
import { callApi } from "../../api/client.ts";
import { invalidateAfter } from "../../api/invalidation.ts";
import { getAllPages } from "../../api/pagination.ts";
import { useInstance } from "../../api/session.ts";
import { formatRelative } from "../../i18n/format.ts";
import { ClientConfigs } from "../../servers/client-configs.tsx";
import { SegmentedControl } from "../../ui/forms/segmented-control.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { ListRow, RowList } from "../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../ui/overlays/confirm-button.tsx";
import { Notice } from "../../ui/status/notice.tsx";
import { EmptyState, QueryView } from "../../ui/status/states.tsx";
import { CopyLine } from "../../ui/text/copy.tsx";
import { gateway as t, tokens } from "./messages.ts";

const AUTH_OPTIONS = [
  { value: "oauth", label: "OAuth" },
  { value: "header", label: t.withToken },
] as const;

const AUTH_BY_TYPE = {
  oauth: { type: "oauth" },
  header: { type: "header", headers: [{ name: "Authorization", description: "Bearer <Madang API token>" }] },
} satisfies Record<string, Auth>;

export default function Gateway(): ReactNode {
  const url = `${useInstance().url}/mcp`;
  const [authType, setAuthType] = useState<keyof typeof AUTH_BY_TYPE>("oauth");
  const tokenHint = (
    <>
      {t.tokenHint}{" "}
      <Link href="/settings/tokens" className="link">
        {tokens.create}
      </Link>
    </>
  );
  return (
    <>
      <Section title={t.title} description={t.description}>
        <CopyLine text={url} />
        <Notice>
          <p>
            {t.askLeftOut}{" "}
            <Link href="/settings" className="link">
              {t.toConnections}
            </Link>
          </p>
        </Notice>
      </Section>
      <Section
        title={t.config}
        description={authType === "oauth" ? t.oauthHint : tokenHint}
        actions={<SegmentedControl label={t.way} options={AUTH_OPTIONS} value={authType} onChange={setAuthType} />}
      >
        <ClientConfigs server={{ slug: "madang", url, auth: AUTH_BY_TYPE[authType] }} />
      </Section>
      <AuthorizedClients />
    </>
  );
}

function AuthorizedClients(): ReactNode {
  const clients = useQuery({
    queryKey: ["/gateway/clients"],
    queryFn: () => getAllPages("GET /gateway/clients"),
  });
  return (
    <Section title={t.clients}>
      <QueryView query={clients}>
        {(items) => (
          <RowList items={items} empty={<EmptyState icon={Network} title={t.noClients} />}>
            {({ id, name, returnsTo, createdAt }) => (
              <ListRow
                key={id}
                title={name}
                facts={[returnsTo, t.authorized(formatRelative(createdAt))]}
                actions={
                  <ConfirmButton
                    size="small"
                    danger
                    label={tokens.revoke}
                    title={tokens.revokeTitle(name)}
                    description={t.revokeHint}
                    action={() =>
                      invalidateAfter(callApi("DELETE /gateway/clients/{id}", { params: { id } }), "/gateway/clients")
                    }
                  />
                }
              />
            )}
          </RowList>
        )}
      </QueryView>
    </Section>
  );
}
