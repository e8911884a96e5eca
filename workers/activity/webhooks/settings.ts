import { eq, sql } from "drizzle-orm";
import { type Actor, auditStatement, IF_CHANGED } from "../../audit/entries.ts";
import type { IssuedWebhook, NewWebhook, Webhook } from "../../contract/activity/webhooks.ts";
import { MASK, maskUrl } from "../../contract/credentials/url-keys.ts";
import { LIMITS } from "../../contract/limits.ts";
import { ApiError, apiError, invalidFields } from "../../platform/errors.ts";
import { checkAddress, normalizeUrl } from "../../platform/outbound/address.ts";
import { seal, unseal } from "../../platform/secrets/seal.ts";
import { addressRulesOf, settingsOf } from "../../platform/settings.ts";
import { database, retryQuery, type Statement } from "../../platform/storage/database.ts";
import { webhooks } from "../tables.ts";
import { generateSecret } from "./messages.ts";

export type WebhookRow = typeof webhooks.$inferSelect;

interface Receiver {
  url: string;
  secret: string;
}

const sealingContextOf = (id: string) => ["webhook", id];

export async function createWebhook(env: Env, actor: Actor, input: NewWebhook): Promise<IssuedWebhook> {
  const { format } = input;
  const { href, origin } = parseReceiverUrl(env, input.url);
  const id = crypto.randomUUID();
  const receiver: Receiver = { url: href, secret: generateSecret() };
  const sealed = await seal(settingsOf(env), sealingContextOf(id), JSON.stringify(receiver));
  // Whoever knows the path of a Slack webhook can post to its channel.
  const shownUrl = format === "slack" ? `${origin}/${MASK}` : maskUrl({ url: href });
  const actions = input.actions ? JSON.stringify([...new Set(input.actions)]) : null;
  const db = database(env);
  // One statement counts and inserts, so that concurrent requests cannot exceed the limit together.
  const row = sql`select ${id}, ${shownUrl}, ${sealed}, ${actions}, ${format}, ${Date.now()}, ${actor.user?.id ?? null}
    where ${db.$count(webhooks)} < ${LIMITS.webhooks}`;
  const [[made]] = await db.batch([
    db.insert(webhooks).select(row).returning(),
    auditStatement(env, actor, { action: "webhook.created", target: id, detail: format }, { where: IF_CHANGED }),
  ]);
  if (!made) throw apiError("too_many_webhooks", { limit: LIMITS.webhooks });
  return { ...toWebhook(made), secret: receiver.secret };
}

function parseReceiverUrl(env: Env, typed: string): URL {
  try {
    return checkAddress(normalizeUrl(typed), addressRulesOf(env));
  } catch (error) {
    throw error instanceof ApiError ? invalidFields([{ field: "url", ...error.explanation }]) : error;
  }
}

/** Lists all webhooks, or those that one person has added. */
export async function listWebhooks(env: Env, createdBy?: string): Promise<Webhook[]> {
  const isListed = createdBy ? eq(webhooks.createdBy, createdBy) : undefined;
  const rows = await retryQuery(() =>
    database(env).select().from(webhooks).where(isListed).orderBy(webhooks.createdAt),
  );
  return rows.map(toWebhook);
}

/** A webhook is the deployment's, and goes on working when the account that added it is deleted. */
export function forgetWebhookCreatorStatement(env: Env, userId: string): Statement {
  return database(env).update(webhooks).set({ createdBy: null }).where(eq(webhooks.createdBy, userId));
}

export function findWebhook(env: Env, id: string): Promise<WebhookRow | undefined> {
  return retryQuery(() => database(env).select().from(webhooks).where(eq(webhooks.id, id)).get());
}

export async function deleteWebhook(env: Env, actor: Actor, id: string): Promise<void> {
  const db = database(env);
  const [{ meta }] = await db.batch([
    db.delete(webhooks).where(eq(webhooks.id, id)),
    auditStatement(env, actor, { action: "webhook.deleted", target: id }, { where: IF_CHANGED }),
  ]);
  if (!meta.changes) throw apiError("webhook_not_found");
}

/** Gives null if no current secret can unseal it. */
export async function unsealReceiver(env: Env, { id, sealed }: WebhookRow): Promise<Receiver | null> {
  return JSON.parse((await unseal(settingsOf(env), sealingContextOf(id), sealed)) ?? "null");
}

function toWebhook({ id, url, actions, format, createdAt }: WebhookRow): Webhook {
  return { id, url, actions, format, createdAt: createdAt.toISOString() };
}
