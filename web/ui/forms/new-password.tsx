import type { ReactNode } from "react";
import { localize } from "../../i18n/locale.ts";
import { Field, Input } from "./field.tsx";

export function NewPasswordField({ label }: { label: string }): ReactNode {
  return (
    <Field label={label} hint={localize("At least 8 characters.", "8자 이상 입력해 주세요.")}>
      <Input name="password" type="password" autoComplete="new-password" required minLength={8} maxLength={128} />
    </Field>
  );
}
