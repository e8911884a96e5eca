import { Download } from "lucide-react";
import type { ReactNode } from "react";
import type { RequestOf } from "../../../workers/contract/routes/calls.ts";
import { apiUrl } from "../../../workers/contract/routes/calls.ts";
import { callApi, callSignIn } from "../../api/client.ts";
import { resetAfterSignOut, useInstance } from "../../api/session.ts";
import { Button, buttonClass } from "../../ui/button.tsx";
import { useDraft } from "../../ui/forms/draft.ts";
import { Field, Form, Input } from "../../ui/forms/field.tsx";
import { NewPasswordField } from "../../ui/forms/new-password.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Section } from "../../ui/layout/page.tsx";
import { ListRow } from "../../ui/layout/rows.tsx";
import { ConfirmButton } from "../../ui/overlays/confirm-button.tsx";
import { Badge, ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { ROLES, account as t } from "./messages.ts";

export default function Account(): ReactNode {
  const { user, hasPassword } = useInstance();
  if (!user) return null;

  async function deleteAccount(field: (name: string) => string): Promise<void> {
    if (field("email").trim().toLowerCase() !== user?.email.toLowerCase()) throw new Error(t.notYourEmail);
    await callApi("DELETE /me");
    resetAfterSignOut();
  }

  const download = (
    <a href={apiUrl("GET /me/export")} download className={buttonClass()}>
      <Download />
      {t.export}
    </a>
  );
  const remove = (
    <ConfirmButton danger label={t.delete} title={t.deleteTitle} description={t.deleteHint} action={deleteAccount}>
      <Field label={t.typeEmail} hint={user.email}>
        <Input name="email" type="email" autoComplete="off" required />
      </Field>
    </ConfirmButton>
  );
  return (
    <>
      <Section title={t.title}>
        <ul className="card">
          <ListRow title={user.name} facts={[user.email]} actions={<Badge>{ROLES[user.role]}</Badge>} />
        </ul>
      </Section>
      {hasPassword && (
        <Section title={t.password} description={t.passwordHint}>
          <PasswordForm email={user.email} />
        </Section>
      )}
      <Section title={t.data}>
        <ul className="card divide-y">
          <ListRow title={t.exportTitle} facts={[t.exportHint]} actions={download} />
          <ListRow title={t.leave} facts={[t.deleteHint]} actions={remove} />
        </ul>
      </Section>
    </>
  );
}

function PasswordForm({ email }: { email: string }): ReactNode {
  const draft = useDraft();
  const change = useSubmit({
    draft,
    mutationFn: (body: RequestOf<"POST /change-password">["body"]) => callSignIn("POST /change-password", { body }),
  });
  return (
    <Form
      draft={draft}
      className="card grid gap-4 p-4"
      onSubmit={(field) => change.mutate({ currentPassword: field("current"), newPassword: field("password") })}
    >
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label={t.currentPassword}>
          <Input name="current" type="password" autoComplete="current-password" required />
        </Field>
        <NewPasswordField label={t.newPassword} />
      </div>
      <ErrorNotice error={change.error} />
      {change.isSuccess && <Notice tone="good">{t.passwordChanged}</Notice>}
      <Button type="submit" className="justify-self-start" busy={change.isPending}>
        {t.changePassword}
      </Button>
    </Form>
  );
}
