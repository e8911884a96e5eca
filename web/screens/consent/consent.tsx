import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ConsentDecision, ConsentRequest } from "../../../workers/contract/toolboxes/gateway.ts";
import { useToolbox } from "../../api/bindings.ts";
import { callApi } from "../../api/client.ts";
import { useInstance } from "../../api/session.ts";
import { ToolboxContext } from "../../api/toolboxes.ts";
import { NotFound } from "../../app/guards.tsx";
import { useSearchParam } from "../../app/use-search-param.ts";
import { toolboxNameOf } from "../../toolboxes/toolbox-picker.tsx";
import { Button } from "../../ui/button.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { PageLayout } from "../../ui/layout/page.tsx";
import { ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { t } from "./messages.ts";

/** The consent screen of the gateway's OAuth flow. */
export default function Consent(): ReactNode {
  const [id] = useSearchParam("request");
  const request = useQuery({
    queryKey: ["/gateway/requests", id],
    queryFn: () => callApi("GET /gateway/requests/{id}", { params: { id } }),
    enabled: id !== "",
  });
  if (!id) return <NotFound />;
  return (
    <PageLayout title={t.title} width="narrow">
      <QueryView query={request}>
        {(client) => (
          <ToolboxContext value={client.toolbox.id}>
            <ConsentForm id={id} client={client} />
          </ToolboxContext>
        )}
      </QueryView>
    </PageLayout>
  );
}

function ConsentForm({ id, client }: { id: string; client: ConsentRequest }): ReactNode {
  const { user } = useInstance();
  const enabled = useToolbox().data?.filter((binding) => binding.enabled && !binding.unavailable);
  const decide = useSubmit({
    mutationFn: (body: ConsentDecision) => callApi("POST /gateway/requests/{id}/decision", { params: { id }, body }),
    onSuccess: ({ url }) => location.replace(url),
  });
  // A redirect to an app's custom URL scheme opens the app and leaves this page open.
  if (decide.isSuccess) return <Notice>{t.returning}</Notice>;

  const buttonPropsFor = (decision: ConsentDecision["decision"]) => ({
    busy: decide.isPending && decide.variables.decision === decision,
    onClick: () => decide.mutate({ decision }),
  });
  const { id: toolboxId, name: toolboxName } = client.toolbox;
  const facts: [string, ReactNode][] = [
    [t.name, client.name],
    [t.returnsTo, <code key="origin">{client.returnsTo}</code>],
    [t.account, user?.email],
    [t.toolbox, toolboxNameOf({ id: toolboxId, name: toolboxName ?? toolboxId })],
  ];
  if (toolboxName) facts.push([t.servers, enabled && (enabled.map(({ name }) => name).join(", ") || t.noServers)]);
  return (
    <div className="grid gap-4">
      <p>{t.meaning}</p>
      <dl className="card divide-y">
        {facts.map(([label, value]) => (
          <div key={label} className="px-4 py-2.5">
            <dt className="text-xs text-muted">{label}</dt>
            <dd className="font-medium">{value}</dd>
          </div>
        ))}
      </dl>
      {toolboxName ? <Notice tone="warn">{t.caution}</Notice> : <Notice tone="bad">{t.noToolbox(toolboxId)}</Notice>}
      <ErrorNotice error={decide.error} />
      <div className="grid grid-cols-2 gap-2">
        <Button {...buttonPropsFor("deny")}>{t.deny}</Button>
        <Button variant="primary" disabled={!toolboxName} {...buttonPropsFor("approve")}>
          {t.allow}
        </Button>
      </div>
      <p className="text-xs text-muted">{t.revocable}</p>
    </div>
  );
}
