import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { callApi } from "../api/client.ts";
import { Section } from "../ui/layout/page.tsx";
import { QueryView } from "../ui/status/states.tsx";
import { t } from "./messages.ts";
import { TESTS_COLLECTION } from "./queries.ts";
import { TestReportView } from "./report.tsx";

/** Shows a server's latest tool test report to the reviewer of a pending revision. */
export function LatestTestReport({ slug, revision }: { slug: string; revision: number }): ReactNode {
  const latest = useQuery({
    queryKey: [TESTS_COLLECTION, slug, "report", revision],
    queryFn: () => callApi("GET /servers/{slug}/tests/report", { params: { slug } }),
  });
  return (
    <Section title={t.toolTests}>
      <QueryView query={latest}>
        {({ report }) =>
          report ? <TestReportView report={report} revision={revision} /> : <p className="text-muted">{t.noReport}</p>
        }
      </QueryView>
    </Section>
  );
}
