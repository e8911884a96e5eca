import { z } from "zod";
import { JsonObject, PageQuery, Slug, Time } from "../common.ts";
import { ClosingEvent, ReplacedCall, TurnNotice } from "../events.ts";
import { LIMITS } from "../limits.ts";
import { PromptRequest, ResourceRef } from "../protocol/resources.ts";
import type { Reason } from "../reasons/explain.ts";
import { ToolboxHandle } from "../toolboxes/toolboxes.ts";
import { DialogueRecord } from "./records.ts";

export const DialogueStatus = z.enum(["idle", "running", "waiting"]);
export type DialogueStatus = z.infer<typeof DialogueStatus>;

export const Dialogue = z
  .object({
    id: z.string(),
    /** The title is null until the owner sets one, or the first message gives one. */
    title: z.string().nullable(),
    model: z.string(),
    /**
     * The slugs of the servers to use, which need not be in the toolbox. If null, each turn uses the enabled toolbox.
     */
    servers: z.array(z.string()).nullable(),
    /** The id of the toolbox whose servers and rules the dialogue uses. */
    toolbox: z.string(),
    /** The user's own system prompt. */
    instructions: z.string().nullable(),
    /** The comparison that the dialogue was made for, if any. */
    comparisonId: z.string().nullable(),
    status: DialogueStatus,
    createdAt: Time,
    updatedAt: Time,
  })
  .meta({ id: "Dialogue" });
export type Dialogue = z.infer<typeof Dialogue>;

export const DialogueFields = z.object({
  title: z.string().trim().min(1).max(200).optional(),
  model: z.string().max(300).optional(),
  servers: z.array(Slug).max(LIMITS.serversPerToolbox).nullable().optional(),
  toolbox: ToolboxHandle.optional(),
  /** Null, or a text of nothing but spaces, removes them. */
  instructions: z
    .string()
    .max(LIMITS.instructionCharacters)
    .transform((text) => (text.trim() ? text : null))
    .nullable()
    .optional(),
});
export type DialogueFields = z.infer<typeof DialogueFields>;

export const DialogueQuery = PageQuery.extend({
  q: z.string().max(1000).optional(),
  /** With `false`, each status is the one last stored, which may be a moment old. Such a list is cheap to poll. */
  live: z.enum(["true", "false"]).optional(),
});
export type DialogueQuery = z.infer<typeof DialogueQuery>;

export const ExportQuery = z.object({
  format: z.enum(["markdown", "json"]).default("json"),
  language: z.enum(["en", "ko"]).default("en").describe("The language of the headings in Markdown"),
});

/** Without `turn`, this selects the latest turn. With `callId`, it selects only the exchanges of that call. */
export const TraceQuery = PageQuery.extend({ turn: z.string().optional(), callId: z.string().optional() });
export type TraceQuery = z.infer<typeof TraceQuery>;

export const Image = z.object({
  mimeType: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]),
  data: z.base64().min(1),
});
export type Image = z.infer<typeof Image>;

const FileName = z.string().min(1).max(255);

/** A text file or a PDF. Its content decides which, since browsers name many text files' types wrongly or not at all. */
export const FileAttachment = z.object({ name: FileName, mimeType: z.string().max(255), data: z.base64() });
export type FileAttachment = z.infer<typeof FileAttachment>;

/** A resource to read when the turn starts. Without a `name`, it is shown by its URI. */
const ResourceAttachment = ResourceRef.extend({ name: FileName.optional() });
export type ResourceAttachment = z.infer<typeof ResourceAttachment>;

const Attachment = z.union([ResourceAttachment, FileAttachment], { error: "not_an_attachment" satisfies Reason });
export type Attachment = z.infer<typeof Attachment>;

const TurnPrompt = PromptRequest.extend({ server: z.string().max(200) });
export type TurnPrompt = z.infer<typeof TurnPrompt>;

const TurnId = z.string().min(1).max(200);

export const MessageFields = z.object({
  text: z.string().optional(),
  images: z.array(Image).max(20).optional(),
  attachments: z.array(Attachment).max(LIMITS.attachmentsPerMessage).optional(),
  /** In an edit, null removes the prompt of the turn that is replaced. */
  prompt: TurnPrompt.nullable().optional(),
});
export type MessageFields = z.infer<typeof MessageFields>;

export function isEmptyMessage({ text, images, attachments, prompt }: MessageFields): boolean {
  return !(text?.trim() || images?.length || attachments?.length || prompt);
}

export const NewTurn = z
  .object({
    id: TurnId.optional(),
    ...MessageFields.shape,
    fresh: z.boolean().optional(),
    call: z
      .object({ server: z.string().max(200), tool: z.string().max(1000), arguments: JsonObject.default({}) })
      .optional(),
    /** The last turn's id. That turn is removed; without `text` or `call`, its message is sent again. */
    replaces: TurnId.optional(),
  })
  .refine((turn) => !(turn.call && (turn.text !== undefined || turn.images || turn.attachments || turn.prompt)), {
    path: ["call"],
    message: "message_and_call" satisfies Reason,
  })
  .refine((turn) => turn.call || turn.replaces || !isEmptyMessage(turn), {
    path: ["text"],
    message: "turn_empty" satisfies Reason,
  });
export type NewTurn = z.infer<typeof NewTurn>;

/** A new dialogue and its first turn. */
export const FirstTurn = NewTurn.safeExtend(DialogueFields.shape);
export type FirstTurn = z.infer<typeof FirstTurn>;

/** What is known of a first turn while its message is being written. */
export const PlannedTurn = DialogueFields.pick({ servers: true, toolbox: true }).extend({ id: TurnId });
export type PlannedTurn = z.infer<typeof PlannedTurn>;

/** The user's answer to one `InputRequest` of a waiting turn. */
export const InputAnswer = z.object({
  requestId: z.string(),
  action: z.enum(["accept", "decline"]),
  /** The values of a form. */
  content: JsonObject.optional(),
  /** With an approval, the arguments to run the tool with in place of the model's. */
  arguments: JsonObject.optional(),
  /** With an approval, true means that the user is not asked about this tool again. */
  always: z.boolean().optional(),
});
export type InputAnswer = z.infer<typeof InputAnswer>;

/** What a turn's events told the user that its records do not hold. */
const TurnNotes = z.object({
  notices: z.array(TurnNotice).optional(),
  replacedCalls: z.array(ReplacedCall).optional(),
});
export type TurnNotes = z.infer<typeof TurnNotes>;

export const TurnEnding = z
  .object({ id: z.string(), last: ClosingEvent, ...TurnNotes.shape })
  .meta({ id: "TurnEnding" });
export type TurnEnding = z.infer<typeof TurnEnding>;

export const TurnSummary = z.object({ last: ClosingEvent, records: z.array(DialogueRecord) });
export type TurnSummary = z.infer<typeof TurnSummary>;

export const FirstTurnSummary = TurnSummary.extend({ dialogueId: z.string() });
