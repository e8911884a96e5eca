import { DurableObject } from "cloudflare:workers";
import { findEmails } from "../../accounts/users.ts";
import { newestPosition, readEntriesAfter } from "../../audit/reading.ts";
import type { AuditEntry } from "../../contract/activity/audit.ts";
import type { Delivery } from "../../contract/activity/webhooks.ts";
import type { Page, PageQuery } from "../../contract/common.ts";
import { explain } from "../../contract/reasons/explain.ts";
import { ApiError, apiError, logFailure } from "../../platform/errors.ts";
import { guardedFetch, mapOutbound } from "../../platform/outbound/fetch.ts";
import { addressRulesOf } from "../../platform/settings.ts";
import { ensureAlarmBy } from "../../platform/storage/alarms.ts";
import { type RpcResult, retryOnRestart, toRpcResult } from "../../platform/storage/rpc.ts";
import { type AttemptResult, type DueDelivery, openDeliveries } from "./deliveries.ts";
import { messageOf, signedHeaders } from "./messages.ts";
import { findWebhook, listWebhooks, unsealReceiver, type WebhookRow } from "./settings.ts";

/** How often the audit record is read. Polling means that no writer of an entry has to know of webhooks. */
const POLL_MS = 6000;
/** After `IDLE_AFTER_MS` without an entry, it is read only this often. A first attempt is due within 15 seconds. */
const IDLE_POLL_MS = 12_000;
const IDLE_AFTER_MS = 5 * 60_000;
const ENTRIES_PER_POLL = 500;
/** The most attempts in one alarm. With their redirects they stay inside the 50 subrequests of Cloudflare's Free plan. */
const ATTEMPTS_PER_ALARM = 20;
const ATTEMPT_TIMEOUT_MS = 10_000;

/** The webhook that an object serves, and the position of the last entry that it has read. */
interface Cursor {
  id: string;
  position: number;
  /** When the position last moved. */
  movedAt: number;
}

/**
 * Follows the audit record for one webhook, and sends it the entries that it wants. Each webhook has its own object, so a
 * slow or dead receiver delays only itself.
 */
export class WebhookObject extends DurableObject<Env> {
  /** Starts to follow the record from its present end, unless it does so already. D1 may have been rolled back since. */
  async start(id: string): Promise<void> {
    const earlier = this.#cursor?.position ?? Number.POSITIVE_INFINITY;
    const newest = await newestPosition(this.env);
    if (newest < earlier) this.#cursor = { id, position: newest, movedAt: Date.now() };
    await ensureAlarmBy(this.ctx.storage, Date.now() + POLL_MS);
  }

  stop(): Promise<void> {
    return this.ctx.storage.deleteAll();
  }

  listDeliveries(id: string, query: PageQuery): Promise<RpcResult<Page<Delivery>>> {
    return toRpcResult(async () => {
      await this.#requireWebhook(id);
      return this.#deliveries.list(query);
    });
  }

  /** Sends `entry` at once, and only once. */
  test(id: string, entry: AuditEntry): Promise<RpcResult<Delivery>> {
    return toRpcResult(async () => {
      const webhook = await this.#requireWebhook(id);
      const deliveryId = this.#queue(webhook, entry);
      await this.#attempt(webhook, deliveryId, { retries: false });
      return this.#deliveries.get(deliveryId);
    });
  }

  override async alarm(): Promise<void> {
    const { storage } = this.ctx;
    const startedAt = Date.now();
    try {
      const cursor = this.#cursor;
      if (!cursor) return await this.stop();
      const { entries, position } = await readEntriesAfter(this.env, cursor.position, ENTRIES_PER_POLL, findEmails);
      const movedAt = entries.length > 0 ? startedAt : cursor.movedAt;
      // Deleting a webhook writes an entry, so a poll that has nothing to do need not look for the webhook.
      if (entries.length > 0 || this.#deliveries.nextDueAt() <= Date.now()) {
        const webhook = await findWebhook(this.env, cursor.id);
        if (!webhook) return await this.stop();
        this.#queueWanted(webhook, entries, { id: cursor.id, position, movedAt });
        await this.#sendDue(webhook, startedAt + POLL_MS);
      }
      const pause = startedAt - movedAt > IDLE_AFTER_MS ? IDLE_POLL_MS : POLL_MS;
      const pollAt = entries.length === ENTRIES_PER_POLL ? 0 : startedAt + pause;
      await storage.setAlarm(Math.max(Date.now(), Math.min(pollAt, this.#deliveries.nextDueAt())));
    } catch (error) {
      logFailure("A webhook's messages will be sent later", error);
      await storage.setAlarm(Date.now() + POLL_MS);
    }
  }

  get #cursor(): Cursor | undefined {
    return this.ctx.storage.kv.get("cursor");
  }

  set #cursor(cursor: Cursor) {
    this.ctx.storage.kv.put("cursor", cursor);
  }

  /** They are opened for each use, because `stop` may have dropped their table during any wait. */
  get #deliveries(): ReturnType<typeof openDeliveries> {
    return openDeliveries(this.ctx.storage.sql);
  }

  async #requireWebhook(id: string): Promise<WebhookRow> {
    const webhook = await findWebhook(this.env, id);
    if (!webhook) throw apiError("webhook_not_found");
    if (!this.#cursor) await this.start(id);
    return webhook;
  }

  /** Queues the entries that the webhook wants and moves the cursor past them all, in one transaction. */
  #queueWanted(webhook: WebhookRow, entries: AuditEntry[], cursor: Cursor): void {
    const wanted = entries.filter(({ action }) => webhook.actions?.some((each) => each === action) ?? true);
    for (const entry of wanted) this.#queue(webhook, entry);
    if (entries.length > 0) this.#cursor = cursor;
    if (wanted.length > 0) this.#deliveries.prune();
  }

  #queue({ format }: WebhookRow, entry: AuditEntry): string {
    const id = `msg_${entry.id}`;
    this.#deliveries.add({ id, action: entry.action, body: messageOf(format, entry) });
    return id;
  }

  /** Makes the attempts that are due, a few at a time. It begins none after `until`, so that new entries are read. */
  async #sendDue(webhook: WebhookRow, until: number): Promise<void> {
    await mapOutbound(this.#deliveries.listDue(ATTEMPTS_PER_ALARM), async (id) => {
      if (Date.now() < until) await this.#attempt(webhook, id, { retries: true });
    });
  }

  async #attempt(webhook: WebhookRow, id: string, options: { retries: boolean }): Promise<void> {
    const delivery = this.#deliveries.begin(id);
    if (!delivery) return;
    const result = await send(this.env, webhook, delivery);
    this.#deliveries.finish(delivery, result, options);
  }
}

/** Only the status of the receiver's answer is read. */
async function send(env: Env, webhook: WebhookRow, { id, body }: DueDelivery): Promise<AttemptResult> {
  const receiver = await unsealReceiver(env, webhook);
  if (!receiver) return { responseStatus: null, error: explain("webhook_unreadable") };
  const fetch = guardedFetch({ ...addressRulesOf(env), timeoutMs: ATTEMPT_TIMEOUT_MS, keepsMethod: true });
  const headers = { "content-type": "application/json", ...signedHeaders(receiver.secret, id, body) };
  try {
    const { ok, status, body: answer } = await fetch(receiver.url, { method: "POST", headers, body });
    await answer?.cancel();
    return { responseStatus: status, error: ok ? null : explain("webhook_refused", { status }) };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    // The hint of a connection's failure is written for the owner of an MCP server.
    return { responseStatus: null, error: { ...error.explanation, hint: undefined } };
  }
}

export function webhookObject(env: Env, id: string): DurableObjectStub<WebhookObject> {
  return env.WEBHOOK.getByName(id);
}

export function startWebhook(env: Env, id: string): Promise<void> {
  return retryOnRestart(() => webhookObject(env, id).start(id)).catch((error: unknown) =>
    logFailure("A webhook is left for the next scheduled job to start", error),
  );
}

/** Starts each webhook that is not running, as after a restore. */
export async function startWebhooks(env: Env): Promise<void> {
  await Promise.all((await listWebhooks(env)).map(({ id }) => startWebhook(env, id)));
}
