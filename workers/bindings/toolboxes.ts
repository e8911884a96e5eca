/** A toolbox, and who is using it. The caller decides which revision of each server it gives. A `Connection` is one. */
export interface ToolboxRef {
  toolboxId: string;
  callerId: string;
}

/** A user's default toolbox, used by that user. It has the user's own id. */
export function defaultToolboxOf(userId: string): ToolboxRef {
  return { toolboxId: userId, callerId: userId };
}
