import type { Dialogue, DialogueFields, NewTurn } from "../../../workers/contract/chat/dialogues.ts";
import { DIALOGUE_ID_HEADER } from "../../../workers/contract/chat/turns.ts";
import { invalidate, queryClient } from "../../api/cache.ts";
import { callApi, fetchApi } from "../../api/client.ts";
import { postTurn } from "../../turns/live-dialogue.ts";
import { getLiveDialogue } from "../../turns/use-live-dialogue.ts";

type Choices = Pick<Dialogue, "servers" | "toolbox">;

/** The id of the next first turn. It is chosen early, because it decides which dialogue is prepared. */
let nextTurnId = crypto.randomUUID();

/** Names what `prepareTurn` would prepare now. */
export function preparationKey(dialogueId: string | undefined, { toolbox, servers }: Choices): string {
  return JSON.stringify([dialogueId ?? nextTurnId, toolbox, servers]);
}

/** Has Madang shake hands with the servers of a dialogue, or of the one that the next first turn will make. */
export function prepareTurn(dialogueId: string | undefined, choices: Choices): Promise<unknown> {
  return dialogueId
    ? callApi("POST /dialogues/{id}/prepare", { params: { id: dialogueId } })
    : callApi("POST /turns/prepare", { body: { ...choices, id: nextTurnId } });
}

/** Makes a dialogue with its first turn, follows that turn, and returns the dialogue's id. */
export async function sendFirstTurn(fields: DialogueFields & Choices, message: NewTurn): Promise<string> {
  const turn = { ...message, id: nextTurnId };
  nextTurnId = crypto.randomUUID();
  const response = await postTurn(() => fetchApi("POST /turns", { body: { ...fields, ...turn } }));
  const id = response.headers.get(DIALOGUE_ID_HEADER) ?? "";
  const now = new Date().toISOString();
  // The screen keeps its model and servers in view until the stored dialogue has been read.
  queryClient.setQueryData<Dialogue>(["/dialogues", id], {
    ...fields,
    id,
    title: null,
    model: fields.model ?? "",
    instructions: fields.instructions ?? null,
    comparisonId: null,
    status: "running",
    createdAt: now,
    updatedAt: now,
  });
  getLiveDialogue(id, true).follow(turn, fields.model ?? null, response);
  void invalidate("/dialogues");
  return id;
}
