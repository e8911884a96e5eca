import { useCallback, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { Dialogue, NewTurn } from "../../../workers/contract/dialogues.ts";
import type { ModelOption } from "../../../workers/contract/models.ts";
import { changeDialogue, createDialogue, useDialogue } from "../../api/dialogues.ts";
import { useModels } from "../../api/models.ts";
import { useParam } from "../../app/use-param.ts";
import { recall, remember } from "../../storage.ts";
import { conversationOf } from "../../turns/use-conversation.ts";
import { toastError } from "../../ui/toast.tsx";
import { draftOf, EMPTY_DRAFT, keepDraft } from "./draft.ts";

/** The open dialogue's settings and actions. A new dialogue has them too, and is made with its first turn. */
export interface Chat {
  id: string | undefined;
  dialogue: Dialogue | undefined;
  models: ModelOption[];
  model: string | undefined;
  /** Null for the enabled toolbox. */
  servers: string[] | null;
  chooseModel: (model: string) => void;
  chooseToolbox: () => void;
  send: (turn: NewTurn) => Promise<void>;
  stop: () => void;
  reload: () => void;
}

export function useChat(id: string | undefined): Chat {
  const dialogue = useDialogue(id).data;
  const models = useModels().data ?? [];
  const [server, setServer] = useParam("server");
  const [preferred, setPreferred] = useState(() => recall("model"));
  const model = id ? dialogue?.model : (models.find((option) => option.id === preferred) ?? models[0])?.id;

  const send = useCallback(
    async (turn: NewTurn) => {
      if (id) return conversationOf(id).send(turn, model ?? null);
      const from = location.pathname;
      const made = await createDialogue({ model, servers: server ? [server] : undefined });
      const sent = conversationOf(made.id, true).send(turn, made.model);
      // The user may have gone elsewhere by now. If not, whatever has been typed meanwhile stays in the composer.
      if (location.pathname !== from) return sent;
      keepDraft(made.id, draftOf(undefined));
      keepDraft(undefined, EMPTY_DRAFT);
      navigate(`/chat/${made.id}`, { replace: true });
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
      remember("model", chosen);
      setPreferred(chosen);
      if (id) changeDialogue(id, { model: chosen }).catch(toastError);
    },
    chooseToolbox: () => (id ? changeDialogue(id, { servers: null }).catch(toastError) : setServer("")),
    send,
    stop: () => id && conversationOf(id).stop().catch(toastError),
    reload: () => id && conversationOf(id).sync(),
  };
}
