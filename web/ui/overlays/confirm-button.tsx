import { type ComponentProps, type ReactNode, useEffect, useState } from "react";
import { Button } from "../button.tsx";
import type { Draft } from "../forms/draft.ts";
import { Form } from "../forms/field.tsx";
import { useSubmit } from "../forms/submit.ts";
import { Dialog, DialogFooter } from "./dialog.tsx";
import { toastError } from "./toast.tsx";

interface ConfirmButtonProps extends Pick<ComponentProps<typeof Button>, "size" | "icon"> {
  /** The button's label. The dialog's submit button has it too, unless `confirmLabel` is given. */
  label: string;
  confirmLabel?: string;
  title: string;
  description?: ReactNode;
  danger?: boolean;
  /** Keeps what was typed in the dialog when it is closed without Cancel. */
  draft?: Draft;
  action: (field: (name: string) => string, draft: Draft) => Promise<unknown>;
  /** The dialog's form fields, if it needs more than a confirmation. */
  children?: ReactNode;
}

/** A button that asks for confirmation in a dialog before it acts. The dialog stays open if the action fails. */
export function ConfirmButton(props: ConfirmButtonProps): ReactNode {
  const { label, confirmLabel = label, title, description, danger, draft, action, size, icon, children } = props;
  const [open, setOpen] = useState(false);
  const run = useSubmit({
    draft,
    mutationFn: (submitted: Parameters<typeof action>) => action(...submitted),
    onSuccess: () => setOpen(false),
  });
  // The dialog may have been closed while its request ran.
  useEffect(() => {
    if (run.error && !open) toastError(run.error);
  }, [run.error]);

  function openDialog(): void {
    if (!run.isPending) run.reset();
    setOpen(true);
  }

  return (
    <>
      <Button size={size} icon={icon} variant={danger && !size ? "danger" : "secondary"} onClick={openDialog}>
        {label}
      </Button>
      {open && (
        <Dialog title={title} description={description} onClose={() => setOpen(false)}>
          <Form draft={draft} onSubmit={(...submitted) => run.mutate(submitted)}>
            {children}
            <DialogFooter label={confirmLabel} submit={run} variant={danger ? "danger" : "primary"} />
          </Form>
        </Dialog>
      )}
    </>
  );
}
