import { useCallback, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Dialogue, NewTurn } from "../../../workers/contract/dialogues.ts";
import type { ModelOption } from "../../../workers/contract/models.ts";
import { patchDialogue, postDialogue, useDialogue } from "../../api/dialogues.ts";
import { useModels } from "../../api/models.ts";
import { useSearchParam } from "../../app/use-search-param.ts";
import { readStored, writeStored } from "../../storage.ts";
import { getLiveDialogue } from "../../turns/use-live-dialogue.ts";
import { toastError } from "../../ui/overlays/toast.tsx";
import { EMPTY_DRAFT, getDraft, saveDraft } from "./draft.ts";

/** The open dialogue's settings and actions. A new chat has them too: its dialogue is created with its first turn. */
export interface ChatControls {
  id: string | undefined;
  dialogue: Dialogue | undefined;
  models: ModelOption[];
  model: string | undefined;
  /** The slugs of the servers that the dialogue names, or null if it uses the toolbox's enabled servers. */
  servers: string[] | null;
  chooseModel: (model: string) => void;
  chooseToolbox: () => void;
  send: (turn: NewTurn) => Promise<void>;
  stop: () => void;
  reload: () => void;
}

export function useChat(id: string | undefined): ChatControls {
  const dialogue = useDialogue(id).data;
  const models = useModels().data ?? [];
  const [server, setServer] = useSearchParam("server");
  const [preferred, setPreferred] = useState(() => readStored("model"));
  const model = id ? dialogue?.model : (models.find((option) => option.id === preferred) ?? models[0])?.id;

  const send = useCallback(
    async (turn: NewTurn) => {
      if (id) return getLiveDialogue(id).send(turn, model ?? null);
      const startPath = location.pathname;
      const created = await postDialogue({ model, servers: server ? [server] : undefined });
      const sent = getLiveDialogue(created.id, true).send(turn, created.model);
      // The user may have navigated away by now. If not, text typed meanwhile moves to the new dialogue's draft.
      if (location.pathname !== startPath) return sent;
      saveDraft(created.id, getDraft(undefined));
      saveDraft(undefined, EMPTY_DRAFT);
      navigate(`/chat/${created.id}`, { replace: true });
      return sent;
    },
    [id, model, server],
  );

  return {
    id,
    dialogue,
    models,
    model,
    servers: id ? (dialogue?.servers ?? null) : server ? [server] : null,
    chooseModel(chosen) {
      writeStored("model", chosen);
      setPreferred(chosen);
      if (id) patchDialogue(id, { model: chosen }).catch(toastError);
    },
    chooseToolbox: () => (id ? patchDialogue(id, { servers: null }).catch(toastError) : setServer("")),
    send,
    stop: () => id && getLiveDialogue(id).stop().catch(toastError),
    reload: () => id && getLiveDialogue(id).sync(),
  };
}
