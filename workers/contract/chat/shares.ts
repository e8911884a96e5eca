import { z } from "zod";
import { Time } from "../common.ts";
import { DialogueRecord } from "./records.ts";

/** `members` is anyone who is signed in and has the link. */
const ShareAccess = z.enum(["members", "public"]);
export type ShareAccess = z.infer<typeof ShareAccess>;

export const NewShare = z.object({
  access: ShareAccess,
  /** The last record that the user has seen. If the dialogue now ends with another, nothing is shared. */
  lastRecordId: z.string().max(200).optional(),
});
export type NewShare = z.infer<typeof NewShare>;

export const Share = z
  .object({
    id: z.string(),
    url: z.string(),
    dialogueId: z.string(),
    title: z.string().nullable(),
    access: ShareAccess,
    createdAt: Time,
  })
  .meta({ id: "Share" });
export type Share = z.infer<typeof Share>;

export const ShareSnapshot = z.object({
  title: z.string().nullable(),
  createdAt: Time,
  records: z.array(DialogueRecord),
});
