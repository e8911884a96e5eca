import { DurableObject } from "cloudflare:workers";
import type { NewEntry } from "../../audit/entries.ts";
import type { Key } from "../../contract/credentials/keys.ts";
import type { Explanation } from "../../contract/reasons/explain.ts";
import { logFailure } from "../../platform/errors.ts";
import {
  type Consent,
  isRenewable,
  refreshTokens,
  revokeTokens,
  type TokenResult,
  type Tokens,
} from "../oauth/tokens.ts";
import {
  type Credential,
  type CredentialRef,
  isDueForRefresh,
  type StoredCredentialId,
  secretsToSend,
  unsealCredential,
} from "./sealing.ts";
import { openCredentialStore, type StoredCredential } from "./store.ts";

/**
 * The result of looking up a holder's credential. `refreshed` marks tokens that were issued during this very request, so
 * that another refresh would not help. `refusedGeneration` is set when the provider has refused the holder's own client.
 */
export type CredentialLookup =
  | ({ kind: "ready"; generation: number; refreshed: boolean } & Key)
  | { kind: "missing" }
  | { kind: "failed"; cause: Explanation; refusedGeneration?: number };

type RefreshFailure = Pick<Extract<TokenResult, { tokens?: undefined }>, "cause" | "final">;

/**
 * The Durable Object that owns one holder's credential for one server. Nothing else may change the credential or use its
 * refresh token. The Worker exports it as `Grant`.
 */
export class CredentialObject extends DurableObject<Env> {
  readonly #store = openCredentialStore(this.env, this.ctx.storage);
  /** The token refreshes that are under way, by the access token that each replaces. */
  readonly #refreshes = new Map<string, Promise<RefreshFailure | null>>();

  /**
   * Replaces the credential's key or its tokens, and keeps the other. Returns false, and stores nothing, when
   * `writeCredentialRow` refuses it.
   */
  async save(ref: CredentialRef, changes: Credential, auditEntry?: NewEntry): Promise<boolean> {
    const before = this.#store.current()?.generation;
    const entry = await this.#store.prepare(ref, { ...(await this.#open(ref))?.credential, ...changes });
    // What was to be kept may have been refreshed or erased in the meantime.
    if (this.#store.current()?.generation !== before) return this.save(ref, changes, auditEntry);
    await this.#store.replace(ref, entry, auditEntry);
    return this.#store.current() !== null;
  }

  /**
   * Returns the newest credential. Tokens are refreshed first if they are about to expire or are of the `rejected`
   * generation.
   */
  async access(ref: CredentialRef, rejected?: number): Promise<CredentialLookup> {
    const unsealed = await this.#open(ref);
    if (!unsealed) return { kind: "missing" };
    const { generation, credential } = unsealed;
    const { tokens } = credential;
    const unchanged: CredentialLookup = { kind: "ready", generation, ...secretsToSend(credential), refreshed: false };
    if (!tokens || (generation !== rejected && !isDueForRefresh(credential))) return unchanged;

    const isUnusable = () => generation === rejected || Date.now() >= (tokens.expiresAt ?? 0);
    if (!isRenewable(tokens) && !isUnusable()) return unchanged;
    const failure = await this.#refreshOnce(ref, tokens);
    const newest = await this.#open(ref);
    if (!newest) return { kind: "missing" };
    const refreshed = !failure || !holdsTokens(newest.credential, tokens);
    if (!refreshed && isUnusable())
      return { kind: "failed", cause: failure.cause, refusedGeneration: failure.final ? generation : undefined };
    return { kind: "ready", generation: newest.generation, ...secretsToSend(newest.credential), refreshed };
  }

  /** Returns the client and scopes of the current tokens, which a new sign-in builds on. */
  async consent(ref: CredentialRef): Promise<Consent | null> {
    const tokens = (await this.#open(ref))?.credential.tokens;
    return tokens ? { client: tokens.client, scopes: tokens.scopes } : null;
  }

  /** Erases the credential at once, and then revokes its tokens if the provider supports that. */
  async erase(id: StoredCredentialId, auditEntry?: NewEntry): Promise<void> {
    const entry = this.#store.current();
    const erased = this.#store.replace(id, null, entry ? auditEntry : undefined);
    await Promise.all([erased, entry && this.#revoke(id, entry)]);
  }

  backUp(): StoredCredential | null {
    return this.#store.current();
  }

  /** Replaces the credential with one from a backup. It revokes nothing, because the original may still be in use. */
  async restore(id: StoredCredentialId, entry: StoredCredential | null): Promise<void> {
    // Replacing a generation with itself would retire its KV key.
    if (entry && entry.generation === this.#store.current()?.generation) return this.#store.retry();
    await this.#store.replace(id, entry);
  }

  override alarm(): Promise<void> {
    return this.#store.retry();
  }

  async #open(ref: CredentialRef): Promise<{ generation: number; credential: Credential } | null> {
    const entry = this.#store.current();
    const credential = entry && (await unsealCredential(this.env, ref, entry.sealed));
    // If the credential changed while it was being unsealed, its refresh token may be spent, so it is read again.
    if (entry?.generation !== this.#store.current()?.generation) return this.#open(ref);
    return entry && credential && { generation: entry.generation, credential };
  }

  #refreshOnce(ref: CredentialRef, tokens: Tokens): Promise<RefreshFailure | null> {
    const { accessToken } = tokens;
    const running =
      this.#refreshes.get(accessToken) ?? this.#refresh(ref, tokens).finally(() => this.#refreshes.delete(accessToken));
    this.#refreshes.set(accessToken, running);
    return running;
  }

  /**
   * Replaces the tokens, or drops them if they cannot be refreshed. Returns a failure that left them in place, or null.
   * A holder's own client is never dropped, since it works again once its provider takes it again.
   */
  async #refresh(ref: CredentialRef, tokens: Tokens): Promise<RefreshFailure | null> {
    const result = isRenewable(tokens) ? await refreshTokens(this.env, tokens) : null;
    if (result && !result.tokens && (!result.final || tokens.isClientsOwn)) return result;
    await this.#replaceTokens(ref, tokens, result?.tokens);
    return null;
  }

  /**
   * Stores the outcome of a refresh beside the newest key, which may have been saved while the refresh ran. A newer
   * sign-in stays as it is. After a disconnect, the fresh tokens are revoked.
   */
  async #replaceTokens(ref: CredentialRef, old: Tokens, fresh: Tokens | undefined): Promise<void> {
    const held = await this.#open(ref);
    if (!held || !holdsTokens(held.credential, old)) {
      const isDisconnected = held ? !held.credential.tokens : !this.#store.current();
      if (fresh && isDisconnected) await revokeTokens(this.env, fresh);
      return;
    }
    const { parameters } = held.credential;
    const entry = fresh || parameters ? await this.#store.prepare(ref, { tokens: fresh, parameters }) : null;
    if (this.#store.current()?.generation !== held.generation) return this.#replaceTokens(ref, old, fresh);
    // The tokens are safe in this object's storage, so no call waits for KV and D1.
    this.#store.replace(ref, entry).catch((error: unknown) => logFailure("New tokens have not reached D1", error));
  }

  async #revoke(id: StoredCredentialId, { audience, sealed }: StoredCredential): Promise<void> {
    const credential = await unsealCredential(this.env, { ...id, audience }, sealed);
    if (credential?.tokens) await revokeTokens(this.env, credential.tokens);
  }
}

function holdsTokens({ tokens }: Credential, { accessToken, refreshToken }: Tokens): boolean {
  return tokens?.accessToken === accessToken && tokens.refreshToken === refreshToken;
}
