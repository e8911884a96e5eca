import { ScrollText } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { FilledPrompt, Prompt } from "../../../../workers/contract/resources.ts";
import { useFillPrompt, usePrompts } from "../../../api/prompts.ts";
import { useToolbox } from "../../../api/toolbox.ts";
import { PromptForm } from "../../../tools/prompt-form.tsx";
import { Button, IconButton } from "../../../ui/button.tsx";
import { Disclosure } from "../../../ui/layout/disclosure.tsx";
import { Section } from "../../../ui/layout/page.tsx";
import { Dialog } from "../../../ui/overlays/dialog.tsx";
import { ErrorNotice } from "../../../ui/status/notice.tsx";
import { QueryView } from "../../../ui/status/states.tsx";
import { t } from "../messages.ts";

interface InsertPromptProps {
  onInsert: (filled: FilledPrompt) => void;
}

/** A button that inserts an MCP prompt. It is shown only when one of the dialogue's servers has prompts. */
export function PromptPicker({ servers, onInsert }: InsertPromptProps & { servers: string[] | null }): ReactNode {
  const [open, setOpen] = useState(false);
  const bindingsWithPrompts = (useToolbox().data ?? []).filter(
    ({ server, enabled, offers }) => offers.prompts && (servers?.includes(server) ?? enabled),
  );
  if (bindingsWithPrompts.length === 0) return null;

  function insert(filled: FilledPrompt): void {
    setOpen(false);
    onInsert(filled);
  }

  return (
    <>
      <IconButton icon={ScrollText} label={t.prompts} onClick={() => setOpen(true)} />
      {open && (
        <Dialog title={t.prompts} onClose={() => setOpen(false)}>
          {bindingsWithPrompts.map(({ server, name }) => (
            <Section key={server} title={name}>
              <ServerPrompts slug={server} onInsert={insert} />
            </Section>
          ))}
        </Dialog>
      )}
    </>
  );
}

function ServerPrompts({ slug, onInsert }: InsertPromptProps & { slug: string }): ReactNode {
  return (
    <QueryView query={usePrompts(slug)}>
      {({ prompts }) => (
        <ul className="card divide-y *:px-2 *:py-1.5">
          {prompts.length === 0 && <li className="text-muted">{t.noPrompts}</li>}
          {prompts.map((prompt) => (
            <li key={prompt.name}>
              <Disclosure summary={<span className="text-sm text-ink">{prompt.title ?? prompt.name}</span>}>
                <InsertPromptForm slug={slug} prompt={prompt} onInsert={onInsert} />
              </Disclosure>
            </li>
          ))}
        </ul>
      )}
    </QueryView>
  );
}

function InsertPromptForm({ slug, prompt, onInsert }: InsertPromptProps & { slug: string; prompt: Prompt }): ReactNode {
  const fill = useFillPrompt(slug);
  const submit = (values: Record<string, string>): void =>
    fill.mutate({ name: prompt.name, arguments: values }, { onSuccess: (filled) => onInsert(filled) });
  return (
    <div className="grid gap-3 px-5 pb-2">
      {prompt.description && <p className="text-muted">{prompt.description}</p>}
      <PromptForm slug={slug} prompt={prompt} onSubmit={submit}>
        <Button type="submit" variant="primary" busy={fill.isPending}>
          {t.insert}
        </Button>
      </PromptForm>
      <ErrorNotice error={fill.error} />
    </div>
  );
}
