import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { invalidate } from "../../api/cache.ts";
import { callApi, callSignIn } from "../../api/client.ts";
import { useInstance } from "../../api/session.ts";
import { signInPath } from "../../app/paths.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { Button, buttonClass } from "../../ui/button.tsx";
import { Field, Form, Input } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { PageLayout } from "../../ui/layout/page.tsx";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { type NewAccount, NewAccountFields, readNewAccount } from "./fields.tsx";
import { t } from "./messages.ts";
import { ProviderButtons } from "./providers.tsx";

export default function Setup(): ReactNode {
  const { user, needsSetup } = useInstance();
  const [tokenFromUrl] = useSearchParam("token");
  const [token, setToken] = useState(tokenFromUrl);
  const setUp = useSubmit({
    mutationFn: async (account: NewAccount) => {
      if (!user) await callSignIn("POST /sign-up/email", { body: { ...account, invite: token } });
      await callApi("POST /setup", { body: { token } });
    },
    onSuccess: () => location.replace("/"),
    // The sign-up may have succeeded. Refetching the user keeps a retry from creating the account again.
    onError: () => invalidate("/instance"),
  });

  if (!needsSetup) {
    return (
      <PageLayout title={t.setupTitle} description={t.setupDone} width="narrow">
        <Link href="/" className={buttonClass()}>
          {t.toMarket}
        </Link>
      </PageLayout>
    );
  }
  return (
    <PageLayout title={t.setupTitle} description={t.setupHint} width="narrow">
      {!user && <ProviderButtons next={location.href} invite={token} />}
      <Form onSubmit={(field) => setUp.mutate(readNewAccount(field))}>
        {user ? <p>{t.signedInAs(user.email)}</p> : <NewAccountFields />}
        {(!tokenFromUrl || setUp.isError) && (
          <Field label={t.setupToken} hint={t.setupTokenHint}>
            <Input
              value={token}
              onChange={(event) => setToken(event.target.value.trim())}
              required
              autoComplete="off"
            />
          </Field>
        )}
        <ErrorNotice error={setUp.error} />
        <Button type="submit" variant="primary" busy={setUp.isPending || setUp.isSuccess}>
          {user ? t.becomeAdmin : t.createAdmin}
        </Button>
      </Form>
      {!user && (
        <p className="text-muted">
          {t.hasAccount}{" "}
          <Link href={signInPath()} className="link">
            {t.signIn}
          </Link>
        </p>
      )}
    </PageLayout>
  );
}
