import type { ReactNode } from "react";
import type { UsageReport } from "../../../workers/contract/models.ts";
import { PeriodPicker } from "../../plots/period.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { usage as t } from "./messages.ts";
import { TokenUsageView, useTokenUsage } from "./token-usage.tsx";

export default function Usage(): ReactNode {
  return (
    <Section title={t.title} description={t.description} actions={<PeriodPicker />}>
      <QueryView query={useTokenUsage<UsageReport>("/usage")}>
        {(report) => <TokenUsageView report={report} />}
      </QueryView>
    </Section>
  );
}
