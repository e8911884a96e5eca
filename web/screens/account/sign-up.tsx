import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { callSignIn } from "../../api/client.ts";
import { useInstance } from "../../api/session.ts";
import { sameOriginUrl, signInPath } from "../../app/paths.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { Button } from "../../ui/button.tsx";
import { Field, Form, Input } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { PageLayout } from "../../ui/layout/page.tsx";
import { ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { type NewAccount, NewAccountFields, readNewAccount } from "./fields.tsx";
import { t } from "./messages.ts";
import { ProviderButtons } from "./providers.tsx";

export default function SignUp(): ReactNode {
  const { signUp: mode, signUpDomains } = useInstance();
  const [next] = useSearchParam("next");
  const [inviteFromUrl] = useSearchParam("invite");
  const [invite, setInvite] = useState(inviteFromUrl);
  const signUp = useSubmit({
    mutationFn: (account: NewAccount) =>
      callSignIn("POST /sign-up/email", { body: { ...account, invite: invite.trim() || undefined } }),
    onSuccess: () => location.replace(sameOriginUrl(next)),
  });
  const toSignIn = (
    <>
      {t.hasAccount}{" "}
      <Link href={signInPath(next)} className="link">
        {t.signIn}
      </Link>
    </>
  );
  return (
    <PageLayout title={t.signUpTitle} description={toSignIn} width="narrow">
      {mode === "closed" && !inviteFromUrl ? (
        <Notice>{t.closed}</Notice>
      ) : (
        <>
          {signUpDomains.length > 0 && !inviteFromUrl && <Notice>{t.domains(signUpDomains.join(", "))}</Notice>}
          <ProviderButtons next={sameOriginUrl(next)} invite={invite.trim()} />
          {mode !== "sso" && (
            <Form onSubmit={(field) => signUp.mutate(readNewAccount(field))}>
              <NewAccountFields />
              {(mode === "invite" || signUpDomains.length > 0) && !inviteFromUrl && (
                <Field label={t.invitation} hint={t.invitationHint}>
                  <Input
                    value={invite}
                    onChange={(event) => setInvite(event.target.value)}
                    required
                    autoComplete="off"
                  />
                </Field>
              )}
              <ErrorNotice error={signUp.error} />
              <Button type="submit" variant="primary" busy={signUp.isPending || signUp.isSuccess}>
                {t.signUp}
              </Button>
            </Form>
          )}
        </>
      )}
    </PageLayout>
  );
}
