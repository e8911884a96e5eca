import { z } from "zod";
import { Time } from "../common.ts";
import { Explained } from "../errors.ts";
import { AUDIT_ACTIONS } from "./audit-actions.ts";

const WebhookFormat = z.enum(["standard", "slack"]);

/** `POST /webhooks` */
export const NewWebhook = z.object({
  url: z.string().trim().min(1).max(2000),
  actions: z
    .array(z.enum(AUDIT_ACTIONS))
    .min(1)
    .max(200)
    .nullish()
    .meta({ description: "Without it, every action is sent" }),
  format: WebhookFormat.default("standard"),
});
export type NewWebhook = z.infer<typeof NewWebhook>;

export const Webhook = z
  .object({
    id: z.string(),
    /** The keys in the URL are masked, and so is the whole path of a Slack webhook. */
    url: z.string(),
    actions: z.array(z.string()).nullable(),
    format: WebhookFormat,
    createdAt: Time,
  })
  .meta({ id: "Webhook" });
export type Webhook = z.infer<typeof Webhook>;

/** The secret is shown only in the answer that makes the webhook. */
export const IssuedWebhook = Webhook.extend({ secret: z.string() });
export type IssuedWebhook = z.infer<typeof IssuedWebhook>;

/** One message to a webhook, with how its latest attempt ended. */
export const Delivery = z
  .object({
    /** The `webhook-id` header of every attempt. */
    id: z.string(),
    action: z.string(),
    at: Time,
    status: z.enum(["pending", "delivered", "failed"]),
    attempts: z.int(),
    lastAttemptAt: Time.nullable(),
    nextAttemptAt: Time.nullable(),
    /** The HTTP status of the receiver's answer, or null if it gave none. */
    responseStatus: z.int().nullable(),
    error: Explained.nullable(),
  })
  .meta({ id: "Delivery" });
export type Delivery = z.infer<typeof Delivery>;
