import { NotebookPen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { LIMITS } from "../../../../workers/contract/limits.ts";
import { patchDialogue } from "../../../api/dialogues.ts";
import { IconButton } from "../../../ui/button.tsx";
import { useDraft } from "../../../ui/forms/draft.ts";
import { Checkbox, Field, Form, Textarea } from "../../../ui/forms/field.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { Dialog, DialogFooter } from "../../../ui/overlays/dialog.tsx";
import { t } from "../messages.ts";
import {
  nextInstructions,
  reusedInstructions,
  setNextInstructions,
  setReusedInstructions,
} from "../next-instructions.ts";
import type { ChatControls } from "../use-chat.ts";

/** The button that edits the dialogue's system prompt. It has a dot while there is one. */
export function InstructionsButton({ chat: { id, dialogue } }: { chat: ChatControls }): ReactNode {
  const [open, setOpen] = useState(false);
  const stored = id ? (dialogue?.instructions ?? "") : nextInstructions();
  return (
    <span className="relative flex shrink-0">
      <IconButton
        icon={NotebookPen}
        label={stored ? t.instructionsInUse : t.instructions}
        disabled={Boolean(id && !dialogue)}
        onClick={() => setOpen(true)}
      />
      {stored && <span className="pointer-events-none absolute top-0.5 right-0.5 size-1.5 rounded-full bg-accent" />}
      {open && <InstructionsDialog dialogueId={id} stored={stored} onClose={() => setOpen(false)} />}
    </span>
  );
}

interface InstructionsDialogProps {
  dialogueId: string | undefined;
  stored: string;
  onClose: () => void;
}

function InstructionsDialog({ dialogueId, stored, onClose }: InstructionsDialogProps): ReactNode {
  const draft = useDraft(`instructions.${dialogueId ?? "new"}`);
  const [wasReused] = useState(stored !== "" && stored === reusedInstructions());
  const [reuses, setReuses] = useState(wasReused);
  const save = useSubmit({
    draft,
    async mutationFn(typed: string) {
      const instructions = typed.trim() ? typed : "";
      if (instructions.length > LIMITS.instructionCharacters) {
        throw new Error(t.instructionsTooLong(LIMITS.instructionCharacters));
      }
      if (dialogueId && draft.edits.size > 0) await patchDialogue(dialogueId, { instructions });
      if (reuses || wasReused) setReusedInstructions(reuses ? instructions : "");
      if (reuses || !dialogueId) setNextInstructions(reuses ? undefined : instructions);
    },
    onSuccess: onClose,
  });
  return (
    <Dialog title={t.instructions} description={t.instructionsHint} onClose={onClose}>
      <Form draft={draft} onSubmit={(field) => save.mutate(field("instructions"))}>
        <Field label={t.systemPrompt}>
          <Textarea name="instructions" defaultValue={stored} className="min-h-40" />
        </Field>
        <Checkbox label={t.reuseInstructions} checked={reuses} onChange={({ target }) => setReuses(target.checked)} />
        <DialogFooter label={t.save} submit={save} />
      </Form>
    </Dialog>
  );
}
