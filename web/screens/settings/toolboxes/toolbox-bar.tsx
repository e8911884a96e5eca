import { Network, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { DEFAULT_TOOLBOX } from "../../../../workers/contract/toolboxes/toolbox-handles.ts";
import type { Toolbox } from "../../../../workers/contract/toolboxes/toolboxes.ts";
import { invalidate, invalidateAfter, queryClient } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { chooseToolbox, useHasSeveralToolboxes, useToolboxes, useToolboxSettings } from "../../../api/toolboxes.ts";
import { toolboxes as t } from "../../../toolboxes/messages.ts";
import { NewToolboxDialog } from "../../../toolboxes/new-toolbox-dialog.tsx";
import { ToolboxPicker, toolboxNameOf } from "../../../toolboxes/toolbox-picker.tsx";
import { Button, buttonClass } from "../../../ui/button.tsx";
import { useDraft } from "../../../ui/forms/draft.ts";
import { Field, Input } from "../../../ui/forms/field.tsx";
import { ConfirmButton } from "../../../ui/overlays/confirm-button.tsx";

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
