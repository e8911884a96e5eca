import type { BackedUpStore } from "../../platform/storage/backed-up-store.ts";
import { withDialogueObject } from "../object/dialogue-object.ts";

/** Carries what a dialogue has outside D1: its files, how its turns ended, and its latest turn. */
export const dialogueBackup: BackedUpStore = {
  owner: { table: "dialogues", name: "id" },
  read: (env, id, position) => withDialogueObject(env, id, (object) => object.backUp(position)),
  write: (env, id, entries) => withDialogueObject(env, id, (object) => object.restore(entries)),
  clear: (env, id) => withDialogueObject(env, id, (object) => object.empty()),
};
