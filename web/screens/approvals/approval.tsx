import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Approval, ApprovalDecision } from "../../../workers/contract/toolboxes/approvals.ts";
import { invalidateAfter } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { formatRelative } from "../../i18n/format.ts";
import { useToolboxNames } from "../../toolboxes/toolbox-picker.tsx";
import { Button } from "../../ui/button.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { PageLayout, Section } from "../../ui/layout/page.tsx";
import { ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { Json } from "../../ui/text/code.tsx";
import { t } from "./messages.ts";

const POLL_MS = 3000;

const TONES = { approved: "good", used: "good", denied: "bad", expired: "warn" } as const;

/** The page on which a person approves or denies one gateway call. A client gives its user the link. */
export default function ApprovalPage({ id }: { id: string }): ReactNode {
  const approval = useQuery({
    queryKey: ["/approvals", "one", id],
    queryFn: () => callApi("GET /approvals/{id}", { params: { id } }),
    refetchInterval: ({ state: { data, error } }) =>
      !error && (data?.status === "waiting" || data?.status === "approved") && POLL_MS,
  });
  return (
    <PageLayout title={t.callTitle} width="medium">
      <QueryView query={approval}>
        {(call) => (
          <>
            <CallFacts approval={call} />
            <Section title={t.arguments}>
              {/* A phone shows no scroll bar, so a box that scrolled could hide an argument. */}
              <div className="[&_pre]:max-h-none">
                <Json value={call.arguments} showsInvisible />
              </div>
            </Section>
            {call.status === "waiting" ? (
              <DecisionForm approval={call} />
            ) : (
              <Notice tone={TONES[call.status]}>{t.outcomes[call.status]}</Notice>
            )}
          </>
        )}
      </QueryView>
      <Link href="/approvals" className="link justify-self-start">
        {t.all}
      </Link>
    </PageLayout>
  );
}

function CallFacts({ approval }: { approval: Approval }): ReactNode {
  const { tool, server, toolbox, client, clientType, status, expiresAt } = approval;
  const nameOf = useToolboxNames();
  const facts: [string, ReactNode][] = [
    [t.tool, <code key="tool">{tool}</code>],
    [
      t.server,
      <Link key="server" href={`/servers/${server}`} className="link">
        {server}
      </Link>,
    ],
    [t.clientTypes[clientType], client],
    [t.toolbox, nameOf(toolbox)],
  ];
  if (status === "waiting" || status === "approved") facts.push([t.expires, formatRelative(expiresAt)]);
  return (
    <dl className="card grid grid-cols-2 gap-x-4 gap-y-3 p-4 sm:grid-cols-4">
      {facts.map(([label, value]) => (
        <div key={label} className="first:col-span-full">
          <dt className="text-xs text-muted">{label}</dt>
          <dd className="font-medium">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function DecisionForm({ approval: { id, isRepeat } }: { approval: Approval }): ReactNode {
  const decide = useSubmit({
    mutationFn: (body: ApprovalDecision) =>
      invalidateAfter(callApi("POST /approvals/{id}/decision", { params: { id }, body }), "/approvals"),
  });
  const buttonPropsFor = (decision: ApprovalDecision["decision"]) => ({
    className: "max-sm:h-11",
    busy: decide.isPending && decide.variables.decision === decision,
    onClick: () => decide.mutate({ decision }),
  });
  return (
    <div className="grid gap-3">
      {isRepeat ? <Notice tone="warn">{t.repeat}</Notice> : <p className="text-muted">{t.meaning}</p>}
      <ErrorNotice error={decide.error} />
      <div className="grid grid-cols-2 gap-2 sm:max-w-xs">
        <Button {...buttonPropsFor("deny")}>{t.deny}</Button>
        <Button variant="primary" {...buttonPropsFor("approve")}>
          {t.approve}
        </Button>
      </div>
    </div>
  );
}
