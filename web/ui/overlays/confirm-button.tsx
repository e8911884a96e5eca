import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useState } from "react";
import { Button } from "../button.tsx";
import { Form } from "../forms/field.tsx";
import { ErrorNotice } from "../status/notice.tsx";
import { Dialog, DialogActions } from "./dialog.tsx";

interface ConfirmButtonProps extends Pick<ComponentProps<typeof Button>, "size" | "icon"> {
  /** The button's label. The dialog's submit button has it too, unless `confirmLabel` is given. */
  label: string;
  confirmLabel?: string;
  title: string;
  description?: ReactNode;
  danger?: boolean;
  action: (field: (name: string) => string) => Promise<unknown>;
  /** The dialog's form fields, if it needs more than a confirmation. */
  children?: ReactNode;
}

/** A button that asks for confirmation in a dialog before it acts. The dialog stays open if the action fails. */
export function ConfirmButton(props: ConfirmButtonProps): ReactNode {
  const { label, confirmLabel = label, title, description, danger, action, size, icon, children } = props;
  const [open, setOpen] = useState(false);
  const run = useMutation({ mutationFn: action, onSuccess: () => setOpen(false) });

  function openDialog(): void {
    run.reset();
    setOpen(true);
  }

  return (
    <>
      <Button size={size} icon={icon} variant={danger && !size ? "danger" : "secondary"} onClick={openDialog}>
        {label}
      </Button>
      {open && (
        <Dialog title={title} description={description} onClose={() => setOpen(false)}>
          <Form onSubmit={(field) => run.isPending || run.mutate(field)}>
            {children}
            <ErrorNotice error={run.error} />
            <DialogActions>
              <Button type="submit" variant={danger ? "danger" : "primary"} busy={run.isPending}>
                {confirmLabel}
              </Button>
            </DialogActions>
          </Form>
        </Dialog>
      )}
    </>
  );
}
