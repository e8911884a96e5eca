import { z } from "zod";
import { JsonObject, Time } from "../common.ts";

/** `used` is an approval under which its call has been sent. `expired` is one whose time ran out before that. */
export const ApprovalStatus = z.enum(["waiting", "approved", "denied", "used", "expired"]);
export type ApprovalStatus = z.infer<typeof ApprovalStatus>;

/** A tool call that came to the gateway, and that a person must approve. */
export const Approval = z
  .object({
    id: z.string(),
    status: ApprovalStatus,
    toolbox: z.string(),
    server: z.string(),
    tool: z.string(),
    /** The arguments as the server would get them. */
    arguments: JsonObject,
    /** The name of the API token, or the name that the OAuth client chose for itself. */
    client: z.string(),
    clientType: z.enum(["token", "client"]),
    /** Whether the same call had just run under an earlier approval, as when a client repeats it by mistake. */
    isRepeat: z.boolean(),
    createdAt: Time,
    expiresAt: Time,
  })
  .meta({ id: "Approval" });
export type Approval = z.infer<typeof Approval>;

/** `POST /approvals/{id}/decision` */
export const ApprovalDecision = z.object({ decision: z.enum(["approve", "deny"]) });
export type ApprovalDecision = z.infer<typeof ApprovalDecision>;

/** `GET /approvals/count` */
export const ApprovalCount = z.object({ waiting: z.number() });
