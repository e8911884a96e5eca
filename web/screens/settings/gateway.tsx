import { useQuery } from "@tanstack/react-query";
import { Network } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { invalidateAfter } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { getAllPages } from "../../api/pagination.ts";
import { useHasSeveralToolboxes, useToolboxes, useToolboxSettings } from "../../api/toolboxes.ts";
import { formatRelative } from "../../i18n/format.ts";
import { tokens } from "../../tokens/messages.ts";
import { ToolboxPicker, useToolboxNames } from "../../toolboxes/toolbox-picker.tsx";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { ListRow } from "../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../ui/overlays/confirm-button.tsx";
import { Notice } from "../../ui/status/notice.tsx";
import { EmptyState, QueryView } from "../../ui/status/states.tsx";
import { CopyLine } from "../../ui/text/copy.tsx";
import { gateway as t } from "./messages.ts";
import { ConnectPanel } from "./toolboxes/connect-panel.tsx";
import { GatewayOptions } from "./toolboxes/gateway-options.tsx";
import { gatewayOptions } from "./toolboxes/messages.ts";

export default function Gateway(): ReactNode {
  const { error, refetch } = useToolboxes();
  const toolbox = useToolboxSettings();
  return (
    <QueryView query={{ data: toolbox, error, refetch }}>
      {(shown) => (
        <>
          <Section title={t.title} description={t.description} actions={<ToolboxPicker />}>
            <CopyLine text={shown.url} />
            <Notice>
              <p>
                {gatewayOptions.approverHints[shown.gatewayApproval]}{" "}
                <Link href="/settings" className="link">
                  {t.toConnections}
                </Link>
              </p>
            </Notice>
            <Disclosure summary={gatewayOptions.title}>
              <GatewayOptions key={shown.id} toolbox={shown} />
            </Disclosure>
          </Section>
          <ConnectPanel key={shown.id} toolbox={shown} />
          <AuthorizedClients />
        </>
      )}
    </QueryView>
  );
}

function AuthorizedClients(): ReactNode {
  const clients = useQuery({
    queryKey: ["/gateway/clients"],
    queryFn: () => getAllPages("GET /gateway/clients"),
  });
  const nameOf = useToolboxNames();
  const hasSeveral = useHasSeveralToolboxes();
  return (
    <Section title={t.clients}>
      <QueryList query={clients} empty={<EmptyState icon={Network} title={t.noClients} />}>
        {({ id, name, returnsTo, toolbox, createdAt }) => (
          <ListRow
            key={id}
            title={name}
            facts={[
              returnsTo,
              hasSeveral && tokens.onlyToolbox(nameOf(toolbox)),
              t.authorized(formatRelative(createdAt)),
            ]}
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
      </QueryList>
    </Section>
  );
}
