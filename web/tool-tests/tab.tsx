import { FlaskConical, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TestRun } from "../../workers/contract/market/evals.ts";
import type { Server } from "../../workers/contract/market/servers.ts";
import { invalidate } from "../api/cache.ts";
import { callApi } from "../api/client.ts";
import { Button } from "../ui/button.tsx";
import { Select } from "../ui/forms/field.tsx";
import { useSubmit } from "../ui/forms/submit.ts";
import { Section } from "../ui/layout/page.tsx";
import { toastError } from "../ui/overlays/toast.tsx";
import { EmptyState, QueryView } from "../ui/status/states.tsx";
import { CaseList } from "./case-list.tsx";
import { t } from "./messages.ts";
import { TESTS_COLLECTION, useCases, useReport, useRuns } from "./queries.ts";
import { TestReportView } from "./report.tsx";
import { RunForm } from "./run-form.tsx";

export default function TestsTab({ server }: { server: Server }): ReactNode {
  const cases = useCases(server);
  const runs = useRuns(server.slug);
  const [chosenId, setChosenId] = useState<string>();
  const latest = runs.data?.[0];
  const shown = runs.data?.find(({ id }) => id === chosenId) ?? latest;

  const history = shown && (
    <div className="w-full sm:w-52">
      <Select aria-label={t.chooseRun} value={shown.id} onChange={({ target }) => setChosenId(target.value)}>
        {runs.data?.map(({ id, number, revision }) => (
          <option key={id} value={id}>
            {t.runName(number, revision)}
          </option>
        ))}
      </Select>
    </div>
  );
  const empty = (
    <div className="card">
      <EmptyState icon={FlaskConical} title={t.noRuns}>
        {t.noRunsHint}
      </EmptyState>
    </div>
  );

  return (
    <div className="grid gap-8 lg:grid-cols-[21rem_1fr] lg:grid-rows-[auto_1fr]">
      <RunForm
        slug={server.slug}
        caseCount={cases.data?.length ?? 0}
        latest={latest}
        onStarted={() => setChosenId(undefined)}
      />
      <div className="lg:row-span-2">
        <Section title={t.report} actions={history}>
          <QueryView query={runs}>
            {() => (shown ? <RunReport run={shown} revision={server.revision} /> : empty)}
          </QueryView>
        </Section>
      </div>
      <QueryView query={cases}>{(items) => <CaseList server={server} cases={items} />}</QueryView>
    </div>
  );
}

function RunReport({ run, revision }: { run: TestRun; revision: number }): ReactNode {
  const stop = useSubmit({
    mutationFn: () =>
      callApi("POST /servers/{slug}/tests/runs/{id}/stop", { params: { slug: run.server, id: run.id } }),
    onError: toastError,
    onSettled: () => invalidate(TESTS_COLLECTION),
  });
  const stopButton = (
    <Button size="small" icon={Square} busy={stop.isPending} onClick={() => stop.mutate()}>
      {t.stop}
    </Button>
  );
  return (
    <QueryView query={useReport(run)}>
      {(report) => (
        <TestReportView report={report} revision={revision} action={report.status === "running" && stopButton} />
      )}
    </QueryView>
  );
}
