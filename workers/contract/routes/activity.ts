import { AuditEntry, AuditFilter, AuditQuery } from "../activity/audit.ts";
import { NotificationPage, ReadNotifications } from "../activity/notifications.ts";
import { Delivery, IssuedWebhook, NewWebhook, Webhook } from "../activity/webhooks.ts";
import { PageQuery, pageOf } from "../common.ts";
import type { RouteTable } from "./declaration.ts";

export const JSON_LINES = "application/x-ndjson";

/** The routes that tell what has happened: the audit record, notifications and webhooks. */
export const ACTIVITY_ROUTES = {
  "GET /audit": {
    summary: "List the entries of the audit record that you may read, newest first",
    access: "user",
    query: AuditQuery,
    response: pageOf(AuditEntry),
  },
  "GET /audit/export": {
    summary: "Download the entries of the audit record that you may read, as JSON Lines",
    access: "user",
    query: AuditFilter,
    produces: [JSON_LINES],
  },
  "GET /notifications": {
    summary: "List your notifications, newest first",
    access: "user",
    query: PageQuery,
    response: NotificationPage,
  },
  "POST /notifications/read": {
    summary: "Mark some or all of your notifications as read",
    access: "user",
    body: ReadNotifications,
    status: 204,
  },
  "POST /webhooks": {
    summary: "Add a webhook, which is sent new entries of the audit record",
    access: "admin",
    body: NewWebhook,
    status: 201,
    response: IssuedWebhook,
  },
  "GET /webhooks": { summary: "List the webhooks", access: "admin", query: PageQuery, response: pageOf(Webhook) },
  "DELETE /webhooks/{id}": { summary: "Delete a webhook, with the messages that still wait", access: "admin" },
  "GET /webhooks/{id}/deliveries": {
    summary: "List a webhook's recent messages, newest first",
    access: "admin",
    query: PageQuery,
    response: pageOf(Delivery),
  },
  "POST /webhooks/{id}/test": {
    summary: "Send a webhook a test message, and wait for its answer",
    access: "admin",
    rate: "inspections",
    response: Delivery,
  },
} satisfies RouteTable;
