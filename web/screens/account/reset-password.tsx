import type { ReactNode } from "react";
import { callSignIn, hasReason } from "../../api/client.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { Button, buttonClass } from "../../ui/button.tsx";
import { Form } from "../../ui/forms/field.tsx";
import { NewPasswordField } from "../../ui/forms/new-password.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { PageLayout } from "../../ui/layout/page.tsx";
import { ErrorNotice, Notice } from "../../ui/status/notice.tsx";
import { t } from "./messages.ts";

export default function ResetPassword(): ReactNode {
  const [token] = useSearchParam("token");
  const reset = useSubmit({
    mutationFn: (newPassword: string) => callSignIn("POST /reset-password", { body: { token, newPassword } }),
  });
  const tokenInvalid = !token || hasReason(reset.error, "reset_link_invalid");

  if (reset.isSuccess) {
    return (
      <PageLayout title={t.resetTitle} width="narrow">
        <Notice tone="good">{t.resetDone}</Notice>
        {/* A full load, because the reset has ended whatever session this page had. */}
        <a href="/sign-in" className={buttonClass({ variant: "primary" })}>
          {t.signIn}
        </a>
      </PageLayout>
    );
  }
  return (
    <PageLayout title={t.resetTitle} width="narrow">
      {tokenInvalid ? (
        <ErrorNotice error={{ message: t.resetSpent, hint: t.resetSpentHint }} />
      ) : (
        <Form onSubmit={(field) => reset.mutate(field("password"))}>
          <NewPasswordField label={t.newPassword} />
          <ErrorNotice error={reset.error} />
          <Button type="submit" variant="primary" busy={reset.isPending}>
            {t.reset}
          </Button>
        </Form>
      )}
    </PageLayout>
  );
}
