import { and, eq } from "drizzle-orm";
import type { UserPrincipal } from "../../access/principal.ts";
import { isOwnedBy } from "../../access/sql.ts";
import { type Actor, auditStatement, IF_CHANGED } from "../../audit/entries.ts";
import type { KeyProvider, ModelKey, ModelKeyChanges } from "../../contract/models.ts";
import { apiError, invalidField } from "../../platform/errors.ts";
import { checkAddress, normalizeUrl } from "../../platform/outbound/address.ts";
import { seal, unseal } from "../../platform/secrets/seal.ts";
import { addressRulesOf, settingsOf } from "../../platform/settings.ts";
import { database, retryQuery } from "../../platform/storage/database.ts";
import { modelKeys } from "../tables.ts";
import { commitForUser } from "../users.ts";

type KeyRow = typeof modelKeys.$inferSelect;

/** A user's model key as it is stored. It is plain JSON, and unseals only for this user, provider and base URL. */
export type SealedModelKey = Pick<KeyRow, "userId" | "provider" | "baseUrl" | "sealedKey">;

function sealingContext({ userId, provider, baseUrl }: Omit<SealedModelKey, "sealedKey">): string[] {
  return ["model key", userId, provider, baseUrl ?? ""];
}

/** Returns undefined for a server that takes no key, and null for a key that no current secret can unseal. */
export async function unsealModelKey(env: Env, key: SealedModelKey): Promise<string | undefined | null> {
  return key.sealedKey === null ? undefined : unseal(settingsOf(env), sealingContext(key), key.sealedKey);
}

function whereKey(userId: string, provider: KeyProvider) {
  return and(isOwnedBy(modelKeys.userId, userId), eq(modelKeys.provider, provider));
}

/** Applies `changes` to the stored key, if there is one, and validates the result. Nothing is saved. */
export async function prepareModelKey(
  env: Env,
  userId: string,
  provider: KeyProvider,
  changes: ModelKeyChanges,
): Promise<KeyRow> {
  const [stored] = await retryQuery(() => database(env).select().from(modelKeys).where(whereKey(userId, provider)));
  const models = changes.models ?? stored?.models;
  if (!models) throw invalidField("models", "models_required");
  const baseUrl = parseBaseUrl(env, provider, changes.baseUrl ?? stored?.baseUrl);
  const owner = { userId, provider, baseUrl };

  let sealedKey = stored?.sealedKey ?? null;
  if (changes.apiKey !== undefined) {
    sealedKey = changes.apiKey ? await seal(settingsOf(env), sealingContext(owner), changes.apiKey) : null;
  } else if (sealedKey && baseUrl !== stored?.baseUrl) {
    throw invalidField("apiKey", "model_key_required_again");
  }
  if (!sealedKey && provider !== "compatible") throw invalidField("apiKey", "model_key_required");
  return { ...owner, sealedKey, models: [...new Set(models)], updatedAt: new Date() };
}

function parseBaseUrl(env: Env, provider: KeyProvider, input: string | null | undefined): string | null {
  if (provider !== "compatible") {
    if (input) throw invalidField("baseUrl", "base_url_not_taken");
    return null;
  }
  if (!input) throw invalidField("baseUrl", "base_url_required");
  const url = checkAddress(normalizeUrl(input), addressRulesOf(env));
  if (url.search) throw invalidField("baseUrl", "base_url_has_query");
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export async function storeModelKey(env: Env, actor: Actor, row: KeyRow): Promise<ModelKey> {
  const upsert = database(env)
    .insert(modelKeys)
    .values(row)
    .onConflictDoUpdate({ target: [modelKeys.userId, modelKeys.provider], set: row });
  await commitForUser(env, row.userId, [
    upsert,
    auditStatement(env, actor, { action: "model_key.saved", detail: row.provider }),
  ]);
  return toModelKey(row);
}

export async function listModelKeys(env: Env, userId: string): Promise<ModelKey[]> {
  const rows = await retryQuery(() =>
    database(env).select().from(modelKeys).where(isOwnedBy(modelKeys.userId, userId)).orderBy(modelKeys.provider),
  );
  return rows.map(toModelKey);
}

export async function deleteModelKey(env: Env, principal: UserPrincipal, provider: KeyProvider): Promise<void> {
  const db = database(env);
  const [{ meta }] = await db.batch([
    db.delete(modelKeys).where(whereKey(principal.user.id, provider)),
    auditStatement(env, principal, { action: "model_key.deleted", detail: provider }, { where: IF_CHANGED }),
  ]);
  if (!meta.changes) throw apiError("model_key_not_found", { provider });
}

function toModelKey({ provider, models, baseUrl, sealedKey, updatedAt }: KeyRow): ModelKey {
  return { provider, models, baseUrl, hasKey: sealedKey !== null, updatedAt: updatedAt.toISOString() };
}
