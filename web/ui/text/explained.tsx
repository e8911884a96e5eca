import type { ReactNode } from "react";
import { type DisplayableError, useErrorText } from "../../i18n/errors.ts";

/** Shows the message of anything that has a reason, as plain text in the user's language. */
export function Explained({ of }: { of: DisplayableError }): ReactNode {
  return useErrorText(of)?.message;
}
