import { z } from "zod";
import { Time } from "../common.ts";
import { LIMITS } from "../limits.ts";
import type { AuditAction } from "./audit-actions.ts";

const NOTIFIED_ACTIONS = [
  "review.requested",
  "review.decided",
  "server.suspended",
  "server.reinstated",
  "server.drifted",
  "server.offline",
] as const satisfies AuditAction[];

/** Something that happened to a server, told to a person whom it concerns. */
export const Notification = z
  .object({
    id: z.string(),
    action: z.enum(NOTIFIED_ACTIONS),
    server: z.string(),
    /** The decision of a review: `approve` or `reject`. */
    detail: z.string().optional(),
    at: Time,
    read: z.boolean(),
  })
  .meta({ id: "Notification" });
export type Notification = z.infer<typeof Notification>;

/** `GET /notifications`. `unread` counts those of all pages. */
export const NotificationPage = z.object({
  items: z.array(Notification),
  nextCursor: z.string().nullable(),
  unread: z.int(),
});
export type NotificationPage = z.infer<typeof NotificationPage>;

/** `POST /notifications/read`. Without `ids`, all are marked. */
export const ReadNotifications = z.object({ ids: z.array(z.string().max(100)).max(LIMITS.pageItems).optional() });
