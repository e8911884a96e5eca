import { z } from "zod";
import { PageQuery, Time } from "../common.ts";
import type { Reason } from "../reasons/explain.ts";
import { AUDIT_ACTIONS } from "./audit-actions.ts";

/** A person in an entry. The address is read when the entry is, and is null once the account has been deleted. */
const EntryPerson = z.object({ id: z.string(), email: z.string().nullable() });

/** One fact of the audit record: who did what to which, and how it ended. */
export const AuditEntry = z
  .object({
    id: z.string(),
    at: Time,
    action: z.string().meta({ description: `More may be added. Today: ${AUDIT_ACTIONS.join(", ")}` }),
    /** Null when no person acted: Madang itself, a team's token, or someone who failed to sign in. */
    actor: EntryPerson.nullable(),
    via: z.enum(["web", "api", "gateway", "app", "system"]),
    outcome: z.enum(["ok", "error", "denied"]),
    /** The person whom a change was about. */
    subject: EntryPerson.optional(),
    /** A word such as the decision, the new role, or why a call was refused. */
    detail: z.string().optional(),
    /** The id and the name of the API token or gateway client that the request came with. */
    token: z.string().optional(),
    tokenName: z.string().optional(),
    /** The id of what was changed, where no other field names it: a token, a client, an invitation, a source or a webhook. */
    target: z.string().optional(),
    team: z.string().optional(),
    toolbox: z.string().optional(),
    server: z.string().optional(),
    tool: z.string().optional(),
    /** Whose credential was used or changed: the actor's own, or the one that `team` shares. */
    credential: z.enum(["own", "shared"]).optional(),
    durationMs: z.number().optional(),
  })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.infer<typeof AuditEntry>;

const Name = z.string().trim().max(200).optional();

/** A time with its offset, or a date, which stands for the start of that day in UTC. */
const Moment = z
  .string()
  .trim()
  // An unescaped `+` in a query arrives as a space.
  .transform((text) => text.replace(/ (\d\d:\d\d)$/, "+$1"))
  .refine(
    (text) => z.union([z.iso.datetime({ offset: true }), z.iso.date()]).safeParse(text).success,
    "not_a_moment" satisfies Reason,
  )
  .optional();

/** `GET /audit/export` */
export const AuditFilter = z.object({
  action: z.enum(AUDIT_ACTIONS).optional(),
  actor: Name.meta({ description: "A user's id" }),
  server: Name,
  team: Name,
  since: Moment.meta({ description: "Entries at this time or later, such as 2026-12-01 or 2026-12-01T09:00:00+09:00" }),
  until: Moment.meta({ description: "Entries before this time" }),
});
export type AuditFilter = z.infer<typeof AuditFilter>;

/** `GET /audit` */
export const AuditQuery = AuditFilter.extend(PageQuery.shape);
export type AuditQuery = z.infer<typeof AuditQuery>;
