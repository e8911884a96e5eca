import { createHash } from "node:crypto";
import { and, eq, type SQL } from "drizzle-orm";
import type { UserPrincipal } from "../../access/principal.ts";
import { isOwnedBy } from "../../access/sql.ts";
import { placeholder } from "../../platform/storage/queries.ts";
import { dialogues } from "../tables.ts";

/** Identifies a dialogue together with its owner, so that every lookup checks ownership. Checkpoints store it. */
export interface DialogueKey {
  userId: string;
  dialogueId: string;
}

/** The placeholders for a `DialogueKey` in a query template. */
export const KEY_PLACEHOLDERS = { userId: placeholder("userId"), dialogueId: placeholder("dialogueId") };

export function matchesDialogue({ userId, dialogueId }: DialogueKey | typeof KEY_PLACEHOLDERS): SQL | undefined {
  return and(eq(dialogues.id, dialogueId), isOwnedBy(dialogues.userId, userId));
}

/** Returns the key of the dialogue that a route's `{id}` names. */
export function dialogueKeyOf({
  principal,
  params,
}: {
  principal: UserPrincipal;
  params: { id: string };
}): DialogueKey {
  return { userId: principal.user.id, dialogueId: params.id };
}

/** Returns the key of the dialogue that a first turn makes. It follows from the turn's id, so that a repeat finds it. */
export function keyOfFirstTurn(userId: string, turnId: string): DialogueKey {
  const hex = createHash("sha256").update(`${userId} ${turnId}`).digest("hex");
  return { userId, dialogueId: hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5") };
}
