import { Dialog as Base } from "@base-ui/react/dialog";
import { X } from "lucide-react";
import type { ComponentProps } from "react";
import { type ReactNode, use } from "react";
import { Button, IconButton } from "../button.tsx";
import { classNames } from "../class-names.ts";
import { DraftContext } from "../forms/draft.ts";
import { Form } from "../forms/field.tsx";
import { useSubmit } from "../forms/submit.ts";
import { t } from "../messages.ts";
import { ErrorNotice } from "../status/notice.tsx";

const PLACEMENTS = {
  center: "popup top-[10dvh] left-1/2 max-h-[80dvh] w-[calc(100%-2rem)] max-w-lg -translate-x-1/2 gap-4 p-5",
  left: "inset-y-0 left-0 w-80 max-w-[88%] gap-2 border-r bg-canvas p-3 outline-none",
  right: "inset-y-0 right-0 w-full max-w-lg gap-3 border-l bg-surface p-3 outline-none",
};

interface DialogProps {
  title: string;
  description?: ReactNode;
  /** A dialog on the left or right is a full-height sheet. */
  placement?: keyof typeof PLACEMENTS;
  onClose: () => void;
  children: ReactNode;
}

/** A modal dialog, which is open for as long as it is rendered. */
export function Dialog({ title, description, placement = "center", onClose, children }: DialogProps): ReactNode {
  return (
    <Base.Root open onOpenChange={onClose}>
      <Base.Portal>
        <Base.Backdrop className="fixed inset-0 bg-scrim" />
        <Base.Popup className={classNames("fixed flex flex-col overflow-y-auto", PLACEMENTS[placement])}>
          <div className="grid gap-1 pr-8">
            <Base.Title className="text-base font-semibold">{title}</Base.Title>
            {description && <Base.Description className="text-muted">{description}</Base.Description>}
          </div>
          {children}
          <Base.Close render={<IconButton icon={X} label={t.close} className="absolute top-3 right-3" />} />
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

interface DialogFooterProps extends Pick<ComponentProps<typeof Button>, "variant" | "disabled"> {
  /** The label of the button that submits. */
  label: string;
  /** The form's request, if it sends one. */
  submit?: { error: Error | null; isPending: boolean };
}

/** The end of a dialog's form: its error and its buttons. Cancel discards the draft, and closing otherwise keeps it. */
export function DialogFooter({ label, submit, ...button }: DialogFooterProps): ReactNode {
  return (
    <>
      <ErrorNotice error={submit?.error} />
      <div className="flex justify-end gap-2">
        <Base.Close render={<Button />} onClick={use(DraftContext)?.discard}>
          {t.cancel}
        </Base.Close>
        <Button type="submit" variant="primary" busy={submit?.isPending} {...button}>
          {label}
        </Button>
      </div>
    </>
  );
}

interface ConfirmDialogProps extends Pick<DialogProps, "title" | "description" | "onClose"> {
  /** The label of the button that confirms, such as "Delete". */
  confirmLabel: string;
  action: () => Promise<unknown>;
}

/** Asks before something that cannot be undone, runs it, and closes unless it failed. */
export function ConfirmDialog({ confirmLabel, action, ...dialog }: ConfirmDialogProps): ReactNode {
  const run = useSubmit({ mutationFn: action, onSuccess: dialog.onClose });
  return (
    <Dialog {...dialog}>
      <Form onSubmit={() => run.mutate()}>
        <DialogFooter label={confirmLabel} submit={run} variant="danger" />
      </Form>
    </Dialog>
  );
}
