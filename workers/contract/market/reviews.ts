import { z } from "zod";
import { PageQuery, Time } from "../common.ts";
import type { Reason } from "../reasons/explain.ts";
import { Finding } from "./findings.ts";
import { Diff, ServerStatus, Snapshot } from "./servers.ts";

export const ReviewStatus = z.enum(["pending", "approved", "rejected", "withdrawn", "superseded"]);
export type ReviewStatus = z.infer<typeof ReviewStatus>;

const Note = z.string().trim().max(2000);

/** An item of `GET /reviews`, and the answer to `POST /servers/{slug}/review` and `POST /reviews/{id}/decision`. */
export const Review = z
  .object({
    id: z.string(),
    status: ReviewStatus,
    /** The server's slug. */
    server: z.string(),
    serverStatus: ServerStatus,
    name: z.string(),
    publisher: z.string().nullable(),
    /** Whether the caller owns the server. */
    mine: z.boolean(),
    revision: z.number().int(),
    /** The revision that was approved when the review was asked for. */
    baseRevision: z.number().int().nullable(),
    toolCount: z.number().int(),
    note: z.string().nullable(),
    /**
     * Whether the caller, a reviewer, is trying out this revision. `PUT` and `DELETE /reviews/{id}/trial` switch that.
     */
    trying: z.boolean(),
    createdAt: Time,
    closedAt: Time.nullable(),
  })
  .meta({ id: "Review" });
export type Review = z.infer<typeof Review>;

/** Pending reviews come oldest first, and closed ones newest first. */
export const ReviewQuery = PageQuery.extend({ status: ReviewStatus.default("pending") });
export type ReviewQuery = z.infer<typeof ReviewQuery>;

export const ReviewDecision = z
  .object({ decision: z.enum(["approve", "reject"]), note: Note.optional() })
  .refine(({ decision, note }) => decision === "approve" || note, {
    path: ["note"],
    error: "rejection_note_required" satisfies Reason,
  });
export type ReviewDecision = z.infer<typeof ReviewDecision>;

/** The body of `POST /servers/{slug}/suspend`. `/reinstate` and `/unpublish` take none, and all answer 204. */
export const NewSuspension = z.object({ note: Note.min(1, "suspension_note_required" satisfies Reason) });

/** An item of `GET /suspensions`. */
export const Suspension = z
  .object({ server: z.string(), name: z.string(), publisher: z.string().nullable(), note: z.string().nullable() })
  .meta({ id: "Suspension" });
export type Suspension = z.infer<typeof Suspension>;

export const LogAction = z.enum([
  "requested",
  "withdrawn",
  "approved",
  "rejected",
  "unpublished",
  "suspended",
  "reinstated",
  "deleted",
]);
export type LogAction = z.infer<typeof LogAction>;

/** An item of `GET /servers/{slug}/log` and of the whole market's `GET /review-log`, newest first. */
export const LogEntry = z
  .object({
    id: z.number().int(),
    server: z.string(),
    action: LogAction,
    /** The name of the user who acted, or null once their account is deleted. */
    actor: z.string().nullable(),
    revision: z.number().int().nullable(),
    note: z.string().nullable(),
    createdAt: Time,
  })
  .meta({ id: "LogEntry" });
export type LogEntry = z.infer<typeof LogEntry>;

/** What happened to a server before one of its reviews was asked for. `mine` says that the caller did it. */
export const EarlierEntry = LogEntry.extend({ mine: z.boolean() });
export type EarlierEntry = z.infer<typeof EarlierEntry>;

/** `GET /reviews/{id}`. `earlier` has the newest 100 entries of the server's log before the request, without requests. */
export const ReviewDetail = Review.extend({
  snapshot: Snapshot,
  /** Whether the server has declared prompts or resources that this revision, being of the first release, does not pin. */
  pinsToolsOnly: z.boolean(),
  findings: z.array(Finding),
  diff: Diff,
  earlier: z.array(EarlierEntry),
}).meta({ id: "ReviewDetail" });
export type ReviewDetail = z.infer<typeof ReviewDetail>;
