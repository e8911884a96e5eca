import { database, type Statement } from "../../platform/storage/database.ts";
import { toolboxes } from "../tables.ts";

/** A toolbox, and who is using it. The caller decides which revision of each server it gives. A `Connection` is one. */
export interface ToolboxRef {
  toolboxId: string;
  callerId: string;
}

/** A user's default toolbox, used by that user. It has the user's own id. */
export function defaultToolboxOf(userId: string): ToolboxRef {
  return { toolboxId: userId, callerId: userId };
}

/** Creates the row of a user's default toolbox, if it has none. The toolbox reads as empty without one. */
export function createDefaultToolboxStatement(env: Env, userId: string): Statement {
  return database(env)
    .insert(toolboxes)
    .values({ id: defaultToolboxOf(userId).toolboxId, ownerId: userId, slug: "default" })
    .onConflictDoNothing();
}
