import type { ReactNode } from "react";
import type { DeploymentUsage } from "../../../../workers/contract/models.ts";
import { callApi } from "../../../api/client.ts";
import { formatNumber } from "../../../i18n/format.ts";
import { PeriodPicker } from "../../../plots/period.tsx";
import { Section } from "../../../ui/layout/page.tsx";
import { QueryView } from "../../../ui/status/states.tsx";
import { TokenUsageTable, TokenUsageView, useTokenUsage } from "../token-usage.tsx";
import { t } from "./messages.ts";

export default function Deployment(): ReactNode {
  const usage = useTokenUsage("deployment", (days) => callApi("GET /usage/deployment", { query: { days } }));
  return (
    <>
      <Section title={t.deployment} description={t.deploymentHint} actions={<PeriodPicker />}>
        <QueryView query={usage}>{(report) => <TokenUsageView report={report} />}</QueryView>
      </Section>
      {usage.data && usage.data.users.length > 0 && <UsageByUser {...usage.data} />}
    </>
  );
}

function UsageByUser({ users, today, defaultUserCap }: DeploymentUsage): ReactNode {
  const nameOf = ({ name, email }: DeploymentUsage["users"][number]): ReactNode => (
    <>
      {name ?? t.deletedUser} <span className="text-xs text-muted">{email}</span>
    </>
  );
  return (
    <Section
      title={t.spenders}
      description={today.cap === null ? t.limitsOff : t.defaultCap(formatNumber(defaultUserCap))}
    >
      <TokenUsageTable label={t.person} rows={users.map((user) => [nameOf(user), [user]])} />
    </Section>
  );
}
