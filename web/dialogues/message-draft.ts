import { useEffect, useSyncExternalStore } from "react";
import type { Attachment, Image, ResourceAttachment, TurnPrompt } from "../../workers/contract/chat/dialogues.ts";
import { userStorageKey } from "../api/session.ts";
import { createListeners } from "../listeners.ts";
import { readStored, readStoredList, writeStored, writeStoredList } from "../storage.ts";

export interface DraftPrompt extends TurnPrompt {
  /** Set if an argument may be a secret. Such a prompt is never written to browser storage. */
  secret?: boolean;
}

export interface MessageDraft {
  text: string;
  images: Image[];
  attachments: Attachment[];
  prompt: DraftPrompt | undefined;
}

export const EMPTY_DRAFT: MessageDraft = { text: "", images: [], attachments: [], prompt: undefined };

/** A placeholder for a draft's lists until they have loaded from storage, so that typing cannot overwrite them. */
const NOT_LOADED: never[] = [];

/** The longest name that the API takes for an attachment. */
const NAME_CHARACTERS = 255;

const drafts = new Map<string, MessageDraft>();
const listeners = createListeners();

const storageKey = (dialogueId: string | undefined): string => userStorageKey("draft", dialogueId ?? "new");

export function isEmptyDraft({ text, images, attachments, prompt }: MessageDraft): boolean {
  return !text.trim() && images.length + attachments.length === 0 && !prompt;
}

export function getDraft(dialogueId: string | undefined): MessageDraft {
  const key = storageKey(dialogueId);
  const draft = drafts.get(key) ?? {
    text: readStored(key) ?? "",
    images: NOT_LOADED,
    attachments: NOT_LOADED,
    prompt: JSON.parse(readStored(`${key}.prompt`) ?? "null") ?? undefined,
  };
  drafts.set(key, draft);
  return draft;
}

function publish(key: string, draft: MessageDraft): void {
  drafts.set(key, draft);
  listeners.notify();
}

export function saveDraft(dialogueId: string | undefined, draft: MessageDraft): void {
  const key = storageKey(dialogueId);
  const { text, images, attachments, prompt } = draft;
  const before = getDraft(dialogueId);
  if (images !== before.images) void writeStoredList(key, images);
  if (attachments !== before.attachments) void writeStoredList(`${key}.attachments`, attachments);
  if (prompt !== before.prompt) writeStored(`${key}.prompt`, prompt && !prompt.secret ? JSON.stringify(prompt) : "");
  writeStored(key, text);
  publish(key, draft);
}

/** Where the new chat's present draft is. Its `id` is set when that draft moves to a dialogue. */
let newDraftPlace: { id?: string } = {};

/** Moves what was added to the new chat's draft while its first message was on its way to the dialogue that it made. */
export function moveNewDraft(dialogueId: string): void {
  saveDraft(dialogueId, getDraft(undefined));
  saveDraft(undefined, EMPTY_DRAFT);
  newDraftPlace.id = dialogueId;
  newDraftPlace = {};
}

/** Returns the place of a draft, for work that ends later. It stays right if `moveNewDraft` moves the draft meanwhile. */
export function placeOfDraft(dialogueId: string | undefined): { readonly id?: string } {
  return dialogueId ? { id: dialogueId } : newDraftPlace;
}

/** Adds a server's resource to a dialogue's draft, unless it is there already. */
export function attachResource(dialogueId: string | undefined, { server, uri, name }: ResourceAttachment): void {
  const draft = getDraft(dialogueId);
  if (draft.attachments.some((each) => "uri" in each && each.server === server && each.uri === uri)) return;
  const resource = { server, uri, name: name?.slice(0, NAME_CHARACTERS) || undefined };
  saveDraft(dialogueId, { ...draft, attachments: [...draft.attachments, resource] });
}

/** Puts a message that could not be sent back in its dialogue's draft, before whatever was added there since. */
export function restoreUnsent(dialogueId: string | undefined, unsent: MessageDraft): void {
  const { text, images, attachments, prompt } = getDraft(dialogueId);
  saveDraft(dialogueId, {
    text: [unsent.text, text].filter(Boolean).join("\n"),
    images: [...unsent.images, ...images],
    attachments: [...unsent.attachments, ...attachments],
    prompt: prompt ?? unsent.prompt,
  });
}

async function loadLists(dialogueId: string | undefined): Promise<void> {
  const key = storageKey(dialogueId);
  const [images, attachments] = await Promise.all([
    readStoredList<Image>(key),
    readStoredList<Attachment>(`${key}.attachments`),
  ]);
  const draft = getDraft(dialogueId);
  publish(key, {
    ...draft,
    ...(draft.images === NOT_LOADED && { images }),
    ...(draft.attachments === NOT_LOADED && { attachments }),
  });
}

/** Returns a dialogue's unsent message, which is kept in browser storage, and a function that changes it. */
export function useMessageDraft(
  dialogueId: string | undefined,
): [MessageDraft, (changes: Partial<MessageDraft>) => void] {
  useEffect(() => void loadLists(dialogueId), [dialogueId]);
  return [
    useSyncExternalStore(listeners.subscribe, () => getDraft(dialogueId)),
    (changes) => saveDraft(dialogueId, { ...getDraft(dialogueId), ...changes }),
  ];
}
