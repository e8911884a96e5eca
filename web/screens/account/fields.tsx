import type { ReactNode } from "react";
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

export function readNewAccount(field: (name: string) => string): { name: string; email: string; password: string } {
  return { name: field("name"), email: field("email"), password: field("password") };
}
