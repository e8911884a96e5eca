import type { ReactNode } from "react";
import { callApi } from "../../api/client.ts";
import { PeriodPicker } from "../../plots/period.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { usage as t } from "./messages.ts";
import { TokenUsageView, useTokenUsage } from "./token-usage.tsx";

export default function Usage(): ReactNode {
  const usage = useTokenUsage("own", (days) => callApi("GET /usage", { query: { days } }));
  return (
    <Section title={t.title} description={t.description} actions={<PeriodPicker />}>
      <QueryView query={usage}>{(report) => <TokenUsageView report={report} />}</QueryView>
    </Section>
  );
}
