import { X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { DisplayableError } from "../../i18n/errors.ts";
import { IconButton } from "../button.tsx";
import { t } from "../messages.ts";
import { ErrorNotice } from "../status/notice.tsx";

let show: (error: DisplayableError) => void = () => {};

/** Shows an error in a toast, for a failed action that has no form to show it in. */
export function toastError(error: DisplayableError): void {
  show(error);
}

export function Toaster(): ReactNode {
  const [error, setError] = useState<DisplayableError>();
  useEffect(() => {
    show = setError;
  }, []);
  if (!error) return null;
  const close = <IconButton icon={X} label={t.close} onClick={() => setError(undefined)} />;
  return (
    <div className="popup fixed top-14 right-4 z-10 w-[calc(100%-2rem)] max-w-sm">
      <ErrorNotice error={error} action={close} />
    </div>
  );
}
