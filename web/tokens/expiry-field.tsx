import type { ReactNode } from "react";
import { Field, Select } from "../ui/forms/field.tsx";
import { tokens as t } from "./messages.ts";

const LIFETIMES_IN_DAYS = [1, 7, 30, 90, 365];

/** Asks how long a new token lasts. */
export function ExpiryField(): ReactNode {
  return (
    <Field label={t.expiry}>
      <Select name="days">
        <option value="">{t.never}</option>
        {LIFETIMES_IN_DAYS.map((days) => (
          <option key={days} value={days}>
            {t.inDays(days)}
          </option>
        ))}
      </Select>
    </Field>
  );
}

/** Reads a form's `ExpiryField` as a token's `expiresAt`. */
export function expiryOf(field: (name: string) => string): string | undefined {
  const days = Number(field("days"));
  return days ? new Date(Date.now() + days * 86_400_000).toISOString() : undefined;
}
