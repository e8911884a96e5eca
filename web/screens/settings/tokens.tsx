import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { NewApiToken } from "../../../workers/contract/accounts.ts";
import { invalidateAfter } from "../../api/cache.ts";
import { callApi } from "../../api/client.ts";
import { getAllPages } from "../../api/pagination.ts";
import { useToolboxes } from "../../api/toolboxes.ts";
import { ExpiryField, expiryOf } from "../../tokens/expiry-field.tsx";
import { tokens as t } from "../../tokens/messages.ts";
import { TokenRow } from "../../tokens/token-row.tsx";
import { toolboxLabelOf } from "../../toolboxes/toolbox-picker.tsx";
import { Button } from "../../ui/button.tsx";
import { useDraft, useDraftField } from "../../ui/forms/draft.ts";
import { Field, Form, Input, Select } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { Section } from "../../ui/layout/page.tsx";
import { QueryList } from "../../ui/layout/query-list.tsx";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { EmptyState } from "../../ui/status/states.tsx";
import { OneTimeSecret } from "../../ui/text/one-time-secret.tsx";

/** The field `opens` is empty for everything. Otherwise it is this, followed by a toolbox's id if there is one. */
const GATEWAY_PREFIX = "mcp/";

function newTokenOf(field: (name: string) => string): NewApiToken {
  const opens = field("opens");
  const toolbox = opens.slice(GATEWAY_PREFIX.length) || undefined;
  return { name: field("name"), scope: opens ? "mcp" : undefined, toolbox, expiresAt: expiryOf(field) };
}

export default function Tokens(): ReactNode {
  const tokens = useQuery({ queryKey: ["/tokens"], queryFn: () => getAllPages("GET /tokens") });
  const draft = useDraft("token");
  const issue = useSubmit({
    draft,
    mutationFn: (body: NewApiToken) => invalidateAfter(callApi("POST /tokens", { body }), "/tokens"),
  });

  async function revoke(id: string): Promise<void> {
    await invalidateAfter(callApi("DELETE /tokens/{id}", { params: { id } }), "/tokens");
    if (issue.data?.id === id) issue.reset();
  }

  const description = (
    <>
      {t.description}{" "}
      <Link href="/reference" className="link">
        {t.reference}
      </Link>
    </>
  );
  return (
    <Section title={t.title} description={description}>
      <Form draft={draft} className="grid gap-2" onSubmit={(field) => issue.mutate(newTokenOf(field))}>
        <div className="flex gap-2">
          <Input name="name" aria-label={t.name} placeholder={t.name} required maxLength={100} />
          <Button type="submit" variant="primary" icon={Plus} busy={issue.isPending}>
            {t.create}
          </Button>
        </div>
        <Disclosure summary={t.limits} defaultOpen={draft.edits.has("opens") || draft.edits.has("days")}>
          <LimitFields />
        </Disclosure>
      </Form>
      <ErrorNotice error={issue.error} />
      {issue.data && <OneTimeSecret secret={issue.data.token}>{t.copyNow}</OneTimeSecret>}
      <QueryList query={tokens} empty={<EmptyState icon={KeyRound} title={t.empty} />}>
        {(token) => <TokenRow key={token.id} token={token} onRevoke={() => revoke(token.id)} />}
      </QueryList>
    </Section>
  );
}

function LimitFields(): ReactNode {
  const toolboxes = useToolboxes().data;
  // A draft may name a toolbox that is gone or has not loaded. Without its option, the select would give "Everything".
  const [opens] = useDraftField("opens", "");
  const drafted = opens.slice(GATEWAY_PREFIX.length);
  const missing = drafted && !toolboxes?.some(({ id }) => id === drafted) ? [{ id: drafted, name: drafted }] : [];
  return (
    <div className="grid gap-3 sm:grid-cols-2">
      <Field label={t.opens}>
        <Select name="opens">
          <option value="">{t.scopes.api}</option>
          <option value={GATEWAY_PREFIX}>{t.scopes.mcp}</option>
          {[...(toolboxes ?? []), ...missing].map((toolbox) => (
            <option key={toolbox.id} value={GATEWAY_PREFIX + toolbox.id}>
              {t.onlyToolbox(toolboxLabelOf(toolbox))}
            </option>
          ))}
        </Select>
      </Field>
      <ExpiryField />
    </div>
  );
}
