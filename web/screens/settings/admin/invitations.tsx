import { MailPlus, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Invitation, NewInvitation } from "../../../../workers/contract/accounts.ts";
import { invalidateAfter } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { usePagedList } from "../../../api/pagination.ts";
import { useInstance } from "../../../api/session.ts";
import { formatRelative } from "../../../i18n/format.ts";
import { Button } from "../../../ui/button.tsx";
import { useDraft } from "../../../ui/forms/draft.ts";
import { Field, Form, Input } from "../../../ui/forms/field.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { Section } from "../../../ui/layout/page.tsx";
import { QueryList } from "../../../ui/layout/query-list.tsx";
import { ListRow } from "../../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../../ui/overlays/confirm-button.tsx";
import { Badge, ErrorNotice, Notice } from "../../../ui/status/notice.tsx";
import { EmptyState } from "../../../ui/status/states.tsx";
import { OneTimeSecret } from "../../../ui/text/one-time-secret.tsx";
import { t } from "./messages.ts";

export default function Invitations(): ReactNode {
  const { signUp } = useInstance();
  const invitations = usePagedList("/invitations", "GET /invitations");
  const draft = useDraft("invitation");
  const issue = useSubmit({
    draft,
    mutationFn: (body: NewInvitation) => invalidateAfter(callApi("POST /invitations", { body }), "/invitations"),
  });

  async function withdraw(id: string): Promise<void> {
    await invalidateAfter(callApi("DELETE /invitations/{id}", { params: { id } }), "/invitations");
    if (issue.data?.id === id) issue.reset();
  }

  return (
    <Section title={t.invitations} description={t.invitationsHint}>
      {signUp !== "invite" && <Notice tone={signUp === "closed" ? "warn" : "neutral"}>{t.signUpIs[signUp]}</Notice>}
      <Form
        draft={draft}
        className="flex flex-wrap items-end gap-2"
        onSubmit={(field) => issue.mutate({ note: field("note"), days: Number(field("days")) })}
      >
        <Field label={t.note} className="flex-1 basis-48">
          <Input name="note" maxLength={200} placeholder={t.noteHint} />
        </Field>
        <Field label={t.days} className="w-24">
          <Input name="days" type="number" min={1} max={90} defaultValue={7} required />
        </Field>
        <Button type="submit" variant="primary" icon={Plus} busy={issue.isPending}>
          {t.invite}
        </Button>
      </Form>
      <ErrorNotice error={issue.error} />
      {issue.data && <OneTimeSecret secret={issue.data.url}>{t.copyNow}</OneTimeSecret>}
      <QueryList query={invitations} empty={<EmptyState icon={MailPlus} title={t.noInvitations} />}>
        {(each) => <InvitationRow key={each.id} invitation={each} withdraw={() => withdraw(each.id)} />}
      </QueryList>
    </Section>
  );
}

function InvitationRow({ invitation, withdraw }: { invitation: Invitation; withdraw: () => Promise<void> }): ReactNode {
  const { note, usedBy, createdAt, expiresAt } = invitation;
  const open = !usedBy && Date.parse(expiresAt) > Date.now();
  const title = (
    <>
      {note || t.noNote}
      {usedBy ? <Badge tone="good">{t.used}</Badge> : !open && <Badge>{t.expired}</Badge>}
    </>
  );
  return (
    <ListRow
      title={title}
      facts={[usedBy, t.made(formatRelative(createdAt)), open && t.expires(formatRelative(expiresAt))]}
      actions={
        open && (
          <ConfirmButton
            size="small"
            danger
            label={t.withdraw}
            title={t.withdrawTitle}
            description={t.withdrawHint}
            action={withdraw}
          />
        )
      }
    />
  );
}
