import type { ReactNode } from "react";
import type { RequestOf } from "../../../workers/contract/routes/calls.ts";
import { Field, Input } from "../../ui/forms/field.tsx";
import { NewPasswordField } from "../../ui/forms/new-password.tsx";
import { t } from "./messages.ts";

export function NewAccountFields(): ReactNode {
  return (
    <>
      <Field label={t.name}>
        <Input name="name" autoComplete="name" required maxLength={100} />
      </Field>
      <Field label={t.email}>
        <Input name="email" type="email" autoComplete="email" required />
      </Field>
      <NewPasswordField label={t.password} />
    </>
  );
}

export type NewAccount = RequestOf<"POST /sign-up/email">["body"];

export function readNewAccount(field: (name: string) => string): NewAccount {
  return { name: field("name"), email: field("email"), password: field("password") };
}
