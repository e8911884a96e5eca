import { Network, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { DEFAULT_TOOLBOX } from "../../../../workers/contract/toolbox-handles.ts";
import type { Toolbox } from "../../../../workers/contract/toolboxes.ts";
import { invalidate, queryClient } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { invalidateAfter } from "../../../api/invalidation.ts";
import { useInstance } from "../../../api/session.ts";
import { chooseToolbox, useHasSeveralToolboxes, useToolboxes, useToolboxSettings } from "../../../api/toolboxes.ts";
import { ToolboxPicker, toolboxNameOf } from "../../../servers/toolbox-picker.tsx";
import { OwnerField } from "../../../teams/owner-fields.tsx";
import { Button, buttonClass } from "../../../ui/button.tsx";
import { useDraft } from "../../../ui/forms/draft.ts";
import { Field, Form, Input } from "../../../ui/forms/field.tsx";
import { useSubmit } from "../../../ui/forms/submit.ts";
import { ConfirmButton } from "../../../ui/overlays/confirm-button.tsx";
import { Dialog, DialogActions } from "../../../ui/overlays/dialog.tsx";
import { ErrorNotice } from "../../../ui/status/notice.tsx";
import { toolboxes as t } from "./messages.ts";

/** Switches between a user's toolboxes, and makes, renames and deletes them. Someone who has only one sees nothing. */
export function ToolboxBar(): ReactNode {
  const toolbox = useToolboxSettings();
  const [creating, setCreating] = useState(false);
  if (!useHasSeveralToolboxes() || !toolbox) return null;
  return (
    <div className="-mb-4 flex flex-wrap items-center gap-2 border-b pb-4">
      <ToolboxPicker />
      <Link href="/settings/gateway" className={buttonClass()}>
        <Network />
        {t.connect}
      </Link>
      {toolbox.mayChange && <RenameButton toolbox={toolbox} />}
      {toolbox.mayChange && toolbox.id !== DEFAULT_TOOLBOX && <DeleteButton toolbox={toolbox} />}
      <Button icon={Plus} className="sm:ml-auto" onClick={() => setCreating(true)}>
        {t.create}
      </Button>
      {creating && <NewToolboxDialog onClose={() => setCreating(false)} />}
    </div>
  );
}

/** Tells someone who has only one toolbox how to make a second. */
export function SecondToolboxHint(): ReactNode {
  const [creating, setCreating] = useState(false);
  if (useToolboxes().data?.length !== 1) return null;
  return (
    <p className="text-xs text-muted">
      {t.secondHint}{" "}
      <button type="button" className="link" onClick={() => setCreating(true)}>
        {t.makeSecond}
      </button>
      {creating && <NewToolboxDialog onClose={() => setCreating(false)} />}
    </p>
  );
}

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
        <ErrorNotice error={create.error} />
        <DialogActions>
          <Button type="submit" variant="primary" busy={create.isPending}>
            {t.confirmCreate}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

function RenameButton({ toolbox }: { toolbox: Toolbox }): ReactNode {
  const draft = useDraft(`toolbox.${toolbox.id}`);

  async function rename(field: (name: string) => string): Promise<void> {
    const body = draft.onlyChanged({ name: field("name") });
    await invalidateAfter(
      callApi("PATCH /toolboxes/{toolbox}", { params: { toolbox: toolbox.id }, body }),
      "/toolboxes",
    );
  }

  return (
    <ConfirmButton label={t.rename} confirmLabel={t.save} title={t.renameTitle} draft={draft} action={rename}>
      <Field label={t.name} hint={t.renameHint}>
        <Input name="name" defaultValue={toolboxNameOf(toolbox)} required maxLength={100} />
      </Field>
    </ConfirmButton>
  );
}

function DeleteButton({ toolbox: { id, name, team } }: { toolbox: Toolbox }): ReactNode {
  async function remove(): Promise<void> {
    await invalidateAfter(callApi("DELETE /toolboxes/{toolbox}", { params: { toolbox: id } }), "/toolboxes");
    chooseToolbox(DEFAULT_TOOLBOX);
    // A later toolbox may have the same id.
    queryClient.removeQueries({ queryKey: ["/toolbox", id] });
    await invalidate("/tokens", "/gateway/clients", "/teams");
  }

  return (
    <ConfirmButton
      danger
      label={t.delete}
      title={t.deleteTitle(name)}
      description={team ? t.deleteForTeamHint : t.deleteHint}
      action={remove}
    />
  );
}
