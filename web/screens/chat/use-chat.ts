import { useCallback, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Dialogue, DialogueFields, NewTurn } from "../../../workers/contract/chat/dialogues.ts";
import type { ModelOption } from "../../../workers/contract/models.ts";
import { patchDialogue, useDialogue } from "../../api/dialogues.ts";
import { useModels } from "../../api/models.ts";
import { chooseToolbox, useToolboxId } from "../../api/toolboxes.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { moveNewDraft } from "../../dialogues/message-draft.ts";
import { readStored, writeStored } from "../../storage.ts";
import { getLiveDialogue } from "../../turns/use-live-dialogue.ts";
import { useAutosave, useSubmit, waitForAutosaves } from "../../ui/forms/submit.ts";
import { toastError } from "../../ui/overlays/toast.tsx";
import { sendFirstTurn } from "./first-turn.ts";
import { nextInstructions, setNextInstructions } from "./next-instructions.ts";

/** The open dialogue's settings and actions. A new chat has them too: its dialogue is created with its first turn. */
export interface ChatControls {
  id: string | undefined;
  dialogue: Dialogue | undefined;
  models: ModelOption[];
  model: string | undefined;
  /** The slugs of the servers that the dialogue names, or null if it uses the toolbox's enabled servers. */
  servers: string[] | null;
  /** The id of the toolbox whose servers and rules apply. It is undefined while the dialogue loads. */
  toolbox: string | undefined;
  chooseModel: (model: string) => void;
  chooseToolbox: (toolbox: string) => void;
  chooseAllServers: () => void;
  send: (turn: NewTurn) => Promise<void>;
  stop: () => void;
  reload: () => void;
}

type DialogueChange = DialogueFields & { id: string };

export function useChat(id: string | undefined): ChatControls {
  const [dialogue, change] = useAutosave(
    useDialogue(id).data,
    (stored, changed: DialogueChange) => (stored?.id === changed.id ? { ...stored, ...changed } : stored),
    ({ id: changedId, ...fields }) => patchDialogue(changedId, fields),
  );
  const stop = useSubmit({ mutationFn: (stoppedId: string) => getLiveDialogue(stoppedId).stop(), onError: toastError });
  const models = useModels().data ?? [];
  const [server, setServer] = useSearchParam("server");
  const chosenToolbox = useToolboxId();
  const [preferred, setPreferred] = useState(() => readStored("model"));
  const model = id ? dialogue?.model : (models.find((option) => option.id === preferred) ?? models[0])?.id;

  const send = useCallback(
    async (turn: NewTurn) => {
      const startPath = location.pathname;
      // The turn must use the model and the servers that are shown, which may still be on their way to be stored.
      await waitForAutosaves();
      if (id) return getLiveDialogue(id).send(turn, model ?? null);
      const instructions = nextInstructions() || undefined;
      const fields = { model, toolbox: chosenToolbox, servers: server ? [server] : null, instructions };
      const createdId = await sendFirstTurn(fields, turn);
      setNextInstructions(undefined);
      // The user may have navigated away by now. If not, text typed meanwhile moves to the new dialogue's draft.
      if (location.pathname !== startPath) return;
      moveNewDraft(createdId);
      navigate(`/chat/${createdId}`, { replace: true });
    },
    [id, model, server, chosenToolbox],
  );

  return {
    id,
    dialogue,
    models,
    model,
    servers: id ? (dialogue?.servers ?? null) : server ? [server] : null,
    toolbox: id ? dialogue?.toolbox : chosenToolbox,
    chooseModel(chosen) {
      writeStored("model", chosen);
      setPreferred(chosen);
      if (id) change({ id, model: chosen });
    },
    chooseToolbox(toolbox) {
      chooseToolbox(toolbox);
      if (id) change({ id, toolbox });
    },
    chooseAllServers: () => (id ? change({ id, servers: null }) : setServer("")),
    send,
    stop: () => id && stop.mutate(id),
    reload: () => id && getLiveDialogue(id).sync(),
  };
}
