import { Braces, Ellipsis, FileText, Pencil, Share2, Trash2 } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Dialogue } from "../../../workers/contract/chat/dialogues.ts";
import { apiUrl } from "../../../workers/contract/routes/calls.ts";
import { patchDialogue } from "../../api/dialogues.ts";
import { deleteDialogue, deletingDialogue } from "../../dialogues/delete-dialogue.ts";
import { locale } from "../../i18n/locale.ts";
import { IconButton } from "../../ui/button.tsx";
import { useDraft } from "../../ui/forms/draft.ts";
import { Field, Form, Input } from "../../ui/forms/field.tsx";
import { useSubmit } from "../../ui/forms/submit.ts";
import { ConfirmDialog, Dialog, DialogFooter } from "../../ui/overlays/dialog.tsx";
import { Menu, MenuItem, MenuSeparator } from "../../ui/overlays/menu.tsx";
import { t } from "./messages.ts";

const ShareDialog = lazy(() => import("./share/share-dialog.tsx"));

export function DialogueMenu({ dialogue, current }: { dialogue: Dialogue; current: boolean }): ReactNode {
  const { id } = dialogue;
  const title = dialogue.title ?? t.newDialogue;
  const [openDialog, setOpenDialog] = useState<"rename" | "share" | "delete">();
  const close = (): void => setOpenDialog(undefined);

  function download(format: "markdown" | "json"): void {
    const href = apiUrl("GET /dialogues/{id}/export", { params: { id }, query: { format, language: locale } });
    Object.assign(document.createElement("a"), { href, download: "" }).click();
  }

  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label={t.actionsFor(title)} />}>
        <MenuItem icon={Pencil} onClick={() => setOpenDialog("rename")}>
          {t.rename}
        </MenuItem>
        <MenuItem icon={Share2} onClick={() => setOpenDialog("share")}>
          {t.share}
        </MenuItem>
        <MenuItem icon={FileText} onClick={() => download("markdown")}>
          {t.exportMarkdown}
        </MenuItem>
        <MenuItem icon={Braces} onClick={() => download("json")}>
          {t.exportJson}
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} danger onClick={() => setOpenDialog("delete")}>
          {deletingDialogue.action}
        </MenuItem>
      </Menu>
      {openDialog === "rename" && <RenameDialog dialogue={dialogue} onClose={close} />}
      <Suspense>{openDialog === "share" && <ShareDialog dialogue={dialogue} onClose={close} />}</Suspense>
      {openDialog === "delete" && (
        <ConfirmDialog
          title={deletingDialogue.title}
          description={deletingDialogue.hint(title)}
          confirmLabel={deletingDialogue.action}
          action={() => deleteDialogue(id, () => current && navigate("/chat", { replace: true }))}
          onClose={close}
        />
      )}
    </>
  );
}

function RenameDialog({ dialogue, onClose }: { dialogue: Dialogue; onClose: () => void }): ReactNode {
  const draft = useDraft(`rename.${dialogue.id}`);
  const rename = useSubmit({
    draft,
    mutationFn: async (title: string) => draft.edits.size > 0 && patchDialogue(dialogue.id, { title }),
    onSuccess: onClose,
  });
  return (
    <Dialog title={t.rename} onClose={onClose}>
      <Form draft={draft} onSubmit={(field) => rename.mutate(field("title"))}>
        <Field label={t.title}>
          <Input name="title" defaultValue={dialogue.title ?? ""} required maxLength={200} />
        </Field>
        <DialogFooter label={t.save} submit={rename} />
      </Form>
    </Dialog>
  );
}
