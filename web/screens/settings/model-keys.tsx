import { useQuery } from "@tanstack/react-query";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import type { KeyProvider, ModelKey, ModelKeyChanges } from "../../../workers/contract/models.ts";
import { invalidateAfter } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { localizeModelLabel, useModels } from "../../api/models.ts";
import { getAllPages } from "../../api/pagination.ts";
import { formatDuration } from "../../i18n/format.ts";
import { Button } from "../../ui/button.tsx";
import { useDraft } from "../../ui/forms/draft.ts";
import { Field, formFieldReader, Input } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Section } from "../../ui/layout/page.tsx";
import { ListRow, RowList } from "../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../ui/overlays/confirm-button.tsx";
import { Badge, ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { QueryView } from "../../ui/status/states.tsx";
import { modelKeys as t } from "./messages.ts";

const PROVIDERS: KeyProvider[] = ["openai", "anthropic", "google", "compatible"];

interface ProviderKeyProps {
  provider: KeyProvider;
  stored: ModelKey | undefined;
}

export default function ModelKeys(): ReactNode {
  const keys = useQuery({ queryKey: ["/model-keys"], queryFn: () => getAllPages("GET /model-keys") });
  const models = useModels();
  return (
    <>
      <Section title={t.title} description={t.description}>
        <QueryView query={keys}>
          {(stored) => (
            <RowList items={PROVIDERS} empty={null}>
              {(provider) => (
                <KeyRow key={provider} provider={provider} stored={stored.find((key) => key.provider === provider)} />
              )}
            </RowList>
          )}
        </QueryView>
      </Section>
      <Section title={t.available}>
        <QueryView query={models}>
          {(items) => (
            <RowList items={items} empty={null}>
              {(model) => (
                <ListRow
                  key={model.id}
                  title={localizeModelLabel(model.id, model.label)}
                  facts={[model.id, model.ownKey ? t.onYourKey : t.fromOperator]}
                  actions={model === items[0] && <Badge>{t.default}</Badge>}
                />
              )}
            </RowList>
          )}
        </QueryView>
      </Section>
    </>
  );
}

function readKey(field: (name: string) => string): ModelKeyChanges {
  return {
    apiKey: field("apiKey").trim() || undefined,
    baseUrl: field("baseUrl").trim() || undefined,
    models: field("models")
      .split(",")
      .flatMap((model) => model.trim() || []),
  };
}

function KeyRow({ provider, stored }: ProviderKeyProps): ReactNode {
  const name = t.providers[provider];
  const draft = useDraft(`model-key.${provider}`);

  async function save(field: (name: string) => string): Promise<void> {
    const body = draft.onlyChanged(readKey(field));
    if (Object.keys(body).length === 0) return;
    await invalidateAfter(
      callApi("PUT /model-keys/{provider}", { params: { provider }, body }),
      "/model-keys",
      "/models",
    );
  }

  const title = (
    <>
      {name}
      {stored && (
        <Badge tone="good" icon={Check}>
          {t.stored}
        </Badge>
      )}
    </>
  );
  const actions = (
    <>
      {stored && (
        <ConfirmButton
          size="small"
          danger
          label={t.remove}
          title={t.removeTitle(name)}
          description={t.removeHint}
          action={() =>
            invalidateAfter(
              callApi("DELETE /model-keys/{provider}", { params: { provider } }),
              "/model-keys",
              "/models",
            )
          }
        />
      )}
      <ConfirmButton
        size="small"
        label={stored ? t.edit : t.add}
        confirmLabel={t.save}
        title={name}
        description={t.keyHint}
        draft={draft}
        action={save}
      >
        <KeyFields provider={provider} stored={stored} />
      </ConfirmButton>
    </>
  );
  const facts = stored ? [stored.models.join(", "), stored.baseUrl] : [provider === "compatible" && t.compatibleHint];
  return <ListRow title={title} facts={facts} actions={actions} />;
}

function KeyFields({ provider, stored }: ProviderKeyProps): ReactNode {
  const compatible = provider === "compatible";
  const test = useSubmit({
    replaceable: true,
    mutationFn: (key: ModelKeyChanges) =>
      callApi("POST /model-keys/{provider}/test", { params: { provider }, body: key }),
  });
  const keptHint = compatible ? t.keptUnlessMoved : t.kept;
  return (
    // Editing a field clears the test result, which was for the old values.
    <div className="grid gap-4" onInput={test.reset}>
      {compatible && (
        <Field label={t.baseUrl} hint={t.baseUrlHint}>
          <Input name="baseUrl" type="url" required defaultValue={stored?.baseUrl ?? ""} placeholder="https://" />
        </Field>
      )}
      <Field label={t.apiKey} hint={stored?.hasKey ? keptHint : compatible && t.optional}>
        <Input name="apiKey" type="password" autoComplete="off" required={!stored && !compatible} />
      </Field>
      <Field label={t.models} hint={t.modelsHint}>
        <Input
          name="models"
          required
          defaultValue={stored?.models.join(", ")}
          spellCheck={false}
          className="font-mono"
        />
      </Field>
      <Button
        className="justify-self-start"
        busy={test.isPending}
        onClick={({ currentTarget: { form } }) => form?.reportValidity() && test.mutate(readKey(formFieldReader(form)))}
      >
        {t.test}
      </Button>
      <ErrorNotice error={test.error ?? test.data?.problem} />
      {test.data?.ok && (
        <Notice tone="good">{t.answered(test.data.model, formatDuration(test.data.durationMs))}</Notice>
      )}
    </div>
  );
}
