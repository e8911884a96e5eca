import type { ReactNode } from "react";
import { Link } from "wouter";
import type { RequestOf } from "../../../workers/contract/routes/calls.ts";
import { withQuery } from "../../../workers/contract/routes/calls.ts";
import { callSignIn } from "../../api/client.ts";
import { useInstance } from "../../api/session.ts";
import { sameOriginUrl } from "../../app/paths.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { Button } from "../../ui/button.tsx";
import { Field, Form, Input } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { Disclosure } from "../../ui/layout/disclosure.tsx";
import { PageLayout } from "../../ui/layout/page.tsx";
import { ErrorNotice } from "../../ui/status/notice.tsx";
import { t } from "./messages.ts";
import { ProviderButtons } from "./providers.tsx";

export default function SignIn(): ReactNode {
  const { signUp } = useInstance();
  const [next] = useSearchParam("next");
  const signIn = useSubmit({
    mutationFn: (body: RequestOf<"POST /sign-in/email">["body"]) => callSignIn("POST /sign-in/email", { body }),
    onSuccess: () => location.replace(sameOriginUrl(next)),
  });
  const toSignUp = (
    <>
      {t.noAccount}{" "}
      <Link href={withQuery("/sign-up", { next })} className="link">
        {t.toSignUp}
      </Link>
    </>
  );
  const form = (
    <Form onSubmit={(field) => signIn.mutate({ email: field("email"), password: field("password") })}>
      <Field label={t.email}>
        <Input name="email" type="email" autoComplete="email" required />
      </Field>
      <Field label={t.password}>
        <Input name="password" type="password" autoComplete="current-password" required />
      </Field>
      <ErrorNotice error={signIn.error} />
      <Button type="submit" variant="primary" busy={signIn.isPending || signIn.isSuccess}>
        {t.signIn}
      </Button>
      <p className="text-xs text-muted">{t.forgot}</p>
    </Form>
  );
  return (
    <PageLayout title={t.signInTitle} description={signUp !== "closed" && signUp !== "sso" && toSignUp} width="narrow">
      <ProviderButtons next={sameOriginUrl(next)} />
      {signUp === "sso" ? <Disclosure summary={t.adminPassword}>{form}</Disclosure> : form}
    </PageLayout>
  );
}
