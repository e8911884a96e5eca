import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import type { NewTurn } from "../../../../workers/contract/chat/dialogues.ts";
import { LIMITS } from "../../../../workers/contract/limits.ts";
import type { ModelOption } from "../../../../workers/contract/models.ts";
import { invalidate } from "../../../api/cache.ts";
import { callApi } from "../../../api/client.ts";
import { localizeModelLabel } from "../../../api/models.ts";
import { ToolboxContext } from "../../../api/toolboxes.ts";
import { moveNewDraft } from "../../../dialogues/message-draft.ts";
import { readStored, writeStored } from "../../../storage.ts";
import { postTurn } from "../../../turns/live-dialogue.ts";
import { Button, IconButton } from "../../../ui/button.tsx";
import { Select } from "../../../ui/forms/field.tsx";
import { waitForAutosaves } from "../../../ui/forms/submit.ts";
import { useTitle } from "../../../ui/layout/page.tsx";
import { Notice } from "../../../ui/status/notice.tsx";
import { Composer } from "../composer/composer.tsx";
import { InstructionsButton } from "../composer/instructions.tsx";
import { ServerChips } from "../composer/server-chips.tsx";
import { t as chatText } from "../messages.ts";
import { nextInstructions, setNextInstructions } from "../next-instructions.ts";
import { useChat } from "../use-chat.ts";
import { t } from "./messages.ts";

const STORAGE_KEY = "compared-models";

/** A new chat whose first message goes to several models. It has the new chat's draft, servers and instructions. */
export function NewComparison(): ReactNode {
  const chat = useChat(undefined);
  const [models, setModels] = useChosenModels(chat.models);
  useTitle(t.title);

  async function send(message: NewTurn): Promise<void> {
    await waitForAutosaves();
    const { servers, toolbox } = chat;
    const id = crypto.randomUUID();
    const body = { ...message, id, models, servers, toolbox, instructions: nextInstructions() || undefined };
    await postTurn(() => callApi("POST /comparisons", { body }));
    setNextInstructions(undefined);
    void invalidate("/dialogues");
    if (location.pathname !== "/compare") return;
    moveNewDraft(id);
    navigate(`/compare/${id}`, { replace: true });
  }

  return (
    <ToolboxContext value={chat.toolbox}>
      <div className="grid min-h-0 flex-1 content-center-safe overflow-y-auto p-4">
        <div className="mx-auto grid w-full max-w-md gap-3">
          <h1 className="text-xl font-semibold tracking-tight">{t.title}</h1>
          <p className="text-muted">{t.hint}</p>
          <ModelList options={chat.models} models={models} onChange={setModels} />
          {chat.models.length === 1 && (
            <p className="text-xs text-muted">
              {t.onlyOneModel}{" "}
              <Link href="/settings/models" className="link">
                {chatText.connectModel}
              </Link>
            </p>
          )}
          <Notice tone="warn">{t.writeWarning}</Notice>
        </div>
      </div>
      {models.length > 0 && (
        <Composer
          chat={{ ...chat, model: undefined, send }}
          lastTurn={undefined}
          error={undefined}
          // No text is passed, because the servers that it would prepare are those of a single dialogue.
          header={<ServerChips chat={chat} draftText="" />}
          settings={<InstructionsButton chat={chat} />}
        />
      )}
    </ToolboxContext>
  );
}

/** The models that were last chosen and are still offered. If those are too few, the first two are proposed. */
function useChosenModels(options: ModelOption[]): [string[], (models: string[]) => void] {
  const [chosen, setChosen] = useState<string[]>(() => JSON.parse(readStored(STORAGE_KEY) ?? "[]"));
  const offered = options.map(({ id }) => id);
  const kept = chosen.filter((id) => offered.includes(id));
  function choose(models: string[]): void {
    writeStored(STORAGE_KEY, JSON.stringify(models));
    setChosen(models);
  }
  return [kept.length >= 2 ? kept : [...offered, ...offered].slice(0, 2), choose];
}

interface ModelListProps {
  options: ModelOption[];
  models: string[];
  onChange: (models: string[]) => void;
}

function ModelList({ options, models, onChange }: ModelListProps): ReactNode {
  const next = options.find(({ id }) => !models.includes(id)) ?? options[0];
  return (
    <div className="grid gap-2">
      {models.map((model, index) => (
        <div key={index} className="flex items-center gap-1">
          <Select
            aria-label={t.model(index + 1)}
            value={model}
            onChange={({ target }) => onChange(models.with(index, target.value))}
          >
            {options.map(({ id, label }) => (
              <option key={id} value={id}>
                {localizeModelLabel(id, label)}
              </option>
            ))}
          </Select>
          {models.length > 2 && (
            <IconButton icon={X} label={t.remove(index + 1)} onClick={() => onChange(models.toSpliced(index, 1))} />
          )}
        </div>
      ))}
      {next && models.length < LIMITS.modelsPerComparison && (
        <Button size="small" icon={Plus} className="justify-self-start" onClick={() => onChange([...models, next.id])}>
          {t.add}
        </Button>
      )}
    </div>
  );
}
