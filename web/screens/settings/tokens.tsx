import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { callApi } from "../../api/client.ts";
import { invalidateAfter } from "../../api/invalidation.ts";
import { getAllPages } from "../../api/pagination.ts";
import { formatRelative } from "../../i18n/format.ts";
import { Button } from "../../ui/button.tsx";
import { useDraft } from "../../ui/forms/draft.ts";
import { Form, Input } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Section } from "../../ui/layout/page.tsx";
import { ListRow, RowList } from "../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../ui/overlays/confirm-button.tsx";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { EmptyState, QueryView } from "../../ui/status/states.tsx";
import { OneTimeSecret } from "../../ui/text/one-time-secret.tsx";
import { tokens as t } from "./messages.ts";

export default function Tokens(): ReactNode {
  const tokens = useQuery({ queryKey: ["/tokens"], queryFn: () => getAllPages("GET /tokens") });
  const draft = useDraft("token");
  const issue = useSubmit({
    draft,
    mutationFn: (name: string) => invalidateAfter(callApi("POST /tokens", { body: { name } }), "/tokens"),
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
      <Form draft={draft} className="flex gap-2" onSubmit={(field) => issue.mutate(field("name"))}>
        <Input name="name" aria-label={t.name} placeholder={t.name} required maxLength={100} />
        <Button type="submit" variant="primary" icon={Plus} busy={issue.isPending}>
          {t.create}
        </Button>
      </Form>
      <ErrorNotice error={issue.error} />
      {issue.data && <OneTimeSecret secret={issue.data.token}>{t.copyNow}</OneTimeSecret>}
      <QueryView query={tokens}>
        {(items) => (
          <RowList items={items} empty={<EmptyState icon={KeyRound} title={t.empty} />}>
            {({ id, name, start, createdAt }) => (
              <ListRow
                key={id}
                title={name}
                facts={[`${start}…`, t.created(formatRelative(createdAt))]}
                actions={
                  <ConfirmButton
                    size="small"
                    danger
                    label={t.revoke}
                    title={t.revokeTitle(name)}
                    description={t.revokeHint}
                    action={() => revoke(id)}
                  />
                }
              />
            )}
          </RowList>
        )}
      </QueryView>
    </Section>
  );
}
