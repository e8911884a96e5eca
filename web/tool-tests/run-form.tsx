import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { LIMITS } from "../../workers/contract/limits.ts";
import type { NewTestRun, TestRun } from "../../workers/contract/market/evals.ts";
import { invalidate } from "../api/cache.ts";
import { callApi } from "../api/client.ts";
import { localizeModelLabel, useModels } from "../api/models.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox, Field, Form, Select } from "../ui/forms/field.tsx";
import { useSubmit } from "../ui/forms/submit.ts";
import { Section } from "../ui/layout/page.tsx";
import { ErrorNotice } from "../ui/status/notice.tsx";
import { t } from "./messages.ts";
import { TESTS_COLLECTION } from "./queries.ts";

const REPEATS = Array.from({ length: LIMITS.repeatsPerRun }, (_, index) => index + 1);

interface RunFormProps {
  slug: string;
  caseCount: number;
  /** The latest run. Its settings are the form's defaults, because only runs with equal settings can be compared. */
  latest: TestRun | undefined;
  onStarted: () => void;
}

export function RunForm({ slug, caseCount, latest, onStarted }: RunFormProps): ReactNode {
  const { data: options = [], error } = useModels();
  const [changes, setChanges] = useState<Partial<NewTestRun>>({});
  const modelIds = options.map(({ id }) => id);
  const previousModels = modelIds.filter((id) => latest?.models.includes(id));
  const models = changes.models ?? (previousModels.length > 0 ? previousModels : modelIds.slice(0, 1));
  const repeats = changes.repeats ?? latest?.repeats ?? 3;
  const similar = changes.similar ?? Boolean(latest?.similar);
  const change = (changed: Partial<NewTestRun>): void => setChanges({ ...changes, ...changed });

  const start = useSubmit({
    mutationFn: () =>
      callApi("POST /servers/{slug}/tests/runs", { params: { slug }, body: { models, repeats, similar } }),
    onSuccess: onStarted,
    onSettled: () => invalidate(TESTS_COLLECTION),
  });
  const trials = caseCount * models.length * repeats;

  return (
    <Section title={t.newRun} description={t.newRunHint}>
      <Form className="card grid gap-3 p-4" onSubmit={() => start.mutate()}>
        <fieldset className="grid gap-0.5">
          <legend className="mb-1 font-medium">{t.models}</legend>
          {options.map(({ id, label }) => (
            <Checkbox
              key={id}
              label={localizeModelLabel(id, label)}
              checked={models.includes(id)}
              disabled={!models.includes(id) && models.length === LIMITS.modelsPerRun}
              onChange={({ target }) =>
                change({ models: modelIds.filter((each) => (each === id ? target.checked : models.includes(each))) })
              }
            />
          ))}
        </fieldset>
        <Field label={t.repeats} className="grid-cols-[1fr_4.5rem] items-center">
          <Select value={repeats} onChange={({ target }) => change({ repeats: Number(target.value) })}>
            {REPEATS.map((count) => (
              <option key={count}>{count}</option>
            ))}
          </Select>
        </Field>
        <Checkbox
          label={t.withSimilar}
          checked={similar}
          onChange={({ target }) => change({ similar: target.checked })}
        />
        <ErrorNotice error={start.error ?? error} />
        <div className="flex items-center gap-3">
          <Button
            type="submit"
            variant="primary"
            icon={Play}
            disabled={trials === 0}
            busy={start.isPending || latest?.status === "running"}
          >
            {t.run}
          </Button>
          <p className="text-xs text-muted">{t.trials(trials, similar)}</p>
        </div>
      </Form>
    </Section>
  );
}
