import type { ReactNode } from "react";
import type { DeploymentUsage } from "../../../../workers/contract/models.ts";
import { formatNumber } from "../../../i18n/format.ts";
import { PeriodPicker } from "../../../plots/period.tsx";
import { Section } from "../../../ui/page.tsx";
import { Loaded } from "../../../ui/states.tsx";
import { Spending, SpentTable, useSpending } from "../spending.tsx";
import { t } from "./messages.ts";

export default function Deployment(): ReactNode {
  const usage = useSpending<DeploymentUsage>("/usage/deployment");
  return (
    <>
      <Section title={t.deployment} description={t.deploymentHint} actions={<PeriodPicker />}>
        <Loaded query={usage}>{(report) => <Spending report={report} />}</Loaded>
      </Section>
      {usage.data && usage.data.users.length > 0 && <Spenders {...usage.data} />}
    </>
  );
}

function Spenders({ users, today, defaultUserCap }: DeploymentUsage): ReactNode {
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
      <SpentTable label={t.person} rows={users.map((user) => [nameOf(user), [user]])} />
    </Section>
  );
}
