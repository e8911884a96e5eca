import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ResourceAttachment } from "../../../../workers/contract/chat/dialogues.ts";
import { promptsQuery } from "../../../api/prompts.ts";
import { useToolboxId } from "../../../api/toolboxes.ts";
import type { DraftPrompt } from "../../../dialogues/message-draft.ts";
import { isSecretArgument, PromptForm, readArguments } from "../../../tools/prompt-form.tsx";
import { expandTemplate, variablesOf } from "../../../tools/uri-template.ts";
import { Button } from "../../../ui/button.tsx";
import { formFieldReader } from "../../../ui/forms/field.tsx";
import { Dialog, DialogFooter } from "../../../ui/overlays/dialog.tsx";
import { Notice } from "../../../ui/status/notice.tsx";
import { QueryView } from "../../../ui/status/states.tsx";
import { t } from "../messages.ts";
import type { Offer } from "./offers.ts";

interface PromptDialogProps {
  chosen: DraftPrompt;
  /** False while a turn runs. The prompt can then only be added to the next message. */
  canSend: boolean;
  onFilled: (prompt: DraftPrompt, sendsNow: boolean) => void;
  onClose: () => void;
}

/** Asks for a prompt's arguments, and then sends it, or leaves it in the composer for text and files to be added. */
export function PromptDialog({ chosen, canSend, onFilled, onClose }: PromptDialogProps): ReactNode {
  const { server, name } = chosen;
  const list = useQuery({ ...promptsQuery(useToolboxId(), server), refetchOnMount: false });
  const prompt = list.data?.prompts.find((each) => each.name === name);
  const fields = prompt?.arguments ?? [];

  function finish(values: Record<string, string>, sendsNow: boolean): void {
    const secret = fields.some((field) => field.name in values && isSecretArgument(field));
    onFilled({ server, name, arguments: values, secret }, sendsNow);
    onClose();
  }

  function addToMessage(form: HTMLFormElement | null): void {
    if (form?.reportValidity()) finish(readArguments(fields, formFieldReader(form)), false);
  }

  return (
    <Dialog title={prompt?.title ?? name} description={prompt?.description} onClose={onClose}>
      <QueryView query={list}>
        {() =>
          prompt ? (
            <PromptForm
              slug={server}
              target={{ type: "ref/prompt", name }}
              fields={fields}
              initial={chosen.arguments}
              onSubmit={(values) => finish(values, canSend)}
            >
              <div className="flex flex-row-reverse gap-2">
                <Button type="submit" variant="primary">
                  {canSend ? t.send : t.addToMessage}
                </Button>
                {canSend && (
                  <Button onClick={(event) => addToMessage(event.currentTarget.form)}>{t.addToMessage}</Button>
                )}
              </div>
            </PromptForm>
          ) : (
            <Notice tone="warn">{t.promptGone}</Notice>
          )
        }
      </QueryView>
    </Dialog>
  );
}

interface TemplateDialogProps {
  template: Extract<Offer, { type: "template" }>;
  onAttach: (resource: ResourceAttachment) => void;
  onClose: () => void;
}

/** Asks for the variables of a resource template, and attaches the resource that they name. */
export function TemplateDialog({ template, onAttach, onClose }: TemplateDialogProps): ReactNode {
  const { server, uri, name, title, description } = template;
  function attach(values: Record<string, string>): void {
    onAttach({ server, uri: expandTemplate(uri, values) });
    onClose();
  }
  return (
    <Dialog title={title ?? name} description={description} onClose={onClose}>
      <code className="text-xs text-muted">{uri}</code>
      <PromptForm slug={server} target={{ type: "ref/resource", uri }} fields={variablesOf(uri)} onSubmit={attach}>
        <DialogFooter label={t.attachResource} />
      </PromptForm>
    </Dialog>
  );
}
