import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { LatestReport } from "../../workers/contract/evals.ts";
import { api } from "../api/client.ts";
import { Section } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { t } from "./messages.ts";
import { TESTS, testsPath } from "./queries.ts";
import { Report } from "./report.tsx";

/** For the reviewer of a pending revision. */
export function LatestTestReport({ slug, revision }: { slug: string; revision: number }): ReactNode {
  const latest = useQuery({
    queryKey: [TESTS, slug, "report", revision],
    queryFn: () => api.get<LatestReport>(`${testsPath(slug)}/report`),
  });
  return (
    <Section title={t.toolTests}>
      <Loaded query={latest}>
        {({ report }) =>
          report ? <Report report={report} revision={revision} /> : <p className="text-muted">{t.noReport}</p>
        }
      </Loaded>
    </Section>
  );
}
