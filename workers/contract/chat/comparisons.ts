import { z } from "zod";
import { LIMITS } from "../limits.ts";
import type { Reason } from "../reasons/explain.ts";
import { Dialogue, DialogueFields, isEmptyMessage, MessageFields } from "./dialogues.ts";

export const NewComparison = z
  .object({
    /** The comparison's id. Sending the same one again starts nothing new. */
    id: z
      .string()
      .regex(/^[\w-]{1,100}$/)
      .optional(),
    /** A model may be named twice, to see how its answers vary. */
    models: z.array(DialogueFields.shape.model.unwrap()).min(2).max(LIMITS.modelsPerComparison),
    ...MessageFields.shape,
    ...DialogueFields.omit({ model: true }).shape,
  })
  .refine((message) => !isEmptyMessage(message), { path: ["text"], message: "turn_empty" satisfies Reason });
export type NewComparison = z.infer<typeof NewComparison>;

/** Its dialogues are in the order of the models. One that has been deleted is left out. */
export const Comparison = z.object({ id: z.string(), dialogues: z.array(Dialogue) }).meta({ id: "Comparison" });
export type Comparison = z.infer<typeof Comparison>;
