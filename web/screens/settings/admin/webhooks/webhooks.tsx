import { Plus, Webhook } from "lucide-react";
import type { ReactNode } from "react";
import { AUDIT_ACTIONS, type AuditAction } from "../../../../../workers/contract/activity/audit-actions.ts";
import type { NewWebhook } from "../../../../../workers/contract/activity/webhooks.ts";
import { invalidateAfter } from "../../../../api/cache.ts";
import { callApi } from "../../../../api/client.ts";
import { usePagedList } from "../../../../api/pagination.ts";
import { actionName } from "../../../../i18n/audit-actions.ts";
import { Button } from "../../../../ui/button.tsx";
import { type Draft, useDraft } from "../../../../ui/forms/draft.ts";
import { Checkbox, Field, Form, Input, Select } from "../../../../ui/forms/field.tsx";
import { useSubmit } from "../../../../ui/forms/submit.ts";
import { Disclosure } from "../../../../ui/layout/disclosure.tsx";
import { Section } from "../../../../ui/layout/page.tsx";
import { QueryList } from "../../../../ui/layout/query-list.tsx";
import { ErrorNotice } from "../../../../ui/status/notice.tsx";
import { EmptyState } from "../../../../ui/status/states.tsx";
import { OneTimeSecret } from "../../../../ui/text/one-time-secret.tsx";
import { t } from "./messages.ts";
import { WebhookRow } from "./webhook-row.tsx";

export default function Webhooks(): ReactNode {
  const webhooks = usePagedList("/webhooks", "GET /webhooks");
  const draft = useDraft("webhook");
  const add = useSubmit({
    draft,
    mutationFn: (body: NewWebhook) => invalidateAfter(callApi("POST /webhooks", { body }), "/webhooks"),
  });
  const chosen = AUDIT_ACTIONS.filter((action) => draft.edits.has(action));

  function submit(field: (name: string) => string): void {
    const format = field("format") === "slack" ? "slack" : "standard";
    add.mutate({ url: field("url"), format, actions: chosen.length > 0 ? chosen : undefined });
  }

  async function remove(id: string): Promise<void> {
    await invalidateAfter(callApi("DELETE /webhooks/{id}", { params: { id } }), "/webhooks");
    if (add.data?.id === id) add.reset();
  }

  return (
    <Section title={t.title} description={t.description}>
      <Form draft={draft} className="grid gap-3" onSubmit={submit}>
        <div className="flex flex-wrap gap-2">
          <Field label={t.url} className="flex-[3] basis-64">
            <Input
              name="url"
              inputMode="url"
              maxLength={2000}
              placeholder="https://"
              autoComplete="off"
              required
              secret
            />
          </Field>
          <Field label={t.format} className="flex-1 basis-44">
            <Select name="format" defaultValue="standard">
              <option value="standard">{t.formats.standard}</option>
              <option value="slack">{t.formats.slack}</option>
            </Select>
          </Field>
        </div>
        <ActionChoices draft={draft} chosen={chosen} />
        <Button type="submit" variant="primary" icon={Plus} busy={add.isPending} className="justify-self-start">
          {t.add}
        </Button>
      </Form>
      <ErrorNotice error={add.error} />
      {add.data?.format === "standard" && <OneTimeSecret secret={add.data.secret}>{t.copySecret}</OneTimeSecret>}
      <QueryList query={webhooks} empty={<EmptyState icon={Webhook} title={t.empty} />}>
        {(each) => <WebhookRow key={each.id} webhook={each} onDelete={() => remove(each.id)} />}
      </QueryList>
    </Section>
  );
}

/** Each chosen action is a field of the draft, under its own name. */
function ActionChoices({ draft, chosen }: { draft: Draft; chosen: AuditAction[] }): ReactNode {
  return (
    <Disclosure summary={t.chosen(chosen.length)}>
      <fieldset aria-label={t.actions} className="gap-x-4 sm:columns-2 lg:columns-3">
        {AUDIT_ACTIONS.map((action) => (
          <Checkbox
            key={action}
            label={actionName(action)}
            checked={chosen.includes(action)}
            onChange={(event) => draft.edit(action, event.target.checked ? "on" : undefined)}
          />
        ))}
      </fieldset>
    </Disclosure>
  );
}
