import type { ReactNode } from "react";
import { invalidateAfter } from "../api/cache.ts";
import { callApi } from "../api/client.ts";
import { useInstance } from "../api/session.ts";
import { chooseToolbox } from "../api/toolboxes.ts";
import { OwnerField } from "../teams/owner-fields.tsx";
import { useDraft } from "../ui/forms/draft.ts";
import { Field, Form, Input } from "../ui/forms/field.tsx";
import { useSubmit } from "../ui/forms/submit.ts";
import { Dialog, DialogFooter } from "../ui/overlays/dialog.tsx";
import { toolboxes as t } from "./messages.ts";

interface NewToolboxDialogProps {
  /** The slug of the team that is to own the toolbox. Without it, the dialog asks someone who owns a team. */
  team?: string;
  onClose: () => void;
}

export function NewToolboxDialog({ team, onClose }: NewToolboxDialogProps): ReactNode {
  const { url } = useInstance();
  const draft = useDraft("toolbox");
  const create = useSubmit({
    draft,
    async mutationFn(field: (name: string) => string) {
      const body = {
        slug: field("slug").trim().toLowerCase(),
        name: field("name").trim() || undefined,
        team: team ?? (field("team") || undefined),
      };
      return invalidateAfter(callApi("POST /toolboxes", { body }), "/toolboxes");
    },
    onSuccess({ id }) {
      chooseToolbox(id);
      onClose();
    },
  });
  const slug = draft.edits.get("slug")?.trim().toLowerCase() || "…";
  const owner = team ?? draft.edits.get("team");
  return (
    <Dialog title={t.create} description={owner ? t.createForTeamHint : t.createHint} onClose={onClose}>
      <Form draft={draft} onSubmit={(field) => create.mutate(field)}>
        {!team && <OwnerField />}
        <Field label={t.slug} hint={t.slugHint(`${url}/mcp/${owner ? `${owner}.` : ""}${slug}`)}>
          <Input name="slug" required maxLength={24} placeholder="work" autoCapitalize="none" className="font-mono" />
        </Field>
        <Field label={t.name} hint={t.nameHint}>
          <Input name="name" maxLength={100} />
        </Field>
        <DialogFooter label={t.confirmCreate} submit={create} />
      </Form>
    </Dialog>
  );
}
